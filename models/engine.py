"""The engine: llama.cpp's batch and sequence calls, with a cache that is kept from step to step."""

import ctypes
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from models.cores import fast_cores
from models.errors import Cancelled, ModelError
from models.meter import Meter
from models.native import find_gpu, has_bfloat16, last_error, load_model, native_call
from models.prefix_store import PrefixStore
from models.rewinding import MAIN, Rewinder, put_state, take_state
from models.tails import Tails
from models.tokenizer import Tokenizer

Logits = NDArray[np.float32]

MAX_FORKS = 32
_BATCH = 256
# Each fork of a recurrent model takes a whole state, so it gets room for more only when they are wanted.
_FIRST_RECURRENT_FORKS = 3
_ABORTED = 2
_BFLOAT16 = 30  # ggml's number for the type
# Smaller batches end soon enough by themselves, and are spared the cost of a callback.
_ABORTABLE_FROM = 5


@dataclass(frozen=True)
class EngineOptions:
    context: int = 4096
    threads: int = 0  # 0: one for each fast core
    gpu_layers: int = -1  # -1: all, where the build has a GPU backend


class _Entry(NamedTuple):
    token: int
    position: int
    sequence: int
    wants_logits: bool


class Engine:
    _model: Any
    _context: Any
    _logits: Logits | None  # after all that is in the cache

    def __init__(
        self, path: Path, options: EngineOptions, state_folder: Path, cancelled: Callable[[], bool] = bool
    ) -> None:
        """`cancelled` is polled while loading and computing; once it is true they raise Cancelled."""
        self._cancelled = cancelled
        self.path, self._options, self._state_folder = path, options, state_folder
        self.uses_gpu = options.gpu_layers != 0 and bool(find_gpu())
        self.gpu_failure = ""  # why the processor has taken over
        self._prefix: list[int] = []
        try:
            self._open()
        except ModelError:
            if not self.uses_gpu:
                raise
            self.uses_gpu, self.gpu_failure = False, last_error()
            self._open()
        # The GPU's copy of the model may have to go while its tokenizer is in use.
        self.tokenizer = Tokenizer.from_file(path) if self.uses_gpu else Tokenizer(self._model)
        self.meter = Meter()

    def close(self) -> None:
        if self._context:
            llama_cpp.llama_batch_free(self._batch)
            llama_cpp.llama_free(self._context)
            llama_cpp.llama_model_free(self._model)
            self._context = None

    def unread(self, tokens: Sequence[int]) -> int:
        """How many of the tokens are not in the cache."""
        return len(tokens) - self._shared_with(tokens)

    def knows(self, prefix: Sequence[int]) -> bool:
        """Whether `prepare` will be quick."""
        return not self.unread(prefix) or self._prefixes.path(prefix).exists()

    def prepare(self, prefix: Sequence[int], progress: Callable[[int], None] = lambda read: None) -> None:
        """Put a fixed prefix in the cache, from disk if it was read before. It must hold no user's text."""
        before, self._prefix = self._prefix, list(prefix)
        if not self.unread(prefix):
            return
        meter, self.meter, began = self.meter, Meter(), time.perf_counter()
        try:
            if self._rewinder.is_plain and 0 < len(before) < len(self._tokens) and not self.unread(before):
                self._tails.keep(self._context, before, self._tokens[len(before) :])
            if not self._restore(prefix):
                for end in range(_BATCH, len(prefix) + _BATCH, _BATCH):
                    self.read(prefix[:end])
                    progress(min(end, len(prefix)))
                self._prefixes.save(prefix, self._save_state)
            self._rewinder.keep_copy(self._context, len(prefix))
            self._tokens += self._tails.put_back(self._context, prefix)
            self._logits = None
        finally:
            self.meter = meter
            meter.preparing_seconds += time.perf_counter() - began

    def read(self, tokens: Sequence[int]) -> Logits:
        """The logits after `tokens`. Rewinds to what the cache shares with them, and appends the rest."""
        if len(tokens) > self.context_size:
            raise ModelError(
                f"The text needs more than the {self.context_size} tokens of context. Raise that setting.",
                "change_context",
            )
        while (logits := self._known(tokens)) is None:
            if self.uses_gpu and self.gpu_failure:
                self._leave_gpu()
            try:
                self._compute(tokens)
            except ModelError:
                if not self.uses_gpu:
                    raise
        return logits

    @contextmanager
    def fork(self, count: int) -> Iterator[Callable[[dict[int, list[int]]], dict[int, list[Logits]]]]:
        """Branches that share all that was last read, and are dropped afterwards.

        Gives a function that appends tokens to any of the branches, numbered from 0, in one batch, and
        returns the logits after each of those tokens.
        """
        if count > self._forks:
            self._make_room_for(count)
        memory, lengths = llama_cpp.llama_get_memory(self._context), [len(self._tokens)] * count

        def append(additions: dict[int, list[int]]) -> dict[int, list[Logits]]:
            entries = []
            for branch, tokens in additions.items():
                entries += [
                    _Entry(token, at, branch + 1, True) for at, token in enumerate(tokens, lengths[branch])
                ]
                lengths[branch] += len(tokens)
            rows = (
                row
                for at in range(0, len(entries), _BATCH)
                for row in self._decode(entries[at : at + _BATCH])
            )
            return {branch: [next(rows) for _ in tokens] for branch, tokens in additions.items()}

        for branch in range(count):
            llama_cpp.llama_memory_seq_cp(memory, MAIN, branch + 1, -1, -1)
        try:
            yield append
        finally:
            for branch in range(count):
                llama_cpp.llama_memory_seq_rm(memory, branch + 1, -1, -1)

    def _known(self, tokens: Sequence[int]) -> Logits | None:
        return self._logits if self._tokens == list(tokens) else None

    def _compute(self, tokens: Sequence[int]) -> None:
        self._rewind(min(self._shared_with(tokens), len(tokens) - 1))
        start, last = len(self._tokens), len(tokens) - 1
        stop = self._rewinder.stop_for_copy(start, len(tokens))
        while (done := len(self._tokens)) < len(tokens):
            if done == stop:
                self._rewinder.keep_copy(self._context, done)
            chunk = tokens[done : stop if stop and done < stop else None][:_BATCH]
            entries = [_Entry(token, at, MAIN, at == last) for at, token in enumerate(chunk, done)]
            try:
                rows = self._decode(entries)
            except BaseException:
                self._rewind(done)
                raise
            self._tokens += chunk
        self.meter.note_reading(tokens, start)
        self._logits = rows[0]

    def _open(self) -> None:
        path, options = self.path, self._options
        layers = (999 if options.gpu_layers < 0 else options.gpu_layers) if self.uses_gpu else 0
        self._model = load_model(path, layers, cancelled=self._cancelled)
        self._rewinder = Rewinder(self._model)
        self._forks = _FIRST_RECURRENT_FORKS if self._rewinder.is_recurrent else MAX_FORKS
        self._params = params = llama_cpp.llama_context_default_params()
        params.n_ctx = min(options.context, llama_cpp.llama_model_n_ctx_train(self._model) or options.context)
        params.n_batch = params.n_ubatch = _BATCH
        params.n_seq_max = self._forks + 1
        params.kv_unified = True
        if not self.uses_gpu:
            # On a CPU it slows writing more than it speeds up reading.
            params.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED
            if has_bfloat16():
                # Attention is several times as fast with it as with the usual float16.
                params.type_k = params.type_v = _BFLOAT16
        params.offload_kqv = params.op_offload = self.uses_gpu
        params.n_threads = params.n_threads_batch = options.threads or fast_cores()
        with native_call():
            self._context = llama_cpp.llama_init_from_model(self._model, params)
        if not self._context:
            llama_cpp.llama_model_free(self._model)
            raise ModelError(
                f"Cannot start {path.name} ({last_error()}). Lower the context or choose a smaller model.",
                "change_context",
            )
        self._batch = llama_cpp.llama_batch_init(_BATCH, 0, 1)
        self._tokens: list[int] = []
        self._logits = None
        self._tails = Tails()
        self._prefixes = PrefixStore(
            self._state_folder, path, f"{llama_cpp.__version__} gpu={self.uses_gpu} {has_bfloat16()}"
        )
        self.context_size: int = llama_cpp.llama_n_ctx(self._context)

    def _leave_gpu(self) -> None:
        self.close()
        self.uses_gpu = False
        self._open()
        self._restore(self._prefix)

    def _make_room_for(self, forks: int) -> None:
        """Move what was read to a new context, since the number of sequences is fixed in each."""
        self._params.n_seq_max = forks + 1
        with native_call():
            larger = llama_cpp.llama_init_from_model(self._model, self._params)
            if larger and put_state(larger, take_state(self._context)):
                llama_cpp.llama_free(self._context)
                self._context, self._forks = larger, forks
                return
        llama_cpp.llama_free(larger)
        raise ModelError(
            f"The model cannot write {forks} samples at once ({last_error()}). Choose another method."
        )

    def _shared_with(self, tokens: Sequence[int]) -> int:
        differences = (
            at for at, (ours, theirs) in enumerate(zip(self._tokens, tokens, strict=False)) if ours != theirs
        )
        return next(differences, min(len(self._tokens), len(tokens)))

    def _rewind(self, length: int) -> None:
        """Some kinds of model must go further back, but none needs to read the fixed prefix again."""
        self._logits, prefix = None, self._prefix
        kept = self._rewinder.rewind(self._context, length)
        has_lost_prefix = kept < len(prefix) <= length and not self.unread(prefix)
        del self._tokens[kept:]
        if has_lost_prefix and self._restore(prefix):
            self._rewinder.keep_copy(self._context, len(prefix))

    def _decode(self, entries: Sequence[_Entry]) -> list[Logits]:
        if self._cancelled():
            raise Cancelled
        batch = self._batch
        batch.n_tokens = len(entries)
        for index, entry in enumerate(entries):
            batch.token[index], batch.pos[index], batch.seq_id[index][0], batch.logits[index] = entry
            batch.n_seq_id[index] = 1
        began = time.perf_counter()
        with native_call() as interrupted:
            abort = llama_cpp.ggml_abort_callback()
            if len(entries) >= _ABORTABLE_FROM:
                abort = llama_cpp.ggml_abort_callback(lambda _: self._cancelled() or interrupted())
            llama_cpp.llama_set_abort_callback(self._context, abort, None)
            status = llama_cpp.llama_decode(self._context, batch)
            llama_cpp.llama_synchronize(self._context)
        self.meter.seconds += time.perf_counter() - began
        if status == _ABORTED:
            raise Cancelled
        if status and self.uses_gpu:
            self.gpu_failure = last_error()
            raise ModelError(f"The GPU failed ({self.gpu_failure}). Ask again, and the processor takes over.")
        if status:
            raise ModelError(
                f"The model failed ({last_error()}). Raise the context, or choose another model.",
                "change_context",
            )
        self.meter.tokens += len(entries)
        shape = (self.tokenizer.vocabulary.size,)
        return [
            np.ctypeslib.as_array(llama_cpp.llama_get_logits_ith(self._context, index), shape).copy()
            for index, entry in enumerate(entries)
            if entry.wants_logits
        ]

    def _restore(self, prefix: Sequence[int]) -> bool:
        if not (path := self._prefixes.find(prefix)):
            return False
        self._rewind(0)
        tokens, count = (llama_cpp.llama_token * len(prefix))(), ctypes.c_size_t()
        with native_call():
            loaded = llama_cpp.llama_state_seq_load_file(
                self._context, str(path).encode(), MAIN, tokens, len(prefix), ctypes.byref(count)
            )
            self._tokens = list(tokens[: count.value]) if loaded else []
        if self._tokens != list(prefix):
            self._rewind(0)
        return bool(self._tokens)

    def _save_state(self, path: Path) -> bool:
        tokens = (llama_cpp.llama_token * len(self._tokens))(*self._tokens)
        with native_call():
            return bool(
                llama_cpp.llama_state_seq_save_file(
                    self._context, str(path).encode(), MAIN, tokens, len(tokens)
                )
            )


def log_probability(logits: Logits, token: int) -> float:
    peak = logits.max()
    return float(logits[token] - peak - np.log(np.exp(logits - peak).sum()))
