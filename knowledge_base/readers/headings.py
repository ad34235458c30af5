"""Finds the headings of a table that does not mark them, as most tables in people's files do not."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice

from knowledge_base.readers.tables import Cell, grid, row_lines

_SAMPLE_ROWS = 50
_MOST_HEADER_ROWS = 3
_LONGEST_LABEL = 40
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}(?:[ T].{1,20})?|\d{1,2}[ -][^\W\d]{3,9}\.?[ -]\d{2,4}")
_NUMBER = re.compile(r"(?:[A-Z]{3} |\W{0,3})\d[\d.,'’\s]{0,30}(?:[eE][-+]?\d+)?(?:\W{0,3}| [^\W\d]{1,5})")


def unmarked_table_lines(rows: list[list[Cell]], caption: str = "", is_data: bool = False) -> list[str]:
    """A line for each row. `is_data` says that a first row of words is a header unless it shows otherwise."""
    return [*filter(None, [caption]), *grid_lines(grid(rows), is_data)]


def grid_lines(rows: list[list[Cell]], is_data: bool) -> list[str]:
    rows = [row for row in rows if any(cell.text for cell in row)]
    if any(all(cell.is_header for cell in row if cell.text) and len(_filled(row)) > 1 for row in rows[:5]):
        return row_lines(rows)
    start = first_full_row(rows)
    for top in range(max(start - 1, 0), min(start + 1, len(rows) - 2)):
        if groups := _groups(rows[top], rows[top + 1]):
            return [*map(_caption, rows[:top]), *row_lines([groups, *rows[top + 1 :]], 2)]
    above, table = [_caption(row) for row in rows[:start]], rows[start:]
    if not table:
        return above
    if _is_form(table):
        return above + [_pairs(row) for row in table]
    if not (count := _header_rows(table, is_data)):
        is_labelled = all(len(_filled(row)) <= 2 and kind(row[0].text) == "text" for row in table)
        return above + ([_pairs(row) for row in table] if is_labelled else row_lines(table))
    marked = {cell: replace(cell, is_header=True) for row in table[:count] for cell in row}
    return above + row_lines([[marked[cell] for cell in row] for row in table[:count]] + table[count:], count)


def kind(text: str) -> str:
    if not text:
        return ""
    if _YEAR.fullmatch(text):
        return "year"
    return "date" if _DATE.fullmatch(text) else "number" if _NUMBER.fullmatch(text) else "text"


def first_full_row(rows: list[list[Cell]]) -> int:
    """Where the table proper starts, below its title and lines such as "Account: 12"."""
    sample = rows[:_SAMPLE_ROWS]
    widths = [sum(bool(cell.text) for cell in row) for row in sample]
    widest = max((len(_filled(row)) for row in sample), default=0)
    if widest < 2:
        return 0
    for number, row in enumerate(sample):
        cells = _filled(row)
        is_label = len(cells) == 2 and widest > 2 and _is_preamble(row, cells, widths[number + 1 :])
        has_corner = widest == len(row) == 2 and not row[0].text and widths[number + 1 : number + 2] == [2]
        if has_corner or (len(cells) > 1 and widths[number] * 2 > widest and not is_label):
            return number
    return 0


def _is_preamble(row: list[Cell], cells: list[Cell], widths_below: list[int]) -> bool:
    if cells[0].text.endswith(":"):
        return any(width > 2 for width in widths_below)
    is_merged = any(cell.columns > 1 or cell.rows > 1 for cell in cells)
    return not is_merged and cells[0] is row[0] and sum(width > 2 for width in widths_below) > 1


def _groups(upper: list[Cell], lower: list[Cell]) -> list[Cell]:
    """A CSV file cannot merge cells, so Q1,,Q2, over In,Out,In,Out is spread here. Otherwise it is empty."""
    names = [cell.text for cell in _filled(lower)]
    upper = upper + [Cell("")] * (len(lower) - len(upper))
    if (
        len(set(names)) == len(names)
        or len(_filled(upper)) < 2
        or {kind(name) for name in names} - {"text", "year"}
    ):
        return []
    spread = upper[:1]
    for cell in upper[1:]:
        spread.append(cell if cell.text else spread[-1])
    distinct = {(group.text, cell.text) for group, cell in zip(spread, lower, strict=False) if cell.text}
    has_gaps = any(
        cell is not group for cell, group, below in zip(upper, spread, lower, strict=False) if below.text
    )
    # One repeated word is more likely a first row of data, such as Yes,Yes.
    return spread if has_gaps and len(distinct) == len(names) and len(names) - len(set(names)) > 1 else []


def _header_rows(rows: list[list[Cell]], is_data: bool) -> int:
    if len(rows) < 2 or not _starts_with_header(rows, is_data):
        return 0
    count = 1
    # A heading that spans columns has a row of narrower ones beneath it.
    while (
        count < min(_MOST_HEADER_ROWS, len(rows) - 1)
        and any(cell.text and cell.columns > 1 for cell in rows[count - 1])
        and not _resembles_body(rows[count:])
        and (not rows[count][0].text or rows[count][0] is rows[count - 1][0] or _heads_figures(rows[count:]))
    ):
        count += 1
    return count


def _starts_with_header(rows: list[list[Cell]], is_data: bool) -> bool:
    first = _filled(rows[0])
    if all(cell.is_bold for cell in first) and not all(cell.is_bold for cell in _filled(rows[1])):
        return True
    weights = [[cell.is_bold for cell in row] for row in rows[:2]]
    if _resembles_body(rows) or (weights[0] == weights[1] and len(set(weights[0])) > 1):
        return False
    # A label is never blank.
    is_wide = any(len(_filled(row)) > 2 for row in rows[:2])
    if is_wide or not (rows[0][0].text and rows[1][0].text) or _heads_figures(rows):
        return True
    # Two columns are as likely to be labels and values, and values are of mixed kinds.
    return is_data and not (len(first) == 2 and _is_mixed(rows, rows[0].index(first[1])))


def _column_kinds(rows: list[list[Cell]], column: int) -> Counter[str]:
    below = islice(rows, 1, _SAMPLE_ROWS)
    return Counter(kind(row[column].text) for row in below if column < len(row) and row[column].text)


def _resembles_body(rows: list[list[Cell]]) -> bool:
    """Whether the first row has figures where the others have the same kind, and names no such column."""
    if _heads_figures(rows):
        return False
    kinds = [kind(cell.text) for cell in rows[0]]
    years = [int(cell.text) for cell, found in zip(rows[0], kinds, strict=True) if found == "year"]
    if len(years) > 1 and abs(years[-1] - years[0]) == len(years) - 1:
        return False
    return any(
        found not in ("", "text") and _column_kinds(rows, column)[found] for column, found in enumerate(kinds)
    )


def _heads_figures(rows: list[list[Cell]]) -> bool:
    """Whether a word in the first row stands over a column that holds only figures."""
    for column, cell in enumerate(rows[0]):
        if kind(cell.text) == "text" and (kinds := _column_kinds(rows, column)):
            figures = kinds.total() - kinds["text"]
            if figures >= 4 * kinds["text"] and not (kinds["date"] and kinds["number"]):
                return True
    return False


def _is_mixed(rows: list[list[Cell]], column: int) -> bool:
    kinds = _column_kinds(rows, column)
    kinds["number"] += kinds.pop("year", 0)
    return max(kinds.values()) < 0.8 * kinds.total()


def _is_form(rows: list[list[Cell]]) -> bool:
    """Whether labels and values alternate along each row."""
    distinct = [list(dict.fromkeys(row)) for row in rows]
    distinct = [row for row in distinct if len(row) > 1]
    if not distinct or any(len(row) % 2 for row in distinct):
        return False
    labels = [cell for row in distinct for cell in row[::2] if cell.text]
    if not labels or any(kind(cell.text) != "text" or len(cell.text) > _LONGEST_LABEL for cell in labels):
        return False
    values = [cell for cell in distinct[0][1::2] if cell.text]
    if not values or any(cell.is_bold or cell.is_header or cell.text.endswith(":") for cell in values):
        return False
    return all(cell.is_bold or cell.is_header or cell.text.endswith(":") for cell in labels)


def _caption(row: list[Cell]) -> str:
    cells = _filled(row)
    is_labelled = cells[0].text.endswith(":") or (len(cells) == 2 and kind(cells[1].text) != "text")
    return _pairs(row) if is_labelled else "; ".join(cell.text for cell in cells)


def _pairs(row: list[Cell]) -> str:
    cells = list(dict.fromkeys(row))
    if len(_filled(row)) <= 2 and (len(cells) % 2 or not cells[0].text or not cells[1].text):
        cells = _filled(row)
    texts = [cell.text for cell in cells] + [""]
    pairs = zip(texts[::2], texts[1::2], strict=False)
    joined = (
        f"{label.rstrip(': ')}: {value}" if label and value else label or value for label, value in pairs
    )
    return "; ".join(filter(None, joined))


def _filled(row: list[Cell]) -> list[Cell]:
    return list(dict.fromkeys(cell for cell in row if cell.text))
