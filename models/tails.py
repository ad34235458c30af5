"""What was read after a fixed prefix, kept in memory while another prefix has the cache.

A follow-up is first reworded under a prompt of its own, and would else lose its conversation's sources.
"""

from collections.abc import Sequence
from typing import Any

import llama_cpp

from models.rewinding import MAIN, State, put_state, take_state

_SPARE = MAIN + 1  # a fork's sequence, which is free between steps
_MOST_TAILS, _MOST_TOKENS = 6, 2048


class Tails:
    def __init__(self) -> None:
        self._kept: dict[tuple[int, ...], tuple[Sequence[int], State]] = {}

    def keep(self, context: Any, prefix: Sequence[int], tail: Sequence[int]) -> None:
        """The cache holds the prefix and then the tail."""
        memory, tail = llama_cpp.llama_get_memory(context), tail[:_MOST_TOKENS]
        llama_cpp.llama_memory_seq_cp(memory, MAIN, _SPARE, len(prefix), len(prefix) + len(tail))
        self._kept[tuple(prefix)] = tail, take_state(context, sequence=_SPARE)
        llama_cpp.llama_memory_seq_rm(memory, _SPARE, -1, -1)
        if len(self._kept) > _MOST_TAILS:
            del self._kept[next(iter(self._kept))]

    def put_back(self, context: Any, prefix: Sequence[int]) -> Sequence[int]:
        """The cache holds just the prefix. Returns the tokens that now follow it."""
        tail, state = self._kept.pop(tuple(prefix), ((), None))
        if state is None or not put_state(context, state, sequence=_SPARE):
            return ()
        memory = llama_cpp.llama_get_memory(context)
        llama_cpp.llama_memory_seq_cp(memory, _SPARE, MAIN, -1, -1)
        llama_cpp.llama_memory_seq_rm(memory, _SPARE, -1, -1)
        return tail
