"""The order in which a person reads the boxes on a slide. A file lists them as they were made."""

import re
from dataclasses import dataclass
from typing import Any

from knowledge_base.readers.documents.layout.page import Box

_SLACK = 0.15  # of a box's size, by which it may overlap its neighbour
_DEEPEST = 50


@dataclass(frozen=True)
class Shape:
    element: Any
    box: Box
    text: str


def in_reading_order(shapes: list[Shape], depth: int = 0) -> list[Shape]:
    """Cuts along blank strips, again and again, so that what belongs together stays together."""
    rows, row_gap = _bands(shapes, 1)
    columns, column_gap = _bands(shapes, 0)
    if (len(rows) < 2 and len(columns) < 2) or depth > _DEEPEST:
        return sorted(shapes, key=lambda shape: (shape.box.top, shape.box.left))
    if len(rows) < 2 or len(columns) < 2:
        bands = _with_grids_whole(rows) if len(rows) > 1 else columns
    elif _parts_words_from_figures(rows) != _parts_words_from_figures(columns):
        bands = columns if _parts_words_from_figures(rows) else rows  # each figure follows its label
    else:
        bands = columns if column_gap > row_gap else rows
    return [shape for band in bands for shape in in_reading_order(band, depth + 1)]


def _bands(shapes: list[Shape], axis: int) -> tuple[list[list[Shape]], float]:
    """The groups that blank strips part along x (0) or y (1), and the widest strip."""
    bands: list[list[Shape]] = []
    reach = end = widest = 0.0
    for shape in sorted(shapes, key=lambda shape: shape.box[axis]):
        start, stop = shape.box[axis], shape.box[axis + 2]
        slack = _SLACK * (stop - start)
        if not bands or start + slack >= reach:
            widest = max(widest, start - end) if bands else 0
            bands.append([])
            reach, end = stop - slack, stop
        bands[-1].append(shape)
        reach, end = max(reach, stop - slack), max(end, stop)
    return bands, widest


def _with_grids_whole(rows: list[list[Shape]]) -> list[list[Shape]]:
    """A line across the slide must not make the columns below it be read row by row."""
    joined = [rows[0]]
    for row in rows[1:]:
        counts = {len(_bands(shapes, 0)[0]) for shapes in (joined[-1], row, joined[-1] + row)}
        if len(counts) == 1 and counts != {1}:
            joined[-1] = joined[-1] + row
        else:
            joined.append(row)
    return joined


def _parts_words_from_figures(bands: list[list[Shape]]) -> bool:
    kinds = [{bool(re.search(r"\d", shape.text)) for shape in band} for band in bands]
    return {True} in kinds and {False} in kinds
