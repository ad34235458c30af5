"""Folders for a conversion's working files. A killed process leaves its folder, but not its lock."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = "converting-"


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    folder = parent / f"{_PREFIX}{secrets.token_hex(4)}"
    with _removed_afterwards(folder):
        folder.mkdir()
        yield folder


def sweep(parent: Path) -> None:
    """Delete the folders that no living process works in."""
    for folder in list(parent.glob(f"{_PREFIX}????????")):
        if folder.is_dir() and "." not in folder.name:
            with suppress(OSError), _removed_afterwards(folder):  # a held lock raises a TimeoutError
                pass


@contextmanager
def _removed_afterwards(folder: Path) -> Iterator[None]:
    from filelock import FileLock

    lock = FileLock(folder.with_suffix(".lock"))
    lock.acquire(timeout=0)
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()
        with suppress(OSError):
            folder.with_suffix(".lock").unlink()
