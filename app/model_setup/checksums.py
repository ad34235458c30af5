"""Notes what a converted model's files hold, since damaged weights may well load and run."""

import hashlib
import json
from pathlib import Path

FORMAT_VERSION = 1
_FILE = "checksums.json"


def note_checksums(folder: Path) -> None:
    files = {path.name: [path.stat().st_size, _digest(path)] for path in sorted(folder.iterdir())}
    record = {"format_version": FORMAT_VERSION, "files": files}
    (folder / _FILE).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")


def is_damaged(folder: Path, *, thorough: bool = False) -> bool:
    """By the files' sizes, or if `thorough` by their content. Version 0.1.0 noted neither."""
    if not (folder / _FILE).exists():
        return False
    try:
        record = json.loads((folder / _FILE).read_bytes())
        return record["format_version"] <= FORMAT_VERSION and any(
            (folder / name).stat().st_size != size or (thorough and _digest(folder / name) != digest)
            for name, (size, digest) in record["files"].items()
        )
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        return True


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
