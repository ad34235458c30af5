"""What readers produce and searches return."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from knowledge_base.tables.model import Table

if TYPE_CHECKING:
    from knowledge_base.readers.tables import Draft

SECTION_BREAK = "\n\n"


@dataclass(frozen=True)
class Section:
    text: str  # plain text, one paragraph, list item or table row a line
    heading: str = ""  # empty for the opening
    page: int | None = None
    is_ocr: bool = False  # read from a picture, so single characters may be wrong
    # Until they become the article's tables: the lines that are rows, each with its draft and its row there.
    rows: "tuple[tuple[int, Draft, int], ...]" = field(default=(), repr=False, compare=False)


@dataclass(frozen=True)
class Article:
    title: str
    sections: tuple[Section, ...]
    links: tuple[str, ...] = ()  # titles of other articles, in order of first appearance
    url: str = ""
    is_disambiguation: bool = False
    library: str = ""  # set once the article is read from a library
    date: str = ""  # ISO, where the document states when it was written
    unread: tuple[tuple[int, str], ...] = ()  # the pages that could not be read, each with its reason
    folder: str = ""  # where its file lies inside the added folder, such as "Clients/Birchwell"
    revision: int = 0  # of a wiki page; where a dump repeats the page, the highest is kept
    # On their way into a library. `Collection.tables` reads them back, as few callers want them.
    tables: tuple[Table, ...] = field(default=(), repr=False, compare=False)

    @cached_property
    def text(self) -> str:
        """The whole article, with each heading on its own line. Every quote is a substring of it."""
        return SECTION_BREAK.join(_with_heading(section) for section in self.sections)

    def section_of(self, quote: str) -> Section | None:
        return next((section for section in self.sections if quote in section.text), None)


@dataclass(frozen=True)
class Redirect:
    title: str
    target: str


@dataclass(frozen=True)
class Hit:
    title: str
    text: str  # the matching passage: whole sentences from one section, a substring of the article's text
    library: str
    score: float


def _with_heading(section: Section) -> str:
    return f"{section.heading}\n{section.text}" if section.heading else section.text
