"""A request of any kind, where the model leads: it chooses what to read and the form of its reply."""

import re
from collections.abc import Sequence
from dataclasses import replace

from app.agent.registry import Resources
from app.agent.runs import Citation, Request, Result
from app.agent.task import Attempt, Observation, Offer, Situation
from app.research.actions.calculator import sum_behind
from app.research.chat import CHAT, chat_result, is_no_small_talk
from app.research.check.exact import missing_names, missing_quantities
from app.research.check.premises import correction
from app.research.check.review import Review, review
from app.research.check.vagueness import TOO_BRIEF, is_an_afterthought, is_too_brief, only_points
from app.research.draft import NO_DOCUMENT, Statement, list_form, next_hop_form, parse_draft
from app.research.led import LOOKING, Led
from app.research.results import without_marks
from app.research.terms import names, numbers, stems
from grammars.actions import Action, Span, Text, ThoughtForm, one_line
from grammars.syntax import Move
from knowledge_base.text import split_sentences

_MOST_RETURNS = 2  # of a reply that failed the check
_HEADLINE_WORDS = 12
_LIKELY = 0.5
_FORCED = 0.05  # the chance below which a short answer is more the grammar's than the model's
_RESTATED = 0.5  # of the request's words
_LONG_REPLY = 3  # statements


class Inquiry(Led):
    kind = "request"
    label = "Request"

    def __init__(self, text: str, request: Request, attempt: Attempt, resources: Resources) -> None:
        super().__init__(text, request, attempt, resources)
        self._constrained = bool(request.options.get("constrain_answers", True))
        self._limit = request.max_steps or self.max_steps
        self._returned: list[Review] = []
        self._was_vague = False  # the first reply

    def pass_over(self, citations: Sequence[Citation]) -> None:
        """For "tell me more": what the user has been told is not shown again."""
        self.sources.passed_over.update(self.sources.recall(citations))

    def start_from(self, citations: Sequence[Citation]) -> None:
        """For "make that shorter": an earlier reply's sources stand in for the first search."""
        if recalled := self.sources.recall(citations):
            self.goal = "\n".join(filter(None, [self.goal, f"Observation: {self.sources.show(recalled)}"]))
            self.taken.append(Move("", "Recall"))

    def offer(self, situation: Situation) -> Offer | Move:
        offer = super().offer(situation)
        if isinstance(offer, Move):
            return offer
        if self._looked_in_vain():
            return Offer([Action("NotFound")], thought_length=0)
        if offer.thought_form and (form := self._next_hop()):
            return replace(offer, thought_form=form)
        if self._was_vague and len(self._returned) == 1 and self.taken[-1].action in ("Finish", "Reply"):
            form, reply = list_form(len(self.sources.shown)), [Action("Reply")]
            return replace(offer, actions=reply, thought_form=form, actions_after=lambda thought: reply)
        if self._must_look_further(situation.last):
            gives_up = [Action("NotFound")] * (len(self.arguments("Search")) > 1)
            return Offer([*self.tools(), *gives_up], 160 * (self.style != "act"), thought_opening=LOOKING)
        return offer

    def actions_after(self, thought: str | None, last: bool) -> Sequence[Action]:
        """No search can bear out a request that the sources contradict."""
        cited = [statement.text for statement in parse_draft(thought or "") if statement.numbers]
        is_mistaken = correction(self.sources.question, cited[:1], self.sources, self.checker)
        return [Action("Reply")] if is_mistaken else super().actions_after(thought, last)

    def endings(self, thought: str | None, last: bool) -> list[Action]:
        statements = parse_draft(thought or "")
        endings = []
        if thought is None or self.style == "act":
            endings = [Action("Finish", Text(100)), Action("Reply", Text(600))] * bool(self.sources.shown)
        elif statements:
            if not any(statement.marker for statement in statements):
                endings.append(Action("Finish", self._headline_form(statements)))
            # A first hop alone is no reply.
            endings += [Action("Reply")] * (len(statements) > 1 or "]. I need " not in thought)
        # The request as it was typed is a poor query, so its failure proves nothing.
        if last or thought is None or len(self.taken) > 1:
            endings.append(Action("NotFound"))
        if thought == NO_DOCUMENT:
            return [CHAT]
        return endings if thought else [*endings, CHAT]

    def conclude(self, move: Move) -> Observation:
        if move.action == "NotFound" or is_no_small_talk(move):
            return Observation("Not found.", self.out_of_steps())
        if move.action == CHAT.name:
            return Observation("Answered.", chat_result(move.argument, self.sources.collection))
        headline, statements = move.argument if move.action == "Finish" else "", parse_draft(move.thought)
        if move.action == "Reply" and move.argument:
            uncited = [Statement(text, (), 0) for text in split_sentences(move.argument)]
            statements = parse_draft(move.argument) or uncited
        if worked_out := self._mental_sum(headline, statements):
            shown = self.calculate(worked_out, move.thought)
            if missing_quantities(headline, shown.rpartition(" = ")[2]):
                return Observation(shown)
        headline = "" if is_an_afterthought(headline, statements) else headline
        drafted = [(statement, self.cited(statement.numbers)) for statement in statements]
        verdict = review(self.sources.question, headline, drafted, self.sources, self.checker)
        if verdict.result and self._is_a_retreat(move, verdict.result, len(statements)):
            verdict = Review(None, verdict.objection, verdict.unconfirmed)
        if verdict.result and move.confidence is not None and move.confidence < _FORCED:
            verdict = replace(verdict, result=replace(verdict.result, answer=None))
        if not self._returned and self.style != "act":
            if verdict.result and is_too_brief(self.sources.question, verdict.result, statements):
                verdict = replace(verdict, objection=TOO_BRIEF, needs_more=False)
            has_failed = not verdict.result and not headline and only_points(statements)
            self._was_vague = has_failed or verdict.objection == TOO_BRIEF
        has_room = self.style != "retrieve" and len(self.taken) + 1 < self._limit
        is_new = all(verdict.objection != earlier.objection for earlier in self._returned)
        self._returned.append(verdict)
        if verdict.objection and has_room and is_new and len(self._returned) <= _MOST_RETURNS:
            return Observation(verdict.objection)
        if result := verdict.result:
            result = replace(result, needs_report=self._left_much_unread(result, len(statements)))
            return Observation(" ".join(filter(None, [verdict.objection, "Answered."])), result)
        return Observation(verdict.objection, self.out_of_steps())

    def out_of_steps(self) -> Result:
        if partial := next((one.result for one in reversed(self._returned) if one.result), None):
            return partial
        doubted = self._returned[0].unconfirmed if self._returned else ()
        return replace(super().out_of_steps(), unconfirmed=doubted)

    def _mental_sum(self, headline: str, statements: Sequence[Statement]) -> str:
        """The calculation behind a figure that the model worked out in its head, for code to redo."""
        figures = missing_quantities(
            headline, " ".join([self.text, *(s.shown for s in self.sources.operands)])
        )
        cited = self.cited([number for statement in statements for number in statement.numbers])
        stated = re.sub(r"\d+(st|nd|rd|th)\b", "", " ".join(one.shown for one in cited))
        if len(figures) != 1 or not missing_quantities(headline, stated):
            return ""
        facts = [one.text for one in statements if one.numbers and figures[0] not in numbers(one.text)]
        # An age needs the dates with which a life opens, and the model seldom states both.
        articles = {one.article for one in cited}
        facts += [one.shown for one in self.sources.shown if one.position == 0 and one.article in articles]
        worked_out = sum_behind(figures[0], " ".join(facts))
        return "" if missing_quantities(worked_out, self._all_read()) else worked_out

    def _is_a_retreat(self, move: Move, result: Result, statements: int) -> bool:
        """Once its short answer has failed, what is left of the same draft is beside the question."""
        if move.action == "Finish":
            has_failed = any(earlier.result is None for earlier in self._returned)
            return has_failed and not result.answer and self.text.count("?") < 2 and "; " in move.argument
        if not self.arguments("Finish") or not any(earlier.result is None for earlier in self._returned):
            return False
        asked, said = stems(self.sources.question), without_marks(result.explanation)
        titles = " ".join(one.title for one in result.citations)
        is_on_it = any(len(asked & stems(one)) >= _RESTATED * len(asked) for one in split_sentences(said))
        compares = len(names(self.text)) > 1 and not missing_names(self.text, f"{titles} {said}")
        return 2 * len(result.unconfirmed) >= statements or not (is_on_it or compares)

    def _left_much_unread(self, result: Result, statements: int) -> bool:
        """A short answer is whole wherever it was found. A long reply from half its documents may not be."""
        if result.answer or (statements < _LONG_REPLY and not self.arguments("Read")):
            return False
        keys = {(one.title, one.library) for one in result.citations}
        shown = sum(one.article in keys for one in self.sources.shown)
        return 2 * shown < sum(len(self.sources.sentences(*key)) for key in keys)

    def _next_hop(self) -> ThoughtForm | None:
        is_found = self.taken and self.taken[-1].action == "Search" and self.sources.last_match >= _LIKELY
        return next_hop_form(self.taken[-1].thought, len(self.sources.shown)) if is_found else None

    def _must_look_further(self, last: bool) -> bool:
        """Asked again with nothing new before it, a model only repeats itself."""
        was_returned = bool(self._returned) and self.taken[-1].action in ("Finish", "Reply")
        return was_returned and self._returned[-1].needs_more and not last

    def _looked_in_vain(self) -> bool:
        """With nothing new after a failed reply, a model only writes of its failure, and cites that."""
        has_looked = len(self.taken) > 1 and self.taken[-2].action in ("Finish", "Reply")
        return has_looked and self.taken[-1].action == "Search" and not self.sources.last_match

    def _headline_form(self, statements: Sequence[Statement]) -> Span | Text:
        if not self._constrained:
            return Text(100)
        cited = [source for statement in statements for source in self.cited(statement.numbers)]
        sums = [
            one
            for one in self.sources.shown[-1:]
            if one in self.sources.operands and self.taken[-1].action in ("Calculate", "Finish")
        ]
        if (
            sums
            and sums[0] not in cited
            and (result := sums[0].text.rpartition(" = ")[2].partition(" (")[0]) not in ("yes", "no")
        ):
            return Span((result,), ("yes", "no"))  # it has calculated, and written as if it had not
        texts = [
            *(s.text for s in statements),
            *(s.shown for s in cited),
            *(s.title for s in cited),
            self.text,
        ]
        return Span(
            tuple(dict.fromkeys(map(one_line, texts))), ("yes", "no"), max_words=_HEADLINE_WORDS, parts=4
        )
