"""Tells headings by their type, and cuts each page into sections at them."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from knowledge_base.articles import Section
from knowledge_base.readers.documents.layout.hyphens import join_lines
from knowledge_base.readers.documents.layout.page import Page
from knowledge_base.readers.documents.layout.paragraphs import Paragraph
from knowledge_base.readers.tables import reworded, section_of

_LONGEST_HEADING = 120
_DEEPEST_PATH = 2
_MOST_STACKED = 3
_NUMBERED = re.compile(r"\d{1,2}(?:\.\d{1,2})*\.? ")
# A heading cannot be quoted, so a bold line that states something stays text.
_STATEMENT = re.compile(
    r"[.,;!。]$|: .*\d|[$£€¥%@☐☒¹²³]|\d[.,]\d{2,3}\b|\d{3,}-|^[•(]|^(?:Table|Figure|Fig\.) \d"
)
_WORD = re.compile(r"[^\W\d]{2}")
Rank = tuple[int, int, bool]  # the smaller, the higher the heading


@dataclass
class ReadPage:
    page: Page
    paragraphs: list[Paragraph]
    body_size: float


def sections_of(pages: list[ReadPage], finished: Callable[[str], str]) -> list[Section]:
    for read in pages:
        read.paragraphs = _with_whole_headings(read)
    flow = [(read, paragraph) for read in pages for paragraph in read.paragraphs]
    ranks = [_rank(paragraph, read) for read, paragraph in flow]
    _demote(ranks, [paragraph for _, paragraph in flow])
    remaining = iter(ranks)
    sections = []
    path: list[tuple[Rank, str]] = []
    for read in pages:
        parts = [(_heading(path), list(read.page.heads))]
        for paragraph, rank in zip(read.paragraphs, remaining, strict=False):
            if rank is None:
                parts[-1][1].append(reworded(paragraph.row, paragraph.text))
            else:
                name = paragraph.text.rstrip(": ")
                path = [
                    *(entry for entry in path if entry[0] < rank and _may_hold(entry[1], name)),
                    (rank, name),
                ]
                parts.append((_heading(path), []))
        ([part for part in parts if part[1]] or parts)[-1][1].extend(read.page.feet)
        for heading, texts in parts:
            lines = [reworded(text, line) for text in texts for line in finished(text).splitlines()]
            if lines:
                sections.append(section_of(lines, finished(heading), read.page.number, read.page.is_ocr))
    return sections


def _with_whole_headings(read: ReadPage) -> list[Paragraph]:
    """Large type wraps long before the margin."""
    whole: list[Paragraph] = []
    for paragraph in read.paragraphs:
        if (
            whole
            and whole[-1].size == paragraph.size > 1.3 * read.body_size
            and _is_directly_below(whole[-1], paragraph)
            and _rank(whole[-1], read) == _rank(paragraph, read) is not None
            and not read.page.is_ocr
        ):
            text, lines = join_lines([whole[-1].text, paragraph.text]), whole[-1].lines + paragraph.lines
            whole[-1] = replace(whole[-1], text=text, lines=lines)
        else:
            whole.append(paragraph)
    return whole


def _is_directly_below(above: Paragraph, paragraph: Paragraph) -> bool:
    return 0 < paragraph.baseline - above.baseline < (1.25 * above.lines + 0.3) * above.size


def _may_hold(outer: str, heading: str) -> bool:
    """2.1 lies under 2 or "Chapter 2", and not under whatever larger heading came last."""
    number = _NUMBERED.match(heading)
    if not number or "." not in number[0].strip(". "):
        return True
    found = re.search(r"\d+(?:\.\d+)*", outer)
    return found is not None and heading.startswith(f"{found[0]}.")


def _heading(path: list[tuple[Rank, str]]) -> str:
    return ": ".join(name for _, name in path[-_DEEPEST_PATH:])


def _rank(paragraph: Paragraph, read: ReadPage) -> Rank | None:
    text, scale = paragraph.text, paragraph.size / read.body_size
    number = _NUMBERED.match(text)
    name = text[number.end() :] if number else text
    is_large = scale > (1.3 if read.page.is_ocr else 1.12)
    if (
        not (is_large or (paragraph.is_bold and scale > 0.95))
        or len(text) > _LONGEST_HEADING
        or paragraph.lines > (3 if is_large else 2)
        or _STATEMENT.search(name)
        or not _WORD.search(name)
        or "\ufdd0" in text
    ):
        return None
    depth = number[0].strip(". ").count(".") if number else 0
    # Sizes that were measured in a picture are too rough to tell levels apart.
    return (-1 if read.page.is_ocr else -round(paragraph.size), depth, not text.isupper())


def _demote(ranks: list[Rank | None], flow: list[Paragraph]) -> None:
    """Leave as text the document's title, and any heading with nothing under it."""
    counts = Counter(rank[0] for rank in ranks if rank)
    first = next((number for number, rank in enumerate(ranks[:3]) if rank), None)
    if first is not None and (title := ranks[first]) and title[0] == min(counts) and counts[title[0]] == 1:
        ranks[first] = None
    original = [*ranks, (-(10**6), 0, False)]
    depth = 0
    for number in reversed(range(len(ranks))):
        rank, following = original[number], original[number + 1]
        depth = depth + 1 if rank else 0
        is_in_series = original[number - 1] == rank and _is_directly_below(flow[number - 1], flow[number])
        if rank and ((following and following <= rank) or is_in_series or depth > _MOST_STACKED):
            ranks[number] = None
