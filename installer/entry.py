"""Where the frozen program starts, and each of its child processes too."""

import os
import sys
from pathlib import Path

from app.cli import main
from app.model_setup.gpu_choice import TRIAL_FLAG
from app.system.processor import check_processor


class NativeGate:
    """An import hook that finds nothing. It only acts just before NumPy loads, as the first native part."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "numpy":
            check_processor()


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
    sys.meta_path.insert(0, NativeGate())
    if sys.argv[1:] == ["--self-test"]:
        from installer.self_test import self_test

        sys.exit(self_test())
    if sys.argv[1:2] == [TRIAL_FLAG]:
        from app.model_setup import gpu_trial

        gpu_trial.main(*sys.argv[2:])
    else:
        main()


if __name__ == "__main__":
    start()
