"""Adding, opening, indexing, exporting and removing libraries."""

import re
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

from app.errors import NO_ROOM, FootnoteError
from app.libraries.estimates import estimate_index
from app.model_setup.small_models import search_models
from app.system.home import home, kept_calls_path
from app.system.progress import Progress, Report, ignore
from knowledge_base.neural.search_models import ENGLISH_EMBEDDER, SearchModels
from knowledge_base.readers.passwords import AskPassword
from knowledge_base.storage import inventory, memory, transfer
from knowledge_base.storage.database import change_facts, connect, part_sources
from knowledge_base.storage.renaming import rename
from knowledge_base.storage.shelf import LibraryInfo, Shelf, describe, facts_of, source_of
from knowledge_base.storage.zim_files import find_zim

if TYPE_CHECKING:
    from app.libraries.kiwix import Edition
    from knowledge_base.collection import Collection
    from knowledge_base.readers import Skipped

SAMPLE = "sample"
_SAMPLE_ARTICLES = Path(transfer.__file__).parents[1] / "sample" / "articles.jsonl"
_SUFFIXES = re.compile(r"(\.[a-z][a-z0-9]{1,7})?(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)


@dataclass(frozen=True)
class ImportSummary:
    library: LibraryInfo
    skipped: tuple["Skipped", ...] = ()
    files_read: int = 0
    files_unchanged: int = 0
    files_dropped: int = 0


def list_libraries() -> list[LibraryInfo]:
    """The user's libraries, or the sample while there is none."""
    return [describe(folder) for folder in _own_folders() or [_sample(with_vectors=False)]]


def library_info(name: str) -> LibraryInfo:
    return describe(folder_of(name))


def open_collection(names: Sequence[str] = (), models: SearchModels | None = None) -> "Collection":
    """The named libraries, or all that are available. The caller closes it, and may keep `models` loaded."""
    from knowledge_base.collection import Collection

    wanted = list(dict.fromkeys(map(folder_of, names))) or _own_folders() or [_sample(with_vectors=False)]
    infos = {folder: describe(folder) for folder in wanted}
    usable = [folder for folder in wanted if infos[folder].available]
    if len(usable) < (len(wanted) if names else 1):
        broken = next(info for info in infos.values() if not info.available)
        raise _unavailable(broken)
    if any(folder.name == SAMPLE for folder in usable):
        _sample(with_vectors=True)
    return Collection(usable, models or search_models())


def add_library(
    path: Path, name: str | None = None, report: Report = ignore, ask: AskPassword | None = None
) -> ImportSummary:
    """Import, resume or refresh a source. A large ZIM is usable at once and left for `index_library`."""
    path = path.expanduser().resolve()
    zim = find_zim(path)
    is_export = transfer.is_export(path)
    name = name or _name_for(zim or path, transfer.exported_name(path) if is_export else "")
    if name.casefold() == SAMPLE:
        raise FootnoteError(
            f"The name {SAMPLE} belongs to the built-in sample. Rename the file or folder.", "name_library"
        )
    with shelf().lock(name):
        if zim:
            return _add_zim(zim, name, report)
        if is_export:
            return _add_export(path, name, report)
        summary = read_source(path, name, report, ask)
        build_index(folder_of(name), report)
        return replace(summary, library=library_info(name))


def index_library(name: str, report: Report = ignore) -> LibraryInfo:
    """Build whatever is missing of a library's indexes. Vectors need the search models."""
    folder = folder_of(name)
    with shelf().lock(folder.name):
        build_index(_available(folder), report)
    return describe(folder)


def get_library(edition: "Edition", name: str | None = None, report: Report = ignore) -> ImportSummary:
    """Download an edition of Wikipedia and add it. Removing the library deletes the download."""
    from app.libraries.kiwix import download_edition

    name = name or edition.name
    with shelf().lock(name):
        if (folder := shelf().find(name)) and Path(facts_of(folder).source).is_absolute():
            raise _taken(name)
        if folder is None:
            archive = download_edition(edition, home() / "downloads", report)
            folder = shelf().create(name, **_zim_facts(archive) | {"source": archive.name})
        _take_in_download(folder)
        return _index_if_small(folder, report)


def _take_in_download(folder: Path) -> None:
    """Last, and into the finished folder, so that no clean-up after a failure or a crash can reach it."""
    file = facts_of(folder).source
    if (download := home() / "downloads" / file).is_file() and not (folder / file).exists():
        try:
            rename(download, folder / file)
        except PermissionError as error:
            raise FootnoteError(
                f"{download} cannot be moved into its library, perhaps as a virus scanner has it open. "
                "The download is kept, so try again in a while."
            ) from error


def export_library(name: str, destination: Path, report: Report = ignore) -> None:
    folder = _available(folder_of(name))
    if not destination.parent.is_dir() or destination.is_dir():
        raise FootnoteError(f"Cannot write {destination}. Give the path of a file in a folder that exists.")
    if destination.exists() and not transfer.is_export(destination):
        raise FootnoteError(f"{destination} exists and is not an exported library. Choose another file name.")
    with shelf().lock(folder.name):
        try:
            transfer.export(folder, destination, reporter(report, f"Exporting {folder.name}", "bytes"))
        except OSError as error:
            # The usual advice for a full disk, to move the data folder, would not help here.
            if error.errno not in NO_ROOM:
                raise
            raise FootnoteError(
                f"There is no room for {destination}. Free some space there, or choose another drive; "
                "FAT32 takes no file over 4 GB."
            ) from error


def remove_library(name: str) -> None:
    """Delete what Footnote stores for a library. A file that the user brought stays."""
    folder = folder_of(name)
    if folder.name == SAMPLE:
        raise FootnoteError("The sample is built in. It steps aside as soon as you add a library.")
    with shelf().lock(folder.name):
        shelf().delete(folder.name)
    kept_calls_path().unlink(missing_ok=True)


def discard_unfinished_transfers() -> None:
    shelf().sweep()


def read_source(path: Path, name: str, report: Report, ask: AskPassword | None = None) -> ImportSummary:
    from knowledge_base.importing import import_text
    from knowledge_base.readers import open_source
    from knowledge_base.storage.store import Store

    existing = shelf().find(name)
    if existing and facts_of(existing).kind == "zim":
        raise _taken(name)
    with open_source(path, may_be_empty=bool(existing and path in _sources(existing)), ask=ask) as source:
        folder = existing or shelf().create(name, kind=source.info.kind, source=str(path))
        try:
            with closing(Store(folder)) as store:
                changes = import_text(store, source, path, reporter(report, f"Reading {name}", "bytes"))
                skipped = inventory.skipped(store.connection)
        finally:
            # An empty library would only push the sample aside.
            if is_empty := not existing and not facts_of(folder).articles:
                shelf().delete(name)
    if is_empty:
        why = f" ({skipped[0].name}: {skipped[0].reason})" if skipped else ""
        raise FootnoteError(f"{path.name} holds no text that Footnote can read{why}. Check the path.")
    return ImportSummary(describe(folder), skipped, changes.read, changes.unchanged, changes.dropped)


def _add_zim(path: Path, name: str, report: Report) -> ImportSummary:
    from knowledge_base.importing import drop_outdated_index
    from knowledge_base.storage.store import Store
    from knowledge_base.storage.zim import Zim

    facts = _zim_facts(path)
    if (folder := shelf().find(name)) is None:
        return _index_if_small(shelf().create(name, **facts), report)
    if facts_of(folder).zim_uuid != facts["zim_uuid"]:
        raise _taken(name)
    with closing(Store(folder)) as store:
        change_facts(store.connection, source=str(path))
        drop_outdated_index(store, Zim(path))
    return _index_if_small(folder, report)


def _add_export(path: Path, name: str, report: Report) -> ImportSummary:
    if (existing := shelf().find(name)) and facts_of(existing).export_id != transfer.export_id(path):
        raise _taken(name)
    if not existing:
        with shelf().staging(name) as folder:
            transfer.unpack(path, folder, reporter(report, f"Unpacking {name}", "bytes"))
    return ImportSummary(
        library_info(name), files_read=int(not existing), files_unchanged=int(bool(existing))
    )


def _zim_facts(path: Path) -> dict[str, object]:
    from knowledge_base.storage.zim import Zim

    zim = Zim(path)
    return {
        "kind": "zim",
        "source": str(path),
        "language": zim.language,
        "date": zim.metadata("Date"),
        "licence": zim.licence,
        "zim_uuid": zim.uuid,
        "zim_articles": zim.article_count,
    }


def _index_if_small(folder: Path, report: Report) -> ImportSummary:
    if estimate_index(describe(folder)).is_brief:
        build_index(folder, report)
    with closing(connect(folder)) as connection:
        return ImportSummary(describe(folder), inventory.skipped(connection), files_read=1)


def build_index(folder: Path, report: Report) -> None:
    from knowledge_base.importing import embed_passages, erase_deleted, index_zim
    from knowledge_base.storage.store import Store
    from knowledge_base.storage.zim import Zim

    models = search_models()
    with closing(Store(folder)) as store:
        if store.facts.kind == "zim" and not store.facts.is_read:
            zim = Zim(source_of(folder, store.facts))
            index_zim(store, zim, models, reporter(report, f"Indexing {folder.name}", "entries"))
        erase_deleted(store)
        embed_passages(store, models, reporter(report, f"Embedding {folder.name}", "passages"))


def _sample(*, with_vectors: bool) -> Path:
    """Built on first use, and again when a release changes its text."""
    folder = home() / "libraries" / SAMPLE
    stamp = folder / f"text-{zlib.crc32(_SAMPLE_ARTICLES.read_bytes())}"
    if not stamp.exists():
        with shelf().lock(SAMPLE, wait=True):
            if not stamp.exists():
                if folder.exists():
                    shelf().delete(SAMPLE)
                read_source(_SAMPLE_ARTICLES, SAMPLE, ignore)
                stamp.touch()
    if with_vectors and describe(folder).indexed < 1 and search_models().find(ENGLISH_EMBEDDER):
        with shelf().lock(SAMPLE, wait=True):
            build_index(folder, ignore)
    return folder


def _name_for(path: Path, exported_as: str) -> str:
    """The library that this source went into before, else a free name made from the file's."""
    sources = {folder.name: _sources(folder) for folder in _own_folders()}
    if known := next((name for name, paths in sources.items() if path in paths), None):
        return known
    for name, paths in sources.items() if find_zim(path) else ():
        if any(old.name == path.name and not old.exists() for old in paths):
            return name  # the archive has moved
    stem = exported_as or (path.name if path.is_dir() else _SUFFIXES.sub("", path.name))
    stem = re.sub(r"[^\w .+-]+", "-", stem)[:70].strip(" .+-") or "library"
    for name in chain([stem], (f"{stem}-{number}" for number in count(2))):
        if name.casefold() == SAMPLE:
            continue
        if (folder := shelf().find(name)) is None or (exported_as and describe(folder).available):
            break
    return name


def _sources(folder: Path) -> set[Path]:
    if not (latest := describe(folder).source):
        return set()
    with closing(connect(folder)) as connection:
        return {Path(latest), *map(Path, part_sources(connection))}


def folder_of(name: str) -> Path:
    if name.casefold() == SAMPLE:
        return _sample(with_vectors=False)
    if name == memory.NAME:
        if not memory.held():
            raise FootnoteError("The files of a private conversation are not kept. Drop them on it again.")
        return memory.FOLDER
    if folder := shelf().find(name):
        return folder
    if known := ", ".join(folder.name for folder in _own_folders()):
        raise FootnoteError(f"There is no library named {name!r}. Choose from: {known}.")
    raise FootnoteError(f"There is no library named {name!r}. Add one first.", "add_library")


def _available(folder: Path) -> Path:
    if not (info := describe(folder)).available:
        raise _unavailable(info)
    return folder


def _unavailable(info: LibraryInfo) -> FootnoteError:
    return FootnoteError(f"The library {info.name} is unavailable. {info.problem}", info.remedy, info.name)


def _own_folders() -> list[Path]:
    return [home() / "libraries" / name for name in shelf().names() if name != SAMPLE]


def shelf() -> Shelf:
    return Shelf(home() / "libraries")


def _taken(name: str) -> FootnoteError:
    return FootnoteError(
        f"Another library is named {name}. Remove it, or give this one another name.", "name_library"
    )


def reporter(report: Report, label: str, unit: str) -> Callable[[int, int], None]:
    return lambda done, total: report(Progress(label, done, total, unit))
