"""Tests a built archive as a user would run it: from a read-only folder with an awkward name."""

import json
import os
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from app.system.home import PORTABLE_FOLDER
from app.system.settings import change_settings
from installer.options import SYSTEM, BuildError
from installer.resources import data_folder
from installer.trial_data import PAGES, write_model, write_zim

_FOLDER = "Mes outils — café 资料"
_INHERITED = ("SYSTEMROOT", "TEMP", "TMP", "DISPLAY", "XAUTHORITY", "FOOTNOTE_THREADS")
_SECONDS_FOR_A_COMMAND = 600


class _Program:
    """Runs with no Python on the PATH, and with nothing of the builder's home."""

    def __init__(self, folder: Path) -> None:
        self.bundle = folder / "footnote"
        self.environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.environment |= {"PATH": "", "HOME": str(folder), "USERPROFILE": str(folder)}
        if SYSTEM == "linux" and "DISPLAY" not in os.environ:
            self.environment["QT_QPA_PLATFORM"] = "offscreen"

    def run(self, *arguments: object) -> bytes:
        command = [str(self.bundle / "footnote"), *map(str, arguments)]
        done = subprocess.run(
            command,
            env=self.environment,
            cwd=self.bundle.parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS_FOR_A_COMMAND,
        )
        if done.returncode:
            output = (done.stdout + done.stderr).decode(errors="replace")
            raise BuildError(
                f"`footnote {' '.join(command[1:])}` ended with status {done.returncode}:\n{output}"
            )
        return done.stdout

    def json(self, *arguments: object) -> Any:
        return json.loads(self.run(*arguments, "--json"))


def try_portable(archive: Path, *, is_kit: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve() / _FOLDER
        _unpack(archive, folder)
        program = _Program(folder)
        _try_own_data(program, is_kit)
        program.environment["FOOTNOTE_HOME"] = str(folder / "données")
        with _read_only(program.bundle):
            _try_search(program, folder, Path(scratch))
            _try_answer(program, folder)
            program.run("--self-test")
            _expect("the window opens, and every module loads", True)


def _try_own_data(program: _Program, is_kit: bool) -> None:
    checks = program.json("doctor")["checks"]
    place = str(program.bundle / PORTABLE_FOLDER)
    _expect("it keeps its data beside itself", any(place in check["detail"] for check in checks), checks)
    if is_kit and any(model["installed"] for model in program.json("model", "list")):
        run = program.json("ask", "What is this library about?", "--max-steps", 2, "--private")
        _expect("the kit's model runs", run["outcome"] != "stopped", run)


def _try_search(program: _Program, folder: Path, plain_folder: Path) -> None:
    write_zim(plain_folder / "island.zim")
    zim = shutil.move(plain_folder / "island.zim", folder / "île.zim")
    library = program.json("library", "add", zim, "--name", "island")
    hits = program.json("search", "weave blankets")
    _expect("a ZIM is searched", [hit["title"] for hit in hits[:1]] == ["Varn"], hits)
    # The query shares no word with its page, so only the vectors can find it.
    hits = program.json("search", "sweet jam recipe")
    is_found = library["indexed"] == 1 and [hit["title"] for hit in hits[:1]] == ["Quince jelly"]
    _expect("FAISS finds a page by meaning", is_found, (library, hits))
    (folder / "note.html").write_text("<p>The ferry to Varn leaves at nine.</p>", encoding="utf-8")
    notes = program.json("library", "add", folder / "note.html")
    _expect("a document is imported", notes["articles"] == 1, notes)


def _try_answer(program: _Program, folder: Path) -> None:
    write_model(folder / "modèle.gguf")
    with data_folder(Path(program.environment["FOOTNOTE_HOME"])):
        change_settings(context=16384)
    question = ("ask", "Who built the lighthouse on Varn?", "--library", "island", "--max-steps", 2)
    run = program.json(*question, "--model", folder / "modèle.gguf")
    is_sound = (
        run["usage"]["generated_tokens"] > 0
        and run["steps"][-1]["action"] in ("Finish", "Reply", "NotFound", "Chat")
        and all(cited["quote"] in PAGES[cited["title"]] for cited in run["citations"])
    )
    _expect("a grammar holds a model with random weights to valid steps", is_sound, run)


def _expect(claim: str, holds: bool, evidence: object = None) -> None:
    if not holds:
        raise BuildError(f"The bundle failed its test that {claim}: {evidence}")
    print(f"    ok: {claim}", flush=True)


def _unpack(archive: Path, folder: Path) -> None:
    if archive.suffix == ".zip":
        shutil.unpack_archive(archive, folder)
    else:
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="tar")


@contextmanager
def _read_only(folder: Path) -> Iterator[None]:
    """Permissions stop neither root nor, in a folder, Windows. So it also checks that nothing has changed."""

    def listing() -> set[tuple[Path, int]]:
        return {(path, path.lstat().st_mtime_ns) for path in (folder, *folder.rglob("*"))}

    before = listing()
    modes = {path: path.stat().st_mode for path, _ in before if not path.is_symlink()}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)
    _expect("it writes nothing into its own folder", listing() == before, listing() ^ before)
