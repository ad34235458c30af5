"""What a page draws beside its text: rules, pictures, backgrounds and tick boxes."""

from collections.abc import Iterator
from ctypes import c_float, c_int, c_uint
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from knowledge_base.readers.documents.layout.page import Box, Rule
from knowledge_base.readers.documents.pdf.frame import Frame

_MOST_SEGMENTS = 20_000  # of one page; more is a map or a chart
_DEEPEST_FORM = 8
_THICKEST_RULE = 3
_MOST_SMALL_SHAPES = 400
Point = tuple[float, float]


@dataclass
class Drawings:
    across: list[Rule] = field(default_factory=list)
    down: list[Rule] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    backgrounds: list[Box] = field(default_factory=list)  # whatever white text could be seen against
    covers: list[tuple[int, Box]] = field(default_factory=list)  # opaque rectangles, and when each was drawn
    text_order: dict[bytes, int] = field(default_factory=dict)  # when each text was, by its address
    squares: list[Box] = field(default_factory=list)
    ticks: list[Box] = field(default_factory=list)
    dots: list[Box] = field(default_factory=list)
    curves: int = 0
    is_complete: bool = True


def read_drawings(page: Any, frame: Frame) -> Drawings:
    found = Drawings()
    left, on_page = _MOST_SEGMENTS, PdfMatrix()
    for order, (kind, item, matrix) in enumerate(_objects(page.raw, on_page, 0)):
        if kind == pdfium.FPDF_PAGEOBJ_TEXT:
            found.text_order[bytes(item)] = order
        elif kind != pdfium.FPDF_PAGEOBJ_PATH:
            bounds = [c_float() for _ in range(4)]
            pdfium.FPDFPageObj_GetBounds(item, *bounds)
            found.backgrounds.append(frame.box(*matrix.on_rect(*(side.value for side in bounds))))
            if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                found.pictures.append(found.backgrounds[-1])
        elif (left := left - pdfium.FPDFPath_CountSegments(item)) >= 0:
            _add_path(found, item, _matrix(item).multiply(matrix), frame)
            if matrix is on_page and found.text_order and (cover := _cover(item, frame)):
                found.covers.append((order, cover))
    found.is_complete = left >= 0
    found.across, found.down = _merged(found.across), _merged(found.down)
    for shapes in (found.squares, found.ticks, found.dots, found.covers):
        if len(shapes) > _MOST_SMALL_SHAPES:
            shapes.clear()
    return found


def _objects(parent: Any, matrix: Any, depth: int) -> Iterator[tuple[int, Any, Any]]:
    count = pdfium.FPDFFormObj_CountObjects if depth else pdfium.FPDFPage_CountObjects
    get = pdfium.FPDFFormObj_GetObject if depth else pdfium.FPDFPage_GetObject
    for index in range(count(parent)):
        item = get(parent, index)
        kind = pdfium.FPDFPageObj_GetType(item)
        if kind == pdfium.FPDF_PAGEOBJ_FORM:
            if depth < _DEEPEST_FORM:
                yield from _objects(item, _matrix(item).multiply(matrix), depth + 1)
        else:
            yield kind, item, matrix


def _matrix(item: Any) -> Any:
    raw = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(item, raw)
    return PdfMatrix.from_raw(raw)


def _add_path(found: Drawings, path: Any, matrix: Any, frame: Frame) -> None:
    fill, stroke = c_int(), c_int()
    pdfium.FPDFPath_GetDrawMode(path, fill, stroke)
    colour = [c_uint() for _ in range(4)]
    is_known = pdfium.FPDFPageObj_GetFillColor(path, *colour)
    is_filled = bool(fill.value) and (not is_known or min(part.value for part in colour[:3]) < 250)
    for points, is_curved in _outlines(path, matrix, frame):
        xs, ys = zip(*points, strict=True)
        box = Box(min(xs), min(ys), max(xs), max(ys))
        short, long = sorted((box.width, box.height))
        is_slanted = any(abs(a[0] - b[0]) > 1 and abs(a[1] - b[1]) > 1 for a, b in pairwise(points))
        found.curves += is_curved
        if is_filled and short > _THICKEST_RULE:
            found.backgrounds.append(box)
        if not (is_filled or stroke.value):
            continue
        if is_filled and 2 < short <= long < min(6, 1.2 * short):
            found.dots.append(box)
        elif 3 < short <= long < 18 and is_slanted and not is_curved:
            found.ticks.append(box)
        elif stroke.value and 6 <= short <= long < min(18, 1.15 * short) and not is_curved:
            found.squares.append(box)
        elif short <= _THICKEST_RULE:
            _add_rule(found, box)
        elif stroke.value:
            for (x, y), (next_x, next_y) in pairwise(points):
                if min(abs(x - next_x), abs(y - next_y)) < 0.5:
                    _add_rule(found, Box(min(x, next_x), min(y, next_y), max(x, next_x), max(y, next_y)))


def _cover(path: Any, frame: Frame) -> Box | None:
    """What a path is sure to hide, as when a figure is painted out. A clipped one may hide less."""
    fill, stroke = c_int(), c_int()
    pdfium.FPDFPath_GetDrawMode(path, fill, stroke)
    if not fill.value or pdfium.FPDFPath_CountSegments(path) > 5 or pdfium.FPDFPageObj_HasTransparency(path):
        return None
    outlines = list(_outlines(path, _matrix(path), frame))
    if len(outlines) != 1 or pdfium.FPDFClipPath_CountPaths(pdfium.FPDFPageObj_GetClipPath(path)) > 0:
        return None
    corners = {(round(x, 1), round(y, 1)) for x, y in outlines[0][0]}
    xs, ys = sorted({x for x, _ in corners}), sorted({y for _, y in corners})
    is_rectangle = (len(corners), len(xs), len(ys)) == (4, 2, 2)
    return Box(xs[0], ys[0], xs[1], ys[1]) if is_rectangle and ys[1] - ys[0] > _THICKEST_RULE else None


def _outlines(path: Any, matrix: Any, frame: Frame) -> Iterator[tuple[list[Point], bool]]:
    x, y = c_float(), c_float()
    points: list[Point] = []
    is_curved = False
    for index in range(pdfium.FPDFPath_CountSegments(path)):
        segment = pdfium.FPDFPath_GetPathSegment(path, index)
        kind = pdfium.FPDFPathSegment_GetType(segment)
        if kind == pdfium.FPDF_SEGMENT_MOVETO and points:
            yield points, is_curved
            points, is_curved = [], False
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        points.append(frame.point(*matrix.on_point(x.value, y.value)))
        is_curved |= kind == pdfium.FPDF_SEGMENT_BEZIERTO
    if points:
        yield points, is_curved


def _add_rule(found: Drawings, box: Box) -> None:
    if box.width > max(box.height, _THICKEST_RULE):
        found.across.append(Rule((box.top + box.bottom) / 2, box.left, box.right))
    elif box.height > _THICKEST_RULE:
        found.down.append(Rule((box.left + box.right) / 2, box.top, box.bottom))


def _merged(rules: list[Rule]) -> list[Rule]:
    """Whole lines, where each cell drew its own stretch."""
    lines: list[list[Rule]] = []
    for rule in sorted(rules):
        if not lines or rule.position - lines[-1][0].position > 1.2:
            lines.append([])
        lines[-1].append(rule)
    merged: list[Rule] = []
    for line in lines:
        position = line[0].position
        for rule in sorted(line, key=lambda rule: rule.start):
            if merged and merged[-1].position == position and rule.start <= merged[-1].end + 2:
                merged[-1] = merged[-1]._replace(end=max(rule.end, merged[-1].end))
            else:
                merged.append(rule._replace(position=position))
    return merged
