"""Runs a converted BERT."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from knowledge_base.neural.network import Floats, Network

STATIC_TABLE = "static.npy"
_MOST_THREADS = 8


class Bert(Network):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.start, self.separator = self.frame

    def run_each(self, sequences: Sequence[Sequence[int]]) -> list[Floats]:
        """One sequence a core: nothing is padded, and no result depends on its neighbours."""
        return [output[0] for output in self.run_batches([[sequence] for sequence in sequences])]

    def run_batches(self, batches: Sequence[Sequence[Sequence[int]]]) -> list[Floats]:
        if len(batches) < 2:
            return list(map(self._run, batches))
        self.session()  # loaded once, before the threads race for it
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            return list(pool.map(self._run, batches))

    def _run(self, batch: Sequence[Sequence[int]]) -> Floats:
        """Sequences of one length. What follows the first separator is the second segment."""
        ids = np.array(batch)
        separators = ids == self.separator
        return self.run(
            tokens=self.vectors(ids),
            positions=np.tile(np.arange(ids.shape[1], dtype=np.int64), (len(ids), 1)),
            segments=np.minimum(separators.cumsum(axis=1) - separators, 1).astype(np.int64),
        )
