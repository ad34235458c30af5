"""Rejoins lines that were broken only to fit a column."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from knowledge_base.readers.documents.layout.hyphens import join_lines
from knowledge_base.readers.documents.layout.lines import BULLETS
from knowledge_base.readers.documents.layout.page import Row, Span
from knowledge_base.readers.headings import kind
from knowledge_base.readers.lists import BULLET
from knowledge_base.text import UNSPACED

MARKER = re.compile(
    r"\(?(?:\d{1,3}|[A-Za-z]|[ivx]{1,5}|[IVX]{1,5})[.)]|\d{0,2}(?:\.\d{1,2})+\.?|\[\d{1,3}\]|[-–*o]"
)
_ITEM = re.compile(rf"(?:{MARKER.pattern}) ")
# A line may start inside "clause 7.2 of", "twelve (12) months" or "two days – at most".
_REFERENCE = re.compile(r"(?:[\d.]+\d|\(\d+\)|\[\d+\]|–) [a-z]")
_SURE_ITEM = re.compile(f"[{BULLETS}☐☑☒]|[¹²³⁴⁵⁶⁷⁸⁹][⁰¹²³⁴⁵⁶⁷⁸⁹]* ?[^\\W\\d]")
_BULLET = re.compile(f"^[{BULLETS}] ?")
_LABELLED = re.compile(r"[^\W\d][\w /#.]{0,24}: ")
_SENTENCE_END = re.compile(r"[.!?:。！？：؟][\"”’)\]⁰¹²³⁴⁵⁶⁷⁸⁹]*$")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_LOOSEST_LEADING = 2.5
_WIDEST_SPACE = 2.0
_NARROWEST_COLUMN = 11


@dataclass
class Paragraph:
    text: str
    size: float = 0  # none for a table's row or text outside the flow, which nothing continues
    is_bold: bool = False
    baseline: float = 0
    lines: int = 1
    ends_full: bool = False  # its last line reaches the margin
    opens_column: bool = False
    row: str = ""  # the line that its table gave, which knows the cells


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-12:]))


def starts_item(text: str) -> bool:
    return bool(_SURE_ITEM.match(text) or _ITEM.match(text))


def breaks_sentence(text: str, after: str) -> bool:
    """Whether the wording alone shows that a sentence runs on."""
    if ends_sentence(text):
        return False
    return (
        text.endswith((",", "-", "\xad"))
        or text[-40:].rpartition(" ")[2].islower()
        or (after[0].isalpha() and not after[0].isupper())
    )


def side_by_side(texts: list[str]) -> str:
    """Texts that share a line and have no headings."""
    line = texts[0]
    for before, text in pairwise(texts):
        is_value = len(texts) == 2 and kind(before) == "text" and kind(text) != "text" and ": " not in before
        line += (" " if before.endswith((":", "?", ".")) else ": " if is_value else "; ") + text
    return line


def paragraphs(rows: list[Row], margin: float) -> list[Paragraph]:
    """`margin` is where the column's longest line ends."""
    lines = [_line(row) for row in rows]
    leading = _leading([line for line, _ in lines])
    stacks: list[list[Span]] = []
    loose = {line for line, is_whole in lines if not is_whole}
    for line, is_whole in lines:
        if not (
            stacks
            and is_whole
            and stacks[-1][-1] not in loose
            and _is_next_line(stacks[-1][-1], line, leading)
        ):
            stacks.append([])
        stacks[-1].append(line)
    is_margin_shared = sum(margin - line.right < 2 * line.size for line, _ in lines) > 2
    found: list[Paragraph] = []
    texts: list[list[str]] = []
    for stack in stacks:
        # Lines that plainly wrap show their own margin, as beside a picture.
        wraps = any(
            _is_long(a) and b.text[0].islower() and not starts_item(b.text) for a, b in pairwise(stack)
        )
        own_margin = max(line.right for line in stack) if wraps else margin
        for number, line in enumerate(stack):
            if number and _continues(
                stack[number - 1], line, texts[-1][0], own_margin, wraps or is_margin_shared
            ):
                texts[-1].append(line.text)
                found[-1].is_bold &= line.is_bold
            else:
                texts.append([line.text])
                found.append(Paragraph("", 0 if line in loose else line.size, line.is_bold, line.baseline))
            found[-1].ends_full = _is_long(line) and margin - line.right < 0.2 * (margin - line.left)
    for paragraph, own in zip(found, texts, strict=True):
        paragraph.text, paragraph.lines = _BULLET.sub(f"{BULLET} ", join_lines(own)), len(own)
    return found


def _line(row: Row) -> tuple[Span, bool]:
    """The row as one span, and whether it is running text."""
    if len(row) == 1:
        return row[0], True
    gaps = [(after.left - before.right) / before.size for before, after in pairwise(row)]
    if row[0].text.isdigit() and len(row) == 2 and gaps[0] < 5:
        gaps = [0]
    # Justified text has wide spaces, but all of one width.
    is_whole = max(gaps) < _WIDEST_SPACE or (len(gaps) > 1 and max(gaps) < min(1.1 * min(gaps), 4))
    is_whole &= not any(span.is_filled_in and before.text.endswith(":") for before, span in pairwise(row))
    texts = [span.text for span in row]
    text = " ".join(texts) if is_whole else side_by_side(texts)
    is_bold = all(span.is_bold for span in row)
    return replace(row[0], text=text, right=row[-1].right, is_bold=is_bold), is_whole


def _leading(lines: list[Span]) -> float:
    """The distance between the lines of a paragraph, in ems."""
    steps = sorted(
        (after.baseline - before.baseline) / before.size
        for before, after in pairwise(lines)
        if _is_long(before) and breaks_sentence(before.text, after.text)
    )
    return min(steps[len(steps) // 2], _LOOSEST_LEADING) if steps else 1.3


def _is_long(line: Span) -> bool:
    return line.right - line.left > _NARROWEST_COLUMN * line.size


def _is_next_line(before: Span, line: Span, leading: float) -> bool:
    step = (line.baseline - before.baseline) / before.size
    return (
        abs(line.size - before.size) < 0.12 * before.size
        and step < max(1.2 * leading, 1.3 if ends_sentence(before.text) else 1.6)
        and line.left < before.right
        and before.left < line.right
    )


def _continues(before: Span, line: Span, opening: str, margin: float, is_wrapped: bool) -> bool:
    runs_on = breaks_sentence(before.text, line.text)
    word = line.text[0] if _UNSPACED.match(line.text) else line.text.partition(" ")[0]
    needed = (line.right - line.left) * (len(word) + 1) / len(line.text)
    # Letters differ in width, hence the slack.
    is_full = before.right + 1.2 * needed + line.size > margin
    if _SURE_ITEM.match(line.text) or _are_records(before.text, line.text):
        return False
    if _ITEM.match(line.text):
        is_hanging = starts_item(opening) and line.left > before.left + line.size
        ends_item = before.text.endswith((",", ";", " and", " or"))
        return runs_on and is_full and not ends_item and (is_hanging or bool(_REFERENCE.match(line.text)))
    if before.text.endswith(("-", "\xad")) and before.text[-2:-1].isalnum():
        return True
    if line.text[0].islower() and runs_on:
        is_hanging = starts_item(opening) and line.left > before.left + 0.4 * line.size
        return is_hanging or (is_full and " " in before.text) or (_is_long(before) and _is_even(before, line))
    if before.is_bold != line.is_bold and not (runs_on and is_full and _is_long(before)):
        return False
    if not is_full or not _is_long(before):
        return False
    if ends_sentence(before.text) and line.left > before.left + 0.7 * line.size and not starts_item(opening):
        return False
    is_wide = before.right - before.left > 30 * before.size
    return runs_on or is_wrapped or (is_wide and not ends_sentence(before.text))


def _is_even(before: Span, line: Span) -> bool:
    """Whether the first line might be full in a block that is narrower than its column."""
    return before.right - before.left > 0.7 * (line.right - line.left)


def _are_records(text: str, after: str) -> bool:
    if _LABELLED.match(text) and _LABELLED.match(after):
        return True
    word = text.partition(" ")[0]
    return len(word) > 3 and after.startswith(f"{word} ") and any(map(str.isdigit, after))
