"""Words a marked answer as a reply, for a lesson.

A reply that begins with the question's own subject leads a small model to the right fact. To quote,
it must choose a sentence by its first word, which it does badly.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from app.agent.runs import Result, Run
from app.agent.task import Observation, Offer, Situation, Task
from app.evaluation.scoring import holds_any
from app.research.check.figures import missing_figures
from app.research.check.support import Checker
from app.research.check.verdict import FOLLOWS_FROM
from app.research.prompts import load_prompt
from app.research.terms import stems
from app.tuning.trajectories import Unteachable
from grammars.actions import Action, Text, one_line
from grammars.syntax import Move

_PROMPTS = Path(__file__).with_name("restating.toml")
_LONGEST = 260  # characters


class Restating(Task):
    max_steps = 1

    def __init__(self, question: str, text: str, answer: str) -> None:
        self.prompt = load_prompt(_PROMPTS, "restating")
        self.goal = f"Text: {one_line(text)}\nQuestion: {one_line(question)}\nAnswer: {one_line(answer)}"

    def actions(self, last: bool) -> Sequence[Action]:
        return [Action("Reply", Text(_LONGEST))]

    def offer(self, situation: Situation) -> Offer:
        return Offer(self.actions(last=True), thought_length=0)

    def perform(self, move: Move) -> Observation:
        return Observation("Written.", Result("answered", move.argument))


@dataclass(frozen=True)
class Writer:
    solve: Callable[[Task], Run]
    checker: Checker

    def reply(self, question: str, text: str, answer: str, evidence: str) -> str:
        """`text` holds the answer, and is part of the `evidence`."""
        result = self.solve(Restating(question, text, answer)).result
        if result.outcome == "stopped":
            raise KeyboardInterrupt
        reply = result.answer or ""
        if not holds_any([answer], reply) or not stems(reply) & stems(question):
            raise Unteachable("the writer's reply lacks the answer or the question's subject")
        chances = self.checker.chances(evidence, reply)
        if missing_figures(reply, evidence) or not chances or chances.follows < FOLLOWS_FROM:
            raise Unteachable("the writer's reply does not pass the check")
        return reply
