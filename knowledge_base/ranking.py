"""Orders candidates by the chance that each is the best passage, or the one that completes the best.

Both chances are log-linear in the candidates' features. tests/benchmarks/fit_ranking.py fits the weights.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from knowledge_base.candidates import Candidate

_FIRST_HOPS = 4
_LEAST_CHANCE = 0.02
_DISAMBIGUATION_PENALTY = 3.0


@dataclass(frozen=True)
class Weights:
    first: dict[str, float]
    second: dict[str, float]


BEFORE_RERANKING = Weights(
    first={
        "bm25": 4.8,
        "coverage": 7.6,
        "phrases": 6.5,
        "title_weight": 0.3,
        "title_in_query": 2.0,
        "similarity": 0.8,
        "named": 3.3,
    },
    second={
        "bm25": 0.9,
        "coverage": 0.2,
        "title_weight": 0.8,
        "title_in_query": 2.5,
        "similarity": 3.6,
        "named": 3.0,
        "linked": 1.6,
        "name_in_first": 1.7,
        "rare_name_in_first": 4.9,
        "mentions_first": 2.2,
        "new_phrases": 8.7,
        "new_terms": 13.3,
        "named_too": 1.6,
    },
)
AFTER_RERANKING = Weights(
    first={
        "bm25": 0.4,
        "coverage": 0.8,
        "phrases": 0.4,
        "title_weight": 0.4,
        "title_in_query": 0.5,
        "named": 2.5,
        "logit": 6.6,
    },
    second={
        "title_in_query": 1.6,
        "named": 2.4,
        "logit": 2.8,
        "linked": 2.5,
        "rare_name_in_first": 4.7,
        "mentions_first": 0.5,
        "new_phrases": 4.7,
        "new_terms": 10.4,
        "named_too": 1.4,
        "namesake": -1.2,
    },
)


def direct_chances(candidates: Sequence[Candidate], weights: Weights) -> dict[Candidate, float]:
    """Best first."""
    return _chances({candidate: _score(candidate, weights.first) for candidate in candidates})


def first_hops(chances: dict[Candidate, float]) -> list[Candidate]:
    """The likely best passages, one an article."""
    return [first for first in best_of_each(chances)[:_FIRST_HOPS] if chances[first] >= _LEAST_CHANCE]


def rank(candidates: Sequence[Candidate], weights: Weights, *, follow_links: bool) -> dict[Candidate, float]:
    """Best first. The best direct match always leads."""
    direct = direct_chances(candidates, weights)
    if not follow_links or not direct:
        return direct
    total = dict(direct)
    alone = {candidate: _score(candidate, weights.second) for candidate in candidates}
    for first in first_hops(direct):
        scores = {
            other: alone[other] + _dot(other.features_after(first), weights.second)
            for other in candidates
            if other.title != first.title
        }
        for second, chance in _chances(scores).items():
            total[second] += direct[first] * chance
    total[next(iter(direct))] = max(total.values())
    return dict(sorted(total.items(), key=lambda pair: -pair[1]))


def best_of_each(ranked: dict[Candidate, float]) -> list[Candidate]:
    best: dict[str, Candidate] = {}
    for candidate in ranked:
        best.setdefault(candidate.title, candidate)
    return list(best.values())


def _score(candidate: Candidate, weights: dict[str, float]) -> float:
    return _dot(candidate.features(), weights) - _DISAMBIGUATION_PENALTY * candidate.passage.in_disambiguation


def _dot(features: dict[str, float], weights: dict[str, float]) -> float:
    return sum(value * weights.get(name, 0) for name, value in features.items())


def _chances(scores: dict[Candidate, float]) -> dict[Candidate, float]:
    highest = max(scores.values(), default=0)
    odds = {candidate: math.exp(score - highest) for candidate, score in scores.items()}
    total = sum(odds.values())
    return {candidate: odds[candidate] / total for candidate in sorted(odds, key=lambda one: -odds[one])}
