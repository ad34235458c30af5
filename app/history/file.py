"""The history's one file: an SQLite database or, while it is locked, that database in the age format."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from app.errors import FootnoteError
from app.system.home import home

_AGE_SIGNATURE = b"age-encryption.org/v1\n"


class HistoryLocked(FootnoteError):
    def __init__(self, message: str = "The history is locked. Unlock it first.") -> None:
        super().__init__(message, "unlock_history")


def default_path() -> Path:
    return home() / "history.db"


def connect(path: Path, patience: float = 0, read_only: bool = False) -> sqlite3.Connection:
    address = f"{path.resolve().as_uri()}?immutable=1" if read_only else path
    return sqlite3.connect(address, patience, isolation_level=None, check_same_thread=False, uri=read_only)


@contextmanager
def only_opener(path: Path) -> Iterator[None]:
    """Held to open, lock or unlock the file. It first deletes what a killed lock or unlock has left."""
    with FileLock(path.with_suffix(".lock")):
        replacement_of(path).unlink(missing_ok=True)
        yield


def replacement_of(path: Path) -> Path:
    return Path(f"{path.resolve()}.part")


def is_encrypted(path: Path) -> bool:
    """Only for a file that SQLite has refused: closing any handle drops this process's locks on the file."""
    with path.open("rb") as file:
        return file.read(len(_AGE_SIGNATURE)) == _AGE_SIGNATURE


def damaged(path: Path) -> FootnoteError:
    return FootnoteError(f"The history {path} is damaged. Move that file away to begin a new history.")
