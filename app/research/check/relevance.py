"""Whether true statements answer the request that was made, and not one like it."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.research.check.checking import ANSWERS_FROM, CONTRADICTS_FROM, Checker, premise
from app.research.check.exact import denials, missing_names
from app.research.selection import Sentence
from app.research.shelf import Shelf
from app.research.terms import plain_title, stems
from knowledge_base.text import fold

_LONG_QUESTION = 7  # content words
_RESTATED = 0.75  # of them
_ON_THE_SUBJECT = 0.6
_SURE, _AT_ODDS = 0.9, 0.8
_BEARS_FROM, _FAR_MORE = -1.0, 3.0  # in the reranker's logits


@dataclass(frozen=True)
class Grounds:
    """The statements that passed the check, and their sources."""

    statements: Sequence[str]
    cited: Sequence[Sentence]
    shelf: Shelf
    checker: Checker

    def strangers(self, request: str, failed: str) -> list[str]:
        """The request's names of which the cited documents know nothing, as when it asks of another contract.

        A sentence nearby may link a name to them, unless the statement that was to make that link `failed`.
        """
        articles = [
            self.shelf.articles[key]
            for key in dict.fromkeys(s.article for s in self.shelf.quotable(self.cited))
        ]
        whole = " ".join(f"{one.title} {one.folder} {one.date} {one.text}" for one in articles)
        unlinked = missing_names(request, f"{whole} {premise(self._nearby())}")
        return [name for name in missing_names(request, whole) if name in unlinked or name in failed]

    def stray_from(self, request: str) -> bool:
        """Whether an encyclopedia is cited on other subjects altogether, as when it lacks the request's."""
        if any(
            self.shelf.is_document(one.library) or stems(one.title) & stems(request) for one in self.cited
        ):
            return False
        logits = self.shelf.relevance(request, [one.in_place for one in self.cited])
        return bool(logits and max(logits) < _BEARS_FROM)

    def overlooked(self, request: str) -> Sentence | None:
        """A shown sentence that bears on the request far more than any cited one, and in its own words."""
        lacking = stems(request) - stems(premise(self.cited))
        others = [one for one in self.shelf.shown if lacking & one.stems and one not in self.shelf.operands]
        # The lines above a cited document's first section only say which document it is.
        opened = {one.article for one in self.cited if one.section and self.shelf.is_document(one.library)}
        others = [one for one in others if one.section or one.article not in opened]
        if not others or not (
            logits := self.shelf.relevance(request, [s.in_place for s in (*others, *self.cited)])
        ):
            return None
        best = max(logits[: len(others)])
        return others[logits.index(best)] if best > max(logits[len(others) :]) + _FAR_MORE else None

    def denies(self, name: str) -> bool:
        """Whether a statement rules it out, to correct the request. What is unknown is just not found."""
        is_known = not missing_names(f"of {name}", premise(self.shelf.shown))
        return is_known and any(name.split()[-1] in denials(statement) for statement in self.statements)

    def support(self, question: str, headline: str) -> bool:
        """By the quotes, by the statements, which join a question's hops, or by what stands around."""
        if not self.checker.entailment or not self.checker.can_judge(question, self.cited):
            return True
        claim, said = as_statement(question, headline), " ".join(self.statements)
        asked, given = stems(question), stems(headline)
        holders = [source for source in self.cited if given and given <= source.stems][:1]
        around = self._nearby() if len(asked) >= _LONG_QUESTION else []
        texts = dict.fromkeys(filter(None, [premise(self.cited), said, premise(holders), premise(around)]))
        if any(self.checker.entailment.judge(text, claim).follows >= ANSWERS_FROM for text in texts):
            return True
        # It often makes more of a yes-or-no question when that is put as a claim.
        if headline == "yes" and self.checker.chances(_as_a_claim(question), self.cited).follows >= _SURE:
            return True
        # A long or ungrammatical question confuses the entailment model. Statements in its own words do not.
        is_stated = headline not in ("yes", "no") and bool(given - asked) and given <= stems(said)
        return (
            is_stated and len(asked) >= _LONG_QUESTION and len(asked & stems(said)) >= _RESTATED * len(asked)
        )

    def refute(self, question: str, headline: str) -> bool:
        """Whether they are on the question and against the headline, as where its premise is false."""
        if not self.checker.entailment or not self.checker.can_judge(question, self.cited):
            return False
        said, asked, claim = " ".join(self.statements), stems(question), as_statement(question, headline)
        held = asked & stems(" ".join([said, *(sentence.title for sentence in self.cited)]))
        against = self.checker.entailment.judge(said, claim).contradicts
        if against >= _AT_ODDS and headline not in ("yes", "no") and self.support(question, headline):
            return True  # the quotes seem to allow it, but the reply itself says otherwise
        if len(asked) >= _LONG_QUESTION or len(held) < _ON_THE_SUBJECT * len(asked):
            return False
        denying = (
            one for one in self.statements if denials(one) == one and not stems(headline) <= stems(one)
        )
        if headline not in ("yes", "no") and any(
            len(asked & stems(one)) >= _RESTATED * len(asked) for one in denying
        ):
            return True
        is_quoted = self.checker.chances(claim, self.cited).follows >= ANSWERS_FROM
        return not is_quoted and against >= CONTRADICTS_FROM

    def _nearby(self) -> list[Sentence]:
        """What was shown of the cited articles, and the sentences that a name links to them."""
        titles, folded = {fold(plain_title(one.title)) for one in self.cited}, fold(premise(self.cited))
        linked = (
            sentence
            for sentence in self.shelf.shown
            if any(title in fold(sentence.text) for title in titles)
            or fold(plain_title(sentence.title)) in folded
        )
        return list(dict.fromkeys([*self.cited, *linked]))


def as_statement(question: str, answer: str) -> str:
    """The entailment model reads a question followed by its answer as one claim."""
    return f"{question.rstrip(' ?.')}? {answer[:1].upper()}{answer[1:].removesuffix('.')}."


def _as_a_claim(question: str) -> str:
    """Without its opening verb."""
    return f"{question.rstrip(' ?.').partition(' ')[2]}."
