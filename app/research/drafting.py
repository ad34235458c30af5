"""Writing from sources: a mail, a note, a table, or the last reply in another form.

A draft with a sentence cut out would be of no use, so what no source bears out stays in it, and is marked.
"""

import re
from collections.abc import Generator, Sequence
from dataclasses import replace

from app.agent.events import Event, Writing
from app.agent.messages import Messages, Model
from app.agent.registry import Resources
from app.agent.runs import Request, Result
from app.agent.task import Attempt, Observation, Offer, Situation
from app.research.check.figures import missing_figures
from app.research.check.names import missing_names
from app.research.check.support import Checker
from app.research.check.verdict import Finding, verdict_on
from app.research.citing import Citer
from app.research.deciding import CUT, Judge
from app.research.draft_lines import Line, laid_out, lines_of
from app.research.evidence import inert
from app.research.gathering import NO_ROOM, Gathering
from app.research.planted import planted_among
from app.research.prompts import briefing, question
from app.research.results import answered, without_marks
from app.research.review.questions import sort_of
from app.research.statements import Draft
from app.research.terms import names
from app.research.understanding import Understanding
from grammars.actions import Action, Pattern, Text, one_line
from grammars.syntax import Move
from knowledge_base.text.language import NAMES, is_foreign

LONGEST_DRAFT = 400  # tokens

# No citation marks or gaps in square brackets, and no Markdown emphasis.
_TEXT = Pattern(r"[^\s*\[\]\x00-\x1f][^*\[\]\x00-\x09\x0b-\x1f]*")
# A letter's closing line. The model cannot know who will sign, so its writing stops there.
_AWAITS_A_SIGNATURE = re.compile(r"[.!?]\n\n[^\W\d_][\w ]{2,28}, *\n+\Z")
_LONGEST_EARLIER_REPLY = 1500  # characters
_TO_BE_JUDGED = ("fact", "opinion")  # the user asked for none of the model's opinions
_NO_SOURCE = "Nothing in the libraries bears on this, so the draft has only your own words to go on."
_MARKED = "No source bears out what is marked [?]. Check or remove it before you use the draft."


class Drafting(Gathering):
    def __init__(
        self,
        understanding: Understanding,
        request: Request,
        attempt: Attempt,
        resources: Resources,
        model: Model,
        earlier_reply: str = "",
    ) -> None:
        super().__init__(understanding, request, attempt, resources, model)
        self._entailment = resources.entailment
        # The model's rewording of a follow-up may hold facts that the user never gave.
        self._own_words = one_line(request.text)
        self._earlier_reply = inert(without_marks(earlier_reply))[:_LONGEST_EARLIER_REPLY]
        self.evidence.room -= model.count(f"{self._earlier_reply} {self._own_words}")

    def endings(self) -> list[Action]:
        return [Action("Write", Text(2000))]

    def deliberate(self, situation: Situation) -> Generator[Event, None, Offer | Move]:
        if not situation.last and (move := self.planned_search()):
            return move
        writing = self.model.write(self._for_the_draft(), _TEXT, LONGEST_DRAFT)
        while True:
            try:
                text = next(writing)
            except StopIteration as end:
                return Move("", "Write", end.value, 1.0)
            if _AWAITS_A_SIGNATURE.search(text):
                return Move("", "Write", text.strip(), 1.0)
            yield Writing("", "", text)

    def conclude(self, move: Move) -> Observation:
        self.checker = Checker(self._entailment, not is_foreign(move.argument))
        lines = lines_of(move.argument)
        findings = self._findings(lines)
        sources = [source for one in findings for source in one.support.sources]
        if planted := planted_among(sources, self.shelf, self.model, self.checker):
            self.evidence.withhold(planted)
            return Observation("That rests on text which speaks to an AI, and is now withheld.")
        result = self._result(lines, findings, self.model.count(move.argument) >= 0.95 * LONGEST_DRAFT)
        marked = sum(not one.is_shown for one in findings)
        return Observation(f"Drafted. Marked as unconfirmed: {marked}." if marked else "Drafted.", result)

    @property
    def _has_no_source(self) -> bool:
        return not self.evidence.text and not self._earlier_reply

    def _for_the_draft(self) -> Messages:
        parts = [f"Documents:\n\n{self.evidence.text or 'None were found.'}", *self.interview.remarks]
        if self._earlier_reply:
            parts += [f"The text so far:\n{self._earlier_reply}", f"Request: {self._own_words}"]
        else:
            parts.append(f"Request: {self.understanding.request}")
        parts += [question("no_facts")] * self._has_no_source
        if (language := self.understanding.language) != "en":
            parts.append(question("language", language=NAMES[language]))
        return Messages("draft", briefing("draft"), ("\n\n".join(parts),))

    def _findings(self, lines: Sequence[Line]) -> list[Finding]:
        excerpts = self.evidence.excerpts
        citer = Citer(
            self.shelf,
            self.checker,
            excerpts,
            self.evidence.calculations,
            own_facts=self._own_words,
            given=self._own_words,
            excerpts_tried=len(excerpts),
        )
        findings = [self._on(claim, citer) for line in lines for claim in line.claims]
        judge = Judge(self)
        return [
            replace(one, verdict="contradicted") if judge.outdating(one, findings) else one
            for one in findings
        ]

    def _on(self, claim: str, citer: Citer) -> Finding:
        if self._is_a_borrowed_signature(claim):
            return Finding(Draft(claim), "unsupported")
        if self._needs_no_source(claim):
            return Finding(Draft(claim), "no claim")
        # Together with the user's words, any quote at all would bear out what only repeats them.
        is_own = citer.only_repeats_the_user(claim)
        support = (replace(citer, own_facts="") if is_own else citer).support(claim)
        if is_own and verdict_on(support) == "unsupported":
            return Finding(Draft(claim), "no claim")
        return Finding(Draft(claim), verdict_on(support), support)

    def _is_a_borrowed_signature(self, text: str) -> bool:
        """A model signs with any name that it has read, and no document can say who the user is."""
        return names(text) == [text] and text in self.evidence.text and text not in self._own_words

    def _needs_no_source(self, text: str) -> bool:
        """A greeting, a heading or a question. Even those may bring no new figure or name."""
        if missing_figures(text, self._own_words) or (sort := sort_of(self.model, text)) in _TO_BE_JUDGED:
            return False
        # Capitals are no sign of a name in a heading, nor in every language.
        if sort == "heading" or is_foreign(text) or not self.checker.in_english:
            return True
        return not missing_names(text, f"{self._own_words} {self.evidence.text}")

    def _result(self, lines: Sequence[Line], findings: Sequence[Finding], is_cut: bool) -> Result:
        result = answered(self.shelf, None, findings)
        marks = [
            "".join(f"[{number}]" for number in statement.citations) if finding.is_shown else "[?]"
            for finding, statement in zip(findings, result.statements, strict=True)
        ]
        is_marked = bool(result.unconfirmed)
        notes = [_MARKED] * is_marked + [CUT] * is_cut + [NO_ROOM] * self.evidence.is_full
        notes += [_NO_SOURCE] * self._has_no_source
        return replace(
            result,
            explanation=laid_out(lines, marks),
            is_draft=True,
            checked=result.checked and not is_marked,
            unconfirmed=(),  # they stand in the text
            notes=(*notes, *result.notes),
        )
