"""The files of a folder as parts."""

import filecmp
import os
import re
import stat
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from knowledge_base.readers import cloud, exclusions, mailbox
from knowledge_base.readers.base import UNREADABLE, Part
from knowledge_base.readers.documents import keep
from knowledge_base.readers.text import tidy

MAX_DEPTH = 64


def file_part(path: Path, key: str) -> Part:
    try:
        status = path.stat()
    except OSError:
        status = None
    if status is None or stat.S_ISDIR(status.st_mode):
        return Part(key, UNREADABLE, 0, path)
    size = status.st_size if stat.S_ISREG(status.st_mode) else 0
    # The mode is included so that a file is tried again once its permissions are mended.
    fingerprint = f"{size}:{status.st_mtime_ns}:{status.st_mode}:"
    return Part(key, fingerprint, size, path, is_placeholder=cloud.is_placeholder(status))


def folder_parts(folder: Path) -> list[Part]:
    """Every file, in a stable order. A subfolder that is not entered is a part too, to be reported."""
    found = _Walk(folder).parts()
    namesakes: dict[str, list[Part]] = {}
    for part in found:
        if not part.exclusion:
            namesakes.setdefault(_name(part.path), []).append(part)
    ambiguous = {part.key for group in namesakes.values() if not _are_copies(group) for part in group}
    mount_of, root = cache(_mount_of), str(folder.stat().st_ino)
    parts = []
    for part in found:
        if part.key in ambiguous and part.fingerprint != UNREADABLE:
            part = replace(part, qualifier=part.key, fingerprint=part.fingerprint + part.key)
        parts.append(replace(part, mount=mount_of(part.path.parent), root=root))
    return parts


def signature(path: Path) -> int:
    """Differs, within one process, once a file or anything in a folder has changed."""
    return hash(tuple(_Walk(path).parts() if path.is_dir() else [file_part(path, "")]))


class _Walk:
    def __init__(self, folder: Path) -> None:
        self._folder, self._real = folder, folder.resolve()
        self._visited = {self._real}

    def parts(self) -> list[Part]:
        return self._parts_in(self._folder, self._real, 0)

    def _parts_in(self, folder: Path, inside: Path, depth: int) -> list[Part]:
        parts: list[Part] = []
        # Links come last, so that a folder reached both ways is known by its real name.
        for path in sorted(folder.iterdir(), key=lambda path: (os.path.islink(path), _natural(path.name))):  # noqa: PTH114
            try:
                parts += self._subfolder(path, inside, depth) if path.is_dir() else self._file(path, inside)
            except OSError:
                parts.append(file_part(path, self._key(path)))
        return parts

    def _subfolder(self, path: Path, inside: Path, depth: int) -> Iterator[Part]:
        real = path.resolve()
        if real in self._visited or exclusions.is_passed_over(path, is_folder=True):
            return
        if reason := exclusions.of_link(real, self._real, inside) or exclusions.of_folder(path):
            yield self._excluded(path, reason)
        elif depth >= MAX_DEPTH:
            yield file_part(path, self._key(path))
        else:
            self._visited.add(real)
            yield from self._parts_in(path, inside if real.is_relative_to(inside) else real, depth + 1)

    def _file(self, path: Path, inside: Path) -> Iterator[Part]:
        if absent := cloud.file_behind_stub(path):
            if not absent.exists() and not exclusions.is_passed_over(absent, is_folder=False):
                yield Part(self._key(absent), UNREADABLE, 0, absent, is_placeholder=True)
            return
        if exclusions.is_passed_over(path, is_folder=False):
            return
        part = file_part(path, self._key(path))
        if part.is_placeholder or part.fingerprint == UNREADABLE:
            yield part
        elif reason := self._exclusion(path, inside):
            yield self._excluded(path, reason)
        # Takeout writes each note twice, and only the JSON tells whether it was deleted.
        elif not (path.suffix == ".html" and keep.is_note(path.with_suffix(".json"))):
            yield part

    def _exclusion(self, file: Path, inside: Path) -> str:
        if file.is_symlink() and (reason := exclusions.of_link(file.resolve(), self._real, inside)):
            return reason
        reason = exclusions.of_mailbox(file)
        return reason if reason and mailbox.is_mailbox(file) else ""

    def _excluded(self, path: Path, reason: str) -> Part:
        return Part(self._key(path), reason, 0, path, exclusion=reason)

    def _key(self, path: Path) -> str:
        """A name that is not valid Unicode must still be storable."""
        return os.fsencode(path.relative_to(self._folder).as_posix()).decode(errors="backslashreplace")


def _are_copies(parts: list[Part]) -> bool:
    first, *others = parts
    with suppress(OSError):
        return all(
            not (first.is_placeholder or other.is_placeholder)
            and filecmp.cmp(first.path, other.path, shallow=False)
            for other in others
        )
    return False


def _mount_of(folder: Path) -> str:
    real = folder.resolve()
    return str(next((above for above in (real, *real.parents) if os.path.ismount(above)), ""))


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)


def _name(path: Path) -> str:
    """Titles are looked up without regard to case or accents."""
    letters = unicodedata.normalize("NFKD", tidy(path.stem).replace("_", " ").casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
