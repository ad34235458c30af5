"""Saved cache states of fixed prefixes, so that instructions and examples are read only once."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

_MAX_BYTES = 2_000_000_000


class PrefixStore:
    def __init__(self, folder: Path, model: Path, build: str) -> None:
        status = model.stat()
        self._folder = folder
        self._identity = f"{model.name} {status.st_size} {status.st_mtime_ns} {build}"

    def path(self, prefix: Sequence[int]) -> Path:
        digest = hashlib.sha256(f"{self._identity} {list(prefix)}".encode(errors="replace")).hexdigest()
        return self._folder / f"{digest[:32]}.state"

    def find(self, prefix: Sequence[int]) -> Path | None:
        path = self.path(prefix)
        with suppress(OSError):
            os.utime(path)  # the least recently used go first
        return path if path.exists() else None

    def save(self, prefix: Sequence[int], write: Callable[[Path], bool]) -> None:
        """A state that cannot be saved, as on a full disk, only costs time on the next start."""
        partial = self.path(prefix).with_suffix(f".{os.getpid()}.part")
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            try:
                if write(partial):
                    partial.replace(self.path(prefix))
            finally:
                partial.unlink(missing_ok=True)
            self._trim()

    def _trim(self) -> None:
        total = 0
        for path in sorted(self._folder.iterdir(), key=lambda path: -path.stat().st_mtime):
            total += path.stat().st_size
            if total > _MAX_BYTES:
                path.unlink()
