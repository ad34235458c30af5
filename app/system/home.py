"""The data folder, where everything that Footnote stores lives."""

import glob
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs

from app.errors import FootnoteError
from knowledge_base.storage.renaming import rename

PORTABLE_FOLDER = "footnote-data"


def home() -> Path:
    """FOOTNOTE_HOME, else a portable copy's own folder, else the one chosen in the window, else the usual."""
    folder = fixed_home() or _chosen_home() or _usual_home()
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    except (FileExistsError, NotADirectoryError) as error:
        raise FootnoteError(
            f"The data folder cannot be {folder}: a file is in the way. Set FOOTNOTE_HOME to a folder."
        ) from error
    if os.name == "posix":
        status = folder.stat()
        if status.st_mode & 0o077 and status.st_uid == os.getuid():
            try:
                folder.chmod(0o700)
            except OSError:
                # FAT sticks and read-only drives keep no permissions.
                return folder
    return folder


def fixed_home() -> Path | None:
    """The data folder where the environment or a portable copy leaves no choice."""
    if named := os.environ.get("FOOTNOTE_HOME"):
        return Path(named).expanduser().absolute()
    beside = Path(sys.executable).parent / PORTABLE_FOLDER
    return beside if getattr(sys, "frozen", False) and beside.is_dir() else None


def choose_home(folder: Path) -> None:
    """Use another data folder from now on. Nothing is moved."""
    _usual_home().mkdir(parents=True, exist_ok=True, mode=0o700)
    write_atomically(_pointer(), str(folder.absolute()))


def kept_calls_path() -> Path:
    """What the model wrote in evaluations, which may quote any library."""
    return home() / "evaluations" / "calls.db"


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a file so that a crash or a full disk leaves the old content whole."""
    _sweep_beside(path)
    partial = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        if isinstance(content, bytes):
            partial.write_bytes(content)
        else:
            partial.write_text(content, encoding="utf-8")
        rename(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def _sweep_beside(path: Path) -> None:
    """Delete what a process left that was killed while it wrote this file."""
    import psutil

    with suppress(OSError):
        for partial in path.parent.glob(f"{glob.escape(path.name)}.*.part"):
            writer = partial.name.removeprefix(f"{path.name}.").removesuffix(".part")
            if re.fullmatch("[0-9]{1,9}", writer) and not psutil.pid_exists(int(writer)):
                partial.unlink()


def _usual_home() -> Path:
    return platformdirs.user_data_path("footnote", appauthor=False)


def _pointer() -> Path:
    return _usual_home() / "data-folder.txt"


def _chosen_home() -> Path | None:
    if not _pointer().is_file():
        return None
    if not (folder := Path(_pointer().read_text(encoding="utf-8"))).is_dir():
        raise FootnoteError(
            f"The data folder {folder} is missing. "
            f"Plug in its drive, or delete {_pointer()} to return to the usual folder."
        )
    return folder
