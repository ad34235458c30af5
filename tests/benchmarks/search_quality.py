"""What each stage of search adds, on questions in HotpotQA's layout.

    python tests/benchmarks/search_quality.py hotpotqa/dev.jsonl.gz hotpotqa --limit 500
    python tests/benchmarks/search_quality.py tests/benchmarks/paraphrases.jsonl wikipedia

The libraries and the search models are those in FOOTNOTE_HOME.
"""

import argparse
import json
from dataclasses import asdict
from functools import partial
from pathlib import Path

from app.evaluation.retrieval import load_questions, score_retrieval
from app.model_setup.small_models import search_models
from app.system.home import home
from knowledge_base.collection import Collection
from knowledge_base.neural.search_models import ENGLISH_EMBEDDER, RERANKER, STATIC, SearchModels

STAGES = {  # the models in use, and whether links are followed
    "keywords": ((), False),
    "vectors": ((ENGLISH_EMBEDDER,), False),
    "links": ((ENGLISH_EMBEDDER,), True),
    "default": ((ENGLISH_EMBEDDER, RERANKER), True),
    "no-vectors": ((RERANKER,), True),
    "no-models": ((), True),
}


class SomeModels(SearchModels):
    def __init__(self, names):
        super().__init__()
        self._names = names

    def find(self, name):
        return search_models().find(name) if name.removesuffix(STATIC) in self._names else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("libraries", nargs="+")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=list(STAGES))
    arguments = parser.parse_args()
    questions = load_questions(arguments.questions, arguments.limit)
    folders = [home() / "libraries" / name for name in arguments.libraries]
    for stage in arguments.stages:
        models, follow_links = STAGES[stage]
        with Collection(folders, SomeModels(models)) as collection:
            collection.search = partial(collection.search, follow_links=follow_links)
            scores = asdict(score_retrieval(collection, questions))
        print(json.dumps({"libraries": arguments.libraries, "stage": stage} | scores), flush=True)


if __name__ == "__main__":
    main()
