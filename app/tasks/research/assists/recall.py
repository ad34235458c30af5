"""The paper's baselines without a library: the model answers from its memory, and the result says so."""

from collections.abc import Sequence

from app.agent.runs import Request, Result
from app.agent.task import Observation, Offer, Situation, Task
from app.tasks.research.assists.claim import LABELS, VERDICT
from app.tasks.research.assists.open_request import REPLY
from app.tasks.research.assists.prompts import prompt_for
from app.tasks.research.assists.wording import is_yes_or_no
from grammars.actions import Action, Argument, Choice, Text
from grammars.syntax import Move

STYLES = ("standard", "cot", "cot-sc")
DEFAULT_SAMPLES = 21

_NO_SOURCE = "From the model's memory. This answer has no source and was not checked."


class Recall(Task):
    max_steps = 1

    def __init__(self, text: str, kind: str, label: str, style: str, request: Request) -> None:
        self.prompt = prompt_for(kind, style)
        self.reminder = f"{label}: {text}"
        self._kind = kind
        self._style = style
        self._samples = int(request.options.get("samples", DEFAULT_SAMPLES)) if style == "cot-sc" else 1
        short: Argument = Choice(("yes", "no")) if is_yes_or_no(text) else Text(80)
        forms: dict[str, Argument] = {"claim": VERDICT, "open": REPLY, "question": short}
        self._form = forms[kind]

    def actions(self, last: bool) -> Sequence[Action]:
        return [Action("Finish", self._form)]

    def offer(self, situation: Situation) -> Offer:
        return Offer(self.actions(last=True), 0 if self._style == "standard" else 200, samples=self._samples)

    def perform(self, move: Move) -> Observation:
        answer = {"claim": LABELS.get(move.argument), "open": None, "question": move.argument}[self._kind]
        explanation = move.argument if self._kind == "open" else move.thought
        is_undecided = self._kind == "claim" and move.argument == "unknown"
        result = Result(
            "not_found" if is_undecided else "answered",
            answer,
            explanation or "No source was read.",
            from_memory=True,
            notes=(_NO_SOURCE,),
        )
        if self._samples > 1 and move.confidence is not None:
            return Observation(
                f"{round(move.confidence * self._samples)} of {self._samples} samples agree.", result
            )
        return Observation("Answered from memory.", result)
