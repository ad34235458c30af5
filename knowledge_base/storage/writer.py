"""Writes to a library's database. Each method is one transaction, so a crash loses or doubles nothing."""

import re
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from knowledge_base.articles import Article, Redirect
from knowledge_base.readers import Batch, Item, Part, Skipped
from knowledge_base.readers.base import FINISHED, Excluded, Postponed
from knowledge_base.storage.article_rows import ArticleRows
from knowledge_base.storage.database import change_facts
from knowledge_base.storage.document_rows import DocumentRows
from knowledge_base.storage.store import Store
from knowledge_base.storage.titles import Titles
from knowledge_base.text import storable
from knowledge_base.text.language import main_language

_LANGUAGE_SAMPLE = 100  # articles
# The position of a part that could not be read: which version of its file that was, and when to try again.
_FAILED = re.compile(r"failed ([0-9]+)(?: until ([0-9]+))?")
_SECONDS_BETWEEN_TRIES = 24 * 3600


@dataclass(frozen=True)
class StoredPart:
    id: int
    fingerprint: str
    position: str = ""
    is_finished: bool = False
    reader: str = ""
    mount: str = ""
    root: str = ""
    is_unreachable: bool = False

    def is_current(self, part: Part) -> bool:
        """Whether what is stored, all or some of the part, came from this file and today's reader."""
        is_same = (self.fingerprint, self.reader) == (part.fingerprint, part.reader)
        return is_same and not _FAILED.fullmatch(self.position)

    def has_failed_on(self, part: Part) -> bool:
        return bool((failed := _FAILED.fullmatch(self.position)) and failed[1] == _version(part))

    @property
    def next_try(self) -> int | None:
        """When a failure whose cause may pass is worth another try, in seconds since 1970."""
        failed = _FAILED.fullmatch(self.position)
        return int(failed[2]) if failed and failed[2] else None


class Writer:
    """The caller holds the library's lock."""

    def __init__(self, store: Store) -> None:
        self._store, self._db = store, store.db
        self._parts = self._db.table("parts")
        self._titles = Titles(store.connection)
        self._namesake_texts: dict[str, set[int]] = {}  # for each title that dumps repeat
        # With WAL, a power cut may then cost the last batches, which are read again, but never the file.
        self._db.execute("PRAGMA synchronous = NORMAL")
        self._db.execute("PRAGMA cache_size = -200000")
        self._db.execute("PRAGMA wal_autocheckpoint = 20000")
        self._db.execute("PRAGMA secure_delete = ON")

    def parts(self, source: str) -> dict[str, StoredPart]:
        query = """SELECT key, id, fingerprint, position, finished, reader, mount, root, is_unreachable
            FROM parts WHERE source = ?"""
        return {key: StoredPart(*rest) for key, *rest in self._db.execute(query, [storable(source)])}

    def move_source(self, old: str, new: str) -> None:
        before, after = Path(old).as_uri(), Path(new).as_uri()
        with self._db.atomic():
            for table in ("articles", "documents"):
                self._db.execute(
                    f"""UPDATE {table} SET url = ? || substr(url, ?)
                    WHERE instr(url, ?) = 1 AND part IN (SELECT id FROM parts WHERE source = ?)""",
                    [after, len(before) + 1, before, old],
                )
            self._db.execute("UPDATE parts SET source = ? WHERE source = ?", [storable(new), old])

    def move_part(self, stored: StoredPart, part: Part) -> None:
        """A file has another name. It keeps its text until it can be read again under that name."""
        with self._changing(()) as rows:
            self._db.table("skipped").delete_where("part = ?", [stored.id])
            self._parts.update(stored.id, {"key": storable(part.key), "reader": "", "position": FINISHED})
            rows.has_dropped_words = True

    def begin_part(self, source: str, part: Part) -> StoredPart:
        row = {"source": storable(source), "key": storable(part.key), **_reading_of(part)}
        return StoredPart(self._parts.insert(row).last_rowid or 0, part.fingerprint)

    def finish_part(self, part_id: int) -> None:
        self._parts.update(part_id, {"finished": True})

    def note_found(self, found: Iterable[tuple[StoredPart, Part]]) -> None:
        rows = [
            (*_place(part), stored.id)
            for stored, part in found
            if stored.is_unreachable or (stored.mount, stored.root) != _place(part)
        ]
        with self._db.atomic():
            update = "UPDATE parts SET mount = ?, root = ?, is_unreachable = 0 WHERE id = ?"
            self._db.conn.executemany(update, rows)

    def note_unreachable(self, parts: Iterable[StoredPart]) -> None:
        rows = [(part.id,) for part in parts if not part.is_unreachable]
        with self._db.atomic():
            self._db.conn.executemany("UPDATE parts SET is_unreachable = 1 WHERE id = ?", rows)

    def review_language(self) -> None:
        """The first document gave the library its language, and may have been the only foreign one."""
        facts = self._store.facts
        query = """SELECT p.text FROM (SELECT first_passage, row_number() OVER () AS place FROM articles)
            JOIN passages p ON p.id = first_passage WHERE place % ? = 0"""
        openings = self._db.execute(query, [facts.articles // _LANGUAGE_SAMPLE + 1])
        if (language := main_language((text for (text,) in openings), facts.language)) != facts.language:
            with self._db.atomic():
                ArticleRows(self._db.conn, language).stem_again()
                change_facts(self._db.conn, language=language, revision=facts.revision + 1)

    def add_batch(self, part_id: int, batch: Batch) -> None:
        """Store items of a dump together with the position to go on from."""
        with self._changing(batch.items) as rows:
            for item in batch.items:
                if isinstance(item, Article) and _is_text(item):
                    self._add_record(rows, part_id, replace(item, title=storable(item.title)))
                else:
                    self._add_note(rows, part_id, item)
            self._parts.update(part_id, {"position": batch.position})

    def add_document_batch(
        self, source: str, part: Part, stored: StoredPart | None, batch: Batch, file_hash: bytes
    ) -> StoredPart:
        """Store what was read of a document. Its old text goes in the same transaction as the new comes."""
        articles = [item for item in batch.items if isinstance(item, Article) and _is_text(item)]
        is_last = batch.position == FINISHED
        with self._changing(batch.items) as rows:
            documents = DocumentRows(self._db, rows, self._titles)
            old_names: set[str] = set()
            if stored is None:
                stored = self.begin_part(source, part)
            elif not stored.is_current(part):
                has_exclusions = any(isinstance(item, Excluded) for item in batch.items)
                if is_last and articles and not has_exclusions and part.is_same_file(stored.fingerprint):
                    old_names = self._names_of(stored.id)
                self._drop_notes(rows, stored.id)
                documents.doubt(stored.id)
            documents.take(stored.id, storable(part.key), articles, (file_hash, batch.position))
            for item in batch.items:
                if not _is_text(item):
                    self._add_note(rows, stored.id, item)
            if is_last:
                documents.drop_doubted(stored.id)
            # Saved conversations cite the file by the title that it had.
            for title in sorted(old_names and old_names - self._names_of(stored.id)):
                rows.add_redirect(stored.id, title, self._title_now(stored.id))
            return self._note_reading(stored.id, part, batch.position)

    def note_failure(self, source: str, part: Part, stored: StoredPart | None, failure: Skipped) -> None:
        """List a file that could not be read. Its stored text stays, as it may be all that is left."""
        position = f"failed {_version(part)}"
        if isinstance(failure, Postponed):
            is_repeated = stored is not None and stored.has_failed_on(part)
            position += f" until {int(time.time()) + _SECONDS_BETWEEN_TRIES if is_repeated else 0}"
        with self._changing(()) as rows:
            stored = stored or self.begin_part(source, part)
            state: dict[str, object] = {"position": position, "finished": True, "is_unreachable": False}
            if self._names_of(stored.id):
                failure = Skipped(failure.name, f"{failure.reason}; the text that was read before is kept")
                state["is_unreachable"] = not part.is_same_file(stored.fingerprint)
            else:
                state |= _reading_of(part)
            self._db.table("skipped").delete_where("part = ? AND name = ?", [stored.id, storable(part.key)])
            self._add_note(rows, stored.id, failure)
            self._parts.update(stored.id, state)

    def drop_parts(self, part_ids: Sequence[int]) -> None:
        if not part_ids:
            return
        self._namesake_texts.clear()
        with self._changing(()) as rows:
            DocumentRows(self._db, rows, self._titles).drop_parts(part_ids)
            for part_id in part_ids:
                self._drop_notes(rows, part_id)
                self._parts.delete(part_id)
            rows.has_dropped_words = True

    @contextmanager
    def _changing(self, items: Iterable[Item]) -> Iterator[ArticleRows]:
        with self._db.atomic():
            facts = self._store.facts
            language = facts.language
            # Some dumps call themselves English whatever they hold.
            if not facts.articles and language in ("", "en"):
                language = _language_of(items) or language
            rows = ArticleRows(self._db.conn, language)
            yield rows
            change_facts(
                self._db.conn,
                language=language,
                articles=facts.articles + rows.articles,
                passages=facts.passages + rows.passages,
                revision=facts.revision + 1,
                has_stale_vectors=facts.has_stale_vectors or rows.has_dropped_passages,
                has_stale_words=facts.has_stale_words or rows.has_dropped_words,
            )

    def _note_reading(self, part_id: int, part: Part, position: str) -> StoredPart:
        is_finished = position == FINISHED
        state = {"position": position, "finished": is_finished, "is_unreachable": False}
        self._parts.update(part_id, _reading_of(part) | state)
        return StoredPart(part_id, part.fingerprint, position, is_finished, part.reader, *_place(part))

    def _add_record(self, rows: ArticleRows, part_id: int, article: Article) -> None:
        if (holder := self._titles.holder(article.title)) is None:
            rows.add(part_id, article)
            return
        (revision,) = self._db.execute("SELECT revision FROM articles WHERE id = ?", [holder]).fetchone()
        if article.revision and revision:
            if article.revision > revision:
                # An earlier revision of a public page is not worth rewriting the whole file for.
                had_dropped_words = rows.has_dropped_words
                rows.drop(holder)
                rows.has_dropped_words = had_dropped_words
                rows.add(part_id, article)
            return
        if article.title not in self._namesake_texts:
            namesakes = map(self._store.article, self._titles.namesakes(article.title))
            self._namesake_texts[article.title] = {hash(other.text) for other in namesakes if other}
        if (text := hash(article.text)) not in (texts := self._namesake_texts[article.title]):
            texts.add(text)
            rows.add(part_id, replace(article, title=self._titles.free(article.title)))

    def _add_note(self, rows: ArticleRows, part_id: int, item: Item) -> None:
        if isinstance(item, Redirect):
            rows.add_redirect(part_id, storable(item.title), storable(item.target))
            return
        skipped = item if isinstance(item, Skipped) else Skipped(item.title, "it has no text")
        row = {"part": part_id, "name": storable(skipped.name), "reason": storable(skipped.reason)}
        self._db.table("skipped").insert(row)

    def _drop_notes(self, rows: ArticleRows, part_id: int) -> None:
        for rows_of_part in ("names WHERE article IS NULL AND", "skipped WHERE"):
            if self._db.execute(f"DELETE FROM {rows_of_part} part = ?", [part_id]).rowcount:
                rows.has_dropped_words = True

    def _names_of(self, part_id: int) -> set[str]:
        query = "SELECT title FROM names WHERE part = :id UNION SELECT title FROM documents WHERE part = :id"
        return {title for (title,) in self._db.execute(query, {"id": part_id})}

    def _title_now(self, part_id: int) -> str:
        query = """SELECT a.title FROM documents d JOIN articles a ON a.id = d.article
            WHERE d.part = ? ORDER BY d.id LIMIT 1"""
        return str(self._db.execute(query, [part_id]).fetchone()[0])


def _is_text(item: Item) -> bool:
    return isinstance(item, Article) and any(section.text.strip() for section in item.sections)


def _version(part: Part) -> str:
    return str(zlib.crc32(ascii((part.fingerprint, part.reader)).encode()))


def _place(part: Part) -> tuple[str, str]:
    return storable(part.mount), part.root


def _reading_of(part: Part) -> dict[str, object]:
    mount, root = _place(part)
    return {"fingerprint": part.fingerprint, "reader": part.reader, "mount": mount, "root": root}


def _language_of(items: Iterable[Item]) -> str:
    articles = [item for item in items if isinstance(item, Article)][:_LANGUAGE_SAMPLE]
    return main_language(article.text for article in articles) if articles else ""
