"""A fingerprint of what a tuned model is shown. An adapter fits only the format that it was trained on."""

import hashlib
import json
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

from app import games
from app.agent.registry import KINDS, Resources
from app.agent.runs import Request, Step, Turn
from app.agent.task import Attempt, Offer, Situation, Task
from app.agent.transcript import Transcript
from app.games.alfworld.wording import describe_room, shorten
from app.research.assists.conversation import research_task
from app.research.assists.follow_up import FollowUp
from app.tuning.encoding import encode
from app.tuning.trajectories import Dialogue
from grammars.actions import Action
from grammars.syntax import Move
from knowledge_base.articles import Article, Hit, Section
from models.catalog import Traits

# These three have many prompts.
TUNABLE_TASKS = [task for task in KINDS if task not in ("report", "summary", "review")]

_ARTICLE = Article("Tern Light", (Section("Tern Light is a lighthouse built in 1850."),), library="probe")
_REQUESTS = {
    "question": (
        "When was Tern Light built?",
        "How many years after 1800 was Tern Light built?",
        "Describe Tern Light.",
    ),
    "claim": ("Tern Light is a lighthouse.",),
}
_STEPS = (
    Step("", "First", "one", "What the task found.", "task"),
    Step("A thought.", "Second", "two", "What the model found."),
    Step("", "Third"),
)


def prompt_format(task: str) -> str:
    """Of instructions, layout, observations and offered actions, as the real code gives them for a probe.

    Examples, ranking and the choice of sentences can change without changing it.
    """
    parts = _research_parts(task) if task in _REQUESTS else _episode_parts(task)
    return hashlib.sha256(json.dumps(list(parts)).encode()).hexdigest()[:12]


def changed_formats(recorded: Mapping[str, str]) -> list[str]:
    """The tasks whose format is no longer the recorded one."""
    return [
        task for task, known in recorded.items() if task not in TUNABLE_TASKS or known != prompt_format(task)
    ]


def _research_parts(name: str) -> Iterator[object]:
    resources = Resources(lambda: cast(Any, _Probe()), Traits(tuned=True), str, 5)
    for text in _REQUESTS[name]:
        task = research_task(name, text)[1](text, Request(text, name), Attempt(), resources)
        yield _offer(task)
        yield task.perform(Move("", "Search", _ARTICLE.title)).text
        yield _offer(task)
        yield _layout(task.prompt.cue, task.goal, task.reminder)
    if name == "question":
        follow_up = FollowUp("Where is it?", [Turn(_REQUESTS[name][0], "1850")])
        yield _layout(follow_up.prompt.cue, follow_up.goal, follow_up.reminder)


def _episode_parts(name: str) -> Iterator[object]:
    """An episode cannot start without its game, so this takes the parts that need none."""
    prompts = tomllib.loads((Path(games.__file__).parent / name / "prompts.toml").read_text(encoding="utf-8"))
    yield _layout(prompts.get("cue", prompts["instructions"]), "", "A reminder.")
    if name == "alfworld":
        yield describe_room(["bed 1", "shelf 1", "shelf 2"])
        feedback = "You arrive at loc 1. On the bed 1, you see a book 1, a pen 2, and a pen 1."
        yield [shorten(feedback, "put a book in shelf.", held) for held in ("", "book 2")]


def _offer(task: Task) -> object:
    def draft(actions: Sequence[Action]) -> Move:
        return Move("", actions[0].name, "1850", 1.0)

    offer = task.offer(Situation(False, draft, lambda action, arguments: [0.0] * len(arguments)))
    if isinstance(offer, Offer):
        return [[action.name for action in offer.actions], bool(offer.thought_length), offer.thought_opening]
    return offer.action


def _layout(instructions: str, goal: str, reminder: str) -> list[list[int]]:
    by_byte = SimpleNamespace(
        vocabulary=SimpleNamespace(tokenize=lambda text: list(text.encode())),
        opening=[-1],
        after_instructions=[-2],
        after_user=[-3],
        after_assistant=[-4],
    )
    transcript = Transcript(cast(Any, by_byte), 100_000)
    return [sample.tokens for sample in encode(Dialogue(instructions, goal, reminder, _STEPS), transcript)]


class _Probe:
    """A collection of one article with one sentence, which any search finds."""

    libraries = ()

    def search(self, *_: object, **__: object) -> list[Hit]:
        return [Hit(_ARTICLE.title, _ARTICLE.text, _ARTICLE.library, 1.0)]

    def read(self, *_: object) -> Article:
        return _ARTICLE

    def meanings(self, name: str) -> list[str]:
        return []

    def relevance(self, query: str, texts: Sequence[str]) -> None:
        return None
