"""A sheet's cells as the tables that stand on it, each with its own headings."""

from dataclasses import dataclass
from itertools import groupby

from knowledge_base.readers.headings import first_full_row, grid_lines, kind
from knowledge_base.readers.tables import Cell

Grid = list[list[Cell]]
_SAMPLE = 30  # rows and columns


@dataclass
class _Block:
    rows: Grid
    left: int
    right: int


def sheet_lines(rows: Grid) -> list[str]:
    """Blank rows and columns part tables only where what follows them has headings of its own."""
    blocks: list[_Block] = []
    for is_filled, band in groupby(rows, lambda row: any(cell.text for cell in row)):
        for block in _side_by_side(list(band)) if is_filled else []:
            above = next(
                (b for b in reversed(blocks[-8:]) if b.left < block.right and block.left < b.right), None
            )
            if above and _continues(above, block):
                above.rows += block.rows
                above.right = max(above.right, block.right)
            else:
                blocks.append(block)
    return [
        line
        for block in blocks
        for line in grid_lines([row[block.left : block.right] for row in block.rows], is_data=True)
    ]


def _side_by_side(band: Grid) -> list[_Block]:
    filled: dict[int, set[int]] = {}
    for number, row in enumerate(band):
        for column, cell in enumerate(row):
            if cell.text:
                filled.setdefault(column, set()).add(number)
    blocks: list[_Block] = []
    before: set[int] = set()
    for _, run in groupby(enumerate(sorted(filled)), lambda pair: pair[1] - pair[0]):
        columns = [column for _, column in run]
        used = set().union(*(filled[column] for column in columns))
        block = _Block(list(band), columns[0], columns[-1] + 1)
        if blocks and not _stands_apart(blocks[-1], before, block, used):
            blocks[-1].right = block.right
        else:
            blocks.append(block)
            before = used
    return blocks


def _stands_apart(left: _Block, left_rows: set[int], right: _Block, right_rows: set[int]) -> bool:
    if left.right - left.left < 2 or right.right - right.left < 2 or len(right_rows) < 2:
        return False
    top = right.rows[min(right_rows)]
    if any(kind(cell.text) != "text" for cell in top[right.left : right.right]):
        return False
    return min(left_rows) != min(right_rows) or top[left.left].text == top[right.left].text


def _sample(rows: Grid, left: int, right: int) -> Grid:
    return [row[left : min(right, left + _SAMPLE)] for row in rows[:_SAMPLE]]


def _continues(above: _Block, block: _Block) -> bool:
    earlier = _sample(above.rows, above.left, above.right)
    if block.left < above.left or above.right - above.left < 2:
        return False
    start = first_full_row(earlier)
    rows = _sample(block.rows, above.left, block.right)
    first = [kind(cell.text) for cell in rows[first_full_row(rows)]]
    if sum(map(bool, first)) < 2:
        return True
    if block.right > above.right and (len(earlier[start]) == 2 or set(first) <= {"", "text", "year"}):
        return False
    # Words where the table above has figures are the headings of a new table.
    for column, found in enumerate(first):
        kinds = {kind(row[column].text) for row in earlier[start + 1 :] if column < len(row)} - {""}
        if found == "text" and kinds and "text" not in kinds and len(rows) > 1:
            return not set(first) <= {"", "text", "year"}
    return True
