"""Labelled data as lessons: a request, with what the oracle needs to know to get it right."""

import gzip
import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import cast

from app.agent.answers import normalize_answer
from app.agent.runs import Request
from app.errors import FootnoteError
from app.evaluation.items import Item, Marks
from app.evaluation.scoring import Fact

_HELD_OUT = re.compile(r"(?<![a-z])(?:dev|test|val|valid|validation)(?![a-z])", re.IGNORECASE)
_HELD_OUT_ROW = re.compile(rb'"split"\s*:\s*"(?:dev|test|val)')
_HELD_OUT_GAMES = ("valid_seen", "valid_unseen")
_DATA_SUFFIXES = (".json", ".jsonl", ".csv", ".tsv")
_REMEDY = "Scores are reported on such items, so train on a `train` file."


@dataclass(frozen=True)
class Lesson:
    id: str
    request: Request
    answers: tuple[str, ...] = ()  # a claim has its label here, and an open request has none
    facts: tuple[Fact, ...] = ()  # without a sentence, any of the article will do
    calculation: str = ""  # the expression that gives the answer
    missed: str = ""  # an article that the first search is made to miss

    @property
    def withheld(self) -> Sequence[str]:
        return cast(Sequence[str], self.request.options.get("withheld", ()))

    @property
    def titles(self) -> list[str]:
        return list(dict.fromkeys(fact.title for fact in self.facts))

    def withholding(self, titles: Sequence[str]) -> "Lesson":
        request = replace(self.request, options={**self.request.options, "withheld": list(titles)})
        return replace(self, id=f"{self.id}/withheld", request=request)


def lesson_of(item: Item) -> Lesson:
    """The labels are those that the item is marked against."""
    expected, evidence = cast("partial[Marks]", item.score).args
    facts = (Fact(html.unescape(fact.title), fact.sentence.strip()) for own in evidence[:1] for fact in own)
    answers = (expected,) if isinstance(expected, str) else tuple(expected)
    return Lesson(item.id, item.request, answers, tuple(dict.fromkeys(facts)))


def training_items(path: Path, load: Callable[[Path], list[Item]]) -> tuple[list[Item], int]:
    """The items, and how many more were left out because a dev or test file beside this one has them too."""
    if _HELD_OUT.search(path.name) or _HELD_OUT.search(path.resolve().name):
        raise FootnoteError(f"{path.name} is named as a dev or test file. {_REMEDY}")
    items, content = load(path), path.read_bytes()
    if _HELD_OUT_ROW.search(gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content):
        raise FootnoteError(f"{path.name} has entries whose `split` is dev or test. {_REMEDY}")
    held_out = [item for other in _held_out_files(path) for item in _readable_items(other, load)]
    # Where rows are merely numbered from 1, two files share ids without sharing items.
    ids = {item.id for item in held_out if not item.id.isdigit()}
    texts = {normalize_answer(item.request.text) for item in held_out}
    kept = [item for item in items if item.id not in ids and normalize_answer(item.request.text) not in texts]
    if not kept:
        raise FootnoteError(f"All of {path.name} is also in a dev or test file beside it. {_REMEDY}")
    return kept, len(items) - len(kept)


def game_id(request: Request) -> str:
    """Task, trial and file: the same wherever the games lie."""
    return "/".join(Path(request.options["path"]).parts[-3:])


def is_held_out_game(game: Path) -> bool:
    return any(part in _HELD_OUT_GAMES for part in game.resolve().parts)


def _held_out_files(path: Path) -> list[Path]:
    return [
        other
        for other in sorted(path.resolve().parent.iterdir())
        if _HELD_OUT.search(other.name) and other.name.removesuffix(".gz").endswith(_DATA_SUFFIXES)
    ]


def _readable_items(path: Path, load: Callable[[Path], list[Item]]) -> list[Item]:
    try:
        return load(path)
    except FootnoteError:
        return []  # another data set, or a test file without answers
