"""A sheet's cells as the tables that stand on it, each with its own headings."""

from dataclasses import dataclass
from itertools import groupby

from knowledge_base.readers.headings import first_full_row, grid_lines, is_cased_like, kind, labelled_lines
from knowledge_base.readers.tables import Cell, RowLine, drafts_of

Grid = list[list[Cell]]
_SAMPLE = 30  # rows and columns
_LONGEST_HEAD = 10  # rows of labels and values above a table


@dataclass
class _Block:
    rows: Grid
    left: int
    right: int
    top: int  # its band's first row in the sheet

    @property
    def is_lone(self) -> bool:
        return len(self.rows) == 1 and len({c for c in self.rows[0][self.left : self.right] if c.text}) == 1


def sheet_lines(rows: Grid) -> list[str]:
    """Blank rows and columns part tables only where what follows them has headings of its own."""
    blocks = _blocks(rows)
    lines: list[str] = []
    for at, block in enumerate(blocks):
        own = [row[block.left : block.right] for row in block.rows]
        if _is_head(block, blocks[at + 1 : at + 3]):
            lines += labelled_lines(own)
            continue
        found = grid_lines(own, is_data=True)
        if at and blocks[at - 1].is_lone and not isinstance(lines[-1], RowLine):
            for draft in drafts_of(found):
                draft.caption = draft.caption or lines[-1]
        lines += found
    return lines


def _blocks(rows: Grid) -> list[_Block]:
    found: list[_Block] = []
    top = 0
    for is_filled, group in groupby(rows, lambda row: any(cell.text for cell in row)):
        band = list(group)
        found += _side_by_side(band, top) if is_filled else []
        top += len(band)
    blocks: list[_Block] = []
    for at, block in enumerate(found):
        above = next(
            (b for b in reversed(blocks[-8:]) if b.left < block.right and block.left < b.right), None
        )
        # A lone text belongs with what follows it.
        telling = found[at + 1] if block.is_lone and at + 1 < len(found) else block
        if above and not above.is_lone and _continues(above, block) and _continues(above, telling):
            above.rows += [[], *block.rows]
            above.right = max(above.right, block.right)
        else:
            blocks.append(block)
    return blocks


def _is_head(block: _Block, following: list[_Block]) -> bool:
    """Whether it is a few labels with their values, above the table that they describe."""
    if block.right - block.left != 2 or len(block.rows) > _LONGEST_HEAD:
        return False
    rows = [row[block.left : block.right] for row in block.rows]
    pairs = [row for row in rows if len(row) == 2 and all(cell.text for cell in row) and row[0] is not row[1]]
    if not pairs or pairs[0][1].is_bold or any(kind(label.text) != "text" for label, _ in pairs):
        return False
    # "Item, Cost" is a header, where "Account name, Holiday saver" is not.
    is_header = all(cell.text.isalpha() for cell in pairs[0]) and kind(pairs[-1][1].text) == "number"
    return not is_header and any(
        other.right - other.left > 2 and other.top >= block.top + len(block.rows) for other in following
    )


def _side_by_side(band: Grid, top: int) -> list[_Block]:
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
        block = _Block(list(band), columns[0], columns[-1] + 1, top)
        if blocks and not _stands_apart(blocks[-1], before, block, used):
            blocks[-1].right = block.right
        else:
            blocks.append(block)
            before = used
    return blocks


def _stands_apart(left: _Block, left_rows: set[int], right: _Block, right_rows: set[int]) -> bool:
    if len(right_rows) == 1 and len(left_rows) > 2:
        return True  # a note or a sum beside the table
    if right.right - right.left < 2 or len(right_rows) < 2:
        return False
    rows = [_sample([right.rows[at]], right.left, right.right)[0] for at in sorted(right_rows)[:_SAMPLE]]
    if right.right - right.left == 2 and _are_labelled(rows) and not _has_figures(left):
        return True
    if left.right - left.left < 2 or any(kind(cell.text) != "text" for cell in rows[0]):
        return False
    top = right.rows[min(right_rows)]
    if min(left_rows) != min(right_rows) or top[left.left].text == top[right.left].text:
        return True
    # Each has names of its own for its figures.
    is_named = all(kind(row[0].text) in ("text", "date") for row in rows if row)
    return is_named and _has_figures(left) and _has_figures(right)


def _are_labelled(rows: Grid) -> bool:
    """Whether the first row is a label and a value like the others, as beside an invoice's address."""
    is_paired = all(len(row) == 2 and kind(row[0].text) == "text" for row in rows)
    return is_paired and not rows[0][1].is_bold and any(map(str.isdigit, rows[0][1].text))


def _has_figures(block: _Block) -> bool:
    rows = _sample(block.rows, block.left, block.right)
    return any(kind(cell.text) == "number" for row in rows for cell in row)


def _sample(rows: Grid, left: int, right: int) -> Grid:
    return [row[left : min(right, left + _SAMPLE)] for row in rows[:_SAMPLE]]


def _continues(above: _Block, block: _Block) -> bool:
    earlier = _sample(above.rows, above.left, above.right)
    if block.left < above.left or above.right - above.left < 2:
        return False
    start = first_full_row(earlier)
    rows = _sample(block.rows, above.left, block.right)
    top = rows[first_full_row(rows)]
    first = [kind(cell.text) for cell in top]
    if sum(map(bool, first)) < 2:
        return True
    is_bold = [all(cell.is_bold for cell in row if cell.text) for row in (top, rows[-1], earlier[-1])]
    is_repeat = [cell.text for cell in top] == [cell.text for cell in earlier[start]]
    if (
        len(rows) > 1
        and set(first) <= {"", "text", "year"}
        and (is_repeat or is_bold == [True, False, False])
    ):
        return False
    if block.right > above.right and (len(earlier[start]) == 2 or set(first) <= {"", "text", "year"}):
        return False
    # Words where the table above has figures are the headings of a new table.
    for column, found in enumerate(first):
        kinds = {kind(row[column].text) for row in earlier[start + 1 :] if column < len(row)} - {""}
        if found == "text" and kinds and "text" not in kinds and len(rows) > 1:
            heading = "".join(cell.text for cell in earlier[start][column : column + 1])
            is_name = (
                kind(heading) != "text" or is_cased_like(top[column].text, heading) or top[column].is_bold
            )
            return not (is_name and set(first) <= {"", "text", "year"})
    return True
