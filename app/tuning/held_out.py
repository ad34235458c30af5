"""Keeps the items that scores are reported on out of training."""

import gzip
import re
from collections.abc import Callable
from pathlib import Path

from app.agent.answers import normalize_answer
from app.agent.runs import Request
from app.errors import FootnoteError
from app.evaluation.items import Item

_HELD_OUT = re.compile(r"(?<![a-z])(?:dev|test|val|valid|validation)(?![a-z])", re.IGNORECASE)
_HELD_OUT_ROW = re.compile(rb'"split"\s*:\s*"(?:dev|test|val)')
_HELD_OUT_GAMES = ("valid_seen", "valid_unseen")
_DATA_SUFFIXES = (".json", ".jsonl", ".csv", ".tsv")
_REMEDY = "Scores are reported on such items, so train on a `train` file."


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
