"""The process that searches and reads for the user, so that the sources stay open while the model works."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from app.agent.runs import TableQuery
from app.desktop.children.paragraphs import Paragraph, paragraphs_of, quoted_lines
from app.errors import FootnoteError
from knowledge_base.articles import Article, Hit, Section
from knowledge_base.readers.passwords import PasswordWanted
from knowledge_base.storage import memory
from knowledge_base.tables.model import Table
from knowledge_base.text import fold, words

if TYPE_CHECKING:
    from knowledge_base.collection import Collection
    from knowledge_base.readers.documents.pdf.preview import PageImage

# A whole book can be one article, and laying it out at once would freeze the window.
_PART_LENGTH = 60_000
_PAGE_PIXELS = 1500
MOST_MATCHES = 5000
_MOST_HITS = 12
_MOST_LINKS = 60
_MOST_OPEN = 3  # each collection holds its own copy of the search models

_shelf: object = None
_collections: "dict[tuple[str, ...], Collection]" = {}


@dataclass(frozen=True)
class Place:
    """Somewhere in an article: at a quote, or at a paragraph by its number."""

    title: str
    library: str = ""
    quote: str = ""
    section: str = ""
    page: int | None = None
    paragraph: int | None = None
    queries: tuple[TableQuery, ...] = ()  # of the answer that leads here
    question: str = ""  # with the answer, it tells which cell of a row decided
    answer: str = ""


@dataclass(frozen=True)
class TableSpot:
    """Where the table view opens."""

    names: tuple[str, ...]  # of all the document's tables
    number: int = 0
    row: int | None = None
    column: str = ""
    query: str = ""
    is_wanted: bool = False  # more than the text


@dataclass(frozen=True)
class Match:
    paragraph: int
    piece: int  # which cell, in a table
    span: tuple[int, int]  # in UTF-16 units, as Qt counts


@dataclass(frozen=True)
class Original:
    """The user's file that an article was read from."""

    path: Path
    is_there: bool
    page: int = 0  # the one to show; 0 where the file cannot be shown as pages


@dataclass(frozen=True)
class Sheet:
    """The part of an article that holds a place."""

    title: str
    library: str
    facts: tuple[str, ...]  # the quote's section and page, then the library, its date and its licence
    paragraphs: tuple[Paragraph, ...]
    focus: int  # which of them to scroll to
    previous: int | None  # the paragraphs at which the parts on either side begin
    following: int | None
    contents: tuple[tuple[str, int], ...]
    links: tuple[str, ...]
    has_quote: bool
    start: int = 0  # the number of its first paragraph in the article
    is_ocr: bool = False  # the quote, or without one any of the article, was read from a picture
    original: Original | None = None
    table: TableSpot | None = None


def shelf_state() -> object:
    """Changes when open libraries have to be opened again, whichever instance changed them."""
    from app import libraries

    listed = [(one.name, one.source, one.available) for one in libraries.list_libraries()]
    return listed, libraries.missing_search_models(), memory.held()


def search(query: str, names: tuple[str, ...]) -> list[Hit]:
    return _collection(names).search(query, _MOST_HITS)


def hold(image: memory.Image | None) -> None:
    """Give this process the files of a private conversation, or take them away."""
    if image:
        memory.hold(image)
    else:
        memory.release()
        _close_collections()


def read(place: Place) -> Sheet:
    collection, article = _article(place)
    holders = [section for section in article.sections if place.quote and place.quote in section.text]
    cited = max(holders, key=lambda one: (one.page == place.page, one.heading == place.section), default=None)
    tables = collection.tables(article.title, article.library)
    paragraphs = list(paragraphs_of(article, tables, cited, place.quote))
    marked = (at for at, paragraph in enumerate(paragraphs) if any(one.mark[1] for one in paragraph.pieces))
    focus = next(marked, 0) if place.paragraph is None else place.paragraph
    starts = _part_starts(paragraphs)
    *before, start = [at for at in starts if at <= focus]
    following = next((at for at in starts if at > focus), None)
    info = next(one for one in collection.libraries if one.name == article.library)
    folder = article.folder and f"Folder: {article.folder}"
    facts = [_whereabouts(cited), f"Library: {info.name}", folder, article.date or info.date, info.licence]
    return Sheet(
        article.title,
        article.library,
        tuple(filter(None, facts)),
        tuple(paragraphs[start:following]),
        focus - start,
        before[-1] if before else None,
        following,
        tuple((paragraph.text, at) for at, paragraph in enumerate(paragraphs) if paragraph.is_heading),
        () if following else article.links[:_MOST_LINKS],
        cited is not None,
        start,
        cited.is_ocr if cited else any(section.is_ocr for section in article.sections),
        _original(article, (cited.page if cited else place.page) or 1) if info.kind != "zim" else None,
        _spot(article, tables, place, cited) if tables else None,
    )


def find(place: Place, text: str) -> list[Match]:
    """Where the text stands in the whole article, whatever its case and spacing."""
    if not text.strip():
        return []
    pattern = re.compile(r"\s+".join(map(re.escape, text.split())), re.IGNORECASE)
    collection, article = _article(place)
    tables = collection.tables(article.title, article.library)
    matches = (
        Match(at, number, (_units(piece.text[: found.start()]), _units(piece.text[: found.end()])))
        for at, paragraph in enumerate(paragraphs_of(article, tables))
        for number, piece in enumerate(paragraph.pieces)
        for found in pattern.finditer(piece.text)
    )
    return list(islice(matches, MOST_MATCHES))


def tables_of(title: str, library: str) -> tuple[Table, ...]:
    return _collection((library,)).tables(title, library)


def render(path: Path, page: int, quote: str, passwords: Sequence[str]) -> "PageImage | PasswordWanted":
    from knowledge_base.readers.documents.pdf.preview import PasswordNeeded, render_page

    try:
        return render_page(path, page, quote, _PAGE_PIXELS, passwords)
    except PasswordNeeded:
        return PasswordWanted(path.name)


def _article(place: Place) -> tuple["Collection", Article]:
    collection = _collection((place.library,) if place.library else ())
    if (article := collection.read(place.title, place.library)) is None:
        raise FootnoteError(f"“{place.title}” is not in this library. Search for it instead.")
    return collection, article


def _spot(article: Article, tables: Sequence[Table], place: Place, cited: Section | None) -> TableSpot:
    from app.libraries.tables import table_names

    spot = TableSpot(tuple(table_names(article.title, tables)))
    queries = [one for one in place.queries if (one.title, one.library) == (article.title, article.library)]
    lines = quoted_lines(article, cited, place.quote) if cited else []
    for number, table in enumerate(tables):
        query = next((one.query for one in queries if one.table == number), "")
        # A passage that a search found spans several rows, and is better read as text.
        if len(lines) == 1 and lines[0] in table.lines and len(table.columns) > 1:
            row = table.lines.index(lines[0])
            column = _deciding_column(table, row, place)
            return replace(spot, number=number, row=row, column=column, query=query, is_wanted=True)
        if query and not place.quote:
            return replace(spot, number=number, query=query, is_wanted=True)
    rows = sum(len(table.lines) for table in tables)
    return replace(spot, is_wanted=not place.quote and rows > 0.7 * article.text.count("\n"))


def _deciding_column(table: Table, row: int, place: Place) -> str:
    """The one whose cell the answer gives, and the question did not."""
    given = set(words(fold(place.answer))) - set(words(fold(place.question)))
    cells = {column.name: set(words(fold(column.texts[row]))) for column in table.columns}
    best = max(cells, key=lambda name: (len(cells[name] & given) / (len(cells[name]) or 1), len(cells[name])))
    return best if cells[best] & given else ""


def _original(article: Article, page: int) -> Original | None:
    from app.libraries.contents import original_of

    if not article.url.startswith("file:") or not (path := original_of(article.library, article.title)):
        return None
    from knowledge_base.readers.documents.images import SUFFIXES as PICTURES

    has_pages = path.is_file() and path.suffix.lower() in (".pdf", *PICTURES)
    return Original(path, path.is_file(), page if has_pages else 0)


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _whereabouts(section: Section | None) -> str:
    if section is None:
        return ""
    parts = [
        section.heading and f"Section: {section.heading}",
        f"Page {section.page}" if section.page else "",
    ]
    return " · ".join(filter(None, parts)) or "Opening section"


def _part_starts(paragraphs: list[Paragraph]) -> list[int]:
    starts, length = [0], 0
    for at, paragraph in enumerate(paragraphs):
        if length > _PART_LENGTH:
            starts.append(at)
            length = 0
        length += paragraph.weight
    return starts


def _close_collections() -> None:
    while _collections:
        _collections.popitem()[1].close()


def _collection(names: tuple[str, ...]) -> "Collection":
    global _shelf
    from app.libraries import open_collection

    if (now := shelf_state()) != _shelf or len(_collections) > _MOST_OPEN:
        _close_collections()
        _shelf = now
    if names not in _collections:
        _collections[names] = open_collection(names)
    return _collections[names]
