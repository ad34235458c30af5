"""How often the first search shows all the marked evidence, and in how many tokens. No language model runs.

python -m tests.benchmarks.fit_evidence hotpotqa/train.jsonl.gz LIBRARY MODEL.gguf [LIMIT]
"""

import gzip
import json
import sys
from functools import cache
from itertools import product
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

from app.libraries import open_collection
from app.research.actions import search
from app.research.evidence import Evidence
from app.research.shelf import Shelf
from models.tokenizer import Tokenizer


def remembering(collection):
    """So that each further setting costs no search."""
    relevance = cache(collection.relevance)
    return SimpleNamespace(
        libraries=collection.libraries,
        search=cache(collection.search),
        read=cache(collection.read),
        relevance=lambda query, texts: relevance(query, tuple(texts)),
    )


def shown(collection, model, row, budget):
    shelf = Shelf(collection, {})
    evidence = Evidence(shelf, model, 4096)
    matches = search.search(shelf, row["question"], seen=())
    text = evidence.show(evidence.fitting([match.excerpt for match in matches], budget))
    titles = {sentence.title for sentence in evidence.sentences}
    has_answer = row["answer"] in ("yes", "no") or row["answer"].casefold() in text.casefold()
    return has_answer and titles >= {title for title, _ in row["supporting_facts"]}, model.count(text)


if __name__ == "__main__":
    with gzip.open(sys.argv[1], "rt") as lines:
        rows = [row for row in map(json.loads, lines) if row["level"] == "hard"]
    rows = rows[: int(sys.argv[4]) if sys.argv[4:] else 80]
    vocabulary = Tokenizer.from_file(Path(sys.argv[3])).vocabulary
    model = SimpleNamespace(count=lambda text: len(vocabulary.tokenize(text)))
    collection = remembering(open_collection([sys.argv[2]]))
    for budget, weight, margin, likely in product((260, 340), (1.0, 2.0), (4.0, 6.0, 10.0), (0.1, 0.3)):
        search.ARTICLE_WEIGHT, search.MARGIN, search.LIKELY_FROM = weight, margin, likely
        found, tokens = zip(*(shown(collection, model, row, budget) for row in rows), strict=True)
        print(f"{budget=} {weight=} {margin=} {likely=}: {fmean(found):.0%} in {fmean(tokens):.0f} tokens")
