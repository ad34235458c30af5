import sqlite3
from typing import Literal

# How a full or read-only disk shows in SQLite.
NOT_WRITTEN = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR)

LibraryRemedy = Literal["index_library", "remove_library", "get_search_models", "get_checker", "move_data"]


class KnowledgeBaseError(Exception):
    """A problem that the user can mend. The message is one line with the cause and what to do.

    It names no command and no page: the terminal and the window each make their own of `remedy`.
    """

    def __init__(self, message: str, remedy: LibraryRemedy | None = None, subject: str = "") -> None:
        super().__init__(message)
        self.remedy, self.subject = remedy, subject


def sqlite_code(error: BaseException) -> int:
    """The primary code, without the detail in its upper bits."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
