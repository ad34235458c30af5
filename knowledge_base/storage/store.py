"""Reads articles, passages and names from a library's database."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from knowledge_base.articles import Article, Section
from knowledge_base.storage.database import Facts, connect, read_facts
from knowledge_base.storage.tables import tables_of
from knowledge_base.text.passages import Passage

if TYPE_CHECKING:
    from sqlite_utils import Database

_PASSAGES = """
    SELECT a.title, p.text, a.labels, p.heading, p.id = a.first_passage, a.is_disambiguation, p.id
    FROM passages p JOIN articles a ON a.id = p.article"""
_NEIGHBOURS = 300


@dataclass(frozen=True)
class Name:
    """One way to call an article."""

    key: str
    title: str
    is_bare: bool = False  # the key leaves out the title's "(qualifier)"
    article: int | None = None
    target: str | None = None  # where the title is a redirect
    alias: str = ""  # once a redirect is followed, its own title


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.connection = connect(folder)
        self.connection.execute("PRAGMA cache_size = -64000")  # in kB

    @cached_property
    def db(self) -> "Database":
        return tables_of(self.connection)

    @property
    def facts(self) -> Facts:
        return read_facts(self.connection)

    def close(self) -> None:
        self.connection.close()

    def titles_in(self, folder: str) -> list[str]:
        """With its subfolders, the oldest first."""
        query = "SELECT title FROM articles WHERE instr(folder || '/', ?) = 1 ORDER BY date, title"
        return [title for (title,) in self.connection.execute(query, [f"{folder}/"])]

    def names(self, keys: Iterable[str]) -> list[Name]:
        """The title of a document's copy counts as a redirect to the document."""
        wanted = [json.dumps(list(keys))]
        rows = self.connection.execute(
            """SELECT key, title, is_bare, article, target FROM names
            WHERE key IN (SELECT value FROM json_each(?)) ORDER BY is_bare, article IS NULL, rowid""",
            wanted,
        ).fetchall()
        rows += self.connection.execute(
            """SELECT DISTINCT d.key, d.title, 0, NULL, a.title
            FROM documents d JOIN articles a ON a.id = d.article
            WHERE d.key IN (SELECT value FROM json_each(?)) AND d.is_copy AND d.title != a.title""",
            wanted,
        )
        return sorted((Name(*row) for row in rows), key=lambda name: name.is_bare)

    def keys_near(self, key: str) -> set[str]:
        """Keys that begin or end like this one. A slip in one half of a title leaves the other half whole."""
        found: set[str] = set()
        for column, step in (("key", 1), ("reversed_key", -1)):
            for side in (f">= ? ORDER BY {column}", f"< ? ORDER BY {column} DESC"):
                query = f"SELECT {column} FROM names WHERE {column} {side} LIMIT {_NEIGHBOURS}"
                found.update(near[::step] for (near,) in self.connection.execute(query, [key[::step]]))
        return found

    def article(self, article_id: int) -> Article | None:
        rows = self.connection.execute(
            """SELECT p.section, p.heading, p.page, p.is_ocr, p.text,
                a.title, a.url, a.is_disambiguation, a.date, a.folder
            FROM articles a JOIN passages p ON p.id BETWEEN a.first_passage AND a.last_passage
            WHERE a.id = ? ORDER BY p.id""",
            [article_id],
        ).fetchall()
        if not rows:
            return None
        sections = tuple(
            Section("".join(row[4] for row in pieces), heading, page, bool(is_ocr))
            for (_, heading, page, is_ocr), pieces in groupby(rows, key=lambda row: row[:4])
        )
        title, url, is_disambiguation, date, folder = rows[0][5:]
        links = self.links(article_id)
        return Article(title, sections, links, url, bool(is_disambiguation), date=date, folder=folder)

    def links(self, article_id: int) -> tuple[str, ...]:
        row = self.connection.execute("SELECT links FROM articles WHERE id = ?", [article_id]).fetchone()
        return tuple(row[0].split("\n")) if row and row[0] else ()

    def passage_range(self, article_id: int) -> range:
        query = "SELECT first_passage, last_passage + 1 FROM articles WHERE id = ?"
        return range(*(self.connection.execute(query, [article_id]).fetchone() or (0,)))

    def passages(self, ids: Iterable[int]) -> list[Passage]:
        """Those of the passages that still exist, in the order of their ids."""
        where = "WHERE p.id IN (SELECT value FROM json_each(?))"
        return list(self._passages(where, json.dumps(list(ids))))

    def passages_after(self, passage_id: int, limit: int) -> list[Passage]:
        return list(self._passages("WHERE p.id > ? ORDER BY p.id LIMIT ?", passage_id, limit))

    def last_passage_id(self) -> int:
        return int(self.connection.execute("SELECT coalesce(max(id), 0) FROM passages").fetchone()[0])

    def _passages(self, where: str, *parameters: int | str) -> Iterator[Passage]:
        for title, text, labels, heading, opens, ambiguous, id_ in self.connection.execute(
            f"{_PASSAGES} {where}", parameters
        ):
            # Ranking and the embedder read a passage's heading, and so see the labels.
            context = ". ".join(filter(None, [labels, heading]))
            yield Passage(title, text.strip(), context, bool(opens), bool(ambiguous), id_)
