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
        "bm25": 4.6,
        "coverage": 7.4,
        "phrases": 6.3,
        "title_in_query": 2.3,
        "similarity": 0.5,
        "named": 3.0,
    },
    second={
        "bm25": 0.7,
        "coverage": 1.4,
        "phrases": 1.2,
        "title_in_query": 1.2,
        "similarity": 3.6,
        "named": 3.6,
        "linked": 2.5,
        "name_in_first": 3.1,
        "whole_name_in_first": 1.5,
        "mentions_first": 1.7,
        "new_terms": 15.2,
        "named_too": 2.8,
        "namesake": 0.7,
    },
)
AFTER_RERANKING = Weights(
    first={"coverage": 0.2, "phrases": 0.6, "title_in_query": 1.2, "named": 2.2, "logit": 5.5},
    second={
        "named": 2.8,
        "logit": 3.3,
        "linked": 3.2,
        "name_in_first": 1.9,
        "whole_name_in_first": 1.3,
        "new_terms": 11.8,
        "named_too": 2.6,
        "namesake": -0.2,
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
