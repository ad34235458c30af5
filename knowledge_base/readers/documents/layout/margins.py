"""Running heads, feet and page numbers. Each is kept where it changes, outside the text's flow."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from knowledge_base.readers.documents.layout.page import Page, Row, rows_of

_DEEPEST = 4  # rows from an edge
_MARGIN, _NUMBER_MARGIN = 0.16, 0.25  # of the page's height
_NUMBER = re.compile(r"(?<![\d.,])\d{1,5}(?![.,]?\d)")
_PAGE_NUMBER = re.compile(
    r"\W{0,3}(?:(?:page|seite|página|pagina|sida|side|strona|p\.) ?)?(?:\d{1,5}|[ivx]{1,6})"
    r"(?: ?(?:/|[^\W\d]{1,3}) ?\d{1,5})?\W{0,3}",
    re.IGNORECASE,
)
_NOTE_MARKS = tuple("¹²³⁴⁵⁶⁷⁸⁹*†")
_ANY_PAGE = 10**6  # in place of an offset, where pages were left out and their numbers jump
_SAYS_PAGE = re.compile(
    r"(?:page|seite|página|pagina|sida|side|strona|p\.)#|#(?:of|von|sur|de|/)\d", re.IGNORECASE
)
_SET_OFF = re.compile(r"[–|·•]#$|^#[–|·•]")
_MOST_UNNUMBERED = 40  # pages before the first that has a number
Key = tuple[str, int | None]


@dataclass
class _Candidate:
    row: Row
    keys: list[Key]
    is_apart: bool  # it lies in the margin, and blank space parts it from the body
    is_prominent: bool


def remove_running_text(pages: list[Page], body_size: float) -> None:
    edges = [_edges(page, body_size) for page in pages]
    places: dict[Key, set[int]] = defaultdict(set)
    for page, (top, bottom) in zip(pages, edges, strict=True):
        for candidate in top + bottom:
            for key in candidate.keys:
                places[key].add(page.number)
    last_seen: dict[Key, int] = {}
    for page, (top, bottom) in zip(pages, edges, strict=True):
        gone = set()
        for candidates, is_top in ((top, True), (bottom, False)):
            kept = []
            for candidate in candidates:
                keys = [key for key in candidate.keys if _runs(candidate, key, places[key], page, len(pages))]
                if candidate.row[0] in gone or not (keys or _is_own_number(candidate)):
                    break
                gone.update(candidate.row)
                # Left and right pages take turns, so a head that was away for longer begins something new.
                known = [key for key in keys if key in last_seen and page.number - last_seen[key] <= 2]
                if any(_is_label(candidate, key) for key in keys):
                    kept.append([" ".join(span.text for span in candidate.row)])
                elif not known:
                    is_counted = not keys or any(len(places[key]) > 1 for key in keys)
                    kept.append(
                        [s.text for s in candidate.row if not (is_counted and _is_page_label(s.text))]
                    )
                last_seen |= dict.fromkeys(keys, page.number)
            lines = ["; ".join(texts) for texts in kept if texts]
            if is_top:
                page.heads += lines
            else:
                page.feet[:0] = reversed(lines)
        page.spans = [span for span in page.spans if span not in gone]
    _remove_repeated_stamps(pages)


def _edges(page: Page, body_size: float) -> tuple[list[_Candidate], list[_Candidate]]:
    rows = rows_of(page.spans)
    return _edge(page, rows, page.box.top, body_size), _edge(page, rows[::-1], page.box.bottom, body_size)


def _edge(page: Page, rows: list[Row], edge: float, body_size: float) -> list[_Candidate]:
    """The rows nearest to an edge, from the outside."""
    apart = 0
    for depth, row in enumerate(rows[:_DEEPEST], 1):
        is_number = depth == len(row) == 1 and _is_page_label(row[0].text)
        if abs(row[0].baseline - edge) > (_NUMBER_MARGIN if is_number else _MARGIN) * page.box.height:
            break
        if depth < len(rows) and abs(rows[depth][0].baseline - row[0].baseline) > 1.9 * row[0].size:
            apart = depth
    candidates = []
    for depth, row in enumerate(rows[: min(max(apart, 1), len(rows) - 1)]):
        # A table's header and its last row recur too, but belong to the body.
        is_in_table = len(row) > 1 and len(rows[depth + 1]) > 1 and (depth >= apart or len(row) > 3)
        if is_in_table or _lines_up(row, rows[depth + 1]) or row[0].text.startswith(_NOTE_MARKS):
            break
        is_prominent = not page.is_ocr and any(span.size > 1.15 * body_size for span in row)
        keys = list(_keys(row, page.number))
        if depth < apart and (named := _beside_number(row, body_size)):
            keys.append((named, _ANY_PAGE))
        candidates.append(_Candidate(row, keys, depth < apart, is_prominent))
    return candidates


def _beside_number(row: Row, body_size: float) -> str:
    """The words of a row in small type that starts or ends with what looks like a page number."""
    words = [span for span in row if not _is_page_label(span.text)]
    if len(words) == len(row) - 1 and any(span.size < 0.97 * body_size for span in words):
        text = "".join(span.text for span in words)
        is_short = all(len(span.text) < 4 or not span.text.isdigit() for span in row)
        return text if len(text) >= 20 and is_short else ""
    return ""


def _lines_up(row: Row, inner: Row) -> bool:
    return len(row) == len(inner) > 2 and abs(inner[0].baseline - row[0].baseline) < 3 * row[0].size


def _keys(row: Row, page: int) -> Iterator[Key]:
    """The row's text as it is, and with each number in turn taken for the page's."""
    text = " ".join(span.text for span in row)
    yield "".join(text.split()), None
    for number in islice(_NUMBER.finditer(text), 8):
        yield "".join(f"{text[: number.start()]}#{text[number.end() :]}".split()), int(number[0]) - page


def _runs(candidate: _Candidate, key: Key, pages: set[int], page: Page, count: int) -> bool:
    offset = key[1]
    if offset == _ANY_PAGE:
        return True
    # "Invoice 101" and "Invoice 102" also count along with the pages.
    if offset is not None and not any(_PAGE_NUMBER.fullmatch(span.text) for span in candidate.row):
        if candidate.is_prominent or not (offset == 0 or (candidate.is_apart and len(pages) > 3)):
            return False
        if len(key[0]) < 20 and not re.search(r"(?i)(?:page|seite|p\.|[-–|/·])#|#(?:of|[-–|/·])", key[0]):
            return False
    if len(pages) >= max(3 if candidate.is_apart else 4, count / 2):
        return True
    is_near = any(page.number + step in pages for step in (-2, -1, 1, 2))
    return candidate.is_apart and is_near and not candidate.is_prominent


def _is_label(candidate: _Candidate, key: Key) -> bool:
    """Whether the number that counts along with the pages may name what is on each, as an invoice's does."""
    text, offset = key
    if offset is None or offset == _ANY_PAGE or _SAYS_PAGE.search(text) or not re.search(r"[^\W\d]", text):
        return False
    stands_alone = _SET_OFF.search(text) or any(_is_page_label(span.text) for span in candidate.row)
    return not (stands_alone and abs(offset) <= _MOST_UNNUMBERED)


def _is_own_number(candidate: _Candidate) -> bool:
    text = " ".join(span.text for span in candidate.row)
    is_own = ("#", 0) in candidate.keys or not text.isdigit()
    return candidate.is_apart and is_own and text[0] not in "$£€¥" and _is_page_label(text)


def _is_page_label(text: str) -> bool:
    return bool(_PAGE_NUMBER.fullmatch(text)) and (text.isdigit() or text[0].isalpha() or text[0] in "-–")


def _remove_repeated_stamps(pages: list[Page]) -> None:
    seen: set[str] = set()
    for page in pages:
        page.feet = [line for line in dict.fromkeys(page.feet) if line not in seen]
        seen.update(page.feet)
