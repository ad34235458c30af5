"""The paper's baselines without a library: the model answers from its memory, and the result says so."""

from collections.abc import Sequence

from app.agent.runs import Request, Result
from app.agent.task import Observation, Offer, Prompt, Situation, Task
from app.research.check.claims import LABELS
from grammars.actions import Action, Pattern
from grammars.syntax import Move

STYLES = ("standard", "cot", "cot-sc")
DEFAULT_SAMPLES = 21

_IN_A_LINE = r"[^\[\]\x00-\x1f\x7f]"
# Past 280 characters, a reply ends with its sentence.
PROSE = Pattern(rf"{_IN_A_LINE}{{12,280}}|{_IN_A_LINE}{{280}}[^.\[\]\x00-\x1f\x7f]{{0,240}}\.?")

_NO_SOURCE = "From the model's memory. This answer has no source and was not checked."


class Recall(Task):
    max_steps = 1

    def __init__(
        self, prompt: Prompt, reminder: str, endings: Sequence[Action], style: str, request: Request
    ) -> None:
        """Each of the `endings` takes a short answer, a verdict, or PROSE."""
        self.prompt, self.reminder = prompt, reminder
        self._endings = endings
        self._is_claim = request.task == "claim"
        self._style = style
        self._samples = int(request.options.get("samples", DEFAULT_SAMPLES)) if style == "cot-sc" else 1

    def actions(self, last: bool) -> Sequence[Action]:
        return self._endings

    def offer(self, situation: Situation) -> Offer:
        return Offer(self.actions(last=True), 0 if self._style == "standard" else 200, samples=self._samples)

    def perform(self, move: Move) -> Observation:
        is_prose = any(action.name == move.action and action.argument == PROSE for action in self._endings)
        answer = None if is_prose else LABELS[move.argument] if self._is_claim else move.argument
        explanation = move.argument if is_prose else move.thought
        is_undecided = self._is_claim and move.argument == "unknown"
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
