"""Brings a database to its present format: a library's, or the history.

A format is a list of SQL scripts that is only ever appended to. SQLite's `user_version` counts those applied.
"""

import sqlite3
from collections.abc import Sequence


class NewerFormat(Exception):
    """A later release wrote the database, which is left untouched."""


def checked_version(connection: sqlite3.Connection, migrations: Sequence[str]) -> int:
    version = int(connection.execute("PRAGMA user_version").fetchone()[0])
    if version > len(migrations):
        raise NewerFormat
    return version


def upgrade(connection: sqlite3.Connection, migrations: Sequence[str]) -> None:
    """Each script is one transaction, so a kill leaves a whole database of some version."""
    checked_version(connection, migrations)
    connection.execute("PRAGMA journal_mode = WAL")
    # Read again: only a read in WAL mode shows other processes that the file is open.
    version = checked_version(connection, migrations)
    for number, script in enumerate(migrations[version:], version + 1):
        try:
            connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT;")
        except sqlite3.OperationalError:
            connection.rollback()
            if checked_version(connection, migrations) < number:  # else another process was quicker
                raise
