"""The folder that holds the libraries, one subfolder each."""

import os
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from knowledge_base.errors import KnowledgeBaseError, LibraryRemedy
from knowledge_base.storage.database import Facts, change_facts, connect, read_facts
from knowledge_base.storage.inventory import protected_files
from knowledge_base.storage.renaming import rename
from knowledge_base.storage.zim_files import zim_problem

_NAME = re.compile(r"\w(?:[\w .+-]{0,78}[\w+])?")
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@dataclass(frozen=True)
class LibraryInfo:
    name: str
    kind: str = ""  # zim, mediawiki, enterprise, jsonl or documents
    articles: int = 0
    language: str = ""
    date: str = ""
    licence: str = ""
    disk_bytes: int = 0  # of what Footnote stores, which leaves out a ZIM that is read in place
    available: bool = False
    problem: str = ""  # why it is not available, with what to do
    remedy: LibraryRemedy | None = None
    complete: bool = False  # False while the import of its text is running or interrupted
    indexed: float = 0.0  # the share that has vectors
    embedder: str = ""
    source: str = ""
    skipped_count: int = 0  # files, pages and records that could not be read
    unreachable_count: int = 0  # files whose text is kept although the last refresh could not get at them
    protected_count: int = 0  # PDFs that wait for their password

    @property
    def noun(self) -> str:
        """What one of its texts is called."""
        return "document" if self.kind == "documents" else "article"

    @property
    def gaps(self) -> list[str]:
        """What has to be said beside "ready"."""
        counts = {"skipped": self.skipped_count, "out of reach": self.unreachable_count}
        return [f"{count:,} {what}" for what, count in counts.items() if count]


class Shelf:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def names(self) -> list[str]:
        entries = self._folder.iterdir() if self._folder.is_dir() else ()
        return sorted(entry.name for entry in entries if entry.is_dir() and not entry.name.startswith("."))

    def find(self, name: str) -> Path | None:
        """Case is ignored, as some file systems do."""
        return next((self._folder / own for own in self.names() if own.casefold() == name.casefold()), None)

    @contextmanager
    def lock(self, name: str, *, wait: bool = False) -> Iterator[None]:
        """Held by whoever changes the library. Searching needs no lock."""
        from filelock import FileLock, Timeout

        check_name(name)
        self._folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._folder / f".{name.casefold()}.lock")
        try:
            lock.acquire(timeout=-1 if wait else 0)
        except Timeout as error:
            raise KnowledgeBaseError(
                f"Another Footnote is working on the library {name}. Wait for it to finish, or stop it."
            ) from error
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def scratch(self, name: str) -> Iterator[Path]:
        """A hidden folder for the holder of the library's lock. What a crash leaves goes with the library."""
        hidden = self._hidden(name)
        hidden.mkdir()
        try:
            yield hidden
        finally:
            shutil.rmtree(hidden, ignore_errors=True)

    @contextmanager
    def staging(self, name: str) -> Iterator[Path]:
        """A hidden folder that becomes the library, whole, if the block succeeds."""
        with self.scratch(name) as hidden:
            yield hidden
            rename(hidden, self._folder / name)

    def sweep(self) -> None:
        """Delete the hidden folders of processes that were killed."""
        for hidden in list(self._folder.glob(".*.partial")):
            with suppress(KnowledgeBaseError, OSError), self.lock(hidden.stem[1:]):
                shutil.rmtree(hidden, ignore_errors=True)

    def create(self, name: str, **facts: object) -> Path:
        with self.staging(name) as folder, closing(connect(folder, create=True)) as connection:
            change_facts(connection, **facts)
        return self._folder / name

    def delete(self, name: str) -> None:
        # Renamed first, so that a crash leaves no half of a library in view.
        try:
            hidden = rename(self._folder / name, self._hidden(name))
        except PermissionError as error:
            raise KnowledgeBaseError(
                f"The library {name} was not removed: another program has it open, or it may not be changed. "
                "Close other Footnotes, or wait until they have answered, and try again."
            ) from error
        shutil.rmtree(hidden)

    def _hidden(self, name: str) -> Path:
        hidden = self._folder / f".{name}.partial"
        shutil.rmtree(hidden, ignore_errors=True)
        return hidden


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name) or _RESERVED_ON_WINDOWS.fullmatch(name):
        raise KnowledgeBaseError(
            f"{name!r} cannot name a library. Use up to 80 letters, digits, spaces, dots and hyphens."
        )


def facts_of(folder: Path) -> Facts:
    with closing(connect(folder)) as connection:
        return read_facts(connection)


def source_of(folder: Path, facts: Facts) -> Path:
    """A ZIM that Footnote holds itself is named relative to the library, so the data folder can move."""
    return Path(os.path.normpath(folder / facts.source))


def describe(folder: Path) -> LibraryInfo:
    size = sum(map(_size, folder.glob("*")))
    try:
        with closing(connect(folder)) as connection:
            facts = read_facts(connection)
            skipped, unreachable = connection.execute(
                "SELECT (SELECT count(*) FROM skipped), (SELECT count(*) FROM parts WHERE is_unreachable)"
            ).fetchone()
            protected = len(protected_files(connection))
    except (KnowledgeBaseError, sqlite3.Error) as error:
        return LibraryInfo(
            folder.name, disk_bytes=size, problem=str(error), remedy=getattr(error, "remedy", None)
        )
    source, is_zim = source_of(folder, facts), facts.kind == "zim"
    problem = zim_problem(source, facts.zim_uuid) if is_zim else ""
    share = min(facts.vectors / (facts.passages or 1), 1.0)
    if is_zim and not facts.is_read:
        share *= min(facts.articles / (facts.zim_articles or 1), 0.99)
    return LibraryInfo(
        name=folder.name,
        kind=facts.kind,
        articles=facts.zim_articles if is_zim else facts.articles,
        language=facts.language,
        date=facts.date,
        licence=facts.licence,
        disk_bytes=size,
        available=not problem,
        problem=problem,
        complete=is_zim or facts.is_read,
        indexed=share,
        embedder=facts.embedder,
        source=str(source) if facts.source else "",
        skipped_count=skipped,
        unreachable_count=unreachable,
        protected_count=protected,
    )


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:  # an import has just replaced it
        return 0
