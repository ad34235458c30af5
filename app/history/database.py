"""Saved runs, grouped in conversations, in history.db in the data folder."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Self

from app.agent.run_json import run_from_json, run_to_json
from app.agent.runs import Request, Run
from app.errors import FootnoteError, cannot_write
from app.history.file import HistoryLocked, connect, damaged, default_path, is_encrypted, only_opener
from app.history.matches import Match, match_in
from knowledge_base.storage.migrations import NewerFormat, checked_version, upgrade
from knowledge_base.storage.tables import tables_of
from knowledge_base.text import fold, storable

if TYPE_CHECKING:
    from sqlite_utils import Database

_MIGRATIONS = (
    """
    CREATE TABLE conversations (
        id TEXT PRIMARY KEY, title TEXT NOT NULL, folded_title TEXT NOT NULL, updated TEXT NOT NULL
    );
    CREATE INDEX conversations_updated ON conversations (updated);
    -- `words` is what a search scans. The bulky JSON lies in another table, out of its way.
    CREATE TABLE runs (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,
        conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
        is_good INTEGER NOT NULL DEFAULT 0, is_corrected INTEGER NOT NULL, words TEXT NOT NULL
    );
    CREATE INDEX runs_conversation ON runs (conversation);
    CREATE TABLE records (id TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE, json TEXT NOT NULL);
    """,
)
FORMAT_VERSION = len(_MIGRATIONS)

_PATIENCE = 30  # seconds to wait for another instance
_TITLE_LENGTH = 200
_MOST_QUERY_WORDS = 32
_RUNS_TIMED = 30
_CONVERSATIONS = """
    SELECT id, title, updated, (SELECT count(*) FROM runs WHERE conversation = c.id) FROM conversations c
"""
_HOLDS_WORD = """
    (instr(folded_title, ?{0}) OR id IN (SELECT conversation FROM runs WHERE instr(words, ?{0})))
"""


@dataclass(frozen=True)
class Conversation:
    id: str  # that of its first run
    title: str
    updated: str  # when its newest run began
    runs: int


class History:
    """One for each thread. Wherever an `id` is asked for, any run's id or a unique start of it will do."""

    def __init__(self, path: Path | None = None) -> None:
        """Raises HistoryLocked. Close it soon: an open history cannot be locked."""
        self.path = path or default_path()
        try:
            # SQLite does not wait for another instance that is switching a new file to WAL.
            with only_opener(self.path):
                self._open(connect(self.path, _PATIENCE), self._prepare)
        except (OSError, sqlite3.OperationalError) as error:
            log = Path(f"{self.path.resolve()}-wal")
            if not (cannot_write(error) and self.path.exists()) or (log.exists() and log.stat().st_size):
                raise
            # Even reading in WAL mode writes a file. With no log to replay, the database alone is whole.
            self._open(connect(self.path, read_only=True), lambda: checked_version(self._db, _MIGRATIONS))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def save(self, run: Run, conversation: str | None = None) -> str:
        """Add a run, or replace it as it grows. Returns its conversation's id.

        Without `conversation`, a branch joins its parent's and any other new run begins one.
        """
        words = _folded(" ".join(_searched_texts(run)))
        is_corrected = run.result.outcome != "stopped" and any(step.author == "user" for step in run.steps)
        record = storable(json.dumps(run_to_json(run), ensure_ascii=False))
        with self._transaction() as tables:
            owner, facts = self._owner(run.id), {"is_corrected": is_corrected, "words": words}
            conversation = owner or conversation or self._owner(run.parent) or run.id
            heading = {"id": conversation, **_titled(run.request.text), "updated": run.created}
            tables.table("conversations").insert(heading, ignore=True)
            tables.execute(
                "UPDATE conversations SET updated = max(updated, ?) WHERE id = ?", [run.created, conversation]
            )
            if owner:
                [row] = tables.table("runs").rows_where("id = ?", [run.id], select="number")
                tables.table("runs").update(row["number"], facts)
            else:
                tables.table("runs").insert({"id": run.id, "conversation": conversation, **facts})
            tables.table("records").insert({"id": run.id, "json": record}, replace=True)
        return conversation

    def conversations(self, query: str = "", limit: int | None = None) -> list[Conversation]:
        """Newest first. Each word of the query must occur in a title, question, answer or cited title.

        Words match as substrings, whatever their case and accents, so scripts without spaces need no rule.
        """
        words = _query_words(query)
        condition = " AND ".join(_HOLDS_WORD.format(number + 2) for number in range(len(words))) or "1"
        rows = self._db.execute(
            f"{_CONVERSATIONS} WHERE {condition} ORDER BY updated DESC, rowid DESC LIMIT ?1",
            [-1 if limit is None else limit, *words],
        )
        return [Conversation(*row) for row in rows]

    def match(self, conversation: str, query: str) -> Match | None:
        """The first of its runs that holds the most of the words. None where only its title has them."""
        words = _query_words(query)
        held = " + ".join(f"(instr(words, ?{number + 2}) > 0)" for number in range(len(words))) or "0"
        row = self._db.execute(
            f"SELECT id, {held} AS held FROM runs WHERE conversation = ?1 ORDER BY held DESC, number LIMIT 1",
            [conversation, *words],
        ).fetchone()
        runs = self._load("id = ?", row[0]) if row and row[1] else []
        return match_in(runs[0].id, _searched_texts(runs[0]), words) if runs else None

    def usual_seconds(self, like: Request) -> float | None:
        """The median time of the latest finished runs with this model, task and method."""
        latest = self._load(f"number > (SELECT max(number) FROM runs) - {_RUNS_TIMED}")
        seconds = [
            run.usage.seconds
            for run in latest
            if (run.request.model, run.request.task, run.request.method)
            == (like.model, like.task, like.method)
            and run.result.outcome != "stopped"
            and len(run.steps) > 1  # one step is small talk, or a list
            and not (run.parent or run.outline.parts)
        ]
        return median(seconds) if seconds else None

    def conversation(self, id: str) -> Conversation:
        """The conversation that a run belongs to."""
        row = self._db.execute(f"{_CONVERSATIONS} WHERE id = ?", [self._find(id)[1]]).fetchone()
        if row is None:
            raise _unknown(id)
        return Conversation(*row)

    def runs(self, id: str) -> list[Run]:
        """All the runs of a conversation, oldest first. `group_branches` sorts them into turns."""
        return self._load("conversation = ?", self._find(id)[1])

    def get(self, id: str) -> Run:
        if not (found := self._load("id = ?", self._find(id)[0])):
            raise _unknown(id)
        return found[0]

    def rename(self, id: str, title: str) -> None:
        if not (titled := _titled(title))["title"]:
            raise FootnoteError("The title is empty. Give the conversation a name in words.")
        with self._transaction() as tables:
            tables.table("conversations").update(self._find(id)[1], titled)

    def mark_good(self, id: str, good: bool = True) -> None:
        self._db.execute("UPDATE runs SET is_good = ? WHERE id = ?", [good, self._find(id)[0]])

    def is_good(self, id: str) -> bool:
        rows = self._db.execute("SELECT 1 FROM runs WHERE is_good AND id = ?", [self._find(id)[0]])
        return bool(rows.fetchall())

    def runs_for_tuning(self) -> list[Run]:
        """Runs marked good, and finished runs with a step by the user that were not corrected again."""
        runs = self._load("is_good OR is_corrected")
        replaced = {run.parent for run in runs}
        return [run for run in runs if run.id not in replaced or self.is_good(run.id)]

    def delete(self, *ids: str) -> None:
        """Erase whole conversations, since later turns and branches repeat the words of earlier ones.

        It rewrites the file, which takes a moment in a long history.
        """
        with self._transaction() as tables:
            for conversation in {self._find(id)[1] for id in ids}:
                tables.table("conversations").delete_where("id = ?", [conversation])
        try:
            # secure_delete misses the copies that SQLite leaves behind when it moves rows between pages.
            self._db.execute("VACUUM")
        finally:
            is_clean = self._empty_log()
        if not is_clean:
            raise FootnoteError(
                f"It is deleted, but another program is reading {self.path}, so traces remain. "
                "Close that program, then close Footnote."
            )

    def _empty_log(self) -> bool:
        # SQLite waits for readers and writers, but not for another instance's checkpoint.
        deadline = time.monotonic() + _PATIENCE
        while self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
        return True

    def _open(self, connection: sqlite3.Connection, prepare: Callable[[], object]) -> None:
        self._db = connection
        try:
            prepare()
        except BaseException as error:
            connection.close()
            if isinstance(error, NewerFormat):
                raise FootnoteError(
                    "The history was written by a newer Footnote. Update Footnote to use it."
                ) from None
            if type(error) is not sqlite3.DatabaseError:
                raise
            if is_encrypted(self.path):
                raise HistoryLocked from None
            raise damaged(self.path) from error

    def _prepare(self) -> None:
        upgrade(self._db, _MIGRATIONS)
        self._db.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
            "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
        )

    @contextmanager
    def _transaction(self) -> Iterator["Database"]:
        tables = tables_of(self._db)
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")  # one that began by reading could not wait for another writer
            yield tables

    def _owner(self, run_id: str | None) -> str | None:
        rows = self._db.execute("SELECT conversation FROM runs WHERE id = ?", [run_id]).fetchall()
        return str(rows[0][0]) if rows else None

    def _find(self, id: str) -> tuple[str, str]:
        """The full ids of a run and of its conversation."""
        start = storable(id).strip()
        # A conversation outlives the id that it is named after when it was deleted during a later run.
        for column in ("id", "conversation") if start else ():
            rows = self._db.execute(
                f"SELECT id, conversation FROM runs WHERE {column} >= ?1 AND {column} < ?1 || char(0x10FFFF)"
                f" GROUP BY {column} ORDER BY {column} LIMIT 2",
                [start],
            ).fetchall()
            if len(rows) > 1 and rows[0][0] != start:
                raise FootnoteError(f"More than one saved run begins with {start}. Give more of the ID.")
            if rows:
                return rows[0][0], rows[0][1]
        raise _unknown(id)

    def _load(self, condition: str, *values: str) -> list[Run]:
        query = f"SELECT json FROM runs JOIN records USING (id) WHERE {condition} ORDER BY number"
        return [run_from_json(json.loads(row[0])) for row in self._db.execute(query, values).fetchall()]


def group_branches(runs: Iterable[Run]) -> list[list[Run]]:
    """A conversation's turns. Each is a run, followed by all that branched from it, oldest first."""
    turns: list[list[Run]] = []
    turn_of: dict[str | None, list[Run]] = {}
    for run in runs:
        if (turn := turn_of.get(run.parent)) is None:
            turns.append(turn := [])
        turn.append(run)
        turn_of[run.id] = turn
    return turns


def _unknown(id: str) -> FootnoteError:
    return FootnoteError(f"There is no saved run {id!r}. It may have been deleted.", "list_history")


def _searched_texts(run: Run) -> list[str]:
    """The reply comes first, as the question often stands in the title already."""
    result = run.result
    return [
        result.explanation,
        result.answer or "",
        run.request.text,
        *(one.title for one in result.citations),
    ]


def _query_words(query: str) -> list[str]:
    return _folded(query).split()[:_MOST_QUERY_WORDS]


def _folded(text: str) -> str:
    return fold(storable(text))


def _titled(text: str) -> dict[str, str]:
    title = " ".join(storable(text).split())[:_TITLE_LENGTH]
    return {"title": title, "folded_title": fold(title)}
