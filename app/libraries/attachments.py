"""Files that are dropped on a conversation, to be asked about."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from app.errors import FootnoteError
from app.libraries.manage import build_index, folder_of, list_libraries, read_source, shelf
from app.system.progress import ignore
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.readers import open_source
from knowledge_base.readers.passwords import AskPassword
from knowledge_base.storage import inventory, memory
from knowledge_base.storage.database import connect, migrate
from knowledge_base.storage.store import Store

DROPPED = "Dropped files"


@dataclass(frozen=True)
class Attached:
    documents: list[tuple[str, str]] = field(default_factory=list)  # library and title
    problems: list[str] = field(default_factory=list)  # the files and pages that were not read
    image: memory.Image | None = None  # of the private library, which holds the documents


def attach(paths: Sequence[Path], ask: AskPassword | None = None) -> Attached:
    """Each file is taken from a library that has it as it is now, or else joins the dropped files."""
    attached, has_read = Attached(), False
    for path in map(Path.resolve, paths):
        try:
            if (folder := _holder_of(path)) is None:
                with shelf().lock(DROPPED, wait=True):
                    folder, has_read = folder_of(read_source(path, DROPPED, ignore, ask).library.name), True
            _collect(attached, folder, path)
        except (FootnoteError, KnowledgeBaseError) as error:
            attached.problems.append(str(error))
    if has_read:
        with shelf().lock(DROPPED, wait=True):
            build_index(folder_of(DROPPED), ignore)
    return attached


def attach_privately(
    paths: Sequence[Path], earlier: memory.Image | None, ask: AskPassword | None = None
) -> Attached:
    """The files join those of the earlier image, in a library that exists in memory alone."""
    from knowledge_base.importing import import_text

    attached, held = Attached(), memory.hold(earlier)
    try:
        with closing(Store(memory.FOLDER)) as store:
            migrate(store.connection, memory.NAME)
            for path in map(Path.resolve, paths):
                try:
                    with open_source(path, ask=ask) as source:
                        import_text(store, source, path, lambda done, total: None)
                    _collect(attached, memory.FOLDER, path)
                except KnowledgeBaseError as error:
                    attached.problems.append(str(error))
        build_index(memory.FOLDER, ignore)
        return Attached(attached.documents, attached.problems, held.image())
    finally:
        memory.release()


def _holder_of(path: Path) -> Path | None:
    with open_source(path) as source:
        part = source.parts()[0]
    for library in list_libraries():
        if library.kind == "documents" and library.available:
            folder = folder_of(library.name)
            with closing(connect(folder)) as connection:
                stored = inventory.parts_under(connection, path)
                current = [id_ for id_, fingerprint in stored.items() if part.is_same_file(fingerprint)]
                if inventory.titles_of(connection, current):
                    return folder
    return None


def _collect(attached: Attached, folder: Path, path: Path) -> None:
    with closing(connect(folder)) as connection:
        part_ids = list(inventory.parts_under(connection, path))
        attached.documents.extend((folder.name, title) for title in inventory.titles_of(connection, part_ids))
        skipped = inventory.skipped_of(connection, part_ids)
    attached.problems.extend(f"Skipped {one.name}: {one.reason}." for one in skipped)
