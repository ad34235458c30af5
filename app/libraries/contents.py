"""The documents of a library: listing them, keeping them in step with their files, and forgetting them."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from app.errors import FootnoteError
from app.libraries.manage import ImportSummary, build_index, folder_of, reporter, shelf
from app.system.home import kept_calls_path
from app.system.progress import Report, ignore
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.readers import Skipped, open_source
from knowledge_base.readers.passwords import AskPassword
from knowledge_base.storage import inventory
from knowledge_base.storage.database import Facts, connect, part_sources
from knowledge_base.storage.inventory import Document
from knowledge_base.storage.shelf import describe
from knowledge_base.storage.store import Store

# For each library that was found in step, what its files and its facts looked like then.
_in_step: dict[Path, int] = {}


@dataclass(frozen=True)
class Contents:
    documents: tuple[Document, ...]
    skipped: tuple[Skipped, ...]


def library_contents(name: str, limit: int = -1, containing: str = "") -> Contents:
    """Up to `limit` documents and as many skips, whose title or file name contains the given text."""
    with closing(connect(folder_of(name))) as connection:
        return Contents(
            tuple(inventory.documents(connection, limit, containing)),
            inventory.skipped(connection, limit, containing),
        )


def original_of(name: str, title: str) -> Path | None:
    """The user's own file behind a document. An address inside a dump or an export never counts."""
    from knowledge_base.readers.documents import SUFFIXES

    with closing(connect(folder_of(name))) as connection:
        path = inventory.file_of(connection, title)
    return path if path and path.suffix.lower() in SUFFIXES else None


def refresh_library(name: str, report: Report = ignore, ask: AskPassword | None = None) -> ImportSummary:
    """Take in the changes to all that was added to a library. What cannot be reached keeps its text."""
    from knowledge_base.importing import import_text, note_unreachable
    from knowledge_base.readers.errors import UnreadableFile

    folder = folder_of(name)
    read = unchanged = dropped = 0
    with shelf().lock(folder.name):
        with closing(Store(folder)) as store:
            for path in _sources(store):
                if not path.exists():
                    note_unreachable(store, path)
                    continue
                advance = reporter(report, f"Reading {folder.name}", "bytes")
                try:
                    with open_source(path, may_be_empty=True, ask=ask) as source:
                        changes = import_text(store, source, path, advance, stays_complete=True)
                except UnreadableFile:
                    if store.facts.kind != "documents":
                        raise
                    continue  # it is listed as skipped, as it would be in a folder
                read, unchanged = read + changes.read, unchanged + changes.unchanged
                dropped += changes.dropped
            skipped = inventory.skipped(store.connection)
        build_index(folder, report)
    return ImportSummary(describe(folder), skipped, read, unchanged, dropped)


def needs_refresh(name: str) -> bool:
    """Whether `refresh_library` has work to do now. Cheap to ask often, as it reads no file twice."""
    from knowledge_base.importing import is_in_step
    from knowledge_base.readers.folders import signature

    folder = folder_of(name)
    with closing(Store(folder)) as store:
        sources = _sources(store)
        state = hash((store.facts, *map(signature, sources)))
        # Only at the first look, as a damaged search model would leave the vectors missing for good.
        was_cut_short = folder not in _in_step and bool(sources) and _has_loose_ends(store.facts)
        _in_step.setdefault(folder, 0)
        if not was_cut_short and (
            _in_step[folder] == state or all(is_in_step(store, one) for one in sources)
        ):
            _in_step[folder] = state
            return False
    try:
        with shelf().lock(folder.name):
            return True
    except KnowledgeBaseError:  # another process is at it
        return False


def forget_documents(name: str, paths: Sequence[Path] = ()) -> int:
    """Erase the text of these files and folders, or of all that is out of reach. Returns how many files."""
    from knowledge_base.importing import forget_parts

    folder = folder_of(name)
    with shelf().lock(folder.name):
        with closing(Store(folder)) as store:
            part_ids = set() if paths else set(inventory.unreachable_parts(store.connection))
            for path in paths:
                # Files behind a link are stored under the link, and an added path under its real name.
                spellings = (path.expanduser().absolute(), path.expanduser().resolve())
                if not (
                    found := [
                        id_ for one in spellings for id_ in inventory.parts_under(store.connection, one)
                    ]
                ):
                    raise FootnoteError(
                        f"{folder.name} holds nothing from {path}. Choose one of its documents.",
                        "list_documents",
                        folder.name,
                    )
                part_ids.update(found)
            forget_parts(store, sorted(part_ids))
        build_index(folder, ignore)
    kept_calls_path().unlink(missing_ok=True)
    return len(part_ids)


def _has_loose_ends(facts: Facts) -> bool:
    lacks_vectors = bool(facts.embedder) and facts.vectors < facts.passages
    return facts.has_stale_words or facts.has_stale_vectors or lacks_vectors


def _sources(store: Store) -> list[Path]:
    """A ZIM and an export have no files to follow."""
    return [path for path in map(Path, part_sources(store.connection)) if path.is_absolute()]
