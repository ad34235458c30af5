"""A library's SQLite file: its format, and the facts about the library as a whole."""

import json
import sqlite3
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from knowledge_base.errors import NOT_WRITTEN, KnowledgeBaseError, sqlite_code
from knowledge_base.storage import memory
from knowledge_base.storage.migrations import NewerFormat, checked_version, upgrade

DATABASE = "library.db"

_MIGRATIONS = (
    """
    CREATE TABLE facts (json TEXT NOT NULL, embedder_fit BLOB);
    INSERT INTO facts VALUES ('{}', NULL);
    CREATE TABLE parts (
        id INTEGER PRIMARY KEY, source TEXT NOT NULL, key TEXT NOT NULL, fingerprint TEXT NOT NULL,
        position TEXT NOT NULL DEFAULT '', finished INTEGER NOT NULL DEFAULT 0, UNIQUE (source, key)
    );
    CREATE TABLE skipped (part INTEGER NOT NULL, name TEXT NOT NULL, reason TEXT NOT NULL);
    CREATE INDEX skipped_part ON skipped (part);
    -- An article's passages have consecutive ids. Joined, they are its text.
    CREATE TABLE articles (
        id INTEGER PRIMARY KEY, part INTEGER NOT NULL, title TEXT NOT NULL, url TEXT NOT NULL,
        is_disambiguation INTEGER NOT NULL, first_passage INTEGER NOT NULL, last_passage INTEGER NOT NULL,
        links TEXT NOT NULL
    );
    CREATE INDEX articles_part ON articles (part);
    -- AUTOINCREMENT never gives an id twice, so a stale vector can never point to another passage.
    CREATE TABLE passages (
        id INTEGER PRIMARY KEY AUTOINCREMENT, article INTEGER NOT NULL, section INTEGER NOT NULL,
        heading TEXT NOT NULL, page INTEGER, text TEXT NOT NULL
    );
    CREATE VIRTUAL TABLE passage_terms USING fts5 (title, body, content='', tokenize='ascii');
    -- A name leads to an article or, for a redirect, to a target. A bare one lacks the title's "(qualifier)".
    CREATE TABLE names (
        key TEXT NOT NULL, reversed_key TEXT NOT NULL, title TEXT NOT NULL, is_bare INTEGER NOT NULL,
        article INTEGER, target TEXT, part INTEGER NOT NULL
    );
    CREATE INDEX names_key ON names (key, is_bare);
    CREATE INDEX names_reversed_key ON names (reversed_key);
    CREATE INDEX names_part ON names (part);
    -- One FAISS file each. `passage_ids` is null where they run from first to last without a gap.
    CREATE TABLE shards (
        id INTEGER PRIMARY KEY AUTOINCREMENT, first_passage INTEGER NOT NULL, last_passage INTEGER NOT NULL,
        size INTEGER NOT NULL, passage_ids BLOB
    );
    """,
    # None of this rewrites a row, so it is instant at any size.
    """
    ALTER TABLE passages ADD COLUMN is_ocr INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE articles ADD COLUMN date TEXT NOT NULL DEFAULT '';
    ALTER TABLE articles ADD COLUMN folder TEXT NOT NULL DEFAULT '';
    ALTER TABLE articles ADD COLUMN labels TEXT NOT NULL DEFAULT '';
    ALTER TABLE articles ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE parts ADD COLUMN reader TEXT NOT NULL DEFAULT '';
    ALTER TABLE parts ADD COLUMN mount TEXT NOT NULL DEFAULT '';
    ALTER TABLE parts ADD COLUMN root TEXT NOT NULL DEFAULT '';
    ALTER TABLE parts ADD COLUMN is_unreachable INTEGER NOT NULL DEFAULT 0;
    -- Each place where a document was found. Its copies share one article.
    CREATE TABLE documents (
        id INTEGER PRIMARY KEY, part INTEGER NOT NULL, article INTEGER NOT NULL, is_copy INTEGER NOT NULL,
        title TEXT NOT NULL, key TEXT NOT NULL, url TEXT NOT NULL, folder TEXT NOT NULL, date TEXT NOT NULL,
        reading_hash BLOB NOT NULL, text_hash BLOB NOT NULL, file_hash BLOB NOT NULL
    );
    CREATE INDEX documents_part ON documents (part, reading_hash);
    CREATE INDEX documents_article ON documents (article);
    CREATE INDEX documents_key ON documents (key, part);
    CREATE INDEX documents_text_hash ON documents (text_hash);
    CREATE INDEX documents_file_hash ON documents (file_hash);
    """,
    """
    -- Each table's columns as compressed JSON. An article from before has none until it is read again.
    CREATE TABLE tables (article INTEGER NOT NULL, cells BLOB NOT NULL);
    CREATE INDEX tables_article ON tables (article);
    """,
)
FORMAT_VERSION = len(_MIGRATIONS)


@dataclass(frozen=True)
class Facts:
    kind: str = ""
    source: str = ""
    language: str = ""
    date: str = ""
    licence: str = ""
    articles: int = 0
    passages: int = 0
    revision: int = 0  # rises with every batch, so that a search knows when its caches are stale
    is_read: bool = False  # all of the source is stored
    embedder: str = ""
    vectors: int = 0
    has_stale_vectors: bool = False
    has_stale_words: bool = False  # of deleted text, in the keyword index or in the file's unused space
    zim_uuid: str = ""
    zim_articles: int = 0
    export_id: str = ""  # of the file that it was unpacked from


def connect(folder: Path, *, create: bool = False) -> sqlite3.Connection:
    """Open a library's database in the current format. Transactions are explicit."""
    path = folder / DATABASE
    damaged = KnowledgeBaseError(
        f"The library {folder.name} is damaged. Remove it, then add it again.", "remove_library", folder.name
    )
    if held := memory.held(folder):
        return held.connect()
    if not create and not path.is_file():
        raise damaged
    connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
    try:
        migrate(connection, folder.name)
        read_facts(connection)
    except BaseException as error:
        connection.close()
        if type(error) is sqlite3.DatabaseError or isinstance(error, ValueError | TypeError):
            raise damaged from error
        if not create and sqlite_code(error) in NOT_WRITTEN:
            return _connect_without_writing(path)
        raise
    return connection


def _connect_without_writing(path: Path) -> sqlite3.Connection:
    """SQLite puts files beside a database even to read it, unless it is told that nobody can change it."""
    log = path.with_name(f"{path.name}-wal")
    if not log.exists() or not log.stat().st_size:
        address = f"{path.absolute().as_uri()}?immutable=1"
        with suppress(sqlite3.Error, NewerFormat):
            connection = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False)
            connection.execute("PRAGMA trusted_schema = OFF")
            if checked_version(connection, _MIGRATIONS) == FORMAT_VERSION:
                return connection
            connection.close()
    raise KnowledgeBaseError(
        f"The library {path.parent.name} cannot be opened, as its disk is full or read-only. "
        "Free some space, or copy the data folder to another disk."
    )


def read_facts(connection: sqlite3.Connection) -> Facts:
    return Facts(**json.loads(connection.execute("SELECT json FROM facts").fetchone()[0]))


def change_facts(connection: sqlite3.Connection, **changes: Any) -> None:
    facts = replace(read_facts(connection), **changes)
    connection.execute("UPDATE facts SET json = ?", [json.dumps(asdict(facts))])


def erase_stale_words(connection: sqlite3.Connection) -> None:
    """Leave nothing of deleted text. It rewrites the whole file."""
    # The keyword index notes a deleted term beside the term, until its segments are merged.
    connection.execute("INSERT INTO passage_terms (passage_terms) VALUES ('optimize')")
    # Rows that moved between pages leave copies behind, which `secure_delete` does not reach.
    connection.execute("VACUUM")
    is_blocked, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    change_facts(connection, has_stale_words=bool(is_blocked))


def part_sources(connection: sqlite3.Connection) -> list[str]:
    """The files and folders that were added to the library."""
    return [source for (source,) in connection.execute("SELECT DISTINCT source FROM parts")]


def migrate(connection: sqlite3.Connection, name: str) -> None:
    connection.execute("PRAGMA trusted_schema = OFF")  # an export may come from anyone
    try:
        upgrade(connection, _MIGRATIONS)
    except NewerFormat:
        raise KnowledgeBaseError(
            f"The library {name} was made by a newer Footnote. Update Footnote to use it."
        ) from None
