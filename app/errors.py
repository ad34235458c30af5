"""Errors as the user reads them: one line with the cause and the remedy."""

import errno
import sqlite3

from knowledge_base.errors import NOT_WRITTEN, KnowledgeBaseError, sqlite_code
from models.errors import ModelError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_DISK_FULL = "The disk is full. Free some space, or move the data folder (Settings, or FOOTNOTE_HOME)."
_READ_ONLY = (
    "The data folder's disk is full or read-only, so nothing can be stored. "
    "Free some space or make it writable, or move the data folder (Settings, or FOOTNOTE_HOME)."
)


class FootnoteError(Exception):
    """A problem that the user can mend. The message is one line with the cause and the remedy."""


def cannot_write(error: BaseException) -> bool:
    """Whether it is how a full or read-only disk shows. Such a disk can still be read."""
    if isinstance(error, OSError):
        return error.errno in (*NO_ROOM, errno.EROFS, errno.EACCES)
    return sqlite_code(error) in NOT_WRITTEN


def explain(error: BaseException) -> str | None:
    """The line to show for an error, or None where it is a bug in Footnote."""
    if isinstance(error, FootnoteError | KnowledgeBaseError | ModelError):
        return " ".join(str(error).split())
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Close other programs or choose a smaller model."
    if isinstance(error, OSError):
        if error.errno in NO_ROOM:
            return _DISK_FULL
        if error.errno in (errno.EMFILE, errno.ENFILE):
            return "Too many files are open. Search fewer libraries at once, or raise the limit (ulimit -n)."
        subject = error.filename or "a file"
        return f"Cannot use {subject}: {error.strerror or error}. Check the path and its permissions."
    # Misuse of SQL has other, more specific classes.
    if type(error) in (sqlite3.OperationalError, sqlite3.DatabaseError):
        if sqlite_code(error) == sqlite3.SQLITE_FULL:
            return _DISK_FULL
        if sqlite_code(error) == sqlite3.SQLITE_READONLY:
            return _READ_ONLY
        return f"A database cannot be used ({error}). Check the free disk space, then run `footnote doctor`."
    return None
