"""Finds for each statement the fewest pieces of evidence that imply it, and has it judged."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from app.agent.runs import Verdict
from app.research.check.figures import figures_for, missing_figures
from app.research.check.support import THE_SAME_WORDS, Checker, premise
from app.research.check.verdict import FOLLOWS_FROM, PROVES_FROM, Finding, Support, verdict_on
from app.research.evidence import Calculation
from app.research.excerpts import Excerpt
from app.research.sentences import Sentence
from app.research.shelf import Shelf
from app.research.statements import Draft
from app.research.terms import stems

_MOST_SOURCES = 5
_FIGURE_WEIGHT = 3


@dataclass(frozen=True)
class Citer:
    shelf: Shelf
    checker: Checker
    excerpts: Sequence[Excerpt]  # that were shown, the best first
    calculations: Sequence[Calculation] = ()
    request: str = ""  # for which they were made
    own_facts: str = ""  # what the user told of their own case
    given: str = ""  # the user's words, whose figures and names need no quote
    excerpts_tried: int = 3  # for a statement that shares no word with its source
    follows_from: float = FOLLOWS_FROM

    def findings(self, drafts: Sequence[Draft]) -> list[Finding]:
        """In the order of the drafts."""
        is_grouped = sum(draft.is_lead_in for draft in drafts) > 1
        found = {draft: self._on(draft, is_grouped) for draft in drafts if not draft.is_lead_in}
        return [found.get(draft) or self._on_lead_in(draft, list(found.values())) for draft in drafts]

    def support(self, statement: str) -> Support:
        """The first pieces that imply it. Failing that, those that come nearest."""
        used = [one for one in self.calculations if figures_for(statement, one.value)]
        used = used or [one for one in self.calculations if not any(map(str.isdigit, one.value))]
        groups = list(dict.fromkeys(self._groups(statement)))
        inputs = tuple(dict.fromkeys(sentence for one in used for sentence in one.inputs))
        tries = [(sources, used, "") for sources in [(), inputs, *groups[:3]] if used]
        tries += [(sources, [], own) for own in dict.fromkeys(["", self.own_facts]) for sources in groups]
        nearest = Support()
        for sources, calculations, own in tries:
            request = self.request if calculations else ""
            support = self.checker.exact(
                statement, self.shelf, sources, calculations, f"{request} {self.given}"
            )
            if support.is_exact:
                support = self.checker.measure(
                    statement, self.shelf, sources, calculations, request, own, self.given
                )
                if support.chances is None:
                    return support
                if self._verdict(support) == "supported":
                    return self._pruned(statement, support, request, own)
            if nearest == Support() or _distance(support) < _distance(nearest):
                nearest = support
        if nearest.chances is None and nearest.sources:
            nearest = replace(nearest, chances=self.checker.chances(premise(nearest.sources), statement))
        return nearest

    @staticmethod
    def quotation(draft: Draft, *sources: Sentence) -> Finding:
        """A source's own words follow from it."""
        support = Support(sources, chances=THE_SAME_WORDS)
        return Finding(draft, verdict_on(support), support)

    def _on(self, draft: Draft, is_grouped: bool) -> Finding:
        """An item is judged with its lead-in, which may say whose it is, or deny it."""
        whole = f"{draft.lead_in} {draft.text}".strip()
        support = self.support(whole)
        if draft.lead_in and not is_grouped and self._verdict(support) == "unsupported":
            alone = self.support(draft.text)
            together = self.checker.chances(premise(alone.quotes), whole)
            if together and together.contradicts < FOLLOWS_FROM:
                return Finding(draft, self._verdict(alone), alone, is_alone=True)
        if self._verdict(support) != "contradicted" and self.only_repeats_the_user(draft.text):
            return Finding(draft, "no claim")
        return Finding(draft, self._verdict(support), support)

    def _verdict(self, support: Support) -> Verdict:
        return verdict_on(support, self.follows_from)

    def _on_lead_in(self, draft: Draft, others: Sequence[Finding]) -> Finding:
        """It stays only where the items that are shown have passed together with it."""
        items = [one for one in others if one.draft.lead_in == draft.text and one.is_shown]
        has_passed = any(one.verdict != "no claim" for one in items) and not any(
            one.is_alone for one in items
        )
        return Finding(draft, "no claim" if has_passed else "unsupported")

    def only_repeats_the_user(self, statement: str) -> bool:
        if not self.own_facts or missing_figures(statement, self.own_facts):
            return False
        chances = self.checker.chances(self.own_facts, statement)
        return bool(chances and chances.follows >= PROVES_FROM)

    def _groups(self, statement: str) -> Iterator[tuple[Sentence, ...]]:
        """The sentences that hold its words, then those with what stands around them, then the best found."""
        cover = covering(statement, [one for excerpt in self.excerpts for one in excerpt.sentences])
        homes = [next(one for one in self.excerpts if sentence in one.sentences) for sentence in cover]
        for count in dict.fromkeys([len(cover), *range(1, min(len(cover), 3))]):
            if count:
                lead_ins = (lead_in_of(*pair) for pair in zip(cover[:count], homes, strict=False))
                yield tuple(dict.fromkeys([*cover[:count], *filter(None, lead_ins)]))
        if homes:
            yield tuple(dict.fromkeys([*cover, *(one for home in homes[:2] for one in home.sentences)]))
        # In another language, or in other words, a statement shares none with its source.
        yield from (one.sentences for one in self.excerpts[: self.excerpts_tried])

    def _pruned(self, statement: str, support: Support, request: str, own: str) -> Support:
        for spared in support.sources[::-1][: 2 * _MOST_SOURCES]:
            rest = [one for one in support.sources if one != spared]
            is_needed = spared.text.endswith(":") and any(one.is_item for one in rest)
            pieces = (self.shelf, rest, support.calculations)
            if not is_needed and self.checker.exact(statement, *pieces, f"{request} {self.given}").is_exact:
                fewer = self.checker.measure(statement, *pieces, request, own, self.given)
                support = fewer if verdict_on(fewer, self._as_sure_as(support)) == "supported" else support
        return support

    def _as_sure_as(self, support: Support) -> float:
        """A quote is spared only where that costs little certainty."""
        return max(self.follows_from, 0.9 * support.chances.follows if support.chances else 1)


def covering(statement: str, sentences: Sequence[Sentence]) -> list[Sentence]:
    """A few sentences, each adding most of the statement's words that those before it lack."""
    wanted = stems(statement)
    left, chosen = set(wanted), list[Sentence]()
    held = {sentence: wanted & (sentence.stems | stems(sentence.title)) for sentence in sentences}

    def gain(sentence: Sentence) -> tuple[int, int]:
        new = left & held[sentence]
        return sum(_FIGURE_WEIGHT if stem[0].isdigit() else 1 for stem in new), len(wanted & sentence.stems)

    while held and len(chosen) < _MOST_SOURCES and gain(best := max(held, key=gain))[0]:
        chosen.append(best)
        left -= held[best]
    return chosen


def lead_in_of(sentence: Sentence, excerpt: Excerpt) -> Sentence | None:
    before = [one for one in excerpt.sentences if one.line < sentence.line and one.text.endswith(":")]
    return before[-1] if before and sentence.is_item else None


def _distance(support: Support) -> tuple[int, float]:
    lacking = len(support.missing_figures) + len(support.missing_names)
    return lacking, -support.chances.follows if support.chances else 0
