"""What ALFWorld and WebShop share: the opening step, Reflexion's lessons, scores and example files."""

import tomllib
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from app.agent.runs import Request, Result, Step
from app.agent.task import Attempt, Example, Observation, Offer, Prompt, Situation, Task
from app.errors import FootnoteError
from app.games.episodes import START
from grammars.actions import Action
from grammars.syntax import Move

# The field of an example's step that holds the thought, for each style that has thoughts.
_THOUGHT_FIELDS = {"react": "think", "react-im": "subgoal"}


class Episode(Task):
    opening: str  # the first observation, which states the goal

    def __init__(self, attempt: Attempt, goal: str = "") -> None:
        self.thinks = attempt.style in _THOUGHT_FIELDS
        self.goal = "\n".join(filter(None, [goal, *(f"Lesson: {lesson}" for lesson in attempt.lessons)]))
        self.steps_taken = 0

    @abstractmethod
    def possible(self, last: bool) -> Sequence[Action]:
        """`actions`, once the episode has started."""

    @abstractmethod
    def consider(self, situation: Situation) -> Offer | Move:
        """`offer`, once the episode has started."""

    @abstractmethod
    def carry_out(self, move: Move) -> Observation:
        """`perform`, once the episode has started."""

    def actions(self, last: bool) -> Sequence[Action]:
        return self.possible(last) if self.steps_taken else [Action(START)]

    def offer(self, situation: Situation) -> Offer | Move:
        return self.consider(situation) if self.steps_taken else Move("", START)

    def perform(self, move: Move) -> Observation:
        self.steps_taken += 1
        return Observation(self.opening) if move.action == START else self.carry_out(move)

    def out_of_steps(self) -> Result:
        return replace(scored(0, "The step limit was reached."), outcome="not_found")


def scored(score: float, explanation: str) -> Result:
    return Result("answered", explanation=f"{explanation} Score: {100 * score:.0f} of 100.", score=score)


def episode_path(request: Request) -> Path:
    if not isinstance(path := request.options.get("path"), str):
        raise FootnoteError(f"The episode names no file. Start it with `footnote play {request.task} PATH`.")
    return Path(path)


@cache
def load_prompt(file: Path, name: str, style: str) -> Prompt:
    """As in the paper, every style uses the same examples, with other thoughts or none."""
    content = tomllib.loads(file.read_text(encoding="utf-8"))
    examples = tuple(_example(entry, style) for entry in content[name])
    return Prompt(content["instructions"].strip(), examples)


def _example(entry: dict[str, Any], style: str) -> Example:
    steps = [Step("", START, observation=entry["opening"].strip(), author="task")]
    for step in entry["steps"]:
        action, _, argument = step["action"].removesuffix("]").partition("[")
        thought = step.get(_THOUGHT_FIELDS.get(style), "")
        steps.append(Step(thought, action, argument, step.get("see", "").strip()))
    return Example(entry.get("goal", ""), tuple(steps), entry.get("reminder", ""))
