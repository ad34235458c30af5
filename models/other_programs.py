"""Where other programs keep the GGUF files that they downloaded. Their folders are only ever read."""

import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from models.gguf_files import parts_of, stem_of

# Where Ollama keeps its models when it runs as a service on Linux, by the way it was installed.
OLLAMA_SERVICES = (
    "/usr/share/ollama/.ollama/models",
    "/var/lib/ollama/.ollama/models",
    "/var/lib/ollama/models",
    "/var/lib/ollama",
    "/var/snap/ollama/common/models",
)
_DEEPEST = 4  # a setting may name a whole drive
_UNREADABLE = (OSError, ValueError, KeyError, TypeError)


class ForeignFile(NamedTuple):
    program: str
    title: str  # what that program calls it
    path: Path


def foreign_files() -> Iterator[ForeignFile]:
    """Unchecked, and perhaps repeated. Links stay links: only their names tell a model's parts."""
    chosen = [os.environ.get("OLLAMA_MODELS"), *map(_ollama_setting, _application_folders("Ollama"))]
    for folder in _existing(*chosen, "~/.ollama/models", *OLLAMA_SERVICES):
        yield from _ollama_files(folder)
    programs = {
        "LM Studio": _lm_studio_folders,
        "GPT4All": _gpt4all_folders,
        "Jan": _jan_folders,
        "Hugging Face": _hub_folders,
    }
    for program, folders in programs.items():
        for path in (path for folder in folders() for path in _gguf_files(folder, _DEEPEST)):
            yield ForeignFile(program, title_of(path), path)


def title_of(path: Path) -> str:
    """A file's or a checkpoint's name, or its folder's where its own says nothing."""
    title = path.name if path.is_dir() else stem_of(path)
    folder = path if path.is_dir() else path.parent
    if title in ("model", folder.name):
        if folder.parent.name == "snapshots" and folder.parents[1].name.startswith("models--"):
            return folder.parents[1].name.rpartition("--")[2]
        if "models" in (parent.name for parent in folder.parents):
            return folder.name
    return title


def _ollama_files(folder: Path) -> Iterator[ForeignFile]:
    """Its files are named by their hashes. A manifest, at HOST/OWNER/MODEL/TAG, says which is the model."""
    for manifest in sorted(folder.glob("manifests*/*/*/*/*")):
        title = f"{manifest.parent.name}:{manifest.name}".removesuffix(":latest")
        with suppress(*_UNREADABLE):
            for layer in _ollama_layers(folder, manifest):
                if layer["mediaType"] == "application/vnd.ollama.image.model":
                    yield ForeignFile("Ollama", title, _blob(folder, layer))


def _ollama_layers(folder: Path, manifest: Path) -> Iterator[dict[str, Any]]:
    """A manifest may list other manifests, one for each way to run the model. Not all are downloaded."""
    content = dict(json.loads(manifest.read_bytes()))
    yield from content.get("layers", ())
    for listed in content.get("manifests", ()):
        with suppress(*_UNREADABLE):
            yield from json.loads(_blob(folder, listed).read_bytes())["layers"]


def _blob(folder: Path, entry: dict[str, Any]) -> Path:
    return folder / "blobs" / re.sub(r"\W", "-", entry["digest"])


def _ollama_setting(folder: Path) -> str | None:
    """The "Model location" of its desktop app."""
    # Without a log nobody is writing, and "immutable" keeps SQLite from making files in that folder.
    mode = "mode=ro" if os.path.exists(folder / "db.sqlite-wal") else "immutable=1"  # noqa: PTH110
    address = f"{(folder / 'db.sqlite').as_uri()}?{mode}"
    if os.path.isfile(folder / "db.sqlite"):  # noqa: PTH113
        with suppress(sqlite3.Error, TypeError), closing(sqlite3.connect(address, 1, uri=True)) as database:
            return str(database.execute("SELECT models FROM settings").fetchone()[0] or "")
    return None


def _lm_studio_folders() -> list[Path]:
    moved = _setting(Path.home() / ".lmstudio-home-pointer", str.strip)
    homes = _existing(moved, "~/.lmstudio", "~/.cache/lm-studio")
    chosen = (_json_setting(home / "settings.json", "downloadsFolder") for home in homes)
    return _existing(*chosen, *(home / "models" for home in homes))


def _gpt4all_folders() -> list[Path]:
    def model_path(ini: str) -> str:
        line = re.search(r'^modelPath="?(.*?)"?\s*$', ini, re.MULTILINE)
        return line[1] if line else ""

    folders = _application_folders("nomic.ai")
    chosen = (_setting(folder / "GPT4All.ini", model_path) for folder in folders)
    return _existing(*chosen, *(folder / "GPT4All" for folder in folders), "~/.cache/gpt4all")


def _jan_folders() -> list[Path]:
    folders = [*_application_folders("Jan"), *_application_folders("jan.ai.app")]
    chosen = (_json_setting(folder / "settings.json", "data_folder") for folder in folders)
    homes = _existing(*chosen, *(folder / "data" for folder in folders), "~/jan")
    return _existing(*(home / inner for home in homes for inner in ("llamacpp/models", "models")))


def _hub_folders() -> list[Path]:
    cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    home = os.environ.get("HF_HOME") or f"{cache}/huggingface"
    hubs = _existing(os.environ.get("HF_HUB_CACHE"), os.environ.get("HUGGINGFACE_HUB_CACHE"), f"{home}/hub")
    return [snapshot for hub in hubs for snapshot in sorted(hub.glob("models--*/snapshots/*"))]


def _application_folders(name: str) -> list[Path]:
    bases = (
        platformdirs.user_data_path(),
        platformdirs.user_config_path(roaming=True),
        Path.home() / ".config",  # Qt keeps its settings there on macOS too
    )
    return _existing(*(base / name for base in bases))


def _gguf_files(folder: Path, depth: int) -> Iterator[Path]:
    with suppress(OSError):
        for path in sorted(folder.iterdir()):
            if path.suffix.lower() == ".gguf" and not os.path.isdir(path):  # noqa: PTH112
                if path == parts_of(path)[0]:
                    yield path
            elif depth and not path.name.startswith("."):
                yield from _gguf_files(path, depth - 1)


def _json_setting(file: Path, key: str) -> str | None:
    return _setting(file, lambda text: str(json.loads(text)[key] or ""))


def _setting(file: Path, pick: Callable[[str], str]) -> str | None:
    with suppress(*_UNREADABLE):
        return pick(file.read_text(encoding="utf-8-sig"))
    return None


def _existing(*folders: str | Path | None) -> list[Path]:
    # Unlike Path's methods, these raise nothing for a folder that may not be read.
    named = (os.path.expanduser(folder) for folder in folders if folder)  # noqa: PTH111
    return list(dict.fromkeys(Path(one).absolute() for one in named if os.path.isdir(one)))  # noqa: PTH112
