"""The models that Footnote can fetch. The data is in catalog.toml."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class RemoteFile:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class ReadyMade:
    """A published GGUF file, which spares the larger download and the conversion."""

    repository: str
    revision: str
    file: RemoteFile


@dataclass(frozen=True)
class CatalogModel:
    name: str
    summary: str
    licence: str
    repository: str
    revision: str
    files: tuple[RemoteFile, ...]
    size: int  # of the finished GGUF, in bytes
    quantization: str = ""  # set where the files are a checkpoint that Footnote converts
    adapter: str = ""  # a folder under models/adapters, merged in during conversion
    recommended_from_gb: float | None = None  # the memory from which this is the model of choice
    ready_made: ReadyMade | None = None  # tried before `files`
    is_measured: bool = True  # else it takes a trial when it is installed
    edition: int = 1  # raised with a new adapter, so that a copy built with the last one is known

    @property
    def download_size(self) -> int:
        return sum(file.size for file in self.files)


@cache
def catalog() -> dict[str, CatalogModel]:
    """By name, the most capable first."""
    models = {}
    for name, entry in tomllib.loads(
        Path(__file__).with_name("catalog.toml").read_text(encoding="utf-8")
    ).items():
        files = tuple(RemoteFile(**file) for file in entry.pop("files"))
        if ready := entry.get("ready_made"):
            entry["ready_made"] = ReadyMade(**ready | {"file": RemoteFile(**ready["file"])})
        models[name] = CatalogModel(name, files=files, **entry)
    return models


def recommended(memory_bytes: int) -> list[CatalogModel]:
    """The models to try on a machine with this much memory, the best first."""
    return [
        model
        for model in catalog().values()
        if model.recommended_from_gb is not None and memory_bytes >= model.recommended_from_gb * 1e9
    ]
