"""Keeps llama.cpp off Intel's AMX instructions, which recent Xeons have.

GCC 12, Debian 12's compiler, drops the stores that set up AMX's tiles. The first product of matrices then
kills the process with an illegal instruction. llama.cpp's only switch would end all repacking too.
"""

import ctypes
from typing import Any

from models.backends import ggml

_CPU = 0  # ggml's number for the kind of device


def switch_off() -> None:
    """Take AMX out of the list from which a model that is being loaded picks its weights' layouts."""
    listed, names = extra_layouts()
    kept = [listed[place] for place, name in enumerate(names) if name != "AMX"]
    for place, layout in enumerate([*kept, None]):
        listed[place] = layout


def extra_layouts() -> tuple[Any, list[str]]:
    """ggml's own array of the processor's extra buffer types, which ends with a null, and their names."""
    pointer = ctypes.c_void_p
    device = ggml("ggml_backend_dev_by_type", pointer, ctypes.c_int)(_CPU)
    backend = ggml("ggml_backend_dev_backend_reg", pointer, pointer)(device)
    address = ggml("ggml_backend_reg_get_proc_address", pointer, pointer, ctypes.c_char_p)(
        backend, b"ggml_backend_dev_get_extra_bufts"
    )
    listed, names = ctypes.CFUNCTYPE(ctypes.POINTER(pointer), pointer)(address)(device), list[str]()
    while layout := listed[len(names)]:
        names.append(ggml("ggml_backend_buft_name", ctypes.c_char_p, pointer)(layout).decode())
    return listed, names
