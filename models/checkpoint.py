"""Reads safetensors files one tensor at a time. The usual library cannot give bfloat16 without torch."""

import json
import math
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.errors import ModelError

# NumPy has no bfloat16, so those weights travel as their raw 16 bits.
_STORAGE: dict[str, np.dtype[Any]] = {"BF16": np.dtype("<u2"), "F16": np.dtype("<f2"), "F32": np.dtype("<f4")}
_MAX_HEADER_BYTES = 100_000_000


@dataclass(frozen=True)
class StoredTensor:
    path: Path
    offset: int
    dtype: str
    shape: tuple[int, ...]

    @property
    def byte_count(self) -> int:
        return math.prod(self.shape) * _STORAGE[self.dtype].itemsize

    def raw(self) -> NDArray[Any]:
        values = np.fromfile(self.path, _STORAGE[self.dtype], math.prod(self.shape), offset=self.offset)
        return values.reshape(self.shape)

    def floats(self) -> NDArray[np.float32]:
        if self.dtype == "BF16":
            return (self.raw().astype(np.uint32) << np.uint32(16)).view(np.float32)
        return self.raw().astype(np.float32)


def list_tensors(path: Path) -> dict[str, StoredTensor]:
    damaged = ModelError(
        f"{path} is cut short or is not a safetensors file of plain weights. Fetch it again."
    )
    try:
        with path.open("rb") as file:
            (length,) = struct.unpack("<Q", file.read(8))
            header = json.loads(file.read(min(length, _MAX_HEADER_BYTES)))
        tensors = {
            name: StoredTensor(
                path, 8 + length + entry["data_offsets"][0], entry["dtype"], tuple(entry["shape"])
            )
            for name, entry in header.items()
            if name != "__metadata__"
        }
        end = max(tensor.offset + tensor.byte_count for tensor in tensors.values())
    except (struct.error, ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged from error
    if end > path.stat().st_size:
        raise damaged
    return tensors
