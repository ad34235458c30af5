"""A classifier that reads a premise and a statement, and judges whether the one follows from the other."""

from typing import NamedTuple

import numpy as np

from knowledge_base.neural.network import Network, softmax

_MOST_TOKENS = 1024  # of both; the time grows with its square
_BUCKETS = 256  # on each side
_LONGEST_DISTANCE = 511


class Chances(NamedTuple):
    follows: float
    unrelated: float
    contradicts: float


class Entailment:
    def __init__(self, network: Network) -> None:
        self._network = network

    def judge(self, premise: str, statement: str) -> Chances:
        network = self._network
        (start, separator), (first, second) = network.frame, network.tokenize([premise, statement])
        ids = [start, *first, separator, *second, separator]
        if len(ids) > _MOST_TOKENS:
            return Chances(0.0, 1.0, 0.0)  # cut short, either text might lose the word that decides
        # Near distances have a bucket each, and far ones share by their logarithm.
        apart, near = np.subtract.outer(np.arange(len(ids)), np.arange(len(ids))), _BUCKETS // 2
        scaled = np.log(np.maximum(np.abs(apart), near) / near) / np.log(_LONGEST_DISTANCE / near)
        buckets = np.where(
            np.abs(apart) <= near, apart, np.sign(apart) * (np.ceil(scaled * (near - 1)) + near)
        )
        distances = np.clip(buckets.astype(np.int64) + _BUCKETS, 0, 2 * _BUCKETS - 1)
        logits = network.run(tokens=network.vectors(ids), distances=distances)
        return Chances(*map(float, softmax(logits[0])))
