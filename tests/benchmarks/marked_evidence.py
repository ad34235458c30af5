"""Questions with the texts that people marked as their evidence. It imports nothing of Footnote."""

import gzip
import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

SETS = ("advice", "emanual", "cuad", "qasper", "nq", "mtrag", "hotpotqa")
OWN_CASES = Path(__file__).with_name("everyday") / "cases.jsonl"

_HELD_FROM = 0.8  # of a text's runs of three words, since a sentence is shown without its pronunciations


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    evidence: tuple[str, ...]
    libraries: tuple[str, ...]
    documents: tuple[str, ...] = ()

    def is_shown_in(self, observation):
        return all(holds(observation, wanted) for wanted in self.evidence)


def holds(text, wanted):
    own = _words(wanted)
    length = min(3, len(own))
    runs = _runs(own, length)
    return len(runs & _runs(_words(text), length)) >= _HELD_FROM * len(runs)


def questions(data, name, split, limit):
    """The first that have marked evidence. `advice` has no training split, so our own cases stand in."""
    path = OWN_CASES if (name, split) == ("advice", "train") else data / name / f"{split}.jsonl.gz"
    libraries = ("nq", "hotpotqa") if name == "nq" else (name,)
    found = (
        Question(row["id"], _text(row), tuple(marks), libraries, _documents(row))
        for row in _rows(path)
        if row["answer"] != "not found" and (marks := _marks(data, name, row))
    )
    return list(found)[:limit]


def _marks(data, name, row):
    match name:
        case "advice":
            return row["evidence"]
        case "emanual" | "cuad":
            return [row["answer"]]
        case "qasper":  # it marks no evidence, so those answers count that are the paper's own words
            is_copied = len(_words(row["answer"])) > 1 and holds(
                _papers(data)[row["document"]], row["answer"]
            )
            return [row["answer"]] * is_copied
        case "nq":
            return [*row["sources"], row["answer"]]
        case "mtrag":  # its marked passages are each about as long as the whole budget
            return row["sources"] * (row["type"] == "long")
    paragraphs, facts = dict(row["context"]), row["supporting_facts"]
    if row["level"] != "hard" or any(at is None or at >= len(paragraphs[title]) for title, at in facts):
        return []
    return [paragraphs[title][at] for title, at in facts]


def _text(row):
    return row.get("rewrite") or row["question"]


def _documents(row):
    return (row["document"],) if "document" in row else ()


@cache
def _papers(data):
    return {row["title"]: row["text"] for row in _rows(data / "qasper" / "corpus.jsonl.gz")}


def _rows(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def _words(text):
    return re.findall(r"\w+", text.casefold())


def _runs(words, length):
    return set(zip(*(words[at:] for at in range(length)), strict=False))
