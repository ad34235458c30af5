"""What a library holds, and what it had to leave out."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from knowledge_base.readers.base import Skipped
from knowledge_base.readers.passwords import PROTECTED
from knowledge_base.text import storable
from knowledge_base.text.terms import title_key


@dataclass(frozen=True)
class Document:
    title: str
    file: str  # its path inside the folder that was added
    source: str  # the folder or file that was added; empty in a ZIM or in an export
    date: str = ""
    pages: int = 0  # the number of its last page with text; 0 where it has no pages
    ocr_pages: int = 0  # a picture counts as one
    is_copy: bool = False  # of the document with this title
    is_unreachable: bool = False  # its text is kept although the last refresh could not get at the file

    @property
    def remarks(self) -> str:
        share = f"{self.ocr_pages:,} " if self.ocr_pages < self.pages else ""
        remarks = [
            self.pages > 1 and f"{self.pages:,} pages",
            self.ocr_pages and f"{share}read by OCR",
            self.is_copy and "a copy",
            self.is_unreachable and "out of reach",
        ]
        return ", ".join(remark for remark in remarks if isinstance(remark, str))


def documents(connection: sqlite3.Connection, limit: int = -1, title_or_file: str = "") -> Iterator[Document]:
    """In the order of their files. With a limit, those that were stored first."""
    rows = connection.execute(
        """WITH places (article, part, is_copy) AS (
            SELECT id, part, 0 FROM articles UNION ALL SELECT article, part, 1 FROM documents WHERE is_copy
        ), chosen AS (
            SELECT a.*, f.key, f.source, is_copy, f.is_unreachable
            FROM places JOIN articles a ON a.id = places.article JOIN parts f ON f.id = places.part
            WHERE instr(lower(a.title || ' ' || f.key), lower(?)) LIMIT ?
        )
        SELECT title, key, source, date,
            (SELECT coalesce(max(page), 0) FROM passages WHERE id BETWEEN first_passage AND last_passage),
            (SELECT count(DISTINCT coalesce(page, 0)) FROM passages
                WHERE id BETWEEN first_passage AND last_passage AND is_ocr),
            is_copy, is_unreachable
        FROM chosen ORDER BY source, key COLLATE NOCASE, id""",
        [storable(title_or_file), limit],
    )
    for title, key, source, date, pages, ocr_pages, is_copy, is_unreachable in rows:
        place = source if Path(source).is_absolute() else ""
        yield Document(title, key, place, date, pages, ocr_pages, bool(is_copy), bool(is_unreachable))


def skipped(connection: sqlite3.Connection, limit: int = -1, name: str = "") -> tuple[Skipped, ...]:
    query = """SELECT name, reason FROM skipped s JOIN parts p ON p.id = s.part
        WHERE instr(lower(name), lower(?)) ORDER BY p.source, p.key COLLATE NOCASE, s.rowid LIMIT ?"""
    return tuple(Skipped(*row) for row in connection.execute(query, [storable(name), limit]))


def skipped_of(connection: sqlite3.Connection, part_ids: list[int]) -> list[Skipped]:
    query = "SELECT name, reason FROM skipped WHERE part = ? ORDER BY rowid"
    return [Skipped(*row) for id_ in part_ids for row in connection.execute(query, [id_])]


def protected_files(connection: sqlite3.Connection) -> list[tuple[str, str]]:
    """The source and the key of each PDF that waits for its password. One inside a mail is not among them."""
    query = """SELECT source, key FROM skipped s CROSS JOIN parts p ON p.id = s.part
        WHERE instr(reason, ?) = 1 AND name = key"""
    return [
        (source, key) for source, key in connection.execute(query, [PROTECTED]) if Path(source).is_absolute()
    ]


def parts_under(connection: sqlite3.Connection, path: Path) -> dict[int, str]:
    """The files at or below a path, each with its fingerprint once it is read to its end."""
    wanted = Path(storable(str(path)))
    found = {}
    query = "SELECT id, source, key, iif(finished, fingerprint, '') FROM parts"
    for id_, source, key, fingerprint in connection.execute(query):
        # A file that was added on its own is its own source.
        is_own_source = Path(source).name == key and Path(source).is_relative_to(wanted)
        if is_own_source or Path(source, key).is_relative_to(wanted):
            found[id_] = fingerprint
    return found


def file_of(connection: sqlite3.Connection, title: str) -> Path | None:
    """The file on this machine that an article was read from."""
    query = """SELECT p.source, p.key FROM names n JOIN parts p ON p.id = n.part
        WHERE n.key = ? AND n.title = ? AND n.article NOT NULL"""
    source, key = connection.execute(query, [title_key(title), title]).fetchone() or ("", "")
    if not Path(source).is_absolute():
        return None
    return Path(source) if Path(source).name == key and not Path(source).is_dir() else Path(source, key)


def unreachable_parts(connection: sqlite3.Connection) -> list[int]:
    return [id_ for (id_,) in connection.execute("SELECT id FROM parts WHERE is_unreachable")]


def titles_of(connection: sqlite3.Connection, part_ids: list[int]) -> list[str]:
    query = """SELECT title FROM articles WHERE part = :id
        OR id IN (SELECT article FROM documents WHERE part = :id) ORDER BY id"""
    found = (title for id_ in part_ids for (title,) in connection.execute(query, {"id": id_}))
    return list(dict.fromkeys(found))
