"""A results file: JSON Lines, with a header and then one record for each item. It holds no data-set text."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from app.errors import FootnoteError
from app.system.home import write_atomically

FORMAT_VERSION = 1
MIXED = "mixed"


@dataclass(frozen=True)
class Setup:
    settings: Mapping[str, Any]  # what was asked for; results under different settings never mix
    conditions: Mapping[str, Any]  # code, library contents and threads; these mix only if the user says so

    def joined(self, other: "Setup", name: str, allow_changes: bool, remedy: str) -> "Setup":
        """What holds for the results of both. `name` is the file of one of them."""
        if changed := differences(self.settings, other.settings):
            raise FootnoteError(f"{name} holds results for other settings ({', '.join(changed)}). {remedy}.")
        if (changed := differences(self.conditions, other.conditions)) and not allow_changes:
            raise FootnoteError(
                f"{name} holds results from other conditions ({', '.join(changed)}). "
                f"{remedy}, or add --allow-changes to mix them."
            )
        return replace(self, conditions={**self.conditions, **dict.fromkeys(changed, MIXED)})


@dataclass(frozen=True)
class Record:
    id: str
    group: str
    outcome: str  # a run's, or "error"
    scores: dict[str, float]
    failure: str = ""
    steps: int = 0
    seconds: float = 0.0
    model_seconds: float = 0.0
    prompt_tokens: int = 0
    generated_tokens: int = 0
    reread_tokens: int = 0
    malformed_steps: int = 0
    repeated_actions: int = 0
    false_quotes: int = 0
    evidence_shown: bool | None = None  # this and the rest: see stages.py
    raw_reply: str = ""
    verdict: str = ""
    lost_at: str = ""


@dataclass
class Results:
    path: Path
    setup: Setup
    records: dict[str, Record] = field(default_factory=dict)

    def write(self) -> None:
        header = {"format_version": FORMAT_VERSION, **asdict(self.setup)}
        lines = [header, *map(asdict, self.records.values())]
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path, "".join(f"{json.dumps(line)}\n" for line in lines))

    def add(self, record: Record) -> None:
        self.records[record.id] = record
        with self.path.open("a", encoding="utf-8") as file:
            file.write(f"{json.dumps(asdict(record))}\n")


def read_results(path: Path) -> Results:
    header_line, *lines = path.read_bytes().splitlines() or [b""]
    try:
        header = json.loads(header_line)
        if header["format_version"] > FORMAT_VERSION:
            raise FootnoteError(f"{path} was written by a newer Footnote. Update Footnote to use it.")
        results = Results(path, Setup(dict(header["settings"]), dict(header["conditions"])))
    except (ValueError, KeyError, TypeError) as error:
        raise FootnoteError(f"{path} is not a results file of `footnote eval`. Name another file.") from error
    for line in lines:
        # A line that a crash or a full disk cut short is an item still to do.
        with suppress(ValueError, TypeError):
            record = Record(**json.loads(line))
            results.records[record.id] = record
    return results


def open_results(path: Path, setup: Setup, restart: bool = False, allow_changes: bool = False) -> Results:
    """A new file, or one to go on with. A file that holds anything else is never overwritten."""
    results = Results(path, setup)
    if (old := _existing(path)) and old.records and not restart:
        remedy = "Choose another --output, add --restart to discard them"
        results = Results(path, setup.joined(old.setup, str(path), allow_changes, remedy), old.records)
    results.write()
    return results


def merge_results(paths: Sequence[Path], destination: Path, allow_changes: bool = False) -> Results:
    """Of an item's records the last is kept, unless that is an error. Records at the destination stay."""
    first, *others = [*filter(None, [_existing(destination)]), *map(read_results, paths)]
    merged = Results(destination, first.setup, first.records)
    for part in others:
        merged.setup = merged.setup.joined(part.setup, str(part.path), allow_changes, "Leave it out")
        merged.records |= {
            id: record
            for id, record in part.records.items()
            if record.outcome != "error" or id not in merged.records
        }
    merged.write()
    return merged


def differences(one: Mapping[str, Any], other: Mapping[str, Any]) -> list[str]:
    return [name for name in {**one, **other} if one.get(name) != other.get(name)]


def _existing(path: Path) -> Results | None:
    return read_results(path) if path.exists() and path.stat().st_size else None
