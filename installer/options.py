"""What all stages of a build share: its options, its folders and its way to run a tool."""

import argparse
import platform
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build" / "installer"
DIST = ROOT / "dist"
SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")

_BACKENDS = ("cpu", "metal") if SYSTEM == "macos" else ("cpu", "vulkan", "cuda")
DEFAULT_BACKEND = ("metal" if platform.machine() == "arm64" else "cpu") if SYSTEM == "macos" else "vulkan"
_TOOLS = {
    "linux": {"dpkg-deb": "the package dpkg", "objdump": "the package binutils"},
    "windows": {"makensis": "NSIS, and add its folder to PATH"},
    "macos": {"codesign": "Xcode's command line tools"},
}
LEAST_MACOS = "14.0"


class BuildError(Exception):
    """The message is one line with the cause and the remedy."""


@dataclass(frozen=True)
class Options:
    backend: str
    models: list[str]
    libraries: list[str]


def parse_options() -> Options:
    parser = argparse.ArgumentParser(
        prog="build_installer.py",
        description="Build Footnote's installer for this system into dist/, and test it.",
    )
    parser.add_argument(
        "--backend",
        choices=("cpu", "vulkan", "cuda", "metal"),
        default=DEFAULT_BACKEND,
        help="the GPU backend to hold beside the processors' variants (default: %(default)s)",
    )
    for name, metavar, what in (
        ("model", "NAME|FILE", "a model from `footnote model list`, or a GGUF file"),
        ("library", "NAME|PATH", "one of your libraries, or anything that `footnote library add` takes"),
    ):
        parser.add_argument(
            f"--with-{name}",
            action="append",
            default=[],
            metavar=metavar,
            help=f"also make an offline kit that holds {what}; repeatable",
        )
    given = parser.parse_args()
    if given.backend not in _BACKENDS:
        parser.error(f"{given.backend} does not run on this system. Choose from: {', '.join(_BACKENDS)}.")
    for tool, source in _TOOLS[SYSTEM].items():
        if not shutil.which(tool):
            parser.error(f"{tool} is missing. Install {source}.")
    return Options(given.backend, given.with_model, given.with_library)


def announce(stage: str) -> None:
    print(f"==> {stage}", flush=True)


def run(*command: object, remedy: str = "Its own message is above.") -> None:
    if status := subprocess.call([str(part) for part in command]):
        raise BuildError(f"{Path(str(command[0])).name} ended with status {status}. {remedy}")


def empty_folder(path: Path) -> Path:
    if path.exists():
        shutil.rmtree(path)
    path.mkdir(parents=True)
    return path


def render(template: str, **values: object) -> str:
    """A file of installer/templates, with each @name@ replaced."""
    text = (ROOT / "installer" / "templates" / template).read_text(encoding="utf-8")
    for name, value in values.items():
        text = text.replace(f"@{name}@", str(value))
    return text
