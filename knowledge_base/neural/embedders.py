"""Text as vectors: by the transformer, or a hundred times as fast from its token vectors alone."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from knowledge_base.neural.bert import TOKEN_TABLE, WHITENING, Bert, Floats, load_table

_MOST_TOKENS = 200
_MOST_CACHED_WORDS = 1_000_000


class TransformerEmbedder:
    def __init__(self, bert: Bert) -> None:
        self._bert = bert

    def embed(self, texts: Sequence[str]) -> Floats:
        bert = self._bert
        sequences = [[bert.start, *ids[:_MOST_TOKENS], bert.separator] for ids in bert.tokenize(texts)]
        return _unit(np.array([tokens.mean(axis=0) for tokens in bert.run_each(sequences)]))


class StaticEmbedder:
    """Sums whitened token vectors, weighted by their rarity in one library, and subtracts its average."""

    def __init__(self, bert: Bert, folder: Path) -> None:
        self._bert = bert
        table = load_table(folder / TOKEN_TABLE)
        self._codes, self._scales = table["code"], table["scale"]
        with np.load(folder / WHITENING) as stored:
            self._mean, self._whitening, self._lengths = stored["mean"], stored["matrix"], stored["lengths"]
        self._rarity = np.ones(len(table), np.float32)
        self._centre = np.zeros_like(self._mean)
        self._tokens_of: dict[str, tuple[int, ...]] = {}

    def fit(self, sample: Sequence[str]) -> bytes:
        """Learn from a sample of a library's passages. The result is for `restore`."""
        counts = np.zeros(len(self._rarity))
        for tokens in self._tokenize(sample):
            counts[tokens] += 1
        self._rarity = np.log((len(sample) + 2) / (counts + 1)).astype(np.float32)
        self._centre = self._sums(sample).mean(axis=0)
        return np.concatenate([self._centre, self._rarity]).astype("<f4").tobytes()

    def restore(self, fitted: bytes) -> None:
        self._centre, self._rarity = np.split(np.frombuffer(fitted, "<f4"), [len(self._mean)])

    def embed(self, texts: Sequence[str]) -> Floats:
        return _unit(self._sums(texts) - self._centre)

    def _sums(self, texts: Sequence[str]) -> Floats:
        # einsum, not @: the threads of BLAS spin, and on a busy machine that is five times as slow.
        sums = np.empty((len(texts), len(self._mean)), np.float32)
        for row, tokens in enumerate(self._tokenize(texts)):
            ids, counts = np.unique(np.array(tokens, np.int64), return_counts=True)
            weights = np.sqrt(counts, dtype=np.float32) * self._rarity[ids] / self._lengths[ids]
            sums[row] = np.einsum("t,td->d", weights * self._scales[ids], self._codes[ids].astype(np.float32))
            sums[row] -= weights.sum() * self._mean
        return _unit(np.einsum("pd,de->pe", sums, self._whitening))

    def _tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        """Word by word with a cache, since the tokenizer would otherwise take most of the time."""
        if len(self._tokens_of) > _MOST_CACHED_WORDS:
            self._tokens_of.clear()
        split = [text.split() for text in texts]
        new = [word for word in set(chain.from_iterable(split)) if word not in self._tokens_of]
        self._tokens_of.update(zip(new, map(tuple, self._bert.tokenize(new)), strict=True))
        return [list(chain.from_iterable(map(self._tokens_of.__getitem__, words))) for words in split]


def _unit(vectors: Floats) -> Floats:
    lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return np.asarray(vectors / lengths, np.float32)
