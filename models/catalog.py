"""The models that Footnote can fetch. The data is in catalog.toml."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

Strategy = Literal["plain", "assisted"]


@dataclass(frozen=True)
class Traits:
    """What Footnote knows of a model. The defaults suit one that it has never measured."""

    english_only: bool = False
    tuned: bool = False  # trained on Footnote's own steps, so its prompt needs no examples
    # Thresholds on a draft answer's probability. Each is tuned on one model, and is off for the others.
    finish_from: float | None = None
    abstain_below: float = 0.0
    # Added to the log-probabilities of a claim's three verdicts.
    verdict_bias: tuple[float, ...] = (0.0, 0.0, 0.0)
    # "assisted" adds wording rules, drafts and the thresholds above, for a model too weak to lead the loop.
    strategy: Strategy = "plain"
    uses_reader: bool = False  # a small reading model proposes its short answers

    def __post_init__(self) -> None:
        if self.tuned:  # it was trained on the assisted strategy's prompts
            object.__setattr__(self, "strategy", "assisted")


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
    traits: Traits = field(default_factory=Traits)
    ready_made: ReadyMade | None = None  # tried before `files`
    is_measured: bool = True  # else it takes a trial when it is installed
    shape: str = ""  # tells this model's weights under any name; see models/profiles.py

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
        traits = entry.pop("traits", {})
        traits["verdict_bias"] = tuple(traits.get("verdict_bias", Traits.verdict_bias))
        if ready := entry.get("ready_made"):
            entry["ready_made"] = ReadyMade(**ready | {"file": RemoteFile(**ready["file"])})
        models[name] = CatalogModel(name, files=files, traits=Traits(**traits), **entry)
    return models


def recommended(memory_bytes: int) -> list[CatalogModel]:
    """The models to try on a machine with this much memory, the best first."""
    return [
        model
        for model in catalog().values()
        if model.recommended_from_gb is not None and memory_bytes >= model.recommended_from_gb * 1e9
    ]
