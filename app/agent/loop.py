"""The ReAct loop. It serves every task and every method."""

import re
from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

from app.agent.events import Event, Observed, Proposed
from app.agent.messages import Model
from app.agent.runs import Author, Edit, Result, Run, Step
from app.agent.task import Offer, Situation, Task
from app.errors import FootnoteError
from grammars.actions import Action, Choice, one_line
from grammars.syntax import Move

_CHANGED = (
    "That run cannot go on, since its documents or Footnote have changed. "
    "What it wrote is kept in the history. Start it afresh."
)


class Policy(Protocol):
    """Chooses moves: a model, or a script in tests."""

    @property
    def model(self) -> Model: ...

    def prepare(self, task: Task) -> Generator[Event, None, None]: ...

    def decide(
        self, task: Task, steps: Sequence[Step], offer: Offer, thought: str = ""
    ) -> Generator[Event, None, Move]: ...

    def draft(self, task: Task, steps: Sequence[Step], actions: Sequence[Action]) -> Move: ...


class Agent:
    """Makes one run. A method may take it through several tasks, whose steps follow each other."""

    def __init__(self, policy: Policy, run: Run, edit: Edit | None = None) -> None:
        self.run = run
        self.policy = policy
        self._edit = edit

    @property
    def is_replaying(self) -> bool:
        return self._edit is not None and len(self.run.steps) < self._edit.index

    @property
    def is_edited(self) -> bool:
        """Whether a person's change, or steps to replay, are still to come."""
        return self._edit is not None and len(self.run.steps) <= self._edit.index

    @property
    def continued(self) -> Run | None:
        """The run that this one goes on from, for work that is kept in its result and not in steps."""
        return self._edit.run if self._edit else None

    @property
    def coming_action(self) -> str:
        """That of the next step, where it is replayed or is a person's."""
        if not self._edit or not self.is_edited:
            return ""
        return self._edit.run.steps[len(self.run.steps)].action if self.is_replaying else self._edit.action

    def solve(self, task: Task, max_steps: int = 0) -> Generator[Event, None, Result]:
        limit = max_steps or task.max_steps
        steps: list[Step] = []
        yield from self.policy.prepare(task)
        while len(steps) < limit:
            if self._edit and self.is_replaying:
                step = self._edit.run.steps[len(self.run.steps)]
                observation = task.replay(step)
                if self._edit.is_exact and observation.text != step.observation:
                    raise FootnoteError(_CHANGED)
            else:
                move, author = yield from self.choose(task, steps, last=len(steps) + 1 == limit)
                yield Proposed(move)
                observation = task.perform(move)
                step = Step(move.thought, move.action, move.argument, "", author, move.confidence)
            steps.append(replace(step, observation=observation.text))
            self.run = replace(self.run, steps=(*self.run.steps, steps[-1]))
            yield Observed(self.run)
            if observation.result:
                return observation.result
        return task.out_of_steps()

    def choose(
        self, task: Task, steps: Sequence[Step], last: bool
    ) -> Generator[Event, None, tuple[Move, Author]]:
        edit = self._edit if self._edit and len(self.run.steps) == self._edit.index else None
        if edit and edit.action:
            return _checked(edit, task.actions(last)), "user"
        if edit and (thought := _lines(edit.thought)):
            possible = Offer(task.actions(last))
            return (yield from self.policy.decide(task, steps, possible, thought)), "user"
        offer = yield from task.deliberate(Situation(last, partial(self.policy.draft, task, steps)))
        if isinstance(offer, Move):
            return offer, "task" if offer.confidence is None else "model"
        return (yield from self.policy.decide(task, steps, offer)), "model"


def _lines(thought: str) -> str:
    """One line, or one for each item of a list."""
    return "\n".join(filter(None, map(one_line, re.split(r"\n(?=- |\d+\. |\n)", thought))))


def _checked(edit: Edit, actions: Sequence[Action]) -> Move:
    argument = _lines(edit.argument)
    named = [action for action in actions if action.name.casefold() == edit.action.strip().casefold()]
    if not named:
        possible = ", ".join(dict.fromkeys(action.name for action in actions))
        raise FootnoteError(f"{edit.action} is not possible at that step. Choose one of: {possible}.")
    for action in named:
        if action.accepts(argument):
            return Move(_lines(edit.thought), action.name, argument if action.argument else "")
    form = named[0].argument
    remedy = (
        f"Choose one of: {', '.join(form.options)}" if isinstance(form, Choice) else "Give it an argument"
    )
    raise FootnoteError(f"{named[0].name}[{argument}] is not possible at that step. {remedy}.")
