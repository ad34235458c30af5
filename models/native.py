"""Loading, quantizing and asking about llama.cpp itself."""

import ctypes
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import llama_cpp

from models import amx, backends
from models.errors import Cancelled, ModelError
from models.gguf_files import check_gguf, check_language_model, read_facts

_LOG_ERROR_LEVEL = 4
_Q4_K_FILES = (llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_K_S, llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_K_M)
_NO_DEVICES = (ctypes.c_void_p * 1)()
_recent_errors: deque[str] = deque(maxlen=8)


@llama_cpp.llama_log_callback  # type: ignore[untyped-decorator]
def _keep_errors(level: int, text: bytes, _: Any) -> None:
    if level == _LOG_ERROR_LEVEL:
        _recent_errors.append(text.decode(errors="replace").strip())


@cache
def _start() -> None:
    llama_cpp.llama_log_set(_keep_errors, ctypes.c_void_p(0))
    backends.load_processor()
    llama_cpp.llama_backend_init()
    if sys.platform == "linux" and b"AMX_INT8 = 1" in llama_cpp.llama_print_system_info():
        amx.switch_off()


def may_have_gpu() -> bool:
    _start()
    return backends.has_gpu_backend()


def find_gpu() -> str:
    """Its name, or nothing. This starts its driver."""
    _start()
    return backends.start_gpu()


def free_gpu_memory() -> int:
    """In bytes. This starts the driver."""
    find_gpu()
    return backends.free_gpu_memory()


def has_bfloat16() -> bool:
    return "AVX512_BF16 = 1" in describe_build()


def describe_build() -> str:
    _start()
    features = llama_cpp.llama_print_system_info().decode().strip(" |")
    return f"llama-cpp-python {llama_cpp.__version__}: {features}"


@contextmanager
def native_call() -> Iterator[Callable[[], bool]]:
    """Hold Ctrl-C until llama.cpp returns, since ctypes drops exceptions raised inside a callback.

    Gives a function that says whether Ctrl-C was pressed.
    """
    _start()
    _recent_errors.clear()
    pressed = threading.Event()
    ours = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if ours:
        signal.signal(signal.SIGINT, lambda *_: pressed.set())
    try:
        yield pressed.is_set
    finally:
        if ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if pressed.is_set():
            raise KeyboardInterrupt


def last_error() -> str:
    """llama.cpp's reason for the failure of the latest native call."""
    return _recent_errors[0].rpartition(": ")[2] if _recent_errors else "no reason given"


def load_model(
    path: Path, gpu_layers: int = 0, vocabulary_only: bool = False, cancelled: Callable[[], bool] = bool
) -> Any:
    with native_call() as interrupted:
        params = llama_cpp.llama_model_default_params()
        params.n_gpu_layers = gpu_layers
        params.vocab_only = vocabulary_only
        if not gpu_layers:
            # A GPU that is merely present would still take work, and have the weights laid out for it.
            params.devices = ctypes.cast(_NO_DEVICES, ctypes.c_void_p)
            # Where llama.cpp repacks the weights for the processor, a mapped file would stay in memory too.
            params.load_mode = llama_cpp.LLAMA_LOAD_MODE_NONE
            params.use_extra_bufts = not is_faster_tiled(path)
        go_on = llama_cpp.llama_progress_callback(lambda *_: not (cancelled() or interrupted()))
        params.progress_callback = go_on
        try:
            return _open(path, params)
        except ModelError:
            if cancelled():
                raise Cancelled from None
            raise


def is_faster_tiled(path: Path) -> bool:
    """On x86, llama.cpp reads Q4_K faster in tiles, which it does only with weights that are not repacked."""
    check_gguf(path)
    return "AVX2 = 1" in describe_build() and read_facts(path).get("general.file_type") in _Q4_K_FILES


def check_model(path: Path) -> None:
    """Refuse a file that is cut short or is no language model. The weights are not read."""
    check_language_model(path)
    with native_call():
        params = llama_cpp.llama_model_default_params()
        params.n_gpu_layers, params.use_extra_bufts, params.no_alloc = 0, False, True
        params.load_mode = llama_cpp.LLAMA_LOAD_MODE_NONE
        params.devices = ctypes.cast(_NO_DEVICES, ctypes.c_void_p)
        model = _open(path, params)
    llama_cpp.llama_model_free(model)


def _open(path: Path, params: Any) -> Any:
    if model := llama_cpp.llama_model_load_from_file(str(path).encode(errors="surrogateescape"), params):
        return model
    # A whole file with tensors to spare is in another program's layout, as some of Ollama's are.
    remedy = (
        "Footnote's llama.cpp does not know this kind of model, so choose another"
        if any(sign in "".join(_recent_errors) for sign in ("unknown", "wrong number of tensors"))
        else "Choose another, or fetch it again"
    )
    raise ModelError(f"Cannot load the model {path} ({last_error()}). {remedy}.", "choose_model")


def quantize(folder: Path, source: str, destination: str, quantization: str) -> None:
    """It works inside the folder: on Windows the quantizer cannot write to a path that is not ASCII."""
    params = llama_cpp.llama_model_quantize_default_params()
    params.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{quantization}")
    params.nthread = os.cpu_count() or 1
    with chdir(folder), native_call():
        failed = llama_cpp.llama_model_quantize(source.encode(), destination.encode(), ctypes.byref(params))
    if failed:
        raise ModelError(f"Quantizing failed ({last_error()}). Check the free disk space and try again.")
