"""Where a library's text came from."""

from contextlib import closing
from pathlib import Path

from app.libraries.manage import SAMPLE, folder_of, list_libraries
from knowledge_base.storage import inventory
from knowledge_base.storage.database import connect
from knowledge_base.storage.shelf import LibraryInfo

# As Kiwix's archives name their makers.
_WIKIMEDIA = ("wikipedia", "wikibooks", "wikiquote", "wikisource", "wikivoyage", "wiktionary")


def is_public(library: LibraryInfo) -> bool:
    """Whether it holds a published encyclopedia and nothing else. In doubt it does not."""
    if library.name == SAMPLE:
        return True
    if not library.available:
        return False
    if library.kind == "zim":
        from knowledge_base.storage.zim import Zim

        return Zim(Path(library.source)).metadata("Creator").lower() in _WIKIMEDIA
    # Only Wikimedia's dumps get a licence. A second file could be anything.
    with closing(connect(folder_of(library.name))) as connection:
        (files,) = connection.execute("SELECT count(*) FROM parts").fetchone()
    return library.kind in ("mediawiki", "enterprise") and bool(library.licence) and files == 1


def library_reading(path: Path) -> str:
    """The name of a library that has this file as a source, if any has."""
    path = path.resolve()
    for library in list_libraries():
        if library.available:
            with closing(connect(folder_of(library.name))) as connection:
                if Path(library.source) == path or inventory.parts_under(connection, path):
                    return library.name
    return ""
