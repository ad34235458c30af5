"""The one place that decides what becomes of a reply: it is shown, or there is one more round, or none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from app.agent.runs import Result
from app.research.actions.calculator import calculation_grammar
from app.research.actions.search import BEARS_FROM, bearings, later_words
from app.research.check.claims import is_near, weigh_claim
from app.research.check.figures import missing_figures, numbers_in_words
from app.research.check.names import missing_names
from app.research.check.support import THE_SAME_WORDS, premise
from app.research.check.verdict import (
    CONTRADICTS_FROM,
    FOLLOWS_FROM,
    PROVES_FROM,
    Finding,
    Support,
    can_stand,
)
from app.research.citing import Citer
from app.research.excerpts import Excerpt
from app.research.gathering import NO_ROOM, Gathering
from app.research.interview import NOT_FOUND
from app.research.outdating import is_outdated
from app.research.planted import planted_among
from app.research.prompts import question
from app.research.results import answered, unconfirmed, without_marks
from app.research.sentences import Sentence
from app.research.statements import Draft, laid_out, statements_of
from app.research.terms import numbers, stems
from grammars.syntax import Move

# The model's log-odds. tests/benchmarks/fit_decision.py shows what other values do.
SIDE_FROM = 1.0
SETTLED_FROM = 3.0  # the same, for the user's own case
SURE_FROM = 1.5  # the same, for whether a reply answers
ANSWERS_FROM = 3.0  # the reranker's logit, where the model is less sure than that

_MOST_OPERANDS = 5  # sentences
_MOST_QUOTED = 3  # excerpts
_SILENCE = "The documents do not mention it."
_THE_RULE = "The documents do not plainly settle your case, so this is the rule itself."
_THEIR_WORDS = "Not all of the model's reply could be confirmed, so these are the document's own words."
_EVERY_STEP = "The model's reply may have left out a step, so these are the document's own words."
_MISTAKEN = "The documents say otherwise than the request assumes."
_OWN_READING = "The statements were checked against their quotes. The {} is the model's own reading."
TO_BE_CALCULATED = "To be calculated: "
CUT = "The reply reached its limit of length, so there may be more."


@dataclass(frozen=True)
class Decision:
    """Without a result there is one more round: a calculation, a rewriting, or else more evidence."""

    reason: str
    result: Result | None = None
    calculation: Move | None = None  # to be made before the next reply
    advice: str = ""  # for a second reply on the same evidence
    unconfirmed: tuple[str, ...] = ()


class Judge:
    def __init__(self, task: Gathering) -> None:
        self._task, self._evidence, self._interview = task, task.evidence, task.interview
        self._understanding = task.understanding

    def denial(self) -> Finding | None:
        """What contradicts the assumption of a "why"."""
        if self._understanding.kind != "explanation" or self._understanding.is_own_case:
            return None
        claim, task = self._interview.claim(), self._task
        finding = weigh_claim(claim, task.nearest_to(claim), task.shelf, task.checker)
        return (
            finding
            if finding.verdict == "contradicted" and is_near(claim, premise(finding.support.sources))
            else None
        )

    def on_a_correction(self, reply: str, denial: Finding) -> Decision:
        """It answers the request if it rests on the sentence that denies the assumption."""
        findings = [] if reply.startswith(NOT_FOUND) else self._findings(reply)
        quotes = {quote for finding in findings if finding.is_shown for quote in finding.support.quotes}
        if planted := self._planted([*denial.support.quotes, *quotes]):
            return self._withholding(planted)
        if quotes.isdisjoint(denial.support.quotes) or not can_stand(findings) or self._overlooked(findings):
            return Decision("That corrects nothing.", unconfirmed=unconfirmed(findings))
        chances = self._task.checker.chances(reply, denial.draft.text)
        if chances and chances.follows >= FOLLOWS_FROM:  # it gives the denial as the assumption's reason
            findings = [
                Citer.quotation(Draft(without_marks(one.shown)), one) for one in denial.support.quotes
            ]
        result = answered(self._task.shelf, None, findings)
        return _shown(replace(result, notes=(_MISTAKEN, *result.notes)))

    def decide(self, reply: str, may_calculate: bool) -> Decision:
        if reply.startswith(NOT_FOUND):
            return Decision("The model found no answer.")
        findings = self._findings(reply)
        sources = [source for finding in findings for source in finding.support.sources]
        # A query reads a row's cells as values, and never as orders.
        sources += [source for one in self._evidence.calculations if not one.query for source in one.inputs]
        if planted := self._planted(sources):
            return self._withholding(planted)
        if may_calculate and (calculation := self._calculation(findings)):
            return Decision("That figure must be calculated.", calculation=calculation)
        decision = self._on_what_is_left(findings, reply)
        if result := decision.result:
            caveats = [NO_ROOM] * self._evidence.is_full + [CUT] * self._interview.is_cut(reply)
            return replace(decision, result=replace(result, notes=(*result.notes, *caveats)))
        return replace(decision, unconfirmed=unconfirmed(findings))

    def _findings(self, reply: str) -> list[Finding]:
        drafts = statements_of(reply, is_cut := self._interview.is_cut(reply))
        findings = list(map(self._without_silence, self._citer().findings(drafts)))
        if is_cut and drafts and drafts[-1].is_step:  # its last steps are missing
            findings[-1] = replace(findings[-1], verdict="unsupported", support=Support())
        return findings

    def _without_silence(self, finding: Finding) -> Finding:
        """No quote can show that the documents lack something, though it seems to follow from any."""
        if finding.verdict != "supported" or finding.support.chances == THE_SAME_WORDS:
            return finding
        chances = self._task.checker.chances(finding.draft.text, _SILENCE)
        is_silence = chances and chances.follows >= PROVES_FROM
        return Finding(finding.draft, "unsupported") if is_silence else finding

    def _short_answer(self, findings: Sequence[Finding]) -> str | None:
        """None where the span has left behind a sign, a bound or a "not"."""
        claims = [one.draft.text for one in findings if one.is_shown and one.verdict != "no claim"]
        span, said = (
            self._interview.short_answer(claims, self._task.constrains_answers).rstrip("."),
            " ".join(claims),
        )
        if not span or missing_figures(span, said) or any(f"{bound}{span}" in said for bound in "<>≤≥"):
            return None
        chances = self._task.checker.chances(said, f"{self._understanding.question} {span}.")
        return None if chances and chances.contradicts >= CONTRADICTS_FROM else span

    def _calculation(self, findings: Sequence[Finding]) -> Move | None:
        """For a figure that no source gives, or of which the reply has only the parts."""
        if any(one.support.missing_figures for one in findings if not one.is_shown):
            # The model gets only the best sentences that hold a number, so that it has few to confuse.
            holders = [one for one in self._evidence.sentences if _numbers(one.text)]
            facts = premise(holders[:_MOST_OPERANDS])
        else:
            facts = " ".join(one.draft.text for one in findings if one.is_shown)
            if (
                self._understanding.kind != "figure"
                or self._evidence.calculations
                or len(_numbers(facts)) < 2
            ):
                return None
        form = calculation_grammar(f"{facts} {self._understanding.request}")
        words, expression = self._interview.calculation(facts, form) if form else ("", "")
        return Move(f"{TO_BE_CALCULATED}{words}.", "Calculate", expression, 1.0) if expression else None

    def _planted(self, sources: Sequence[Sentence]) -> set[Sentence]:
        return planted_among(sources, self._task.shelf, self._task.model, self._task.checker)

    def _withholding(self, planted: set[Sentence]) -> Decision:
        self._evidence.withhold(planted)
        return Decision("That rests on text which speaks to an AI, and is now withheld.")

    def _on_what_is_left(self, findings: Sequence[Finding], reply: str) -> Decision:
        if not can_stand(findings):
            failed = next(iter(unconfirmed(findings)), reply)
            return self._without_a_reply(findings, f"Not confirmed: “{failed}”")
        left = laid_out((one.draft, "") for one in findings if one.is_shown)
        if later := self._overlooked(findings):
            title, unread = later.first.title, self._evidence.show([later])
            return Decision(
                f"“{title}” has changed that.\n{unread}".strip(), advice=question("current", title=title)
            )
        result = answered(self._task.shelf, None, findings)
        if self._understanding.kind == "yesno":
            if self._understanding.is_own_case:
                return self._on_a_case(result, findings, reply)
            return self._with_a_side(result, findings, left)
        if not self._answers_the_request(left, findings):
            return self._without_a_reply(findings, "That does not answer what was asked.")
        if self._understanding.kind == "explanation" and self._leaves_out_a_step(findings):
            return self._quoting(findings, _EVERY_STEP)
        # The entailment model can bear out the facts about each, but not which of two figures is more.
        if self._understanding.kind == "choice" and self._understanding.queries:
            choice = self._interview.choice(left)
            return _shown(_as_read(result, choice, "choice") if choice else result)
        if self._understanding.kind in ("fact", "figure", "choice"):
            result = replace(result, answer=self._short_answer(findings))
        return _shown(replace(result, needs_report=self._left_much_unread(result)))

    def _leaves_out_a_step(self, findings: Sequence[Finding]) -> bool:
        """A procedure that is retold in part passes the check, since each of its statements is true."""
        cited = {
            (quote.article, quote.line) for one in findings if one.is_shown for quote in one.support.quotes
        }
        procedures = (
            {(one.article, one.line) for one in excerpt.sentences if one.is_step}
            for excerpt in self._evidence.excerpts
        )
        return any(1 < len(steps & cited) < len(steps) for steps in procedures)

    def _with_a_side(self, result: Result, findings: Sequence[Finding], left: str) -> Decision:
        """Yes or no is checked where the entailment model draws it from the reply too."""
        lean = self._interview.side(left)
        claim = self._interview.claim()
        for_it, against = self._bearing(left, claim, lean)
        # It cannot compare figures, so a yes needs the question's own.
        follows = for_it >= FOLLOWS_FROM and not (lean > 0 and missing_figures(claim, left))
        # The model is slow to call a denial an answer, so there the entailment model's word is taken.
        is_denied = follows and lean < 0 and is_near(claim, left)
        if not is_denied and not self._answers_the_request(left, findings):
            return self._without_a_reply(findings, "That does not settle the question.")
        if follows:
            return _shown(replace(result, answer=_side(lean)))
        is_sure = against < FOLLOWS_FROM and abs(lean) >= SIDE_FROM
        return _shown(_as_read(result, _side(lean)) if is_sure else result)

    def _on_a_case(self, result: Result, findings: Sequence[Finding], reply: str) -> Decision:
        """A small model is as sure of a wrong side as of a right one, so all its reasoning must pass."""
        is_sound = self._interview.enough() > 0 and not result.unconfirmed
        if is_sound and abs(lean := self._interview.side(reply)) >= SETTLED_FROM:
            _, against = self._bearing(reply, self._interview.claim(), lean)
            if against < FOLLOWS_FROM:
                return _shown(_as_read(result, _side(lean)))
        return self._without_a_reply(findings, "That does not settle the question.")

    def _bearing(self, reply: str, claim: str, lean: float) -> tuple[float, float]:
        """The chances that the reply implies the side to which the model leans, and the other."""
        chances = self._task.checker.chances(reply, claim)
        yes, no = (chances.follows, chances.contradicts) if chances else (0.0, 0.0)
        return (yes, no) if lean > 0 else (no, yes)

    def _answers_the_request(self, reply: str, findings: Sequence[Finding]) -> bool:
        """The model must say Yes, and the more firmly the less it had found the evidence enough."""
        if self._understanding.kind in ("summary", "timeline") and self._interview.enough() > 0:
            return True  # an outline has no one right answer
        lean = self._interview.answers(reply) + min(self._interview.enough(), 0) / 2
        if not 0 <= lean < SURE_FROM or self._understanding.is_own_case:
            return lean > 0
        # A weak Yes needs the reranker too, which cannot apply a rule to a case.
        # A reply may leave its subject to its quotes' titles.
        quotes = premise([quote for one in findings if one.is_shown for quote in one.support.quotes])
        bearings = self._task.shelf.relevance(self._understanding.question, [reply, quotes])
        return not bearings or max(bearings) >= ANSWERS_FROM

    def _without_a_reply(self, findings: Sequence[Finding], reason: str) -> Decision:
        """A rule or an explanation is of use in the document's own words. A bare fact is not."""
        if self._interview.enough() <= 0 or not self._evidence.excerpts:
            return Decision(reason)
        if self._understanding.is_own_case:
            return self._quoting(findings, _THE_RULE)
        if can_stand(findings):
            return Decision(reason)
        if self._understanding.kind == "explanation" and self._draws_on_the_matter(findings):
            return self._quoting(findings, _THEIR_WORDS)
        return Decision(reason, advice=question("plainly"))

    def _draws_on_the_matter(self, findings: Sequence[Finding]) -> bool:
        """A reply that failed may have retold the wrong passage, such as another procedure."""
        most_used = self._by_use(findings)[:1]
        return bearings(self._task.shelf, self._understanding.searches[0], most_used)[0] >= BEARS_FROM

    def _by_use(self, findings: Sequence[Finding]) -> list[Excerpt]:
        used = [source for finding in findings for source in finding.support.sources]
        return sorted(
            self._evidence.excerpts, key=lambda one: -sum(source in one.sentences for source in used)
        )

    def _quoting(self, findings: Sequence[Finding], note: str) -> Decision:
        """Whole excerpts, so that no condition or step is lost: those drawn on, and the best."""
        shown, ranked = self._evidence.excerpts, self._by_use(findings)
        most = _MOST_QUOTED if self._understanding.is_own_case else 1
        chosen = list(dict.fromkeys([ranked[0], *shown[: most - 1], *ranked[1:most]]))
        # A further document's rule, run on from these, would read as one of their conditions.
        chosen = [
            one for one in chosen if one.first.article in (ranked[0].first.article, shown[0].first.article)
        ]
        chosen += [later for one in chosen for later in later_words(self._task.shelf, one)]
        sentences = list(dict.fromkeys(sentence for one in chosen for sentence in one.sentences))
        if planted := self._planted(sentences):
            return self._withholding(planted)
        articles = list(dict.fromkeys(one.article for one in sentences))
        whole = " ".join(
            f"{one.title} {one.text}" for one in map(self._task.shelf.articles.__getitem__, articles)
        )
        if not self._understanding.is_own_case and (
            others := missing_names(self._understanding.request, whole)
        ):
            return Decision(f"Those documents do not mention {others[0]}.")
        sentences.sort(key=lambda one: (articles.index(one.article), one.position))
        lines = list(dict.fromkeys((one.article, one.line) for one in sentences))
        quotes = [
            self._citer().quotation(
                Draft(without_marks(one.shown), lines.index((one.article, one.line))), one
            )
            for one in sentences
        ]
        result = answered(self._task.shelf, None, quotes)
        return Decision(note, replace(result, notes=(note, *result.notes)))

    def _overlooked(self, findings: Sequence[Finding]) -> Excerpt | None:
        return next(filter(None, (self.outdating(one, findings) for one in findings)), None)

    def outdating(self, finding: Finding, findings: Sequence[Finding]) -> Excerpt | None:
        """A later document's word that outdates a statement, where the reply cites only the earlier one."""
        cited = {source for one in findings if one.is_shown for source in one.support.quotes}
        text = finding.draft.text
        for earlier in self._evidence.excerpts:
            if not finding.is_shown or set(finding.support.quotes).isdisjoint(earlier.sentences):
                continue
            changes = _not_overtaken(later_words(self._task.shelf, earlier), finding)
            for later in (one for one in changes if cited.isdisjoint(one.sentences)):
                shared = stems(text) & later.stems - stems(earlier.first.title)
                if shared and is_outdated(text, later.text, self._interview, self._task.checker):
                    return later
        return None

    def _left_much_unread(self, result: Result) -> bool:
        """A fact is whole wherever it was found. An outline from half of its documents may not be."""
        keys = {(one.title, one.library) for one in result.citations}
        shown = sum(one.article in keys for one in self._evidence.sentences)
        whole = sum(len(self._task.shelf.sentences(*key)) for key in keys)
        return self._understanding.kind in ("summary", "list", "timeline") and 2 * shown < whole

    def _citer(self) -> Citer:
        task, evidence = self._task, self._evidence
        request = self._understanding.request
        given = request if self._understanding.is_own_case else ""
        return Citer(
            task.shelf,
            task.checker,
            evidence.excerpts,
            evidence.calculations,
            request,
            self._understanding.own_facts,
            given,
        )


def _not_overtaken(changes: Sequence[Excerpt], finding: Finding) -> list[Excerpt]:
    """A statement that rests on one change cannot be outdated by an older one."""
    dates = {one: one.first.written or date.min for one in changes}
    heard = (dates[one] for one in changes if set(finding.support.quotes) & set(one.sentences))
    latest = max(heard, default=date.min)
    return [one for one in changes if dates[one] >= latest]


def _numbers(text: str) -> set[str]:
    return {*numbers(text), *numbers_in_words(text)}


def _side(lean: float) -> str:
    return "yes" if lean > 0 else "no"


def _as_read(result: Result, answer: str, what: str = "yes or no") -> Result:
    notes = (*[_OWN_READING.format(what)] * result.checked, *result.notes)
    return replace(result, answer=answer, checked=False, notes=notes)


def _shown(result: Result) -> Decision:
    left_out = len(result.unconfirmed)
    return Decision(f"Answered. Unconfirmed, and left out: {left_out}." if left_out else "Answered.", result)
