"""Whether a statement follows from its quotes: exact tests of numbers and names, then an entailment model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, permutations
from typing import TYPE_CHECKING

from app.research.check.amendments import MONTH_STEMS, replaced_value, updates, values
from app.research.check.exact import in_scale_of, missing_names, missing_quantities
from app.research.dates import DATE
from app.research.selection import Sentence
from app.research.terms import names, stems
from knowledge_base.text import fold, words
from knowledge_base.text.language import is_foreign

if TYPE_CHECKING:
    from knowledge_base.neural.entailment import Chances, Entailment

# Chosen on training data by tests/benchmarks/fit_checker.py.
FOLLOWS_FROM = 0.3
ANSWERS_FROM = 0.5
CONTRADICTS_FROM = 0.95

_MOST_ADDED = 3
_LEAST_SHARED = 0.3  # of a statement's words
# The entailment model does not know what the dates after a person's name mean.
_LIFESPAN = re.compile(rf"({DATE}) ?[–—-] ?({DATE})(?=\)[^()]{{0,80}} was an? )")


@dataclass(frozen=True)
class Finding:
    sources: tuple[Sentence, ...]
    fault: str = ""  # why the statement does not follow; empty if it does, or may
    is_judged: bool = True  # false where only the exact tests could be made
    as_amended: tuple[Sentence, ...] = ()  # the sources with an amendment applied, where that was needed
    against: Sentence | None = None  # what disproves it, where code can tell


class Checker:
    def __init__(self, entailment: "Entailment | None") -> None:
        self.entailment = entailment
        self._judged: dict[tuple[str, str], Chances] = {}

    def can_judge(self, statement: str, sources: Sequence[Sentence]) -> bool:
        texts = (statement, " ".join(source.text for source in sources))
        return self.entailment is not None and not any(map(is_foreign, texts))

    def check(self, statement: str, sources: Sequence[Sentence], given: str = "") -> Finding:
        """`given` is text whose names and numbers need no quote."""
        cited, backing = tuple(sources), f"{premise(sources)} {given}"
        if not cited:
            return Finding(cited, "it has no source")
        if any(words(fold(statement)) == words(fold(source.shown)) for source in cited):
            return Finding(cited)
        if missing := missing_quantities(statement, backing):
            return Finding(cited, f"its source lacks {missing[0]}, so calculate it or search for it")
        # A translation spells names in its own way, and German gives every noun a capital.
        if not is_foreign(statement) and (missing := missing_names(statement, backing)):
            return Finding(cited, f"its source is not about {missing[0]}")
        if not self.can_judge(statement, cited):
            related = is_foreign(statement) or stems(statement) & stems(backing)
            return Finding(cited, "" if related else "its source does not say that", is_judged=False)
        # The entailment model lets pass a remark that has little to do with its quotes.
        own = stems(statement) - {"not", "no"}
        is_related = len(own & stems(backing)) >= _LEAST_SHARED * len(own)
        follows = is_related and self.chances(statement, cited).follows >= FOLLOWS_FROM
        return Finding(cited, "" if follows else "its source does not say that")

    def support(
        self, statement: str, cited: Sequence[Sentence], shown: Sequence[Sentence], given: str = ""
    ) -> Finding:
        """As `check`, but a statement that is true to what was read is forgiven a slip in its citations."""
        bearing = [one for one in cited if stems(statement) & stems(one.text)]
        if 0 < len(bearing) < len(cited) and not (pruned := self.check(statement, bearing, given)).fault:
            return pruned if pruned.is_judged else self.check(statement, cited, given)
        first = self.check(statement, cited, given)
        if not first.fault:
            return first
        if amended := self._as_amended(statement, shown, given):
            return amended
        tried = {tuple(cited)}
        for start in ([], list(cited)):
            for _ in range(_MOST_ADDED):
                if (extra := completing(statement, start, shown)) is None:
                    break
                if tuple(start := [*start, extra]) in tried:
                    continue
                tried.add(tuple(start))
                if not (finding := self.check(statement, start, given)).fault:
                    return finding
        return first

    def _as_amended(self, statement: str, shown: Sequence[Sentence], given: str) -> Finding | None:
        """An entailment model cannot apply "X is replaced by Y", so it gets the clause with Y in place."""
        for clause, amendment in permutations(shown, 2):
            if old := replaced_value(clause, amendment):
                for new in values(amendment.text) & values(statement) - values(clause.text):
                    amended = replace(clause, text=clause.text.replace(old, new))
                    for texts in ((amended,), (amended, amendment)):
                        if not (finding := self.check(statement, texts, given)).fault:
                            return replace(finding, sources=(clause, amendment), as_amended=texts)
        return None

    def contradiction(self, statement: str, shown: Sequence[Sentence]) -> Sentence | None:
        """The shown sentence that says the opposite, if one of the nearest does."""
        wanted, named = stems(statement), stems(" ".join(names(statement)))
        # The entailment model finds contradictions between things that have nothing to do with each other.
        shown = [sentence for sentence in shown if not named or named & stems(sentence.in_place)]
        for sentence in sorted(shown, key=lambda sentence: -len(wanted & sentence.stems))[:3]:
            shared = wanted & sentence.stems
            is_near = 3 * len(shared) >= len(wanted) and any(map(str.isalpha, shared - MONTH_STEMS))
            is_near = is_near and self.can_judge(statement, [sentence])
            if is_near and self.chances(statement, [sentence]).contradicts >= CONTRADICTS_FROM:
                return sentence
        return None

    def chances(self, statement: str, sources: Sequence[Sentence]) -> "Chances":
        assert self.entailment
        if (pair := (text := premise(sources), in_scale_of(text, statement))) not in self._judged:
            self._judged[pair] = self.entailment.judge(*pair)
        return self._judged[pair]


def premise(sources: Sequence[Sentence]) -> str:
    """The quotes in reading order, each under its title and heading, which say what they are about."""
    articles = list(dict.fromkeys(source.article for source in sources))
    ordered = sorted(set(sources), key=lambda source: (articles.index(source.article), source.position))

    def in_time(source: Sentence) -> str:
        """Unless it is told which came first, an entailment model takes a change for a contradiction."""
        if any(updates(other, source) for other in ordered):
            return f"Before the change: {source.shown}"
        if any(updates(source, other) for other in ordered):
            return f"After the change: {source.shown}"
        return _LIFESPAN.sub(r"born \1, died \2", source.shown) if source.position == 0 else source.shown

    return " ".join(
        f"{place}: " + " ".join(map(in_time, group))
        for place, group in groupby(ordered, lambda source: source.place)
    )


def completing(statement: str, sources: Sequence[Sentence], shown: Sequence[Sentence]) -> Sentence | None:
    """The shown sentence that holds the most of what the statement has and the sources lack."""
    wanted = stems(statement)
    left = wanted - stems(premise(sources))

    def gain(sentence: Sentence) -> tuple[int, int]:
        held = stems(sentence.in_place)
        return sum(3 if stem[0].isdigit() else 1 for stem in left & held), len(wanted & held)

    best = max((sentence for sentence in shown if sentence not in sources), key=gain, default=None)
    return best if best and gain(best)[0] else None
