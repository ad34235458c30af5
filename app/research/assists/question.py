"""A question with a short answer."""

import re
from collections.abc import Sequence
from dataclasses import replace

from app.agent.answers import normalize_answer
from app.agent.registry import Resources
from app.agent.runs import Request
from app.agent.task import Attempt, Observation, Offer, Situation
from app.research.actions.calculator import (
    CalculationError,
    calculate,
    calculation_grammar,
)
from app.research.assists.answer_form import answer_form
from app.research.assists.base import Research
from app.research.assists.chronology import chronological_choice
from app.research.assists.citing import calculated_result, cited_result
from app.research.assists.evidence import Bearing
from app.research.assists.prompts import prompt_for
from app.research.assists.wording import is_yes_or_no, needs_calculation, offers_alternatives
from app.research.check.support import premise
from app.research.terms import names, numbers, stems
from grammars.actions import Action, Argument, Choice, Span, Text
from grammars.syntax import Move
from knowledge_base.text import fold
from knowledge_base.text.language import is_foreign

_DOUBT = 3  # where the evidence is doubtful, an answer must be this many times as likely
_LONG_QUESTION = 6  # content words; from here on, an answer mostly rests on two articles
_SECOND_ARTICLE_FROM = 0.7
_GROUNDS_LENGTH = 140
_READER_FROM = 0.12  # the probability from which the reader's answer is taken over the model's
_MISFIT = 0.2  # what is left of an answer's probability if it is not the kind of thing that was asked for
_ASKS_FOR_A_NUMBER = re.compile(r"(?:when|how many|how much)\b", re.IGNORECASE)
_NOT_STATED = re.compile(r"\bnot (?:mention|say|state|specif)")


class Question(Research):
    label = "Question"

    def __init__(self, text: str, request: Request, attempt: Attempt, resources: Resources) -> None:
        self.kind = "calculation" if needs_calculation(text) and attempt.style != "retrieve" else "question"
        super().__init__(text, request, attempt, resources)
        self.needs_sources = self.kind == "question"
        self._calculation = ""  # the observation of the one Calculate that a run may make
        self._value = ""
        self._overruled = ""
        self._reader = resources.reader() if resources.traits.uses_reader else None
        self._drafts: list[Move] = []  # one for each step
        self._rejected = tuple(step.argument for step in attempt.earlier if step.action == "Finish")
        self._constrained = bool(request.options.get("constrain_answers", True))
        if self.kind == "question" and self.traits.finish_from is not None and not self._is_comparison():
            self.prompt = prompt_for(self.kind, "act")  # drafts are better after examples without thoughts

    def endings(self) -> list[Action]:
        finish = [Action("Finish", self._answer_form())] if self.reading.shown or self._value else []
        return [*finish, self.surrender]

    def actions(self, last: bool) -> Sequence[Action]:
        actions = list(super().actions(last))
        return actions if last or self.style == "retrieve" else actions + self._calculating()

    def consider(self, situation: Situation, bearing: Bearing) -> Offer | Move:
        choices, finish = self.choices(situation), self.endings()[:1]
        if self.kind == "calculation" and not situation.last and (calculating := self._calculating()):
            return self.thinking(calculating)
        if self.traits.finish_from is None or finish == [self.surrender]:
            return self.thinking(choices)
        if self.kind == "calculation" and self._value:
            return situation.draft(finish)
        if self._is_comparison():
            # A draft of these is a confident guess. They need the thought.
            offer = self.thinking(finish if bearing is Bearing.CLEAR else choices)
            return replace(offer, thought_optional=False)
        return self._by_draft(situation, bearing)

    def review(self, move: Move) -> Move:
        if move.action != "Finish":
            return super().review(move)
        if self._drafts:
            return replace(move, confidence=max(self._drafts, key=self._merit).confidence)
        if is_yes_or_no(self.text) and _NOT_STATED.search(move.thought):
            return self.give_up(f"The model said “{move.argument}”, but silence is no answer: {move.thought}")
        if offers_alternatives(self.text):
            read = " ".join([self.text, *(f"{one.title} {one.text}" for one in self.reading.shown)])
            if (choice := chronological_choice(self.text, move.thought, read)) and choice != move.argument:
                self._overruled = f"The model chose {move.argument}, but its own dates give {choice}."
                return Move(f"{move.thought} {self._overruled}", move.action, choice)
        return move

    def _by_draft(self, situation: Situation, bearing: Bearing) -> Offer | Move:
        """A draft answer's probability decides between finishing, searching on and giving up."""
        # A search that brings nothing of use still distracts, so an earlier draft may stand.
        self._drafts.append(situation.draft(self.endings()[:1]))
        draft = max(self._drafts, key=self._merit)
        if (read := self._read_off(draft)) is not None:
            return read
        confidence, needed = draft.confidence or 0, self._confidence_needed(bearing)
        if not self._is_stated(draft.argument):
            if confidence < max(self.traits.finish_from or 0, needed) and (
                step := self._search_on(situation)
            ):
                return step
            if confidence < needed:
                return self.give_up("No answer is likely enough.")
        if self.traits.tuned or self.style != "react":
            return draft
        # A small model's thought leads it astray as often as not, so here it only gives the grounds.
        finish = Action("Finish", Choice((draft.argument,)))
        return self.thinking([finish], f"The answer is {draft.argument}, because ", _GROUNDS_LENGTH)

    def _read_off(self, draft: Move) -> Move | None:
        """The reader's answer, if it is a span of what was read, and likely or the model's too."""
        if not self._reader or is_foreign(self.text):
            return None
        passage = premise(self.reading.shown)
        answer, chance = self._reader.answer(self.text, passage)
        start = passage.casefold().find(answer.casefold()) if stems(answer) - stems(self.text) else -1
        if start < 0 or answer in self._rejected:
            return None
        if normalize_answer(answer) == normalize_answer(draft.argument):
            return draft
        if chance < _READER_FROM:
            return None
        return self.say("The reader found this.", Action("Finish"), passage[start : start + len(answer)])

    def _search_on(self, situation: Situation) -> Offer | Move | None:
        searching = [action for action in self.choices(situation) if action.name in ("Search", "Lookup")]
        if not searching:
            return None
        if self.traits.tuned:
            return self.thinking(searching, "I need to ")
        # Left to word a query, a prompted model asks for what it has just read.
        known = fold(" ".join(sentence.title for sentence in self.reading.shown))
        met = names(" ".join([self.text, *(sentence.shown for sentence in self.reading.shown)]))
        unread = [name for name in met if not self.has_searched(name) and fold(name) not in known]
        if not unread:
            return None
        return situation.draft([Action("Search", Choice(tuple(unread)))])

    def _is_comparison(self) -> bool:
        return is_yes_or_no(self.text) or offers_alternatives(self.text)

    def _merit(self, move: Move) -> float:
        own = stems(move.argument)
        echoes = bool(own) and own <= stems(self.text)
        is_a_name = bool(names(move.argument)) and not numbers(move.argument)
        misfits = echoes or (is_a_name and _ASKS_FOR_A_NUMBER.match(self.text))
        return (move.confidence or 0) * (_MISFIT if misfits else 1)

    def _confidence_needed(self, bearing: Bearing) -> float:
        in_doubt = bearing is not Bearing.CLEAR or self._lacks_second_article()
        return self.traits.abstain_below * (_DOUBT if in_doubt else 1)

    def _lacks_second_article(self) -> bool:
        return len(stems(self.text)) >= _LONG_QUESTION and self.reading.second_chance < _SECOND_ARTICLE_FROM

    def _is_stated(self, answer: str) -> bool:
        """Whether one sentence holds the whole question and an answer that adds to it.

        Such an answer is unlikely only because "nine" competes with "at nine each morning".
        """
        wanted = stems(self.text)
        return not stems(answer) <= wanted and any(
            answer in s.shown and wanted <= stems(s.text) for s in self.reading.shown
        )

    def conclude(self, move: Move) -> Observation:
        if move.action == "Calculate":
            try:
                self._value = calculate(move.argument)
                self._calculation = f"{move.argument} = {self._value}"
            except CalculationError as error:
                self._calculation = str(error)
            return Observation(self._calculation)
        answer = move.argument if "." in move.argument[:-1] else move.argument.removesuffix(".")
        if self._value and (answer in self._value or not self.reading.shown):
            return Observation("Answered.", calculated_result(self.reading, answer, self._calculation))
        result = cited_result(self.reading, answer, move.thought)
        if result.outcome != "answered":
            return Observation(result.explanation, result)
        return Observation(
            "Answered.", replace(result, notes=(*result.notes, *filter(None, [self._overruled])))
        )

    def _answer_form(self) -> Argument:
        if not self._constrained:
            return Text(100)
        if self.kind == "calculation" and self._value and not is_yes_or_no(self.text):
            return Span((self._value,))
        titles = [sentence.title for sentence in self.reading.shown]
        texts = [*(sentence.shown for sentence in self.reading.shown), self._value]
        return answer_form(self.text, titles, texts, self._rejected)

    def _calculating(self) -> list[Action]:
        operands = " ".join([self.text, *(sentence.shown for sentence in self.reading.shown)])
        grammar = None if self._calculation else calculation_grammar(operands)
        return [Action("Calculate", grammar)] if grammar else []
