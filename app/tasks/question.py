"""A question with a short answer."""

from collections.abc import Sequence
from dataclasses import replace

from app.agent.runs import Request, Result
from app.agent.task import Attempt, Observation, Offer, Situation
from app.tasks.answer_form import answer_form
from app.tasks.calculator import CalculationError, calculate, calculation_grammar, needs_calculation
from app.tasks.chronology import chronological_choice
from app.tasks.citing import cited_result
from app.tasks.evidence import Bearing
from app.tasks.registry import Resources
from app.tasks.research import Research
from app.tasks.wording import is_yes_or_no, numbers, offers_alternatives
from grammars.actions import Action, Argument, Span, Text
from grammars.syntax import Move

_DOUBT = 2  # where the evidence is doubtful, an answer must be this many times as likely


class Question(Research):
    label = "Question"

    def __init__(self, text: str, request: Request, attempt: Attempt, resources: Resources) -> None:
        self.kind = "calculation" if needs_calculation(text) and attempt.style != "retrieve" else "question"
        super().__init__(text, request, attempt, resources)
        self.needs_sources = self.kind == "question"
        self._draft: Move | None = None
        self._least = 0.0
        self._calculations: dict[str, str] = {}
        self._rejected = tuple(step.argument for step in attempt.earlier if step.action == "Finish")
        self._constrained = bool(request.options.get("constrain_answers", True))

    def endings(self) -> list[Action]:
        answerable = self.reading.seen or self._calculations
        return [Action("Finish", self._answer_form())] * bool(answerable) + [self.surrender]

    def actions(self, last: bool) -> Sequence[Action]:
        actions = list(super().actions(last))
        return actions if last or self.style == "retrieve" else actions + self._calculation()

    def consider(self, situation: Situation, bearing: Bearing) -> Offer | Move:
        """A draft answer's probability decides whether to finish, or to leave the model free to search on."""
        self._draft = None
        actions, finish = self.actions(situation.last), self.endings()[:1]
        if self.kind == "calculation" and not situation.last and (calculation := self._calculation()):
            return self.thinking(calculation)
        if any(self._calculations.values()):
            return self.thinking(finish)
        if self.traits.finish_from is None or finish == [self.surrender]:
            return self.thinking(actions)
        if is_yes_or_no(self.text) or offers_alternatives(self.text):
            # A draft of these is a confident guess. They need the thought.
            return self.thinking(finish if bearing is Bearing.CLEAR else actions)
        draft = situation.draft(finish)
        self._least = self.traits.abstain_below * (1 if bearing is Bearing.CLEAR else _DOUBT)
        sure = (draft.confidence or 0) >= max(self.traits.finish_from, self._least)
        if self.style == "retrieve" or (self.style == "act" and (sure or situation.last)):
            return draft if (draft.confidence or 0) >= self._least else self.give_up("")
        self._draft = draft
        return self.thinking(finish if sure else actions)

    def review(self, move: Move) -> Move:
        """Keep the likelier of the draft and the answer after thinking, unless neither is likely."""
        draft, self._draft = self._draft, None
        if move.action == "Finish" and offers_alternatives(self.text):
            read = " ".join(sentence.text for sentence in self.reading.seen)
            return replace(
                move, argument=chronological_choice(self.text, move.thought, read) or move.argument
            )
        if draft is None or move.action != "Finish":
            return move
        before, after = draft.confidence or 0, move.confidence or 0
        # A thought that names an answer makes that answer likely, whether it is right or not.
        confidence = max(before, (before + after) / 2)
        if confidence < self._least:
            return Move(move.thought, self.surrender.name, confidence=confidence)
        return replace(move, argument=(move if after > before else draft).argument, confidence=confidence)

    def conclude(self, move: Move) -> Observation:
        if move.action == "Calculate":
            return Observation(self._calculate(move.argument))
        answer = move.argument if "." in move.argument[:-1] else move.argument.removesuffix(".")
        sums = [f"{expression} = {value}" for expression, value in self._calculations.items()]
        if sums and not self._uses_sources():
            return Observation(
                "Answered.",
                Result("answered", answer, f"{sums[-1]}.", notes=("Calculated, with no source.",)),
            )
        result = cited_result(self.reading, answer, move.thought, sums)
        if sums and result.citations:
            result = replace(result, explanation=f"{result.explanation} Calculated: {sums[-1]}.")
        return Observation("Answered.", result)

    def _answer_form(self) -> Argument:
        if not self._constrained:
            return Text(100)
        values = tuple(value for value in self._calculations.values() if value)
        if self.kind == "calculation" and values and not is_yes_or_no(self.text):
            return Span(values)
        texts = [text for sentence in self.reading.seen for text in (sentence.title, sentence.shown)]
        return answer_form(self.text, [*texts, *values], self._rejected)

    def _calculation(self) -> list[Action]:
        operands = " ".join([self.text, *(sentence.text for sentence in self.reading.seen)])
        grammar = None if self._calculations else calculation_grammar(operands)
        return [Action("Calculate", grammar)] if grammar else []

    def _calculate(self, expression: str) -> str:
        try:
            self._calculations[expression] = calculate(expression)
        except CalculationError as error:
            self._calculations[expression] = ""
            return str(error)
        return f"{expression} = {self._calculations[expression]}"

    def _uses_sources(self) -> bool:
        return not set(numbers(" ".join(self._calculations))) <= set(numbers(self.text))
