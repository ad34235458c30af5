import sqlite3

# How a full or read-only disk shows in SQLite.
NOT_WRITTEN = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR)


class KnowledgeBaseError(Exception):
    """A problem that the user can mend. The message is one line with the cause and the remedy."""


def sqlite_code(error: BaseException) -> int:
    """The primary code, without the detail in its upper bits."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
