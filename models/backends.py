"""llama.cpp's backends: the variant for this processor, and a GPU's.

A build from source has them linked in. The installer's build has them as modules, which are loaded here.
"""

import ctypes
import os
from functools import cache
from pathlib import Path
from typing import Any

from llama_cpp import llama_cpp

_FOLDER = Path(llama_cpp._base_path).resolve()
_GPU_FOLDER = _FOLDER / "gpu"
_GPU_KINDS = (1, 2)  # ggml's numbers for a card and for a GPU inside the processor
_POINTER = ctypes.c_void_p


def load_processor() -> None:
    """Before llama.cpp starts. By itself it would look for modules in the working directory."""
    if not ggml("ggml_backend_reg_count", ctypes.c_size_t)():
        _load_best(_FOLDER)


def has_gpu_backend() -> bool:
    """Starts no driver that is not linked in."""
    return any(_GPU_FOLDER.glob("*")) or bool(_gpus())


@cache
def start_gpu() -> str:
    """The name of the GPU, if there is one. ggml passes over a driver that only imitates one in software."""
    if _GPU_FOLDER.is_dir():
        _load_best(_GPU_FOLDER)
    return ", ".join(_gpus())


def free_gpu_memory() -> int:
    return sum(map(_free_memory, _gpu_devices()))


def _free_memory(device: int) -> int:
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    ask = ggml("ggml_backend_dev_memory", None, _POINTER, _POINTER, _POINTER)
    ask(device, ctypes.byref(free), ctypes.byref(total))
    return free.value


def ggml(name: str, result: Any, *arguments: Any) -> Any:
    """A function that llama-cpp-python does not bind."""
    return ctypes.CFUNCTYPE(result, *arguments)((name, next(one for one in _ggml() if hasattr(one, name))))


@cache
def _ggml() -> list[Any]:
    """Windows does not look for a name in the libraries that a library uses."""
    parts = [ctypes.CDLL(str(_FOLDER / f"{name}.dll")) for name in ("ggml", "ggml-base") if os.name == "nt"]
    return [llama_cpp._lib, *parts]


def _load_best(folder: Path) -> None:
    ggml("ggml_backend_load_all_from_path", None, ctypes.c_char_p)(os.fsencode(folder))


def _gpus() -> list[str]:
    describe = ggml("ggml_backend_dev_description", ctypes.c_char_p, _POINTER)
    return [describe(device).decode(errors="replace") for device in _gpu_devices()]


def _gpu_devices() -> list[int]:
    count = ggml("ggml_backend_dev_count", ctypes.c_size_t)()
    devices = map(ggml("ggml_backend_dev_get", _POINTER, ctypes.c_size_t), range(count))
    return [
        one for one in devices if ggml("ggml_backend_dev_type", ctypes.c_int, _POINTER)(one) in _GPU_KINDS
    ]
