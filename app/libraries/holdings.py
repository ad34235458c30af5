"""What several libraries hold, as one list."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from app.system.progress import counted
from knowledge_base.storage import catalogue
from knowledge_base.storage.catalogue import Entry
from knowledge_base.storage.database import connect
from knowledge_base.storage.shelf import LibraryInfo, describe

_MOST_ARTICLES = 100_000


@dataclass(frozen=True)
class Holdings:
    libraries: tuple[LibraryInfo, ...]
    folders: tuple[Path, ...]  # of those libraries
    others: tuple[LibraryInfo, ...]  # that were not listed
    entries: tuple[Entry, ...]  # the newest first, and those without a date last

    def about(self, topic: str) -> tuple[set[Entry], set[Entry]]:
        """Those with the topic in their title or folder, and those with it only in their text."""
        named, mentioning = {}, {}
        for folder in self.folders:
            with closing(connect(folder)) as connection:
                named[folder.name] = catalogue.named_for(connection, topic)
                mentioning[folder.name] = catalogue.mentioning(connection, topic)
        first = {one for one in self.entries if one.id in named[one.library]}
        return first, {one for one in self.entries if one.id in mentioning[one.library]} - first


def holdings_of(folders: Sequence[Path]) -> Holdings:
    """The user's own files. Only where there are none are the articles of a small dump listed instead."""
    available = {library: folder for folder in folders if (library := describe(folder)).available}
    listed = [library for library in available if library.kind == "documents"] or [
        library for library in available if library.kind != "zim" and library.articles <= _MOST_ARTICLES
    ]
    entries = []
    for library in listed:
        with closing(connect(available[library])) as connection:
            entries += catalogue.entries(connection, library.name)
    entries.sort(key=lambda one: (one.folder.casefold(), one.title.casefold()))
    entries.sort(key=lambda one: one.date, reverse=True)
    others = [library for library in available if library not in listed]
    return Holdings(tuple(listed), tuple(available[one] for one in listed), tuple(others), tuple(entries))


def kinds_in_words(entries: Sequence[Entry]) -> str:
    """Such as "5 Word files, 3 PDFs, 1 mail"."""
    counts = Counter(one.kind for one in entries if one.kind)
    return ", ".join(counted(count, kind) for kind, count in counts.most_common())
