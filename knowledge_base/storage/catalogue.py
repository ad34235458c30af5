"""A library's own list: each document once, with its kind of file, its folder and its date."""

import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath

from knowledge_base.storage.database import read_facts
from knowledge_base.text import storable
from knowledge_base.text.terms import terms

# What one file of each kind is called, and its extensions. A mailbox may have none.
KINDS = {
    "PDF": ".pdf",
    "Word file": ".docx .docm .doc .odt .rtf",
    "spreadsheet": ".xlsx .xlsm .xls .ods .csv .tsv",
    "presentation": ".pptx .pptm .ppsx .odp",
    "mail": ".eml .emlx .msg .mbox .mbx .",
    "picture": ".png .jpg .jpeg .tif .tiff .webp .bmp",
    "web page": ".html .htm .xhtml",
    "text file": ".txt .text .rst .md .markdown .org .json",
    "calendar": ".ics .ical",
    "book": ".epub",
}
_KIND_OF = {suffix: kind for kind, suffixes in KINDS.items() for suffix in suffixes.split()}


@dataclass(frozen=True, slots=True)
class Entry:
    id: int
    title: str
    library: str
    folder: str
    kind: str  # a key of KINDS; empty for an article of a dump
    date: str  # ISO, perhaps only a year or a month; empty where there is none
    is_file_date: bool  # the document has no date of its own, so this is when its file last changed
    passages: int
    has_tables: bool


def entries(connection: sqlite3.Connection, library: str) -> list[Entry]:
    are_files = read_facts(connection).kind == "documents"
    files = {
        id_: (_KIND_OF.get(PurePosixPath(key).suffix.lower() or ".", ""), _day_of_change(fingerprint))
        for id_, key, fingerprint in connection.execute("SELECT id, key, fingerprint FROM parts")
        if are_files
    }
    rows = connection.execute(
        """SELECT id, part, title, folder, date, last_passage - first_passage + 1,
            EXISTS (SELECT 1 FROM tables WHERE article = a.id) FROM articles a"""
    )
    found = []
    for id_, part, title, folder, own_date, passages, has_tables in rows:
        kind, changed = files.get(part, ("", ""))
        day, is_file_date = own_date[:10] or changed, bool(changed and not own_date)
        found.append(Entry(id_, title, library, folder, kind, day, is_file_date, passages, bool(has_tables)))
    return found


def named_for(connection: sqlite3.Connection, topic: str) -> set[int]:
    """The ids of the documents whose title and folders hold every word of the topic, in any inflection."""
    return _holding(connection, topic, "title: ")


def mentioning(connection: sqlite3.Connection, topic: str) -> set[int]:
    """The same, where a passage may hold some of the words."""
    return _holding(connection, topic, "")


def _holding(connection: sqlite3.Connection, topic: str, column: str) -> set[int]:
    stems = terms(storable(topic), read_facts(connection).language or "en")
    if not stems:
        return set()
    phrases = " AND ".join('"' + stem.replace('"', '""') + '"' for stem in stems)
    query = """SELECT DISTINCT article FROM passages
        WHERE id IN (SELECT rowid FROM passage_terms WHERE passage_terms MATCH ?)"""
    return {id_ for (id_,) in connection.execute(query, [f"{column}({phrases})"])}


def _day_of_change(fingerprint: str) -> str:
    """A fingerprint begins with the file's size and its time in nanoseconds."""
    with suppress(IndexError, ValueError, OverflowError, OSError):
        return date.fromtimestamp(int(fingerprint.split(":")[1]) / 1e9).isoformat()
    return ""
