"""Orders candidates by the chance that each is the best passage, or the one that completes the best.

Both chances are log-linear in the candidates' features. tests/benchmarks/fit_ranking.py fits the weights.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from knowledge_base.retrieval.candidates import Candidate

_FIRST_HOPS = 4
_UNLINKED_SECOND_HOPS = 50
_LEAST_CHANCE = 0.02
_DISAMBIGUATION_PENALTY = 3.0
_SHARPNESS_OF_MEANING = 30.0


@dataclass(frozen=True)
class Weights:
    first: dict[str, float]
    second: dict[str, float]


BEFORE_RERANKING = Weights(
    first={
        "bm25": 4.5,
        "coverage": 7.3,
        "phrases": 6.3,
        "title_weight": 0.4,
        "title_in_query": 1.9,
        "similarity": 2.6,
        "named": 3.3,
    },
    second={
        "bm25": 0.5,
        "coverage": 0.1,
        "title_weight": 0.4,
        "title_in_query": 2.5,
        "similarity": 4.4,
        "named": 3.1,
        "linked": 1.3,
        "name_in_first": 2.0,
        "rare_name_in_first": 4.9,
        "mentions_first": 2.3,
        "new_phrases": 8.5,
        "new_terms": 13.4,
        "named_too": 1.7,
        "namesake": 0.1,
    },
)
AFTER_RERANKING = Weights(
    first={
        "bm25": 0.5,
        "coverage": 1.0,
        "phrases": 0.6,
        "title_weight": 0.7,
        "title_in_query": 0.6,
        "named": 2.2,
        "logit": 6.1,
    },
    second={
        "title_in_query": 1.2,
        "named": 2.5,
        "logit": 2.7,
        "linked": 1.9,
        "name_in_first": 0.4,
        "rare_name_in_first": 4.6,
        "mentions_first": 0.6,
        "new_phrases": 4.4,
        "new_terms": 10.5,
        "named_too": 1.5,
        "namesake": -1.0,
    },
)


def direct_chances(candidates: Sequence[Candidate], weights: Weights) -> dict[Candidate, float]:
    """Best first."""
    chances = _chances({candidate: _score(candidate, weights.first) for candidate in candidates})
    if "logit" in weights.first or all(candidate.similarity is None for candidate in candidates):
        return chances
    # The weights were fitted on questions that repeat their source's words. The less of a query any passage
    # holds, the likelier it is a paraphrase, which only the vectors can place.
    doubt = 1 - max(candidate.features()["coverage"] for candidate in candidates)
    by_meaning = _chances({one: _score(one, {"similarity": _SHARPNESS_OF_MEANING}) for one in candidates})
    return _best_first({one: (1 - doubt) * chances[one] + doubt * by_meaning[one] for one in candidates})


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
    likely = set(list(_best_first(alone))[:_UNLINKED_SECOND_HOPS])
    for first in first_hops(direct):
        scores = {
            other: alone[other] + _dot(other.features_after(first), weights.second)
            for other in candidates
            if other.title != first.title and (other in likely or other.title in first.linked)
        }
        for second, chance in _chances(scores).items():
            total[second] += direct[first] * chance
    total[next(iter(direct))] = max(total.values())
    return _best_first(total)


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
    return _best_first({candidate: value / total for candidate, value in odds.items()})


def _best_first(chances: dict[Candidate, float]) -> dict[Candidate, float]:
    return dict(sorted(chances.items(), key=lambda pair: -pair[1]))
