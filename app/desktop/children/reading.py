"""The process that searches and reads for the user, so that the sources stay open while the model works."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from app.errors import FootnoteError
from knowledge_base.articles import Article, Hit, Section

if TYPE_CHECKING:
    from knowledge_base.collection import Collection

# A whole book can be one article, and laying it out at once would freeze the window.
_PART_LENGTH = 60_000
_PARAGRAPH = re.compile(r"[^\n]{1,3000}(?=\s|$)|[^\n]{1,3000}")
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


@dataclass(frozen=True)
class Paragraph:
    text: str
    is_heading: bool = False
    mark: tuple[int, int] = (0, 0)  # the part of the text that belongs to the quote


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


def shelf_state() -> object:
    """Changes when open libraries have to be opened again, whichever instance changed them."""
    from app import libraries

    listed = [(one.name, one.source, one.available) for one in libraries.list_libraries()]
    return listed, libraries.missing_search_models()


def search(query: str, names: tuple[str, ...]) -> list[Hit]:
    return _collection(names).search(query, _MOST_HITS)


def read(place: Place) -> Sheet:
    collection = _collection((place.library,) if place.library else ())
    if (article := collection.read(place.title, place.library)) is None:
        raise FootnoteError(f"“{place.title}” is not in this library. Search for it instead.")
    holders = [section for section in article.sections if place.quote and place.quote in section.text]
    cited = max(holders, key=lambda one: (one.page == place.page, one.heading == place.section), default=None)
    paragraphs = list(_paragraphs(article, cited, place.quote))
    marked = next((at for at, paragraph in enumerate(paragraphs) if paragraph.mark[1]), 0)
    focus = marked if place.paragraph is None else place.paragraph
    starts = _part_starts(paragraphs)
    *before, start = [at for at in starts if at <= focus]
    following = next((at for at in starts if at > focus), None)
    info = next(one for one in collection.libraries if one.name == article.library)
    return Sheet(
        article.title,
        article.library,
        tuple(filter(None, [_whereabouts(cited), f"Library: {info.name}", info.date, info.licence])),
        tuple(paragraphs[start:following]),
        focus - start,
        before[-1] if before else None,
        following,
        tuple((paragraph.text, at) for at, paragraph in enumerate(paragraphs) if paragraph.is_heading),
        () if following else article.links[:_MOST_LINKS],
        cited is not None,
    )


def _whereabouts(section: Section | None) -> str:
    if section is None:
        return ""
    parts = [
        section.heading and f"Section: {section.heading}",
        f"Page {section.page}" if section.page else "",
    ]
    return " · ".join(filter(None, parts)) or "Opening section"


def _paragraphs(article: Article, cited: Section | None, quote: str) -> Iterator[Paragraph]:
    page = None
    for section in article.sections:
        if section.page not in (None, page):
            page = section.page
            yield Paragraph(f"Page {page}", is_heading=True)
        if section.heading:
            yield Paragraph(section.heading, is_heading=True)
        begin = section.text.index(quote) if section is cited else -len(quote)
        for line in _PARAGRAPH.finditer(section.text):
            first, last = max(begin, line.start()), min(begin + len(quote), line.end())
            mark = (first - line.start(), last - line.start()) if first < last else (0, 0)
            yield Paragraph(line[0], mark=mark)


def _part_starts(paragraphs: list[Paragraph]) -> list[int]:
    starts, length = [0], 0
    for at, paragraph in enumerate(paragraphs):
        if length > _PART_LENGTH:
            starts.append(at)
            length = 0
        length += max(len(paragraph.text), 100)
    return starts


def _collection(names: tuple[str, ...]) -> "Collection":
    global _shelf
    from app.libraries import open_collection

    if (now := shelf_state()) != _shelf or len(_collections) > _MOST_OPEN:
        while _collections:
            _collections.popitem()[1].close()
        _shelf = now
    if names not in _collections:
        _collections[names] = open_collection(names)
    return _collections[names]
