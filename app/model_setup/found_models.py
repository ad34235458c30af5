"""The models that other programs have downloaded, which Footnote can use where they are."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count
from pathlib import Path

from app.system.settings import load_settings
from models.catalog import catalog
from models.errors import ModelError
from models.gguf_files import size_of
from models.memory import memory_needed, memory_to_spare
from models.other_programs import foreign_files
from models.store import ModelStore


@dataclass(frozen=True)
class FoundModel:
    name: str  # that no other model has
    program: str
    path: str
    size: int
    fits: bool  # in this machine's memory
    installed: bool


def find_models(store: ModelStore) -> list[FoundModel]:
    """The models that llama.cpp can load, each once. Those that fit come first, the largest first."""
    room, context = memory_to_spare(), load_settings().context
    installed = {model.path.resolve(): model.name for model in map(store.find, store.names()) if model}
    taken, found = {*catalog(), *store.names()}, dict[Path, FoundModel]()
    for program, title, path in foreign_files():
        if (size := _usable_size(path)) and (file := path.resolve()) not in found:
            name = installed.get(file) or _free_name(title, program, taken)
            fits = memory_needed(path, context) <= room
            found[file] = FoundModel(name, program, str(path), size, fits, file in installed)
            taken.add(name)
    return sorted(found.values(), key=lambda model: (not model.fits, -model.size))


def as_name(title: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", title).strip(".+-").lower()


def _free_name(title: str, program: str, taken: set[str]) -> str:
    plain = as_name(title)[:80] or "model"
    marked = f"{plain}-{as_name(program)}"
    return next(
        one for one in chain([plain, marked], (f"{marked}-{n}" for n in count(2))) if one not in taken
    )


def _usable_size(path: Path) -> int:
    try:
        size = size_of(path)
        return size if size and _is_usable(path, size, path.stat().st_mtime_ns) else 0
    except OSError:
        return 0


@lru_cache(maxsize=1024)
def _is_usable(path: Path, size: int, changed: int) -> bool:
    """The window looks again and again, so the answer is kept until the file changes."""
    from models.native import check_model

    try:
        check_model(path)
    except ModelError:
        return False
    return True
