"""Joins the pieces in which a page was drawn into spans that end only at a wide gap or a rule."""

import re
from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise

from knowledge_base.readers.documents.layout import rtl
from knowledge_base.readers.documents.layout.page import Box, Page, Row, Rule, Span, rows_of
from knowledge_base.readers.formulas import subscript, superscript
from knowledge_base.readers.text import tidy

BULLETS = "•◦▪▫■●○‣⁃∙➢➤►▶❖"
_WORD_GAP, _JOINT_GAP, _WIDE_GAP = 0.18, 0.4, 0.8
# A sign that belongs to what follows it, and across how wide a gap.
_REACH = dict.fromkeys(BULLETS, 4.0) | dict.fromkeys("☐☑☒", 2.5) | dict.fromkeys("$£€¥", 10.0)
_RAISED = frozenset("¹²³⁴⁵⁶⁷⁸⁹")
_NOTE_NUMBERS = re.compile(r"\d+(?:[,–]\d+)+")
_SUM = re.compile(r"\w ?[-+−/=] ?\w")
_LONGEST_SCRIPT = 12
_LONGEST_LABEL = 5  # words; more is a sentence with a blank in it


def level_scripts(pieces: list[Span]) -> None:
    """Put raised and lowered pieces on their neighbour's line, spelt so that 10⁴ does not become 104."""
    _join_short_neighbours(pieces)
    for before, after in pairwise(piece for piece in pieces if piece.text):
        if _is_script(after, before):
            _level(after, before)
        elif _is_script(before, after) and before.baseline < after.baseline:
            _level(before, after)
        elif _is_dropped_capital(before, after):
            before.baseline, before.size, before.right = after.baseline, after.size, after.left


def _join_short_neighbours(pieces: list[Span]) -> None:
    """An exponent may be drawn in several fonts: its sign in one, and its digits in another."""
    start = None
    for before, piece in pairwise(pieces):
        if (
            start
            and piece.size == start.size
            and abs(piece.baseline - start.baseline) < 0.1
            and abs(piece.left - start.right) < 0.3 * piece.size
            and len(start.text + piece.text) <= _LONGEST_SCRIPT
        ):
            start.text, start.right, piece.text = start.text + piece.text, piece.right, ""
        else:
            start = piece if _is_script(piece, before) else None


def _is_script(piece: Span, base: Span) -> bool:
    rise = (base.baseline - piece.baseline) / base.size
    if not (0.12 < rise < 0.7 or -0.45 < rise < -0.08) or len(piece.text) > _LONGEST_SCRIPT:
        return False
    gap = max(piece.left - base.right, base.left - piece.right) / base.size
    if piece.size < 0.9 * base.size:
        opens_note = piece.text.isdigit() and piece.left < base.left and not piece.is_spaced and rise > 0.2
        return -0.8 < gap < (1.6 if opens_note else 0.7) and piece.size > 0.4 * base.size
    return abs(piece.left - base.right) < 0.15 * base.size and rise > 0.25 and piece.size <= base.size


def _level(piece: Span, base: Span) -> None:
    if piece.baseline > base.baseline:
        is_lettered = any(map(str.isalpha, piece.text))
        piece.text = f"_{_bracketed(piece.text)}" if is_lettered else subscript(piece.text)
    elif _SUM.search(piece.text):
        piece.text = f"^({piece.text})"
    elif _NOTE_NUMBERS.fullmatch(piece.text):
        piece.text = re.sub(r"\d+", lambda number: superscript(number[0]), piece.text)
    elif piece.text[:1] not in _RAISED:
        piece.text = superscript(re.sub("^–", "-", piece.text))
    piece.baseline, piece.size, piece.is_bold = base.baseline, base.size, base.is_bold


def _bracketed(text: str) -> str:
    return f"({text})" if _SUM.search(text) else text


def _is_dropped_capital(letter: Span, rest: Span) -> bool:
    return (
        len(letter.text) == 1
        and letter.text.isupper()
        and letter.size > 1.8 * rest.size
        and 0.8 * rest.size < letter.baseline - rest.baseline < letter.size
        and abs(rest.left - letter.right) < rest.size
    )


def joined(page: Page) -> Page:
    """The page with whole spans. One written from the right is mirrored, and then laid out like any other."""
    spans = []
    for row in rows_of(page.spans):
        whole = [span for pieces in _between_gaps(row, page.down) if (span := _span(pieces)).text]
        _mark_labels(whole)
        spans += whole
    if not rtl.prevails("".join(span.text for span in spans)):
        return replace(page, spans=spans)
    return replace(
        page,
        box=Box(-page.box.right, page.box.top, -page.box.left, page.box.bottom),
        spans=[replace(span, left=-span.right, right=-span.left, joints=()) for span in spans],
        across=[Rule(rule.position, -rule.end, -rule.start) for rule in page.across],
        down=[Rule(-rule.position, rule.start, rule.end) for rule in reversed(page.down)],
    )


def _mark_labels(row: Row) -> None:
    """Give each filled field's label a colon. Fields that follow each other are the cells of a table."""
    labels = [before for before, span in pairwise(row) if span.is_filled_in]
    if not any(label.is_filled_in for label in labels):
        for label in labels:
            if label.text[-1].isalnum() and label.text.count(" ") < _LONGEST_LABEL:
                label.text += ":"


def _between_gaps(row: Row, down: list[Rule]) -> list[Row]:
    groups = [[row[0]]]
    right = row[0].right
    for before, piece in pairwise(row):
        usual = 2 if before.text[:1] in _RAISED and len(row) == 2 else _WIDE_GAP
        reach = _REACH.get(before.text, usual) if len(groups[-1]) == 1 else _WIDE_GAP
        near = down[bisect_left(down, (right - 1,)) : bisect_left(down, (piece.left + 1,))]
        is_ruled = any(rule.start < piece.middle < rule.end for rule in near)
        if is_ruled or piece.is_filled_in or piece.left - right > reach * min(before.size, piece.size):
            groups.append([])
        groups[-1].append(piece)
        right = max(right, piece.right)
    return groups


def _span(pieces: Row) -> Span:
    units, joints = [pieces[0].text], []
    length, right = len(units[0]), pieces[0].right
    for before, piece in pairwise(pieces):
        gap = (piece.left - right) / piece.size
        if gap > _JOINT_GAP and before.text not in _REACH:
            joints.append((length, right, piece.left))
        if piece.is_spaced or gap > _WORD_GAP or (gap < -1 and len(piece.text) > 2):
            units.append(" ")
            length += 1
        units.append(piece.text)
        length += len(piece.text)
        right = max(right, piece.right)
    drawn = "".join(units)
    text = tidy(rtl.logical(units) if rtl.LETTER.search(drawn) else drawn)
    main = max(pieces, key=lambda piece: len(piece.text))
    is_bold = all(piece.is_bold for piece in pieces if any(map(str.isalnum, piece.text))) and main.is_bold
    kept = tuple(joints) if text == drawn else ()
    left, is_filled_in = pieces[0].left, pieces[0].is_filled_in
    return Span(text, left, right, main.baseline, main.size, is_bold, main.order, False, is_filled_in, kept)
