"""A small encoder and decoder that answers a question from a passage, in a few words."""

import numpy as np
from numpy.typing import NDArray

from knowledge_base.neural.network import Network, softmax

DECODER = "decoder.onnx"
_START = 0
_MOST_PASSAGE_TOKENS = 420
_MOST_QUESTION_TOKENS = 80
_MOST_ANSWER_TOKENS = 24
_BUCKETS = 32
_LONGEST_DISTANCE = 128


class Reader:
    def __init__(self, network: Network) -> None:
        self._network = network

    def answer(self, question: str, passage: str) -> tuple[str, float]:
        """The answer and its probability. It always gives one, so the answer needs checking."""
        network = self._network
        read, told, asked = network.tokenize(
            [passage, "Answer in a few words:", f"{question.rstrip(' ?.')}?"]
        )
        (end,) = network.frame
        ids = [*read[:_MOST_PASSAGE_TOKENS], *told, *asked[:_MOST_QUESTION_TOKENS], end]
        ahead = _offsets(len(ids))
        distances = (ahead > 0) * (_BUCKETS // 2) + _buckets(np.abs(ahead), _BUCKETS // 2)
        encoded = network.run(tokens=network.vectors(ids), distances=distances)
        written, probability = [_START], 1.0
        while written[-1] != end and len(written) <= _MOST_ANSWER_TOKENS:
            ahead = _offsets(len(written))
            logits = network.run(
                DECODER,
                tokens=network.vectors(written),
                distances=_buckets(np.maximum(-ahead, 0), _BUCKETS),
                mask=np.where(ahead > 0, -1e9, 0).astype(np.float32),
                encoded=encoded,
            )
            chances = softmax(logits[0])
            written.append(int(chances.argmax()))
            probability *= float(chances.max())
        return network.spell(written), probability


def _offsets(length: int) -> NDArray[np.int64]:
    return -np.subtract.outer(np.arange(length, dtype=np.int64), np.arange(length, dtype=np.int64))


def _buckets(distances: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    near = count // 2
    scaled = np.log(np.maximum(distances, near) / near) / np.log(_LONGEST_DISTANCE / near)
    far = np.minimum(near + (scaled * (count - near)).astype(np.int64), count - 1)
    return np.where(distances < near, distances, far)
