"""The models on this machine: GGUF files in Footnote's folder, and the user's own, used in place."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from models.catalog import Traits, catalog
from models.errors import ModelError

FORMAT_VERSION = 1
_NAME = re.compile(r"\w[\w.+-]{0,99}")


@dataclass(frozen=True)
class InstalledModel:
    name: str
    path: Path
    in_place: bool = False  # the user's own file, which is never deleted
    traits: Traits = field(default_factory=Traits)


class ModelStore:
    """A model is `NAME.gguf`, `NAME.json` (a path and traits), or both. No index can fall out of step."""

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
        record = self._read_record(name)
        # Only what Footnote fetched itself has no record.
        is_fetched = name in catalog() and not record
        traits = catalog()[name].traits if is_fetched else Traits(**record.get("traits", {}))
        path = record.get("path")
        return InstalledModel(name, Path(path) if path else self.folder / f"{name}.gguf", bool(path), traits)

    def register(self, name: str, path: Path | None = None, **traits: bool) -> None:
        """Record where a model is, if not at its own path, and its traits."""
        record = {"format_version": FORMAT_VERSION, "path": path and str(path.absolute()), "traits": traits}
        partial = self.own_path(name).with_suffix(".json-part")
        partial.write_text(json.dumps(record), encoding="utf-8")
        partial.replace(partial.with_suffix(".json"))

    def remove(self, name: str) -> None:
        own, model = self.own_path(name), self.find(name)
        if model and not model.in_place:
            own.unlink(missing_ok=True)
        own.with_suffix(".json").unlink(missing_ok=True)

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


def check_gguf(path: Path) -> None:
    """A quick look, which needs no llama.cpp."""
    if not path.is_file():
        raise ModelError(f"The model file {path} is missing. Check the path, or plug in its drive.")
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise ModelError(f"{path} is not a GGUF model. Give a .gguf file, or run `footnote model list`.")
