"""Recognises the files of a ZIM, which may be split into name.zimaa, name.zimab and so on."""

import re
import struct
import uuid
from pathlib import Path

from knowledge_base.errors import KnowledgeBaseError

_MAGIC = b"ZIM\x04"
_HEADER = struct.Struct("<8x16s48xQ")  # the UUID, and where the closing checksum lies
_SPLIT = re.compile(r"\.zim[a-z]{2}", re.IGNORECASE)


def find_zim(path: Path) -> Path | None:
    """The file to open, given a ZIM, any part of one, its name before splitting, or its folder."""
    if path.is_dir():
        files = [file for file in path.iterdir() if file.is_file() and not file.name.startswith(".")]
        if not files or not all(_is_part(file) or file.suffix.lower() == ".zim" for file in files):
            return None
        if _holds_documents(path):
            return None
        if len({file.stem for file in files}) > 1:
            raise KnowledgeBaseError(f"{path} holds several ZIM files. Add each by its own path.")
        return find_zim(files[0])
    if _is_part(path) or (path.suffix.lower() == ".zim" and not path.exists()):
        first = path.with_suffix(".ZIMAA" if path.suffix.isupper() else ".zimaa")
        return first if first.exists() else path if path.exists() else None
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return path if path.suffix.lower() == ".zim" or file.read(len(_MAGIC)) == _MAGIC else None


def zim_parts(first: Path) -> list[Path]:
    if not _is_part(first):
        return [first]
    return sorted(file for file in first.parent.iterdir() if file.stem == first.stem and _is_part(file))


def zim_problem(first: Path, expected_uuid: str) -> str:
    """Why an archive that was added cannot be used now, with the remedy; empty if it can."""
    try:
        with first.open("rb") as file:
            found, checksum_at = _HEADER.unpack(file.read(_HEADER.size).ljust(_HEADER.size))
        size = sum(part.stat().st_size for part in zim_parts(first))
    except OSError:
        return f"{first} is missing. Plug in its drive, or add it again from its new place."
    if str(uuid.UUID(bytes=found)) != expected_uuid:
        return f"{first} is no longer the archive that was added. Remove the library and add it again."
    return f"{first} is cut short or lacks a part. Copy it again." if size < checksum_at else ""


def _is_part(path: Path) -> bool:
    return bool(_SPLIT.fullmatch(path.suffix))


def _holds_documents(folder: Path) -> bool:
    from knowledge_base.readers.documents import SUFFIXES

    return any(file.suffix.lower() in SUFFIXES for file in folder.glob("[!.$]*/**/*"))
