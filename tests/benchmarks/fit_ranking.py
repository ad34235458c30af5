"""Fits the weights of retrieval/ranking.py on HotpotQA's hard training questions, and prints them.

    python tests/benchmarks/fit_ranking.py hotpotqa/train.jsonl.gz LIBRARY

It maximises the chance of picking one supporting article first and the other second.
"""

import argparse
import html
from pathlib import Path

import numpy as np

from app.evaluation.retrieval import load_questions
from app.model_setup.small_models import search_models
from app.system.home import home
from knowledge_base.retrieval import ranking
from knowledge_base.retrieval.library import Library
from knowledge_base.retrieval.search import Search

MAY_BE_NEGATIVE = {"namesake"}
DECAY = 5e-4
STEPS = 300


def example(search, candidates, titles):
    """First-hop features, and for each supporting passage the second hop's features and right picks."""
    gold = [html.unescape(candidate.title) in titles for candidate in candidates]
    alone = [candidate.features() for candidate in candidates]
    hops = []
    for index in np.flatnonzero(gold):
        first = candidates[index]
        search.note_links(first)
        others = [number for number, other in enumerate(candidates) if other.title != first.title]
        if any(gold[number] for number in others):
            rows = [alone[number] | candidates[number].features_after(first) for number in others]
            hops.append((index, matrix(rows), np.array([gold[number] for number in others])))
            names = list(alone[0]), list(rows[0])
    return (matrix(alone), hops, names) if hops else None


def matrix(rows):
    return np.array([list(row.values()) for row in rows], float)


def softmax(scores):
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()


def gradient(one, weights):
    alone, hops, _ = one
    split = alone.shape[1]
    direct = softmax(alone @ weights[:split])
    total, slope = 0.0, np.zeros_like(weights)
    for index, rows, right in hops:
        second = softmax(rows @ weights[split:])
        chance = direct[index] * second[right].sum()
        total += chance
        slope[:split] += chance * (alone[index] - direct @ alone)
        slope[split:] += direct[index] * (second[right] @ rows[right]) - chance * (second @ rows)
    return slope / total


def fit(examples):
    examples = [one for one in examples if one]
    first, second = examples[0][2]
    floor = np.array([-np.inf if name in MAY_BE_NEGATIVE else 0 for name in first + second])
    weights, momentum, scale = np.zeros(len(floor)), 0, 0
    for step in range(1, STEPS + 1):  # Adam
        slope = np.mean([gradient(one, weights) for one in examples], axis=0) - DECAY * weights
        momentum, scale = 0.9 * momentum + 0.1 * slope, 0.99 * scale + 0.01 * slope**2
        move = momentum / (np.sqrt(scale / (1 - 0.99**step)) + 1e-9)
        weights = np.maximum(weights + 0.4 * (1 - step / STEPS) * move, floor)
    rounded = weights.round(1).tolist()
    return ranking.Weights(
        {name: weight for name, weight in zip(first, rounded, strict=False) if weight},
        {name: weight for name, weight in zip(second, rounded[len(first) :], strict=True) if weight},
    )


def success(questions, pools, weights):
    found = []
    for question, pool in zip(questions, pools, strict=True):
        titles = [
            html.unescape(one.title)
            for one in ranking.best_of_each(ranking.rank(pool, weights, follow_links=True))
        ]
        found.append([question.titles <= set(titles[:top]) for top in (2, 3, 4, 5, len(titles))])
    return f"# both in the top 2, 3, 4, 5, anywhere: {(100 * np.mean(found, axis=0)).round(1)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("library")
    arguments = parser.parse_args()
    questions = [one for one in load_questions(arguments.questions) if one.level == "hard"]
    models = search_models()
    library = Library(home() / "libraries" / arguments.library, models)
    searches = [Search(question.text, [library]) for question in questions]
    titles = [question.titles for question in questions]

    pools = [search.gather(5, follow_links=True) for search in searches]
    before = fit(map(example, searches, pools, titles))
    print(f"BEFORE_RERANKING = {before}\n{success(questions, pools, before)}", flush=True)

    rankings = [ranking.rank(pool, before, follow_links=True) for pool in pools]
    reranker = models.reranker()
    shortlists = [search.rerank(ranked, reranker) for search, ranked in zip(searches, rankings, strict=True)]
    after = fit(map(example, searches, shortlists, titles))
    print(f"AFTER_RERANKING = {after}\n{success(questions, shortlists, after)}")


if __name__ == "__main__":
    main()
