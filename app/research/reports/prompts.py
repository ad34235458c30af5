"""Loads the words that the model is given for a report."""

from pathlib import Path

from app.agent.messages import Briefing
from app.research import prompts

_FILE = Path(__file__).with_name("prompts.toml")

OPENING_A_TASK = ("summary", "list", "timeline", "aspect", "report")
BRIEFINGS = (*OPENING_A_TASK, "sources", "topic", "aspects")


def briefing(name: str) -> Briefing:
    return prompts.briefing(name, _FILE)


def question(name: str, **parts: str) -> str:
    return prompts.question(name, _FILE, **parts)
