"""The files of a folder as parts."""

import filecmp
import os
import re
import stat
import unicodedata
from dataclasses import replace
from functools import cache
from pathlib import Path

from knowledge_base.readers import documents
from knowledge_base.readers.base import UNREADABLE, Part
from knowledge_base.readers.text import tidy

MAX_DEPTH = 64
# Hidden files, Word's lock files and a multistream dump's index, which nobody expects to be read.
_PASSED_OVER = re.compile(
    r"^\.|^~\$|^(?:thumbs\.db|desktop\.ini|__macosx|__pycache__|node_modules)$|multistream-index",
    re.IGNORECASE,
)
_MEDIA = re.compile(
    r"\.(?:jpe?g|png|gif|svg|webp|heic|bmp|ico|mp[34]|m4a|wav|ogg|flac|mov|avi|mkv|webm|css|js|woff2?|ttf)$",
    re.IGNORECASE,
)


def file_part(path: Path, key: str, qualifier: str = "") -> Part:
    is_document = path.suffix.lower() in documents.SUFFIXES
    try:
        status = path.stat()
    except OSError:
        status = None
    if status is None or stat.S_ISDIR(status.st_mode):
        return Part(key, UNREADABLE, 0, path)
    size = status.st_size if stat.S_ISREG(status.st_mode) else 0
    # The mode is included so that a file is tried again once its permissions are mended.
    fingerprint = f"{size}:{status.st_mtime_ns}:{status.st_mode}:{qualifier}"
    return Part(key, fingerprint, size, path, qualifier, is_document)


def folder_parts(folder: Path) -> list[Part]:
    """Every file, in a stable order. A subfolder that cannot be entered is a part too, to be reported."""
    paths = _files_in(folder)
    namesakes: dict[str, list[Path]] = {}
    for path in paths:
        namesakes.setdefault(_name(path), []).append(path)
    ambiguous = {path for group in namesakes.values() if not _are_copies(group) for path in group}
    mount_of, root = cache(_mount_of), str(folder.stat().st_ino)
    parts = []
    for path in paths:
        # A name that is not valid Unicode must still be storable.
        key = os.fsencode(path.relative_to(folder).as_posix()).decode(errors="backslashreplace")
        part = file_part(path, key, key if path in ambiguous else "")
        parts.append(replace(part, mount=mount_of(path.parent), root=root))
    return parts


def signature(path: Path) -> int:
    """Differs, within one process, once a file or anything in a folder has changed."""
    files = _files_in(path) if path.is_dir() else [path]
    return hash(tuple((file, file_part(file, "").fingerprint) for file in files))


def _files_in(folder: Path) -> list[Path]:
    paths: list[Path] = []
    _walk(folder, paths, {folder.resolve()}, 0)
    return paths


def _are_copies(paths: list[Path]) -> bool:
    try:
        return all(filecmp.cmp(paths[0], other, shallow=False) for other in paths[1:])
    except OSError:
        return False


def _mount_of(folder: Path) -> str:
    real = folder.resolve()
    return str(next((above for above in (real, *real.parents) if os.path.ismount(above)), ""))


def _walk(folder: Path, paths: list[Path], visited: set[Path], depth: int) -> None:
    # Links come last, so that a folder reached both ways is known by its real name.
    for path in sorted(folder.iterdir(), key=lambda path: (os.path.islink(path), _natural(path.name))):  # noqa: PTH114
        is_media = _MEDIA.search(path.name) and path.suffix.lower() not in documents.SUFFIXES
        if is_media or _PASSED_OVER.search(path.name):
            continue
        try:
            if not path.is_dir() or depth >= MAX_DEPTH:
                paths.append(path)
            elif path.resolve() not in visited:
                visited.add(path.resolve())
                _walk(path, paths, visited, depth + 1)
        except OSError:
            paths.append(path)


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)


def _name(path: Path) -> str:
    """Titles are looked up without regard to case or accents."""
    letters = unicodedata.normalize("NFKD", tidy(path.stem).replace("_", " ").casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
