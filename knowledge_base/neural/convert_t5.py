"""Turns a T5 1.1 checkpoint into two 8-bit ONNX graphs and a table of token vectors."""

import shutil
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from knowledge_base.neural.graph import Graph, Weights
from knowledge_base.neural.network import GRAPH, TOKEN_TABLE, TOKENIZER, save_table
from knowledge_base.neural.reader import DECODER


def convert_t5(checkpoint: Path, tokenizer: Path, folder: Path) -> None:
    weights = load_file(checkpoint)
    folder.mkdir(parents=True, exist_ok=True)
    save_table(folder / TOKEN_TABLE, weights["shared.weight"])
    (folder / GRAPH).write_bytes(_Stack(weights, "encoder").build())
    (folder / DECODER).write_bytes(_Stack(weights, "decoder").build())
    shutil.copyfile(tokenizer, folder / TOKENIZER)


class _Stack(Graph):
    """Takes `tokens` and the buckets of their `distances`. The decoder also takes `mask` and `encoded`."""

    def __init__(self, weights: Weights, side: str) -> None:
        super().__init__(weights)
        self._side = side
        self._biases = f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        self._heads = weights[self._biases].shape[1]

    def build(self) -> bytes:
        decodes = self._side == "decoder"
        bias = self.node(
            "Transpose", self.node("Gather", self.weight(self._biases), "distances"), perm=[2, 0, 1]
        )
        bias = self.node("Add", bias, "mask") if decodes else bias
        state = "tokens"
        for block in range(sum(n.startswith(self._side) and n.endswith("wo.weight") for n in self.weights)):
            layer = f"{self._side}.block.{block}.layer"
            state = self._attention(state, f"{layer}.0", "SelfAttention", bias=bias)
            if decodes:
                state = self._attention(state, f"{layer}.1", "EncDecAttention", source="encoded")
            state = self._feed_forward(state, f"{layer}.{1 + decodes}")
        state = self._normalized(state, f"{self._side}.final_layer_norm")
        if not decodes:
            return self.serialized(["tokens"], ["distances"], state)
        last = self.node("Gather", state, self.constant(np.array([-1], np.int64)))
        return self.serialized(["tokens", "mask", "encoded"], ["distances"], self.linear(last, "lm_head"))

    def _attention(self, state: str, layer: str, kind: str, bias: str = "", source: str = "") -> str:
        own, name = self._normalized(state, f"{layer}.layer_norm"), f"{layer}.{kind}"
        query = self.split_heads(self.linear(own, f"{name}.q"), self._heads)
        key, value = (self.split_heads(self.linear(source or own, f"{name}.{p}"), self._heads) for p in "kv")
        scores = self.products(query, key)
        mixed = self.attend(self.node("Add", scores, bias) if bias else scores, value)
        return self.node("Add", state, self.linear(mixed, f"{name}.o"))

    def _feed_forward(self, state: str, layer: str) -> str:
        own, name = self._normalized(state, f"{layer}.layer_norm"), f"{layer}.DenseReluDense"
        gate = self.node("FastGelu", self.linear(own, f"{name}.wi_0"), domain="com.microsoft")
        hidden = self.node("Mul", gate, self.linear(own, f"{name}.wi_1"))
        return self.node("Add", state, self.linear(hidden, f"{name}.wo"))

    def _normalized(self, state: str, name: str) -> str:
        return self.node("SimplifiedLayerNormalization", state, self.weight(f"{name}.weight"), epsilon=1e-6)
