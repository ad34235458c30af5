"""What a task gives the loop: a prompt, the actions that are possible now, and their effects."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass

from app.agent.events import Event
from app.agent.messages import Messages
from app.agent.runs import Result, Step
from grammars.actions import Action
from grammars.syntax import Move

STEP_BUDGET = 200  # tokens that one step may write


@dataclass(frozen=True)
class Example:
    goal: str
    steps: tuple[Step, ...]
    reminder: str = ""


@dataclass(frozen=True)
class Prompt:
    """The fixed part of a prompt. Its cache state is saved on disk, so it must hold no user's text."""

    instructions: str
    examples: tuple[Example, ...] = ()


@dataclass(frozen=True)
class Offer:
    """What the model may write next."""

    actions: Sequence[Action]
    thought_length: int = 240  # in characters; 0 for no thought
    thought_opening: str = ""  # words that the thought must begin with
    samples: int = 1  # more than one: sample that many steps and take the commonest
    thought_pattern: str = ""  # an expression that the thought must match, on any number of lines


@dataclass(frozen=True)
class Situation:
    last: bool  # no step may follow this one
    draft: Callable[[Sequence[Action]], Move]  # what the model would do now, with no thought and no step


@dataclass(frozen=True)
class Observation:
    text: str
    result: Result | None = None  # ends the run


@dataclass(frozen=True)
class Attempt:
    """What a method asks of a task."""

    style: str = "react"  # or act, react-im, retrieve, standard, cot, cot-sc
    lessons: tuple[str, ...] = ()  # from Reflexion
    earlier: tuple[Step, ...] = ()  # the steps of the failed attempts
    is_tentative: bool = False  # one of several ways, so it may neither ask the user nor call a tool


class Task(ABC):
    prompt: Prompt
    goal: str = ""  # opens the conversation, and is kept when the context fills
    reminder: str = ""  # follows every observation
    max_steps: int = 10
    step_budget: int = STEP_BUDGET

    @abstractmethod
    def actions(self, last: bool) -> Sequence[Action]:
        """All that is possible now, without what would only repeat an observation."""

    @abstractmethod
    def perform(self, move: Move) -> Observation: ...

    def offer(self, situation: Situation) -> Offer | Move:
        """A task may narrow the model's choice, or return a move to be made as it stands."""
        return Offer(self.actions(situation.last))

    def deliberate(self, situation: Situation) -> Generator[Event, None, Offer | Move]:
        """As `offer`, for a task that has the model write while the user watches."""
        yield from ()
        return self.offer(situation)

    def messages(self) -> Messages | None:
        """What the model sees when it writes a step, in place of the prompt and the steps so far."""
        return None

    def other_ways(self) -> Offer:
        """For a tree search: what to sample from, beside the move that the model makes under `offer`."""
        return Offer(self.actions(last=False))

    def promise(self, observation: Observation) -> float:
        """For a tree search: how near the latest step has come to a good result. 0 is a dead end."""
        if not (result := observation.result):
            return 0.5
        return (1.0 if result.checked and not result.unconfirmed else 0.8) if result.succeeded else 0.01

    def replay(self, step: Step) -> Observation:
        """Take a step of an earlier run again, to reach the state after it."""
        return self.perform(Move(step.thought, step.action, step.argument, step.confidence))

    def out_of_steps(self) -> Result:
        return Result("not_found", explanation="The step limit was reached.")
