"""What people add to a finished page: filled fields, ticks, typed text, comments and strike-outs."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from ctypes import POINTER, c_ushort, cast, create_string_buffer
from dataclasses import dataclass, field
from typing import Any

import pypdfium2.raw as pdfium

from knowledge_base.readers.documents.layout.page import Box, Rule, Span
from knowledge_base.readers.documents.pdf.drawings import Drawings
from knowledge_base.readers.documents.pdf.frame import Frame
from knowledge_base.readers.lists import BULLET, TICKS
from knowledge_base.readers.text import tidy

_MOST_ANNOTATIONS = 2_000
_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_COMMENTED = (pdfium.FPDF_ANNOT_TEXT, pdfium.FPDF_ANNOT_HIGHLIGHT)
_TICK_GLYPHS = frozenset("✓✔✗✘✕✖×Xx")
_LABEL_REACH = 14  # points
_PASSWORD = 1 << 13


@dataclass
class Additions:
    values: list[tuple[str, Box]] = field(default_factory=list)
    strikes: list[Rule] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)


def read_additions(page: Any, frame: Frame) -> Additions:
    found = Additions()
    for index in range(min(pdfium.FPDFPage_GetAnnotCount(page), _MOST_ANNOTATIONS)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        try:
            if annotation and not pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                _add(found, annotation, page.formenv, frame)
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)
    return found


def _add(found: Additions, annotation: Any, form: Any, frame: Frame) -> None:
    kind, place = pdfium.FPDFAnnot_GetSubtype(annotation), pdfium.FS_RECTF()
    pdfium.FPDFAnnot_GetRect(annotation, place)
    value = ""
    if kind == pdfium.FPDF_ANNOT_WIDGET:
        value = _field_value(annotation, form)
    elif kind == pdfium.FPDF_ANNOT_FREETEXT:
        value = _entry(annotation, b"Contents")
    elif kind in _COMMENTED and (comment := _entry(annotation, b"Contents")):
        found.comments.append(f"[Comment: {comment}]")
    elif kind == pdfium.FPDF_ANNOT_STRIKEOUT:
        corners = pdfium.FS_QUADPOINTSF()
        for index in range(min(pdfium.FPDFAnnot_CountAttachmentPoints(annotation), 200)):
            pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, corners)
            xs, ys = (corners.x1, corners.x2, corners.x3), (corners.y1, corners.y2, corners.y3)
            box = frame.box(min(xs), min(ys), max(xs), max(ys))
            found.strikes.append(Rule((box.top + box.bottom) / 2, box.left, box.right))
    if value:
        found.values.append((value, frame.box(place.left, place.bottom, place.right, place.top)))


def _field_value(widget: Any, form: Any) -> str:
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    state = _entry(widget, b"AS")
    if kind in _TICKED or (kind < 0 and state):
        return TICKS[state != "Off" if state else bool(pdfium.FPDFAnnot_IsChecked(form, widget))]
    if kind < 0:  # merging PDFs often keeps the fields, but not the form that lists them
        return _entry(widget, b"V")
    if kind in _CHOSEN:
        options = range(min(pdfium.FPDFAnnot_GetOptionCount(form, widget), 1000))
        chosen = [index for index in options if pdfium.FPDFAnnot_IsOptionSelected(form, widget, index)]
        if chosen:
            return ", ".join(_text(pdfium.FPDFAnnot_GetOptionLabel, form, widget, n) for n in chosen)
    elif (
        kind != pdfium.FPDF_FORMFIELD_TEXTFIELD
        or pdfium.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD
    ):
        return ""
    return _text(pdfium.FPDFAnnot_GetFormFieldValue, form, widget)


def _entry(annotation: Any, key: bytes) -> str:
    return _text(pdfium.FPDFAnnot_GetStringValue, annotation, key)


def _text(function: Callable[..., int], *arguments: object) -> str:
    buffer = create_string_buffer(max(function(*arguments, None, 0), 2))
    function(*arguments, cast(buffer, POINTER(c_ushort)), len(buffer))
    return tidy(buffer.raw[:-2].decode("utf-16-le", "replace"))


def drawn_marks(drawings: Drawings, pieces: list[Span]) -> list[tuple[str, Box]]:
    """Bullets that are shapes, and the tick boxes of a printed form, whose ticks leave `pieces`."""
    glyphs = [piece for piece in pieces if piece.text in _TICK_GLYPHS][:400] if drawings.squares else []
    marks = []
    for square in drawings.squares:
        inside = [piece for piece in glyphs if square.holds(piece.centre, piece.middle)]
        for piece in inside:
            piece.text = ""
        is_drawn = any(square.holds(t.left + t.width / 2, t.top + t.height / 2) for t in drawings.ticks)
        marks.append((TICKS[is_drawn or bool(inside)], square))
    # Squares without any tick are as likely to be a chart's key.
    if all(mark == TICKS[False] for mark, _ in marks):
        marks = []
    return marks + [(BULLET, dot) for dot in drawings.dots]


def placed(values: list[tuple[str, Box]], pieces: list[Span], size: float) -> Iterator[Span]:
    """Each value on the line of the text beside it."""
    by_height = sorted(pieces, key=lambda piece: piece.middle)
    for text, box in values:
        middle = box.top + min(box.height / 2, 1.2 * size)
        reach = max(min(box.height / 2, 1.2 * size), 0.4 * size)
        first, last = (bisect_left(by_height, middle + y, key=lambda p: p.middle) for y in (-reach, reach))
        beside = by_height[first:last][:200]
        if text == BULLET:
            beside = [piece for piece in beside if 0 < piece.left - box.right < 2 * size]
        label = min(beside, key=lambda p: max(box.left - p.right, p.left - box.right), default=None)
        right = box.left + min(box.width, max(0.5 * len(text), 1) * size)
        is_value = text not in (BULLET, *TICKS.values())
        if is_value and not beside and (above := _label_above(box, by_height, values)):
            yield Span(
                text, box.right - 1, box.right, above.baseline, above.size, False, above.order, True, True
            )
        elif label:
            yield Span(text, box.left, right, label.baseline, label.size, False, label.order, True, is_value)
        elif text != BULLET:
            order = by_height[first - 1].order if first else 0
            yield Span(text, box.left, right, middle + 0.3 * size, size, False, order, True, is_value)


def _label_above(box: Box, by_height: list[Span], values: list[tuple[str, Box]]) -> Span | None:
    first, last = (bisect_left(by_height, box.top + y, key=lambda p: p.middle) for y in (-_LABEL_REACH, 0))
    over = [
        piece for piece in by_height[first:last][:200] if piece.left < box.right and box.left < piece.right
    ]
    if not over or any(piece.right > box.right - 2 or piece.left < box.left - _LABEL_REACH for piece in over):
        return None
    # Above a stack of fields it is the heading of a column.
    below = (box.left + box.width / 2, box.bottom + 0.4 * box.height)
    return None if any(other.holds(*below) for _, other in values) else over[-1]
