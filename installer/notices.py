"""The licence notices of all that went into a bundle."""

import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from app import __version__
from installer.options import ROOT, SYSTEM, render
from models.adapter import SHIPPED

_LICENCE_FILE = re.compile(r"(licen[cs]e|copying|notice|third.?party.?notices)", re.IGNORECASE)


def notices(sources: Iterable[str], system_libraries: Iterable[str]) -> str:
    """`sources` are the files that were frozen. A package is listed if any of them is its own."""
    frozen = {Path(source) for source in sources}
    sections = {"Footnote": _read(ROOT / "LICENSE"), f"Python {sys.version.split()[0]}": _python_licence()}
    sections |= {card.parent.name: _read(card) for card in sorted(SHIPPED.glob("*/README.md"))}
    for package in sorted(metadata.distributions(), key=lambda package: package.name.lower()):
        files = [Path(str(file.locate())) for file in package.files or ()]
        if frozen.intersection(files):
            sections[f"{package.name} {package.version}"] = _describe(package, files)
    if SYSTEM == "linux":
        sections |= _debian_notices(system_libraries)
    rule = "=" * 100
    texts = (f"{rule}\n{title}\n{rule}\n\n{text}" for title, text in sections.items())
    return "\n\n".join([render("NOTICES.txt", version=__version__), *texts])


def _describe(package: metadata.Distribution, files: list[Path]) -> str:
    fields = ("License-Expression", "License", "Home-page", "Project-URL")
    facts = [f"{field}: {value}" for field in fields for value in package.metadata.get_all(field, [])]
    facts += [line for line in package.metadata.get_all("Classifier", []) if line.startswith("License")]
    texts = [
        _read(file)
        for file in files
        if (_LICENCE_FILE.match(file.name) or "licenses" in file.parts[-5:-1])
        and file.suffix not in (".py", ".pyc")
    ]
    return "\n\n".join(["\n".join(facts), *dict.fromkeys(texts)])


def _python_licence() -> str:
    places = (Path(folder) / "LICENSE.txt" for folder in (sysconfig.get_path("stdlib"), sys.base_prefix))
    return next((_read(path) for path in places if path.exists()), "https://docs.python.org/3/license.html")


def _debian_notices(libraries: Iterable[str]) -> dict[str, str]:
    patterns = [f"*/{Path(library).name}" for library in libraries]
    owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
    names = sorted({line.partition(":")[0] for line in owners.splitlines()})
    files = {name: Path("/usr/share/doc", name, "copyright") for name in names}
    return {name: _read(file) for name, file in files.items() if file.exists()}


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip()
