"""Locks the history with a passphrase. All cryptography is age's, through pyrage.

One rename swaps the file between its two forms, so a kill at any moment leaves one of them whole.
"""

import os
import sqlite3
import time
import unicodedata
from contextlib import closing, suppress
from pathlib import Path

from app.errors import FootnoteError
from app.history.database import History
from app.history.file import HistoryLocked, connect, default_path, only_opener, replacement_of
from knowledge_base.storage.renaming import rename

_PATIENCE = 10  # seconds to wait for others to close the history


def is_locked() -> bool:
    try:
        History().close()
    except HistoryLocked:
        return True
    return False


def is_locked_now() -> bool:
    """For the moment of asking. It makes no history, and leaves a damaged one for saving to report."""
    with suppress(FootnoteError, OSError, sqlite3.Error):
        return default_path().exists() and is_locked()
    return False


def lock(passphrase: str) -> None:
    import pyrage

    passphrase, path = _normalized(passphrase), default_path()
    if is_locked():  # this also makes a first history, and refuses a damaged or newer one
        raise FootnoteError("The history is locked already, and keeps its passphrase. Unlock it first.")
    with only_opener(path):
        _replace(path, pyrage.passphrase.encrypt(_whole_database(path), passphrase))


def unlock(passphrase: str) -> None:
    import pyrage

    passphrase, path = _normalized(passphrase), default_path()
    if not is_locked():
        return
    with only_opener(path):
        try:
            database = pyrage.passphrase.decrypt(path.read_bytes(), passphrase)
        except pyrage.DecryptError as error:
            raise FootnoteError(_why_not(str(error), path)) from None
        _replace(path, database)


def _normalized(passphrase: str) -> str:
    if not passphrase.strip():
        raise FootnoteError("The passphrase is empty, so nothing was changed. Type one, or pipe it in.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in passphrase):
        raise FootnoteError("The passphrase is not plain text, so nothing was changed. Give it as UTF-8.")
    # Keyboards differ in whether é is one character or two.
    return unicodedata.normalize("NFC", passphrase)


def _whole_database(path: Path) -> bytes:
    """Leaving WAL mode folds the log in and deletes it, and SQLite allows that only to a sole user."""
    deadline = time.monotonic() + _PATIENCE
    with closing(connect(path)) as database:
        while True:
            try:
                database.execute("PRAGMA journal_mode = DELETE")
                return database.serialize()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                if time.monotonic() > deadline:
                    raise FootnoteError(
                        f"The history was not locked: another program has {path} open. "
                        "Close that program and try again."
                    ) from error
                time.sleep(0.05)


def _replace(path: Path, content: bytes) -> None:
    replacement = replacement_of(path)
    try:
        with replacement.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        rename(replacement, path.resolve())  # through a link, or its plain target would stay
    finally:
        replacement.unlink(missing_ok=True)


def _why_not(reason: str, path: Path) -> str:
    """pyrage has one class of error, so only its wording tells the causes apart."""
    if reason.startswith("Decryption failed"):
        return "That is not the passphrase, and nothing was changed. Try again."
    if reason.startswith("Excessive work"):
        return "The history was locked on a much faster machine. Close other programs, or unlock it there."
    return f"The locked history {path} is damaged. Put a backup in its place, or move it away to begin anew."
