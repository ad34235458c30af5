"""Turns a BERT checkpoint into an 8-bit ONNX graph and tables of token vectors.

The search models are published as float32 safetensors; converted, they are a quarter of the size.
"""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from knowledge_base.neural.bert import STATIC_TABLE, Bert
from knowledge_base.neural.embedders import unit
from knowledge_base.neural.graph import Graph, Weights
from knowledge_base.neural.network import GRAPH, TOKEN_TABLE, TOKENIZER, Floats, save_table

_HEAD_WIDTH = 32  # as in every MiniLM
_TOKENS_A_STEP, _TOKENS_A_BATCH = 1024, 64
_EPSILON = 1e-12
_FIRST_WORD = 2000  # a vocabulary opens with unused slots and lone characters
# AVX2 adds pairs of 8-bit products in 16 bits, which overflows unless the weights keep to 7 bits.
_WEIGHT_RANGE = 63


def convert_bert(
    checkpoint: Path, tokenizer: Path, folder: Path, advance: Callable[[int, int], None]
) -> None:
    """A checkpoint with a classifier gives its one logit; any other gives the vector of each token."""
    weights = {name.removeprefix("bert."): tensor for name, tensor in load_file(checkpoint).items()}
    folder.mkdir(parents=True, exist_ok=True)
    save_table(folder / TOKEN_TABLE, weights["embeddings.word_embeddings.weight"])
    (folder / GRAPH).write_bytes(_Bert(weights).build())
    shutil.copyfile(tokenizer, folder / TOKENIZER)
    if "classifier.weight" not in weights:
        save_table(folder / STATIC_TABLE, _distil(Bert(folder), advance))


def _distil(bert: Bert, advance: Callable[[int, int], None]) -> Floats:
    """What the transformer makes of each token alone, whitened so that each bit of a sum says something."""
    size, parts = bert.vocabulary_size, []
    for start in range(0, size, _TOKENS_A_STEP):
        alone = [
            [bert.start, token, bert.separator] for token in range(start, min(start + _TOKENS_A_STEP, size))
        ]
        batches = [alone[first : first + _TOKENS_A_BATCH] for first in range(0, len(alone), _TOKENS_A_BATCH)]
        parts += [output.mean(axis=1) for output in bert.run_batches(batches)]
        advance(start + len(alone), size)
    vectors = np.concatenate(parts)
    vectors -= vectors[_FIRST_WORD:].mean(axis=0)
    variances, directions = np.linalg.eigh(vectors[_FIRST_WORD:].T @ vectors[_FIRST_WORD:])
    # The few directions that hardly vary hold only noise, and are not blown up.
    return unit(vectors @ ((directions / np.sqrt(np.maximum(variances, variances[5]))) @ directions.T))


class _Bert(Graph):
    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        self._width = len(weights["embeddings.LayerNorm.weight"])

    def build(self) -> bytes:
        classifies = "classifier.weight" in self.weights
        layers = sum(name.endswith("query.weight") for name in self.weights)
        positions = self.constant(self.weights["embeddings.position_embeddings.weight"])
        segments = self.constant(self.weights["embeddings.token_type_embeddings.weight"])
        placed = self.node("Add", "tokens", self.node("Gather", positions, "positions"))
        state = self._normalized_sum(placed, self.node("Gather", segments, "segments"), "embeddings")
        for layer in range(layers):
            state = self._layer(state, f"encoder.layer.{layer}", classifies and layer == layers - 1)
        if classifies:
            state = self._dense(self.node("Tanh", self._dense(state, "pooler.dense")), "classifier")
        return self.serialized(["tokens"], ["positions", "segments"], state)

    def _layer(self, state: str, name: str, first_token_only: bool) -> str:
        key, value = (self._dense(state, f"{name}.attention.self.{part}") for part in ("key", "value"))
        if first_token_only:
            # The classifier reads nothing else, which saves most of the last layer.
            state = self.node("Gather", state, self.constant(np.array([0], np.int64)), axis=1)
        query = self._dense(state, f"{name}.attention.self.query")
        heads = self._width // _HEAD_WIDTH
        mixed = self.node("MultiHeadAttention", query, key, value, domain="com.microsoft", num_heads=heads)
        attended = self._dense(mixed, f"{name}.attention.output.dense")
        state = self._normalized_sum(attended, state, f"{name}.attention.output")
        hidden = self.node("Gelu", self._dense(state, f"{name}.intermediate.dense"), domain="com.microsoft")
        return self._normalized_sum(self._dense(hidden, f"{name}.output.dense"), state, f"{name}.output")

    def _dense(self, state: str, name: str) -> str:
        matrix = self.weights[f"{name}.weight"].T
        scales = np.maximum(np.abs(matrix).max(axis=0), _EPSILON) / _WEIGHT_RANGE
        zeros = np.zeros(len(scales), np.int8)
        operands = (np.rint(matrix / scales).astype(np.int8), scales, zeros, self.weights[f"{name}.bias"])
        return self.node(
            "DynamicQuantizeMatMul", state, *map(self.constant, operands), domain="com.microsoft"
        )

    def _normalized_sum(self, first: str, second: str, name: str) -> str:
        gain, bias = (self.constant(self.weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias"))
        return self.node("LayerNormalization", self.node("Add", first, second), gain, bias, epsilon=_EPSILON)
