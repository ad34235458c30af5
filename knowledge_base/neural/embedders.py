"""Text as vectors: by the transformer, or a hundred times as fast from vectors that it gave to each token."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from knowledge_base.neural.bert import STATIC_TABLE, Bert
from knowledge_base.neural.network import Floats, load_table

_MOST_TOKENS = 200
_MOST_CACHED_WORDS = 1_000_000
_LONGEST_CACHED_WORD = 24


class TransformerEmbedder:
    def __init__(self, bert: Bert) -> None:
        self._bert = bert

    def embed(self, texts: Sequence[str]) -> Floats:
        bert = self._bert
        sequences = [[bert.start, *ids[:_MOST_TOKENS], bert.separator] for ids in bert.tokenize(texts)]
        return unit(np.array([tokens.mean(axis=0) for tokens in bert.run_each(sequences)]))

    def embed_query(self, query: str) -> Floats:
        return np.asarray(self.embed([query])[0])


class StaticEmbedder:
    """Sums a fixed vector for each token, weighted by its rarity in one library, less that one's average."""

    def __init__(self, bert: Bert, folder: Path) -> None:
        self._bert = bert
        table = load_table(folder / STATIC_TABLE)
        self._codes, self._scales = table["code"], table["scale"]
        self._rarity = np.ones(len(table), np.float32)
        self._centre = np.zeros(self._codes.shape[1], np.float32)
        self._tokens_of: dict[str, tuple[int, ...]] = {}

    def fit(self, sample: Sequence[str]) -> bytes:
        """Learn from a sample of a library's passages. The result is for `restore`."""
        tokenized = self._tokenize(sample)
        counts = np.zeros(len(self._rarity))
        for tokens in tokenized:
            counts[tokens] += 1
        self._rarity = np.log((len(sample) + 2) / (counts + 1)).astype(np.float32)
        self._centre = self._sums(tokenized).mean(axis=0)
        return np.concatenate([self._centre, self._rarity]).astype("<f4").tobytes()

    def restore(self, fitted: bytes) -> None:
        self._centre, self._rarity = np.split(np.frombuffer(fitted, "<f4"), [len(self._centre)])

    def embed(self, texts: Sequence[str]) -> Floats:
        return unit(self._sums(self._tokenize(texts)) - self._centre)

    def embed_query(self, query: str) -> Floats:
        """The token vectors lie in the transformer's space, so a query can have its understanding as well."""
        return np.asarray(unit(self.embed([query]) + TransformerEmbedder(self._bert).embed([query]))[0])

    def _sums(self, tokenized: list[list[int]]) -> Floats:
        sums = np.empty((len(tokenized), len(self._centre)), np.float32)
        for row, tokens in enumerate(tokenized):
            ids, counts = np.unique(np.array(tokens, np.int64), return_counts=True)
            weights = np.sqrt(counts, dtype=np.float32) * self._rarity[ids] * self._scales[ids]
            # Not @: the threads of BLAS spin, which on a busy machine is five times as slow.
            sums[row] = np.einsum("t,td->d", weights, self._codes[ids].astype(np.float32))
        return unit(sums)

    def _tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        """Word by word with a cache, since the tokenizer would otherwise take most of the time."""
        if len(self._tokens_of) > _MOST_CACHED_WORDS:
            self._tokens_of.clear()
        split = [text.split() for text in texts]
        new = [word for word in set(chain.from_iterable(split)) if word not in self._tokens_of]
        self._tokens_of.update(zip(new, map(tuple, self._bert.tokenize(new)), strict=True))
        tokenized = [list(chain.from_iterable(map(self._tokens_of.__getitem__, words))) for words in split]
        for word in new:
            if len(word) > _LONGEST_CACHED_WORD:  # without spaces, a whole paragraph is one
                del self._tokens_of[word]
        return tokenized


def unit(vectors: Floats) -> Floats:
    lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return np.asarray(vectors / lengths, np.float32)
