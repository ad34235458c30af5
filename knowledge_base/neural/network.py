"""Runs a converted model's graph. ONNX Runtime and the tokenizer live here."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.neural.search_models import way_to_fetch

Floats = NDArray[np.float32]

GRAPH = "model.onnx"
TOKEN_TABLE = "tokens.npy"
TOKENIZER = "tokenizer.json"


def save_table(path: Path, vectors: Floats) -> None:
    """Store one vector a token, in 8 bits with a scale for each."""
    table = np.empty(len(vectors), [("scale", "<f4"), ("code", "i1", vectors.shape[1])])
    table["scale"] = np.maximum(np.abs(vectors).max(axis=1), 1e-12) / 127
    table["code"] = np.rint(vectors / table["scale"][:, None])
    np.save(path, table)


def load_table(path: Path) -> NDArray[Any]:
    return np.asarray(np.load(path, mmap_mode="r"))


def softmax(logits: Floats) -> Floats:
    odds: Floats = np.exp(logits - logits.max())
    odds /= odds.sum()
    return odds


class Network:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._session: Any = None
        with self._loading():
            self._table = load_table(folder / TOKEN_TABLE)
            self._tokenizer = Tokenizer.from_str((folder / TOKENIZER).read_text(encoding="utf-8"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # "[SEP]" in a document is text like any other.
        self._tokenizer.encode_special_tokens = True
        self.frame: list[int] = self._tokenizer.encode("").ids  # the markers around a text

    @property
    def vocabulary_size(self) -> int:
        return len(self._table)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        valid = [text.encode(errors="replace").decode() for text in texts]
        encoded = self._tokenizer.encode_batch_fast(valid, add_special_tokens=False)
        return [[token for token in found.ids if token not in self.frame] for found in encoded]

    def vectors(self, ids: Sequence[int] | NDArray[Any]) -> Floats:
        rows = self._table[np.asarray(ids)]
        vectors: Floats = rows["code"] * rows["scale"][..., None]
        return vectors

    def run(self, **inputs: NDArray[Any]) -> Floats:
        output: Floats = self.session().run(None, inputs)[0]
        return output

    def session(self) -> Any:
        if self._session is None:
            # ONNX Runtime reports to its maker unless this is set before it loads.
            os.environ["ORT_DISABLE_TELEMETRY"] = "1"
            import onnxruntime

            onnxruntime.disable_telemetry_events()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            options.log_severity_level = 3
            with self._loading():
                self._session = onnxruntime.InferenceSession(
                    self._folder / GRAPH, options, providers=["CPUExecutionProvider"]
                )
        return self._session

    @contextmanager
    def _loading(self) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except Exception as error:  # both libraries raise plain Exception
            raise KnowledgeBaseError(
                f"The model in {self._folder} is damaged. Delete that folder, then download it again.",
                *way_to_fetch(self._folder.name),
            ) from error
