"""Where the frozen program starts, and each of its child processes too."""

import ctypes
import os
import sys
from pathlib import Path

from app.cli import main
from app.processor import check_processor

_GPU_LIBRARY = "llama.dll" if sys.platform == "win32" else "libllama.so"


class NativeGate:
    """An import hook that finds nothing. It only acts just before a native library is first loaded."""

    def __init__(self, bundle: Path) -> None:
        self._bundle = bundle

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        check_processor(name)
        if name == "llama_cpp":
            choose_backend(self._bundle / "llama_cpp" / "gpu")


def choose_backend(gpu_build: Path) -> None:
    """Take the GPU build if there is one and its driver is installed. Otherwise the CPU build serves."""
    try:
        # Windows then looks for the library's own needs in its folder and the system's.
        ctypes.CDLL(str(gpu_build / _GPU_LIBRARY))
    except OSError:
        return
    os.environ.setdefault("LLAMA_CPP_LIB_PATH", str(gpu_build))


def _keep_libraries_to_ourselves() -> None:
    """A file manager that the window starts would otherwise load our Qt, and we the desktop's plug-ins."""
    os.environ.pop("QT_PLUGIN_PATH", None)
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # our own children then set the path anew


def start() -> None:
    bundle = Path(vars(sys)["_MEIPASS"])
    for stream in ("stdin", "stdout", "stderr"):
        if getattr(sys, stream) is None:  # the Windows program without a console
            setattr(sys, stream, Path(os.devnull).open("r+", encoding="utf-8"))  # noqa: SIM115
    if sys.platform == "linux":
        _keep_libraries_to_ourselves()
    else:
        qt = bundle / ("PySide6" if sys.platform == "win32" else "PySide6/Qt")
        os.environ["QT_PLUGIN_PATH"] = str(qt / "plugins")
    sys.meta_path.insert(0, NativeGate(bundle))
    if sys.argv[1:] == ["--self-test"]:
        from installer.self_test import self_test

        sys.exit(self_test())
    main()


if __name__ == "__main__":
    start()
