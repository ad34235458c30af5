"""Whether this processor can run the installer's native libraries, asked before they would crash on it."""

import platform
import sys
from pathlib import Path

from app.errors import FootnoteError

_WINDOWS_SSE42 = 38  # Windows' number for the feature
_WINDOWS_THAT_TELLS = 19041  # Windows 10 version 2004. Earlier ones deny the feature on every processor
_CPUINFO = Path("/proc/cpuinfo")


def check_processor() -> None:
    """llama.cpp and FAISS have a variant for every x86-64 processor, but NumPy's wheels need SSE4.2."""
    if _lacks_sse42():
        raise FootnoteError("This processor lacks SSE4.2, which Footnote needs. Use a newer machine.")


def processor_name() -> str:
    return _cpuinfo("model name") or platform.processor() or platform.machine()


def _lacks_sse42() -> bool:
    """False where it is unknown. ARM has no `flags`, and every Intel Mac on macOS 14 has it."""
    if sys.platform == "win32":
        import ctypes

        if sys.getwindowsversion().build < _WINDOWS_THAT_TELLS:
            return False
        return not ctypes.windll.kernel32.IsProcessorFeaturePresent(_WINDOWS_SSE42)
    flags = _cpuinfo("flags").split()
    return bool(flags) and "sse4_2" not in flags


def _cpuinfo(field: str) -> str:
    try:
        with _CPUINFO.open(encoding="utf-8") as lines:
            pairs = (line.partition(":") for line in lines)
            return next((value.strip() for name, _, value in pairs if name.strip() == field), "")
    except OSError:
        return ""
