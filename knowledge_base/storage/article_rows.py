"""The rows that make up an article: its passages, their terms, and its names.

A dump has millions, so these alone are written as prepared statements and not through sqlite-utils.
"""

import sqlite3

from knowledge_base.articles import Article
from knowledge_base.storage.cells import packed
from knowledge_base.tables.building import with_tables
from knowledge_base.text import storable
from knowledge_base.text.passages import split_passages
from knowledge_base.text.terms import bare_title, terms, title_key


class ArticleRows:
    """For use inside one transaction. It counts what that adds and removes, for the library's facts."""

    def __init__(self, connection: sqlite3.Connection, language: str) -> None:
        self._db, self.language = connection, language
        self.articles = self.passages = 0
        self.has_dropped_passages = self.has_dropped_words = False

    def add(self, part_id: int, article: Article, labels: str = "") -> int:
        """Its title must be free. Labels are words that find the article without standing in its text."""
        article = with_tables(article)
        pieces = [
            (number, storable(section.heading), section.page, storable(text), section.is_ocr)
            for number, section in enumerate(article.sections)
            for text in split_passages(section.text) or [""]
        ]
        sequence = self._db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'passages'").fetchone()
        first = (sequence[0] if sequence else 0) + 1
        row = (
            *(part_id, article.title, storable(article.url)),
            article.is_disambiguation or article.title.endswith("(disambiguation)"),
            *(first, first + len(pieces) - 1, storable("\n".join(article.links))),
            *(storable(article.date), article.folder, labels, article.revision),
        )
        insert = "INSERT INTO articles VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        article_id = self._db.execute(insert, row).lastrowid or 0
        self._db.executemany(
            "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(id_, article_id, *piece) for id_, piece in enumerate(pieces, first)],
        )
        for table in article.tables:
            self._db.execute("INSERT INTO tables VALUES (?, ?)", [article_id, packed(table)])
        self._index(article_id)
        self.articles += 1
        self.passages += len(pieces)
        return article_id

    def add_redirect(self, part_id: int, title: str, target: str) -> None:
        key = title_key(title)
        self._db.execute(
            "INSERT INTO names VALUES (?, ?, ?, 0, NULL, ?, ?)", [key, key[::-1], title, target, part_id]
        )

    def change(self, article_id: int, **columns: str | int) -> None:
        """Give an article another title, part or labels. Its passages stay, and so do their vectors."""
        self._unindex(article_id)
        assignments = ", ".join(f"{column} = ?" for column in columns)
        self._db.execute(f"UPDATE articles SET {assignments} WHERE id = ?", [*columns.values(), article_id])
        self._index(article_id)

    def drop(self, article_id: int) -> None:
        self._unindex(article_id)
        *_, first, last = self._row(article_id)
        self._db.execute("DELETE FROM passages WHERE id BETWEEN ? AND ?", [first, last])
        self._db.execute("DELETE FROM tables WHERE article = ?", [article_id])
        self._db.execute("DELETE FROM articles WHERE id = ?", [article_id])
        self.articles -= 1
        self.passages -= last - first + 1
        self.has_dropped_passages = self.has_dropped_words = True

    def stem_again(self) -> None:
        """Rebuild the keyword index, which was made in another language."""
        self._db.execute("INSERT INTO passage_terms (passage_terms) VALUES ('delete-all')")
        for (article_id,) in self._db.execute("SELECT id FROM articles").fetchall():
            self._index_terms(article_id)

    def _index_terms(self, article_id: int) -> None:
        _, title, labels, first, last = self._row(article_id)
        self._db.executemany(
            "INSERT INTO passage_terms (rowid, title, body) VALUES (?, ?, ?)",
            self._term_rows(f"{title} {labels}", first, last),
        )

    def _index(self, article_id: int) -> None:
        self._index_terms(article_id)
        part_id, title, *_ = self._row(article_id)
        full = title_key(title)
        self._db.executemany(
            "INSERT INTO names VALUES (?, ?, ?, ?, ?, NULL, ?)",
            [(key, key[::-1], title, key != full, article_id, part_id) for key in _keys(title)],
        )

    def _unindex(self, article_id: int) -> None:
        _, title, labels, first, last = self._row(article_id)
        # The keyword index keeps no text, so it has to be told which terms to forget.
        self._db.executemany(
            "INSERT INTO passage_terms (passage_terms, rowid, title, body) VALUES ('delete', ?, ?, ?)",
            self._term_rows(f"{title} {labels}", first, last),
        )
        # An article's names are inserted together, so the bare one, whose key thousands may share, lies
        # beside the full one.
        query = "SELECT rowid FROM names WHERE key = ? AND is_bare = 0 AND article = ?"
        for (near,) in self._db.execute(query, [title_key(title), article_id]).fetchall():
            self._db.execute(
                "DELETE FROM names WHERE rowid BETWEEN ? AND ? AND article = ?",
                [near - 1, near + 1, article_id],
            )

    def _row(self, article_id: int) -> tuple[int, str, str, int, int]:
        query = "SELECT part, title, labels, first_passage, last_passage FROM articles WHERE id = ?"
        row: tuple[int, str, str, int, int] = self._db.execute(query, [article_id]).fetchone()
        return row

    def _term_rows(self, title: str, first: int, last: int) -> list[tuple[int, str, str]]:
        title_terms = " ".join(terms(title, self.language))
        query = "SELECT id, heading, text FROM passages WHERE id BETWEEN ? AND ?"
        return [
            (id_, title_terms, " ".join(terms(f"{heading} {text}", self.language)))
            for id_, heading, text in self._db.execute(query, [first, last])
        ]


def _keys(title: str) -> list[str]:
    return sorted({title_key(title), title_key(bare_title(title))})
