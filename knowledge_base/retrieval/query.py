"""A query's terms and their weights, counted over all the libraries so that their passages compare."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from knowledge_base.retrieval.library import Library
from knowledge_base.text import keywords
from knowledge_base.text.terms import terms

_MOST_TERMS = 40


@dataclass(frozen=True)
class QueryTerms:
    """As stemmed in one language."""

    spellings: dict[str, str]  # term to the word that it came from
    weights: dict[str, float]  # inverse document frequencies, summing to 1
    pairs: frozenset[tuple[str, str]]  # terms that stand side by side


class Query:
    def __init__(self, text: str, libraries: Sequence[Library]) -> None:
        self.text = text
        self.frequencies: dict[Library, dict[str, int]] = {}
        self._by_language: dict[str, QueryTerms] = {}
        for language in {library.language for library in libraries}:
            group = [library for library in libraries if library.language == language]
            self._by_language[language] = self._weigh(language, group)

    def terms_for(self, library: Library) -> QueryTerms:
        return self._by_language[library.language]

    def words_rarer_than(self, count: int) -> set[str]:
        totals: dict[str, int] = {}
        for library, counts in self.frequencies.items():
            for term, word in self.terms_for(library).spellings.items():
                totals[word] = totals.get(word, 0) + counts[term]
        return {word for word, total in totals.items() if total < count}

    def _weigh(self, language: str, group: list[Library]) -> QueryTerms:
        spelt = [(term, word) for word in keywords(self.text, language) for term in terms(word, language)]
        spellings = dict(list(dict(spelt).items())[:_MOST_TERMS])
        self.frequencies |= {library: library.frequencies(spellings) for library in group}
        total = sum(library.size for library in group)
        rarity = {}
        for term in spellings:
            count = min(sum(self.frequencies[library][term] for library in group), total)
            # A word that is nowhere is a slip or a paraphrase, and must not drown the others.
            rarity[term] = math.log(1 + (total - count + 0.5) / (count + 0.5)) * (1 if count else 0.4)
        mass = sum(rarity.values()) or 1
        pairs = frozenset(pairwise(term for term, _ in spelt))
        return QueryTerms(spellings, {term: value / mass for term, value in rarity.items()}, pairs)
