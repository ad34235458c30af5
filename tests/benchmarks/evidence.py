"""How often the first search shows all the marked evidence, in so many tokens. No language model runs.

python -m tests.benchmarks.evidence DATA MODEL.gguf --split train --tokens 600
python -m tests.benchmarks.evidence DATA MODEL.gguf --split dev --release CHECKOUT

DATA has a folder for each set, whose corpus is a library of that name. The model only counts the tokens.
CHECKOUT is one of 0.2.0, whose search is then measured in place of ours. Set FOOTNOTE_HOME to its own folder.
"""

import argparse
import json
import sys
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

from tests.benchmarks.marked_evidence import SETS, questions

USUAL_LOOK = 340  # tokens. A longer look is filled, and a usual one leaves out what is far from the best


def ours(collection, question, count, tokens, is_a_story):
    from app.research.actions.search import search
    from app.research.evidence import Evidence
    from app.research.shelf import Shelf
    from app.research.understanding import Understanding

    shelf = Shelf(collection, {}, question.documents)
    evidence = Evidence(shelf, SimpleNamespace(count=count), 4096)
    query = Understanding(question.text, is_own_case=is_a_story).searches[0]
    matches = search(shelf, query, seen=(), is_wide=tokens > USUAL_LOOK)
    return evidence.show(evidence.fitting([match.excerpt for match in matches], tokens))


def theirs(collection, question, count, tokens, is_a_story):
    """As it was released. It has a limit of its own, in bytes, which seldom comes to 600 tokens."""
    from app.tasks.research.tools.sources import Sources

    return Sources(collection, question.text, {}, question.documents).search(question.text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--split", default="train")
    parser.add_argument("--tokens", type=int, default=600)
    parser.add_argument("--limit", type=int, default=100)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--release", type=Path)
    options = parser.parse_args()
    if options.release:
        sys.path.insert(0, str(options.release))
    from app.libraries import open_collection
    from models.tokenizer import Tokenizer

    vocabulary = Tokenizer.from_file(options.model).vocabulary
    first_search = theirs if options.release else ours

    def count(text):
        return len(vocabulary.tokenize(text))

    for name in options.sets:
        own, rows = questions(options.data, name, options.split, options.limit), []
        with open_collection(own[0].libraries) as collection:
            for question in own:
                shown = first_search(collection, question, count, options.tokens, name == "advice")
                rows.append({"id": question.id, "shown": question.is_shown_in(shown), "tokens": count(shown)})
                print(json.dumps({"set": name, **rows[-1]}), flush=True)
        share, tokens = (fmean(row[key] for row in rows) for key in ("shown", "tokens"))
        print(f"{name}: {share:.1%} of {len(rows)}, in {tokens:.0f} tokens", file=sys.stderr)
