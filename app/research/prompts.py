"""Loads the words that the model is given."""

import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from app.agent.messages import Briefing
from app.agent.runs import Step
from app.agent.task import Example, Prompt

PROMPTS = Path(__file__).with_name("prompts.toml")


def briefing(name: str, file: Path = PROMPTS) -> Briefing:
    entry = _entries(file)[name]
    examples, handicaps = map(tuple, entry.get("examples", ())), entry.get("handicaps", {}).items()
    return Briefing(entry["instructions"].strip(), tuple(examples), tuple(handicaps))


def has_briefing(name: str, file: Path) -> bool:
    return name in _entries(file)


def question(name: str, file: Path = PROMPTS, /, **parts: str) -> str:
    return str(_entries(file)["questions"][name]).format(**parts)


@cache
def _entries(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text(encoding="utf-8"))


@cache
def load_prompt(file: Path, kind: str, style: str = "react") -> Prompt:
    """As in the paper, the other methods use ReAct's examples with parts left out."""
    entry = _entries(file)[kind]
    examples = [_example(example) for example in entry["examples"]]
    from_memory = style in ("standard", "cot", "cot-sc")
    if from_memory:
        examples = [replace(e, steps=e.steps[-1:]) for e in examples if e.steps[-1].action != "NotFound"]
    if style in ("standard", "act", "retrieve"):
        examples = [replace(e, steps=tuple(replace(step, thought="") for step in e.steps)) for e in examples]
    if from_memory:
        return Prompt(entry["from_memory"], tuple(examples))
    return Prompt(entry["instructions"].strip(), tuple(examples))


def _example(entry: dict[str, Any]) -> Example:
    steps = []
    for step in entry["steps"]:
        action, _, argument = step["action"].removesuffix("]").partition("[")
        steps.append(Step(step.get("thought", ""), action, argument, step.get("observation", "").strip()))
    return Example(entry.get("goal", ""), tuple(steps), entry.get("request", ""))
