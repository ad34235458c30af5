"""Takes llama.cpp's memory back to an earlier token, as near as the kind of model allows.

Plain attention forgets any tail. A sliding window cannot go back to where it would need tokens that it has
dropped, though llama.cpp would let it. A recurrent state cannot go back at all, so copies of it are kept.
"""

import ctypes
from typing import Any

import llama_cpp

MAIN = 0  # the sequence that holds the text; forks have the later numbers
State = ctypes.Array[ctypes.c_uint8]

_MOST_COPIES = 4
# The next text tends to part from this one within its last tokens, where a step's forced opening is.
_MARGIN = 16
_RECURRENT_PART = llama_cpp.LLAMA_STATE_SEQ_FLAGS_PARTIAL_ONLY


class Rewinder:
    def __init__(self, model: Any) -> None:
        self.is_recurrent = llama_cpp.llama_model_is_recurrent(model) or llama_cpp.llama_model_is_hybrid(
            model
        )
        self._window: int = llama_cpp.llama_model_n_swa(model)
        self._copies: dict[int, State] = {}  # by the number of tokens read, which only rises

    @property
    def is_plain(self) -> bool:
        """Whether any tail can be dropped, or be taken out and put back, at no cost."""
        return not (self.is_recurrent or self._window)

    def stop_for_copy(self, start: int, end: int) -> int | None:
        """Where to call `keep_copy` while reading from `start` to `end`."""
        stop = end - _MARGIN
        is_worth_it = self.is_recurrent and start < stop >= max(self._copies, default=0) + _MARGIN
        return stop if is_worth_it else None

    def keep_copy(self, context: Any, length: int) -> None:
        if self.is_recurrent:
            self._copies[length] = take_state(context, _RECURRENT_PART)
            if len(self._copies) > _MOST_COPIES:
                del self._copies[min(self._copies)]

    def rewind(self, context: Any, length: int) -> int:
        """Keep at most `length` tokens. Returns how many are kept."""
        memory = llama_cpp.llama_get_memory(context)
        self._copies = {at: state for at, state in self._copies.items() if at <= length}
        if self._has_window_for(memory, length) and llama_cpp.llama_memory_seq_rm(memory, MAIN, length, -1):
            return length
        if (
            (length := max(self._copies, default=0))
            and put_state(context, self._copies[length], _RECURRENT_PART)
            and llama_cpp.llama_memory_seq_rm(memory, MAIN, length, -1)
        ):
            return length
        self._copies.clear()
        llama_cpp.llama_memory_clear(memory, False)
        return 0

    def _has_window_for(self, memory: Any, length: int) -> bool:
        if not self._window or length > llama_cpp.llama_memory_seq_pos_max(memory, MAIN):
            return True
        return bool(llama_cpp.llama_memory_seq_pos_min(memory, MAIN) <= max(0, length - self._window + 1))


def take_state(context: Any, flags: int = 0, sequence: int = MAIN) -> State:
    state: State = (ctypes.c_uint8 * llama_cpp.llama_state_seq_get_size_ext(context, sequence, flags))()
    llama_cpp.llama_state_seq_get_data_ext(context, state, len(state), sequence, flags)
    return state


def put_state(context: Any, state: State, flags: int = 0, sequence: int = MAIN) -> bool:
    return bool(llama_cpp.llama_state_seq_set_data_ext(context, state, len(state), sequence, flags))
