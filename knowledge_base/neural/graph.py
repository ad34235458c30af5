"""Builds an ONNX graph from a checkpoint's weights, one operator at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Weights = dict[str, NDArray[Any]]

_BLOCK = 128


class Graph:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def weight(self, name: str) -> str:
        return self.constant(self.weights[name].astype(np.float32))

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def linear(self, state: str, name: str) -> str:
        """In 8 bits with a scale for each block: one scale for all would drown in a few huge activations."""
        rows, columns = self.weights[f"{name}.weight"].shape
        matrix = self.weights[f"{name}.weight"].astype(np.float32)
        blocks = np.pad(matrix, ((0, 0), (0, -columns % _BLOCK))).reshape(rows, -1, _BLOCK)
        scales = np.maximum(np.abs(blocks).max(axis=2), 1e-12) / 127
        codes = (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8)
        layout = {"K": columns, "N": rows, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        operands = (self.constant(codes), self.constant(scales.ravel()))
        product = self.node("MatMulNBits", state, *operands, domain="com.microsoft", **layout)
        bias = f"{name}.bias"
        return self.node("Add", product, self.weight(bias)) if bias in self.weights else product

    def layer_norm(self, state: str, name: str, epsilon: float) -> str:
        gain, bias = (self.weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.node("LayerNormalization", state, gain, bias, epsilon=epsilon)

    def split_heads(self, state: str, heads: int) -> str:
        """From tokens by width to heads by tokens by a head's width."""
        parted = self.node("Reshape", state, self.constant(np.array([0, heads, -1], np.int64)))
        return self.node("Transpose", parted, perm=[1, 0, 2])

    def products(self, queries: str, keys: str) -> str:
        return self.node("MatMul", queries, self.node("Transpose", keys, perm=[0, 2, 1]))

    def attend(self, scores: str, values: str) -> str:
        mixed = self.node("MatMul", self.node("Softmax", scores, axis=-1), values)
        by_token = self.node("Transpose", mixed, perm=[1, 0, 2])
        return self.node("Reshape", by_token, self.constant(np.array([0, -1], np.int64)))

    def serialized(self, floats: Sequence[str], integers: Sequence[str], output: str) -> bytes:
        inputs = [
            *(helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in floats),
            *(helper.make_tensor_value_info(name, TensorProto.INT64, None) for name in integers),
        ]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "network", inputs, outputs, self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return bytes(helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString())
