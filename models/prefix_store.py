"""Saved cache states of fixed prefixes, so that instructions and examples are read only once."""

import hashlib
import os
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

_MAX_BYTES = 2_000_000_000
_ABANDONED_SECONDS = 3600
_SEAL_BYTES = 4


class PrefixStore:
    def __init__(self, folder: Path, model: Path, build: str) -> None:
        status = model.stat()
        self._folder = folder
        self._identity = f"{model.name} {status.st_size} {status.st_mtime_ns} {build}"

    def path(self, prefix: Sequence[int]) -> Path:
        digest = hashlib.sha256(f"{self._identity} {list(prefix)}".encode(errors="replace")).hexdigest()
        return self._folder / f"{digest[:32]}.state"

    def find(self, prefix: Sequence[int]) -> Path | None:
        """Only a whole state: llama.cpp would take a damaged one, and compute nonsense from it."""
        if not is_whole(path := self.path(prefix)):
            return None
        with suppress(OSError):
            os.utime(path)  # the least recently used go first
        return path

    def save(self, prefix: Sequence[int], write: Callable[[Path], bool]) -> None:
        """A state that cannot be saved, as on a full disk, only costs time on the next start."""
        partial = self.path(prefix).with_suffix(f".{os.getpid()}.part")
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            try:
                if write(partial):
                    seal(partial)
                    partial.replace(self.path(prefix))
            finally:
                partial.unlink(missing_ok=True)
            self._trim()

    def _trim(self) -> None:
        total = 0
        for path in sorted(self._folder.iterdir(), key=lambda path: -path.stat().st_mtime):
            total += path.stat().st_size
            is_abandoned = path.suffix == ".part" and time.time() - path.stat().st_mtime > _ABANDONED_SECONDS
            if total > _MAX_BYTES or is_abandoned:
                path.unlink()


def seal(state: Path) -> None:
    """Append a checksum. llama.cpp reads no further than the state's own end."""
    with state.open("r+b") as file:
        checksum = _checksum(file, state.stat().st_size)
        file.write(checksum)


def is_whole(state: Path) -> bool:
    try:
        with state.open("rb") as file:
            return _checksum(file, state.stat().st_size - _SEAL_BYTES) == file.read()
    except OSError:
        return False


def _checksum(file: BinaryIO, length: int) -> bytes:
    checksum = 0
    for at in range(0, length, 1 << 20):
        checksum = zlib.crc32(file.read(min(1 << 20, length - at)), checksum)
    return checksum.to_bytes(_SEAL_BYTES)
