"""Turns a DeBERTa-v3 classifier into an 8-bit ONNX graph and a table of token vectors."""

import shutil
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from knowledge_base.neural.graph import Graph
from knowledge_base.neural.network import GRAPH, TOKEN_TABLE, TOKENIZER, save_table

_HEAD_WIDTH = 64
_EPSILON = 1e-7


def convert_deberta(checkpoint: Path, tokenizer: Path, folder: Path) -> None:
    weights = {name.removeprefix("deberta."): tensor for name, tensor in load_file(checkpoint).items()}
    folder.mkdir(parents=True, exist_ok=True)
    save_table(folder / TOKEN_TABLE, weights.pop("embeddings.word_embeddings.weight").astype(np.float32))
    (folder / GRAPH).write_bytes(_Deberta(weights).build())
    shutil.copyfile(tokenizer, folder / TOKENIZER)


class _Deberta(Graph):
    """Takes `tokens`, and for each head and pair of tokens the bucket of their `distances`."""

    def build(self) -> bytes:
        self._heads = len(self.weights["encoder.LayerNorm.weight"]) // _HEAD_WIDTH
        relative = self.weights["encoder.rel_embeddings.weight"].astype(np.float32)
        centred = relative - relative.mean(axis=1, keepdims=True)
        unit = centred / np.sqrt(centred.var(axis=1, keepdims=True) + _EPSILON)
        self._relative = (
            unit * self.weights["encoder.LayerNorm.weight"] + self.weights["encoder.LayerNorm.bias"]
        )
        shape = self.constant(np.array([self._heads, 1, 1], np.int64))
        self._distances = self.node("Expand", "distances", shape)
        self._reversed = self.node("Transpose", self._distances, perm=[0, 2, 1])
        state = self.layer_norm("tokens", "embeddings", _EPSILON)
        for layer in range(sum(name.endswith("query_proj.weight") for name in self.weights)):
            state = self._layer(state, f"encoder.layer.{layer}")
        first = self.node("Gather", state, self.constant(np.array([0], np.int64)))
        pooled = self.node("Gelu", self.linear(first, "pooler.dense"), domain="com.microsoft")
        logits = self.node(
            "Gemm", pooled, self.weight("classifier.weight"), self.weight("classifier.bias"), transB=1
        )
        return self.serialized(["tokens"], ["distances"], logits)

    def _layer(self, state: str, name: str) -> str:
        own = f"{name}.attention.self"
        query, key, value = (
            self.split_heads(self.linear(state, f"{own}.{part}_proj"), self._heads)
            for part in ("query", "key", "value")
        )
        to_position = self._by_distance(query, f"{own}.key_proj", self._distances)
        from_position = self._by_distance(key, f"{own}.query_proj", self._reversed)
        parts = (
            self.products(query, key),
            to_position,
            self.node("Transpose", from_position, perm=[0, 2, 1]),
        )
        scale = self.constant(np.array([(3 * _HEAD_WIDTH) ** -0.5], np.float32))
        mixed = self.attend(self.node("Mul", self.node("Sum", *parts), scale), value)
        attended = self.node("Add", self.linear(mixed, f"{name}.attention.output.dense"), state)
        state = self.layer_norm(attended, f"{name}.attention.output", _EPSILON)
        hidden = self.node("Gelu", self.linear(state, f"{name}.intermediate.dense"), domain="com.microsoft")
        output = self.node("Add", self.linear(hidden, f"{name}.output.dense"), state)
        return self.layer_norm(output, f"{name}.output", _EPSILON)

    def _by_distance(self, state: str, projection: str, distances: str) -> str:
        projected = (
            self._relative @ self.weights[f"{projection}.weight"].T + self.weights[f"{projection}.bias"]
        )
        by_head = projected.astype(np.float32).reshape(-1, self._heads, _HEAD_WIDTH).transpose(1, 2, 0)
        return self.node(
            "GatherElements", self.node("MatMul", state, self.constant(by_head)), distances, axis=2
        )
