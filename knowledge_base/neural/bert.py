"""Runs a converted BERT. ONNX Runtime and the tokenizer live here."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from knowledge_base.errors import KnowledgeBaseError

Floats = NDArray[np.float32]

GRAPH = "model.onnx"
TOKEN_TABLE = "tokens.npy"
TOKENIZER = "tokenizer.json"
STATIC_TABLE = "static.npy"
_MOST_THREADS = 8


def save_table(path: Path, vectors: Floats) -> None:
    """Store one vector a token, in 8 bits with a scale for each."""
    table = np.empty(len(vectors), [("scale", "<f4"), ("code", "i1", vectors.shape[1])])
    table["scale"] = np.maximum(np.abs(vectors).max(axis=1), 1e-12) / 127
    table["code"] = np.rint(vectors / table["scale"][:, None])
    np.save(path, table)


def load_table(path: Path) -> NDArray[Any]:
    return np.asarray(np.load(path, mmap_mode="r"))


class Bert:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with _loading(folder):
            self._table = load_table(folder / TOKEN_TABLE)
            self._tokenizer = Tokenizer.from_str((folder / TOKENIZER).read_text(encoding="utf-8"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # "[SEP]" in a document is text like any other.
        self._tokenizer.encode_special_tokens = True
        self.start, self.separator = self._tokenizer.encode("").ids

    @property
    def vocabulary_size(self) -> int:
        return len(self._table)

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        valid = [text.encode(errors="replace").decode() for text in texts]
        return [found.ids for found in self._tokenizer.encode_batch_fast(valid, add_special_tokens=False)]

    def _run(self, batch: Sequence[Sequence[int]]) -> Floats:
        """Sequences of one length. What follows the first separator is the second segment."""
        ids = np.array(batch)
        rows = self._table[ids]
        separators = ids == self.separator
        inputs = {
            "tokens": rows["code"] * rows["scale"][..., None],
            "positions": np.tile(np.arange(ids.shape[1], dtype=np.int64), (len(ids), 1)),
            "segments": np.minimum(separators.cumsum(axis=1) - separators, 1).astype(np.int64),
        }
        output: Floats = self._session.run(None, inputs)[0]
        return output

    def run_each(self, sequences: Sequence[Sequence[int]]) -> list[Floats]:
        """One sequence a core: nothing is padded, and no result depends on its neighbours."""
        return [output[0] for output in self.run_batches([[sequence] for sequence in sequences])]

    def run_batches(self, batches: Sequence[Sequence[Sequence[int]]]) -> list[Floats]:
        if len(batches) < 2:
            return list(map(self._run, batches))
        self._session  # noqa: B018 (loaded once, before the threads race for it)
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            return list(pool.map(self._run, batches))

    @cached_property
    def _session(self) -> Any:
        # ONNX Runtime reports to its maker unless this is set before it loads.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        with _loading(self._folder):
            graph = (self._folder / GRAPH).read_bytes()
            return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


@contextmanager
def _loading(folder: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # both libraries raise plain Exception
        raise KnowledgeBaseError(
            f"The search model in {folder} is damaged. Delete that folder, then run `footnote library index`."
        ) from error
