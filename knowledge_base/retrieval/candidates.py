"""A passage in the running for a query, and the evidence that ranking weighs."""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from knowledge_base.retrieval.library import Library
from knowledge_base.retrieval.query import QueryTerms
from knowledge_base.text import split_sentences
from knowledge_base.text.passages import Passage
from knowledge_base.text.terms import bare_title, terms, title_key

_K1, _B, _USUAL_TERMS = 1.2, 0.5, 60
_EXCERPT_CHARACTERS = 380


@dataclass(eq=False)
class Candidate:
    library: Library
    passage: Passage
    query: QueryTerms
    named_as: str = ""  # the name by which the query calls its article
    similarity: float | None = None
    logit: float = 0.0  # the reranker's
    linked: set[str] = field(default_factory=set)  # titles that it links to or mentions, once they are known

    @property
    def title(self) -> str:
        return self.passage.title

    @cached_property
    def held(self) -> set[str]:
        """The query's terms that it holds."""
        return {term for term in self.query.weights if self._count(term)}

    def features(self) -> dict[str, float]:
        """How well it matches the query by itself."""
        bm25 = self._lexical["bm25"]
        return {
            **self._lexical,
            # Estimated where there is no vector, so that a library is not ranked down for lacking them.
            "similarity": 0.1 + 0.55 * bm25 if self.similarity is None else self.similarity,
            "logit": self.logit / 10,
        }

    def features_after(self, first: "Candidate") -> dict[str, float]:
        """How well it completes another passage, as the second hop of a question."""
        name_terms = self._name_terms
        is_new = not name_terms <= first.query.weights.keys()
        is_linked = self.title in first.linked
        shared = {term for term in name_terms if term in first._counts} if is_new else set()
        share = len(shared) / (len(name_terms) or 1)
        # A mention of "United States" says far less than one of "Luxottica".
        rarity = max(
            (self.library.rarity(term) for term in shared if term not in first.query.weights), default=0
        )
        return {
            "linked": is_linked and is_new,
            "linked_by_rare_name": is_linked * rarity,
            "name_in_first": share,
            "rare_name_in_first": share**2 * rarity,
            "mentions_first": first._name in self._running_text and first._name != self._name,
            "new_phrases": self._phrase_weight(self._pairs - first._pairs),
            "new_terms": self._weight(self.held - first.held),
            "named_too": bool(self.named_as) and self.named_as != first.named_as,
            "namesake": first._name == self._name,
        }

    def excerpt(self) -> str:
        """What the reranker reads: the sentences that matter most, since its time grows with their length."""
        sentences = split_sentences(self.passage.text)
        own = set(self._title_terms)
        held = [set(terms(sentence, self._language)) & self.held for sentence in sentences]
        chosen = {0} if self.passage.is_opening and sentences else set()
        covered = set().union(*(held[number] for number in chosen))
        while len(chosen) < len(sentences) and sum(len(sentences[n]) for n in chosen) < _EXCERPT_CHARACTERS:
            best = max(
                (number for number in range(len(sentences)) if number not in chosen),
                key=lambda n: self._weight(held[n] - covered - own) + self._weight(held[n]) / 4,
            )
            chosen.add(best)
            covered |= held[best]
        heading = f" {self.passage.heading}." if self.passage.heading else ""
        return f"{self.title}.{heading} " + " ".join(sentences[number] for number in sorted(chosen))

    @cached_property
    def _lexical(self) -> dict[str, float]:
        damping = _K1 * (1 - _B + _B * len(self._terms) / _USUAL_TERMS)
        counts = {term: self._count(term) for term in self.held}
        name_terms = self._name_terms
        return {
            "bm25": math.fsum(self.query.weights[term] * n / (n + damping) for term, n in counts.items())
            * 1.5,
            "coverage": self._weight(self.held),
            "phrases": self._phrase_weight(self._pairs),
            "named": math.sqrt(self._weight(set(terms(self.named_as, self._language)))),
            "title_weight": self._weight(self.held & set(self._title_terms)),
            "title_in_query": (len(name_terms & self.held) / (len(name_terms) or 1)) ** 2,
        }

    def _count(self, term: str) -> int:
        if len(term) == 1 and not term.isascii():
            # A Chinese word of one character is indexed only as part of pairs.
            return self._running_text.count(term)
        return self._counts[term]

    def _weight(self, some: set[str]) -> float:
        return math.fsum([self.query.weights.get(term, 0) for term in some])

    def _phrase_weight(self, pairs: frozenset[tuple[str, str]]) -> float:
        return math.fsum(self._weight(set(pair)) for pair in pairs) / 2

    @cached_property
    def _pairs(self) -> frozenset[tuple[str, str]]:
        return self.query.pairs & {*pairwise(self._terms), *pairwise(self._title_terms)}

    @property
    def _language(self) -> str:
        return self.library.language

    @cached_property
    def _terms(self) -> list[str]:
        return terms(f"{self.passage.heading} {self.passage.text}", self._language)

    @cached_property
    def _title_terms(self) -> list[str]:
        return terms(self.title, self._language)

    @cached_property
    def _name_terms(self) -> set[str]:
        return set(terms(bare_title(self.title), self._language))

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(self._terms + self._title_terms * 2)

    @cached_property
    def _name(self) -> str:
        return f" {title_key(bare_title(self.title))} "

    @cached_property
    def _running_text(self) -> str:
        return f" {title_key(self.passage.text)} "
