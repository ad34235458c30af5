"""Whether this processor can run the installer's native libraries, asked before they would crash on it."""

import platform
import sys
from pathlib import Path

from app.errors import FootnoteError

_AVX2_LEVEL = ("avx2", "fma", "f16c", "bmi2")
_NEEDS = {"numpy": ("sse4_2",), "faiss": _AVX2_LEVEL, "llama_cpp": _AVX2_LEVEL}
# Windows has numbers for these two. Processors with AVX2 have the other three.
_WINDOWS_FEATURES = {"sse4_2": 38, "avx2": 40}
_CPUINFO = Path("/proc/cpuinfo")


def check_processor(module: str) -> None:
    """Only for the installer's build: an installation from source compiles llama.cpp for its machine."""
    if missing := [feature for feature in _NEEDS.get(module, ()) if _lacks(feature)]:
        raise FootnoteError(
            f"This processor lacks {', '.join(missing).upper()}, which this build of Footnote needs. "
            "Use a newer machine, or install Footnote from source, which compiles it for this one."
        )


def processor_name() -> str:
    return _cpuinfo("model name") or platform.processor() or platform.machine()


def _lacks(feature: str) -> bool:
    """False where it is unknown. ARM has no `flags`, and every Mac on macOS 14 has them all."""
    if sys.platform == "win32":
        import ctypes

        number = _WINDOWS_FEATURES.get(feature)
        return number is not None and not ctypes.windll.kernel32.IsProcessorFeaturePresent(number)
    flags = _cpuinfo("flags").split()
    return bool(flags) and feature not in flags


def _cpuinfo(field: str) -> str:
    try:
        with _CPUINFO.open(encoding="utf-8") as lines:
            pairs = (line.partition(":") for line in lines)
            return next((value.strip() for name, _, value in pairs if name.strip() == field), "")
    except OSError:
        return ""
