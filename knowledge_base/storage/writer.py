"""Writes to a library's database. Each method is one transaction, so a crash loses or doubles nothing."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from knowledge_base.articles import Article, Redirect
from knowledge_base.readers import Batch, Item, Part, Skipped
from knowledge_base.storage.database import change_facts
from knowledge_base.storage.store import Store
from knowledge_base.text import storable
from knowledge_base.text.passages import split_passages
from knowledge_base.text.terms import bare_title, guess_language, terms, title_key


@dataclass(frozen=True)
class StoredPart:
    id: int
    fingerprint: str
    position: str = ""
    is_finished: bool = False


class Writer:
    """The caller holds the library's lock."""

    def __init__(self, store: Store) -> None:
        self._store, self._db = store, store.db
        self._language = ""
        # With WAL, a power cut may then cost the last batches, which are read again, but never the file.
        self._db.execute("PRAGMA synchronous = NORMAL")
        self._db.execute("PRAGMA cache_size = -200000")
        self._db.execute("PRAGMA wal_autocheckpoint = 20000")
        self._db.execute("PRAGMA secure_delete = ON")

    def parts(self, source: str) -> dict[str, StoredPart]:
        query = "SELECT key, id, fingerprint, position, finished FROM parts WHERE source = ?"
        return {key: StoredPart(*rest) for key, *rest in self._db.execute(query, [storable(source)])}

    def move_source(self, old: str, new: str) -> None:
        self._db.execute("UPDATE parts SET source = ? WHERE source = ?", [storable(new), old])

    def skipped(self) -> list[Skipped]:
        return [Skipped(*row) for row in self._db.execute("SELECT name, reason FROM skipped ORDER BY rowid")]

    def begin_part(self, source: str, part: Part) -> StoredPart:
        row = {"source": storable(source), "key": storable(part.key), "fingerprint": part.fingerprint}
        return StoredPart(self._db.table("parts").insert(row).last_rowid or 0, part.fingerprint)

    def finish_part(self, part_id: int) -> None:
        self._db.execute("UPDATE parts SET finished = 1 WHERE id = ?", [part_id])

    def expect(self, sample: Iterable[Item]) -> None:
        """Tell a new library's language from these, and not from its first batch."""
        self._language = _language_of(sample)

    def add_batch(self, part_id: int, batch: Batch, qualifier: str = "") -> None:
        """Store the items together with the position to go on from."""
        with self._db.atomic():
            facts = self._store.facts
            language = facts.language
            # Some dumps call themselves English whatever they hold.
            if not facts.articles and language in ("", "en"):
                language = self._language or _language_of(batch.items) or language
            sizes = []
            for item in batch.items:
                if isinstance(item, Article):
                    sizes.append(self._add_article(part_id, item, language, qualifier))
                elif isinstance(item, Redirect):
                    self._add_names(part_id, storable(item.title), None, storable(item.target))
                else:
                    self._skip(part_id, item.name, item.reason)
            self._db.execute("UPDATE parts SET position = ? WHERE id = ?", [batch.position, part_id])
            change_facts(
                self._db.conn,
                language=language,
                articles=facts.articles + sum(map(bool, sizes)),
                passages=facts.passages + sum(sizes),
                revision=facts.revision + 1,
            )

    def drop_part(self, part_id: int) -> None:
        with self._db.atomic():
            facts = self._store.facts
            query = "SELECT id, title, first_passage, last_passage FROM articles WHERE part = ?"
            articles = passages = 0
            for _, title, first, last in self._db.execute(query, [part_id]):
                self._drop_passages(title, first, last, facts.language)
                articles, passages = articles + 1, passages + last - first + 1
            for table in ("articles", "names", "skipped"):
                self._db.execute(f"DELETE FROM {table} WHERE part = ?", [part_id])
            self._db.execute("DELETE FROM parts WHERE id = ?", [part_id])
            change_facts(
                self._db.conn,
                articles=facts.articles - articles,
                passages=facts.passages - passages,
                has_stale_vectors=facts.has_stale_vectors or passages > 0,
            )

    def _add_article(self, part_id: int, article: Article, language: str, qualifier: str) -> int:
        """The number of passages stored."""
        article = replace(article, title=storable(article.title))
        pieces = [
            (number, storable(section.heading), section.page, storable(text), section.is_ocr)
            for number, section in enumerate(article.sections)
            for text in split_passages(section.text) or [""]
        ]
        if not any(text.strip() for *_, text, _ in pieces):
            self._skip(part_id, article.title, "it has no text")
            return 0
        if (title := self._free_title(article, qualifier)) is None:
            return 0
        sequence = self._db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'passages'").fetchone()
        first = (sequence[0] if sequence else 0) + 1
        links = storable("\n".join(article.links))
        row = (
            part_id,
            title,
            storable(article.url),
            article.is_disambiguation or title.endswith("(disambiguation)"),
            first,
            first + len(pieces) - 1,
        )
        connection = self._db.conn
        insert = "INSERT INTO articles VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, '', '', 0)"
        article_id = connection.execute(insert, (*row, links, storable(article.date))).lastrowid
        connection.executemany(
            "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(id_, article_id, *piece) for id_, piece in enumerate(pieces, first)],
        )
        connection.executemany(
            "INSERT INTO passage_terms (rowid, title, body) VALUES (?, ?, ?)",
            _term_rows(
                title, [(id_, piece[1], piece[3]) for id_, piece in enumerate(pieces, first)], language
            ),
        )
        self._add_names(part_id, title, article_id, None)
        return len(pieces)

    def _free_title(self, article: Article, qualifier: str) -> str | None:
        """Citations go by title, so no two articles share one. None for a record that was given twice."""
        title, number = article.title, 1
        query = "SELECT article FROM names WHERE key = ? AND title = ? AND article IS NOT NULL"
        while taken := self._db.execute(query, [title_key(title), title]).fetchone():
            if not qualifier and (other := self._store.article(taken[0])) and other.text == article.text:
                return None
            number += 1
            title = f"{article.title} ({storable(qualifier) if qualifier and number == 2 else number})"
        return title

    def _add_names(self, part_id: int, title: str, article_id: int | None, target: str | None) -> None:
        full = title_key(title)
        keys = {full, title_key(bare_title(title))} if target is None else {full}
        self._db.conn.executemany(
            "INSERT INTO names VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(key, key[::-1], title, key != full, article_id, target, part_id) for key in sorted(keys)],
        )

    def _drop_passages(self, title: str, first: int, last: int, language: str) -> None:
        where = "FROM passages WHERE id BETWEEN ? AND ?"
        rows = self._db.execute(f"SELECT id, heading, text {where}", [first, last]).fetchall()
        # The keyword index keeps no text, so it has to be told which terms to forget.
        self._db.conn.executemany(
            "INSERT INTO passage_terms (passage_terms, rowid, title, body) VALUES ('delete', ?, ?, ?)",
            _term_rows(title, rows, language),
        )
        self._db.execute(f"DELETE {where}", [first, last])

    def _skip(self, part_id: int, name: str, reason: str) -> None:
        self._db.execute("INSERT INTO skipped VALUES (?, ?, ?)", [part_id, storable(name), storable(reason)])


def _term_rows(title: str, passages: list[tuple[int, str, str]], language: str) -> list[tuple[int, str, str]]:
    title_terms = " ".join(terms(title, language))
    return [
        (id_, title_terms, " ".join(terms(f"{heading} {text}", language))) for id_, heading, text in passages
    ]


def _language_of(items: Iterable[Item]) -> str:
    openings = [item.text[:2000] for item in items if isinstance(item, Article)]
    return guess_language(" ".join(openings[:100])) if openings else ""
