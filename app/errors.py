"""Errors as the user reads them: one line with the cause and what to do, and a typed remedy."""

import errno
import sqlite3
from dataclasses import dataclass

from app.remedies import Remedy, RemedyKind
from knowledge_base.errors import NOT_WRITTEN, KnowledgeBaseError, sqlite_code
from models.errors import ModelError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class FootnoteError(Exception):
    """A problem that the user can mend. The message is one line with the cause and what to do.

    Where the window can meet it, it names no command: that and the window's button are made of `remedy`.
    `subject` is the model or the library that the remedy is applied to.
    """

    def __init__(self, message: str, remedy: RemedyKind | None = None, subject: str = "") -> None:
        super().__init__(message)
        self.remedy, self.subject = remedy, subject


@dataclass(frozen=True)
class Problem:
    text: str
    remedy: Remedy | None = None

    @property
    def with_command(self) -> str:
        return f"{self.text} {self.remedy.command}" if self.remedy else self.text


_DISK_FULL = Problem("The disk is full. Free some space, or move the data folder.", Remedy("move_data"))
_READ_ONLY = Problem(
    "The data folder's disk is full or read-only, so nothing can be stored. "
    "Free some space or make it writable, or move the data folder.",
    Remedy("move_data"),
)


def cannot_write(error: BaseException) -> bool:
    """Whether it is how a full or read-only disk shows. Such a disk can still be read."""
    if isinstance(error, OSError):
        return error.errno in (*NO_ROOM, errno.EROFS, errno.EACCES)
    return sqlite_code(error) in NOT_WRITTEN


def explain(error: BaseException) -> str | None:
    """The line for a terminal or another program, or None where the error is a bug in Footnote."""
    return problem.with_command if (problem := problem_of(error)) else None


def problem_of(error: BaseException) -> Problem | None:
    """None where the error is a bug in Footnote."""
    if isinstance(error, FootnoteError | KnowledgeBaseError | ModelError):
        remedy = Remedy(error.remedy, error.subject) if error.remedy else None
        return Problem(" ".join(str(error).split()), remedy)
    if isinstance(error, MemoryError):
        text = "The machine ran out of memory. Close other programs or choose a smaller model."
        return Problem(text, Remedy("choose_model"))
    if isinstance(error, OSError):
        if error.errno in NO_ROOM:
            return _DISK_FULL
        if error.errno in (errno.EMFILE, errno.ENFILE):
            return Problem("Too many files are open. Search fewer libraries at once, or raise the limit.")
        subject = error.filename or "a file"
        return Problem(
            f"Cannot use {subject}: {error.strerror or error}. Check the path and its permissions."
        )
    # Misuse of SQL has other, more specific classes.
    if type(error) in (sqlite3.OperationalError, sqlite3.DatabaseError):
        if sqlite_code(error) == sqlite3.SQLITE_FULL:
            return _DISK_FULL
        if sqlite_code(error) == sqlite3.SQLITE_READONLY:
            return _READ_ONLY
        return Problem(
            f"A database cannot be used ({error}). Check the free disk space.", Remedy("run_doctor")
        )
    return None
