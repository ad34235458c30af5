"""Has the C library give large blocks back to the system as soon as they are freed."""

import ctypes
import sys

_M_MMAP_THRESHOLD = -3  # glibc's number for the setting
_LARGE_BLOCK = 128 * 1024  # bytes. glibc starts with this too


def give_back_large_blocks() -> None:
    """Left alone, glibc raises its bound at each large free, and then keeps what loading a model has used."""
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
