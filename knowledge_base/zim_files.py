"""Recognises the files of a ZIM, which may be split into name.zimaa, name.zimab and so on."""

import re
from pathlib import Path

_MAGIC = b"ZIM\x04"
_SPLIT = re.compile(r"\.zim[a-z]{2}", re.IGNORECASE)


def find_zim(path: Path) -> Path | None:
    """The file to open, given a ZIM, any part of one, its name before splitting, or a folder of its parts."""
    if path.is_dir():
        files = [file for file in path.iterdir() if not file.name.startswith(".")]
        is_one_archive = len({file.stem for file in files}) == 1
        return find_zim(files[0]) if is_one_archive and all(map(_is_part, files)) else None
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


def _is_part(path: Path) -> bool:
    return bool(_SPLIT.fullmatch(path.suffix))
