"""A LoRA adapter: one file of float16 weights with the facts of its training. Merging it needs no torch."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from models.errors import ModelError

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("adapters")
FILE_NAME = "adapter.safetensors"
SCALE = 2  # LoRA's alpha over its rank

# For each tuned module of the checkpoint, "MODULE.lora_A" and "MODULE.lora_B".
Weights = Mapping[str, NDArray[np.float32]]


@dataclass(frozen=True)
class Provenance:
    base: str  # the model's name
    base_digest: str  # see `checkpoint_digest`
    prompt_formats: dict[str, str]  # a fingerprint for each task that it was trained on
    trajectories: dict[str, int] = field(default_factory=dict)  # how many it saw from each source
    tokens: int = 0
    seconds: float = 0.0

    @property
    def count(self) -> int:
        return sum(self.trajectories.values())


@dataclass(frozen=True)
class Adapter:
    provenance: Provenance
    weights: Weights

    @property
    def rank(self) -> int:
        return len(next(own for name, own in self.weights.items() if name.endswith("lora_A")))

    def changes(self, name: str) -> bool:
        return f"{name.removesuffix('.weight')}.lora_A" in self.weights

    def weight_change(self, name: str) -> NDArray[np.float32]:
        """What the adapter adds to a tensor of the checkpoint."""
        module = name.removesuffix(".weight")
        return self.weights[f"{module}.lora_B"] @ (np.float32(SCALE) * self.weights[f"{module}.lora_A"])

    def check_base(self, digest: str) -> None:
        if digest != self.provenance.base_digest:
            raise ModelError(
                f"The adapter was trained on other weights, those of {self.provenance.base}. "
                "Use that checkpoint as the base."
            )

    def write(self, folder: Path) -> None:
        """An earlier adapter in the folder stays whole until the new one is."""
        record = json.dumps({"format_version": FORMAT_VERSION, **asdict(self.provenance)})
        halves = {name: values.astype(np.float16) for name, values in self.weights.items()}
        folder.mkdir(parents=True, exist_ok=True)
        partial = folder / f"{FILE_NAME}.part"
        try:
            partial.write_bytes(save(halves, {"footnote": record}))
            partial.replace(folder / FILE_NAME)
        finally:
            partial.unlink(missing_ok=True)


def read_adapter(folder: Path) -> Adapter:
    path = folder / FILE_NAME
    if not path.is_file():
        raise ModelError(f"{folder} holds no {FILE_NAME}. Give a folder that `footnote tune train` wrote.")
    damaged = ModelError(f"{path} is damaged, or is not Footnote's. Copy it again, or train again.")
    try:
        with safe_open(path, "numpy") as file:
            record = dict(json.loads(file.metadata()["footnote"]))
            if record.pop("format_version") > FORMAT_VERSION:
                raise ModelError(f"{path} was written by a newer Footnote. Update Footnote to use it.")
            weights = {name: file.get_tensor(name).astype(np.float32) for name in file.keys()}  # noqa: SIM118
        adapter = Adapter(Provenance(**record), weights)
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise damaged from error
    pairs = {f"{name.rpartition('.')[0]}.lora_{half}" for name in weights for half in "AB"}
    if not weights or pairs != set(weights) or not all(np.isfinite(own).all() for own in weights.values()):
        raise damaged
    return adapter


def checkpoint_digest(checkpoint: Path) -> str:
    """The SHA-256 of the weights. For a checkpoint in one file, it is the one that the catalog pins."""
    digest = hashlib.sha256()
    for path in sorted(checkpoint.glob("*.safetensors")):
        with path.open("rb") as file:
            while block := file.read(1 << 22):
                digest.update(block)
    return digest.hexdigest()
