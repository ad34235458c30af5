"""Moves the notes at the foot of a page to the sentences that refer to them."""

import re
from collections import defaultdict

from knowledge_base.readers.documents.layout.page import Page
from knowledge_base.readers.documents.layout.paragraphs import Paragraph
from knowledge_base.readers.formulas import superscript
from knowledge_base.readers.notes import anchored

_NOTE = re.compile(r"([⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3}|[*†‡]{1,2}|[0-9]{1,3})(?:\.? |(?=[^\W\d][a-z ]))(?=.)")
_MARK = re.compile(r"(?<=\S) ?([⁰¹²³⁴⁵⁶⁷⁸⁹]+)|(?<=[^\s*†‡])([*†‡]+)(?!\w)")
# 10², m², x² and s⁻² are powers, whatever notes the page has.
_BASE = re.compile(r"(?:(?<![\w.,])(?:10|[^\W\d])|(?<![^\W\d])(?:[kcmd]?m|ft)|[⁻⁺])$")


def take_notes(
    page: Page, paragraphs: list[Paragraph], body_size: float
) -> tuple[list[Paragraph], list[str]]:
    """The page's text, and the notes that stay at its foot because their place is in doubt."""
    notes: dict[int, tuple[str, str]] = {}
    is_last = True
    for number, paragraph in reversed(list(enumerate(paragraphs))):
        is_small = 0 < paragraph.size < 0.93 * body_size
        is_low = paragraph.baseline > page.box.top + page.box.height / 2
        found = _NOTE.match(paragraph.text) if paragraph.size else None
        is_raised = found is not None and not found[1].isascii()
        if found and ((is_small and (is_low or is_raised)) or (is_last and is_raised)):
            notes[number] = (found[1] if is_raised else superscript(found[1]), paragraph.text[found.end() :])
        elif not is_small:
            is_last = False
    if not notes:
        return paragraphs, []
    marks: dict[str, list[int]] = defaultdict(list)
    for number, paragraph in enumerate(paragraphs):
        if number not in notes:
            for found in _MARK.finditer(paragraph.text):
                marks[_mark(found)].append(number)
    own = [mark for mark, _ in notes.values()]
    tied = {mark: text for mark, text in notes.values() if len(marks[mark]) == 1 == own.count(mark)}
    kept, left = [], []
    for number, paragraph in enumerate(paragraphs):
        mark = notes[number][0] if number in notes else None
        if mark is None or not (marks[mark] or paragraph.text[0] in "¹²³⁴⁵⁶⁷⁸⁹"):
            paragraph.text = _with_notes(paragraph, tied)
            kept.append(paragraph)
        elif mark not in tied:
            left.append(paragraph.text)
    return kept, left


def _with_notes(paragraph: Paragraph, notes: dict[str, str]) -> str:
    def note(found: re.Match[str]) -> str:
        if (text := notes.get(_mark(found))) is None:
            return found[0]
        # In a table's row the note stays with its cell.
        return anchored(text) if paragraph.size else f" [Note: {text}]"

    return _MARK.sub(note, paragraph.text)


def _mark(found: re.Match[str]) -> str:
    is_power = found[1] and _BASE.search(found.string, max(found.start() - 4, 0), found.start(1))
    return "" if is_power else found[1] or found[2]
