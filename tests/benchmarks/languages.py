"""Whether a document is found as well in a library of another language as in one of its own.

    python -m tests.benchmarks.languages DATA MODEL.gguf

DATA has XQuAD in English, German and Spanish. The libraries are made in the data folder. Each question's
articles are searched alone, and then among enough others that the library counts as another language's.
"""

import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from app.libraries import open_collection
from models.tokenizer import Tokenizer
from tests.benchmarks.evidence import USUAL_LOOK, ours
from tests.benchmarks.marked_evidence import Question

SETS = {"en": "xquad", "de": "xquad-de", "es": "xquad-es"}
PAIRS = (("de", "en"), ("es", "en"), ("en", "de"))
ASKED_ARTICLES, QUESTIONS = 12, 60


def rows(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def sources_of(question):
    return set(question.get("sources") or [title for title, _ in question["supporting_facts"]])


def library(name, articles):
    with tempfile.TemporaryDirectory() as folder:
        for article in articles:
            Path(folder, f"{article['title'].replace('/', ' ')}.txt").write_text(article["text"], "utf-8")
        command = [sys.executable, "-m", "app", "library"]
        subprocess.run([*command, "remove", name, "--yes"], capture_output=True)
        subprocess.run([*command, "add", folder, "--name", name, "--yes"], check=True, capture_output=True)
    return open_collection([name])


def main(data, model):
    vocabulary = Tokenizer.from_file(model).vocabulary
    corpora = {language: rows(data / name / "corpus.jsonl.gz") for language, name in SETS.items()}
    titles = {article["title"] for article in corpora["de"][:ASKED_ARTICLES]}

    def is_shown(collection, row):
        question = Question(row["id"], row["question"], (row["answer"],), ())
        shown = ours(collection, question, lambda text: len(vocabulary.tokenize(text)), USUAL_LOOK, False)
        return question.is_shown_in(shown)

    for own, other in PAIRS:
        asked = [row for row in rows(data / SETS[own] / "dev.jsonl.gz") if sources_of(row) <= titles]
        for rest in (own, other):
            articles = [article for article in corpora[own] if article["title"] in titles]
            articles += [article for article in corpora[rest] if article["title"] not in titles]
            with library(f"{own}-among-{rest}", articles) as collection:
                shown = {row["id"]: is_shown(collection, row) for row in asked[:QUESTIONS]}
            print(json.dumps({"language": own, "among": rest, "shown": shown}), flush=True)
            print(f"{own} among {rest}: {fmean(shown.values()):.0%} of {len(shown)}", file=sys.stderr)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
