"""A user's documents: each is stored once, however many copies there are, and only replaced if it differs."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from knowledge_base.articles import Article
from knowledge_base.storage.article_rows import ArticleRows
from knowledge_base.storage.cells import packed
from knowledge_base.storage.labels import date_in, labels
from knowledge_base.storage.titles import Titles
from knowledge_base.text import storable
from knowledge_base.text.terms import title_key

if TYPE_CHECKING:
    from sqlite_utils import Database

_LABELLING_COPIES = 8
_HASH_BYTES = 16
_IS_DOUBTED = "part = ? AND +file_hash = x''"  # the plus keeps SQLite from searching by that column


class DocumentRows:
    """For use inside one transaction."""

    def __init__(self, tables: "Database", rows: ArticleRows, titles: Titles) -> None:
        self._db, self._rows, self._titles = tables.conn, rows, titles
        self._table = tables.table("documents")

    def doubt(self, part_id: int) -> None:
        """Begin to read a file again. What that does not bring back is dropped by `drop_doubted`."""
        self._db.execute("UPDATE documents SET file_hash = x'' WHERE part = ?", [part_id])
        self._drop_unlisted(part_id)

    def take(self, part_id: int, key: str, articles: Sequence[Article], origin: object) -> None:
        """Add a file's articles, and keep those that it had. Copies of the file have an equal `origin`."""
        for number, read in enumerate(articles):
            date = storable(read.date) or date_in(key)
            article = replace(read, title=storable(read.title), folder=key.rpartition("/")[0], date=date)
            # The same text may show other values, and an earlier format kept none.
            cells = [_hash(packed(table)) for table in article.tables]
            reading_hash, file_hash = _hash(replace(article, url=""), *cells), _hash(origin, number)
            update = f"UPDATE documents SET file_hash = ? WHERE reading_hash = ? AND {_IS_DOUBTED}"
            if not self._db.execute(update, [file_hash, reading_hash, part_id]).rowcount:
                # Its earlier version makes way, or the title would be taken.
                self._remove(
                    self._ids(f"key = ? AND {_IS_DOUBTED} LIMIT 1", title_key(article.title), part_id)
                )
                self._add(part_id, article, cells, reading_hash, file_hash)

    def drop_doubted(self, part_id: int) -> None:
        self._remove(self._ids(_IS_DOUBTED, part_id))

    def drop_parts(self, part_ids: Sequence[int]) -> None:
        """With the articles of dumps. An article that has a copy in another part passes to that copy."""
        self._remove([id_ for part_id in part_ids for id_ in self._ids("part = ?", part_id)])
        for part_id in part_ids:
            self._drop_unlisted(part_id)

    def _ids(self, where: str, *values: int | str) -> list[int]:
        return [id_ for (id_,) in self._db.execute(f"SELECT id FROM documents WHERE {where}", values)]

    def _add(
        self, part_id: int, article: Article, cells: list[bytes], reading_hash: bytes, file_hash: bytes
    ) -> None:
        # Equal text alone makes no copy: "Ann" and "Bo" may both say only "On leave".
        text_hash = _hash(title_key(article.title.partition(" (")[0]), article.sections, *cells)
        query = "SELECT article FROM documents WHERE {} = ? LIMIT 1"
        original = self._db.execute(query.format("text_hash"), [text_hash]).fetchone()
        if not original and (twin := self._db.execute(query.format("file_hash"), [file_hash]).fetchone()):
            # The twin may still hold what an earlier reader made of the same bytes.
            original = twin if self._holds(twin[0], article, cells) else None
        if original:
            article_id = original[0]
        else:
            title = self._free_title(article.title, article.folder, article.date)
            found_by = labels(title, [article.folder], article.date, self._rows.language)
            article_id = self._rows.add(part_id, replace(article, title=title), found_by)
        self._table.insert(
            {
                "part": part_id,
                "article": article_id,
                "is_copy": bool(original),
                "title": article.title,
                "key": title_key(article.title),
                "url": storable(article.url),
                "folder": article.folder,
                "date": article.date,
                "reading_hash": reading_hash,
                "text_hash": text_hash,
                "file_hash": file_hash,
            }
        )
        if original:
            self._relabel(article_id)

    def _holds(self, article_id: int, article: Article, cells: list[bytes]) -> bool:
        query = "SELECT cells FROM tables WHERE article = ? ORDER BY rowid"
        if cells != [_hash(table) for (table,) in self._db.execute(query, [article_id])]:
            return False
        query = """SELECT p.text FROM articles a JOIN passages p
            ON p.id BETWEEN a.first_passage AND a.last_passage WHERE a.id = ? ORDER BY p.id"""
        stored = "".join(text for (text,) in self._db.execute(query, [article_id]))
        return stored == storable("".join(section.text for section in article.sections))

    def _remove(self, document_ids: list[int]) -> None:
        lost_original: dict[int, bool] = {}
        for id_ in document_ids:
            row = self._table.get(id_)
            lost_original[row["article"]] = lost_original.get(row["article"], False) or not row["is_copy"]
            self._table.delete(id_)
            self._rows.has_dropped_words = True
        for article_id, needs_heir in lost_original.items():
            query = "SELECT id, part, title, url, folder, date FROM documents WHERE article = ? ORDER BY id"
            if not (heir := self._db.execute(f"{query} LIMIT 1", [article_id]).fetchone()):
                self._rows.drop(article_id)
                continue
            if needs_heir:
                id_, part, title, url, folder, date = heir
                if self._titles.holder(title) != article_id:
                    title = self._free_title(title, folder, date)
                self._rows.change(article_id, part=part, title=title, url=url, folder=folder, date=date)
                self._table.update(id_, {"is_copy": False})
            self._relabel(article_id)

    def _drop_unlisted(self, part_id: int) -> None:
        """The articles of a dump, or of a document that was stored in the first format."""
        query = """SELECT id FROM articles a
            WHERE part = ? AND NOT EXISTS (SELECT 1 FROM documents WHERE article = a.id)"""
        for (article_id,) in self._db.execute(query, [part_id]).fetchall():
            self._rows.drop(article_id)

    def _relabel(self, article_id: int) -> None:
        query = "SELECT title, date, labels FROM articles WHERE id = ?"
        title, date, old = self._db.execute(query, [article_id]).fetchone()
        query = "SELECT folder, title FROM documents WHERE article = ? ORDER BY id LIMIT ?"
        names = [name for row in self._db.execute(query, [article_id, _LABELLING_COPIES]) for name in row]
        if (new := labels(title, names, date, self._rows.language)) != old:
            self._rows.change(article_id, labels=new)

    def _free_title(self, title: str, folder: str, date: str) -> str:
        return self._titles.free(title, date, PurePosixPath(folder).name)


def _hash(*values: object) -> bytes:
    return hashlib.blake2b(repr(values).encode(errors="replace"), digest_size=_HASH_BYTES).digest()
