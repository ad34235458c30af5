"""The models on this machine: GGUF files in Footnote's folder, and the user's own, used in place."""

import hashlib
import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from models.catalog import catalog
from models.errors import ModelError
from models.gguf_files import part_name, parts_of

FORMAT_VERSION = 1
_NAME = re.compile(r"\w[\w.+-]{0,99}")


@dataclass(frozen=True)
class InstalledModel:
    name: str
    path: Path
    in_place: bool = False  # the user's own file, which is never deleted


class ModelStore:
    """A model is `NAME.gguf`, `NAME.json` (its record), or both. No index can fall out of step.

    A copy of a model in several files lies in `NAME.parts`. `NAME.sha256` is a fetched model's checksum,
    and `NAME.edition` its edition. `NAME.objection` says why a model is not chosen as the default.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def own_path(self, name: str) -> Path:
        """Where a model that Footnote fetches or builds belongs."""
        if not _NAME.fullmatch(name):
            raise ModelError(f"{name!r} cannot name a model. Use letters, digits, dots and hyphens.")
        self.folder.mkdir(parents=True, exist_ok=True)
        return self.folder / f"{name}.gguf"

    def names(self) -> list[str]:
        return sorted({path.stem for kind in ("*.gguf", "*.json") for path in self.folder.glob(kind)})

    def find(self, name: str) -> InstalledModel | None:
        if name not in self.names():
            return None
        if path := self._read_record(name).get("path"):
            return InstalledModel(name, Path(path), True)
        own = min((self.folder / f"{name}.parts").glob("*.gguf"), default=self.folder / f"{name}.gguf")
        return InstalledModel(name, own)

    def is_tuned(self, name: str) -> bool:
        """Whether `footnote tune export` made it, and so may replace it."""
        return bool(self._read_record(name).get("is_tuned")) or self.is_tuned_for_earlier_prompts(name)

    def is_tuned_for_earlier_prompts(self, name: str) -> bool:
        """Only releases with other prompts recorded traits."""
        return name in self.names() and bool(self._read_record(name).get("traits", {}).get("tuned"))

    def is_earlier_edition(self, name: str) -> bool:
        noted = self._edition_path(name)
        edition = noted.read_text(encoding="ascii", errors="replace") if noted.exists() else "1"
        return self.is_fetched(name) and edition != str(catalog()[name].edition)

    def is_fetched(self, name: str) -> bool:
        """Only what Footnote fetched itself has no record."""
        return name in catalog() and not self._read_record(name)

    def move_in(self, name: str, file: Path) -> None:
        """Install a fetched model, in place of any earlier one, and note its checksum."""
        own = self.own_path(name)
        self._checksum_path(name).write_text(_digest(file), encoding="ascii")
        file.replace(own)
        self._note_edition(name)

    def has_changed(self, name: str) -> bool:
        """Reads the whole file. A model without a noted checksum counts as unchanged."""
        noted = self._checksum_path(name)
        if not (self.is_fetched(name) and noted.exists()):
            return False
        return noted.read_bytes() != _digest(self.own_path(name)).encode()

    def objection(self, name: str) -> str:
        path = self.folder / f"{name}.objection"
        return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""

    def note_objection(self, name: str, objection: str) -> None:
        """An empty one clears the model."""
        path = self.own_path(name).with_suffix(".objection")
        if objection:
            path.write_text(objection, encoding="utf-8", errors="replace")
        else:
            path.unlink(missing_ok=True)

    def copy_in(self, name: str, model: InstalledModel) -> None:
        """Make a model of another folder this one's own, with all its files."""
        own, parts = self.own_path(name), parts_of(model.path)
        if len(parts) == 1:
            shutil.copyfile(model.path, own)
        else:
            own.with_suffix(".parts").mkdir(exist_ok=True)
            for number, part in enumerate(parts, 1):
                shutil.copyfile(part, own.with_suffix(".parts") / part_name(name, number, len(parts)))
        if name not in catalog() or len(parts) > 1:
            self.register(name)
        else:
            self._note_edition(name)

    def register(self, name: str, path: Path | None = None, is_tuned: bool = False) -> None:
        """Record where a model is, if not at its own path."""
        record = {
            "format_version": FORMAT_VERSION,
            "path": path and str(path.absolute()),
            "is_tuned": is_tuned,
        }
        partial = self.own_path(name).with_suffix(".json-part")
        partial.write_text(json.dumps(record), encoding="utf-8")
        partial.replace(partial.with_suffix(".json"))

    def remove(self, name: str) -> None:
        own, model = self.own_path(name), self.find(name)
        if model and not model.in_place:
            own.unlink(missing_ok=True)
            shutil.rmtree(own.with_suffix(".parts"), ignore_errors=True)
        own.with_suffix(".json").unlink(missing_ok=True)
        self._checksum_path(name).unlink(missing_ok=True)
        self._edition_path(name).unlink(missing_ok=True)
        self.note_objection(name, "")

    def _note_edition(self, name: str) -> None:
        self._edition_path(name).write_text(str(catalog()[name].edition), encoding="ascii")

    def _edition_path(self, name: str) -> Path:
        return self.folder / f"{name}.edition"

    def _checksum_path(self, name: str) -> Path:
        return self.folder / f"{name}.sha256"

    def _read_record(self, name: str) -> dict[str, Any]:
        path = self.folder / f"{name}.json"
        if not path.exists():
            return {}
        try:
            record = dict(json.loads(path.read_bytes()))
            newer = record["format_version"] > FORMAT_VERSION
        except (ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{path} is damaged. Delete it and add the model again.") from error
        if newer:
            raise ModelError(f"The model {name} was added by a newer Footnote. Update Footnote to use it.")
        return record


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
