"""Finds the headings of a table that does not mark them, as most tables in people's files do not."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice, pairwise

from knowledge_base.readers.tables import BLANK, Cell, Draft, captioned, drafts_of, grid, row_lines
from knowledge_base.tables.numbers import amount_of, is_currency, seconds_of

_SAMPLE_ROWS = 50
_MOST_HEADER_ROWS = 3
_LONGEST_LABEL = 40
_LONGEST_HEAD, _LONGEST_FOOT = 10, 6  # rows
_CODE = re.compile(r"[A-Z]{1,4}(?:[-/]\d[-/\d]{2,}|(?!(?:19|20)\d\d$)\d{3,})")
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}(?:[ T].{1,20})?|\d{1,2}[ -][^\W\d]{3,9}\.?[ -]\d{2,4}")
_NUMBER = re.compile(r"(?:[A-Z]{3} |\W{0,3})\d[\d.,'’\s]{0,30}(?:[eE][-+]?\d+)?(?:\W{0,3}| [^\W\d]{1,5})")


def unmarked_table_lines(rows: list[list[Cell]], caption: str = "", is_data: bool = False) -> list[str]:
    """A line for each row. `is_data` says that a first row of words is a header unless it shows otherwise."""
    return captioned(caption, grid_lines(grid(rows), is_data))


def grid_lines(rows: list[list[Cell]], is_data: bool) -> list[str]:
    is_filled = [any(cell.text for cell in row) for row in rows]
    after_gaps = {id(row) for row, was_filled in zip(rows[1:], is_filled, strict=False) if not was_filled}
    rows = [row for row, has_text in zip(rows, is_filled, strict=True) if has_text]
    _join_signs(rows)
    lines = _lines(rows, is_data)
    for draft in drafts_of(lines) if after_gaps else ():
        breaks = {at for at, row in enumerate(draft.rows) if id(row) in after_gaps}
        draft.breaks = breaks if len(breaks) < len(draft.rows) - 1 else set()  # or it is only double-spaced
    return lines


def _lines(rows: list[list[Cell]], is_data: bool) -> list[str]:
    if any(all(cell.is_header for cell in row if cell.text) and len(_filled(row)) > 1 for row in rows[:5]):
        return row_lines(rows)
    if _is_letterhead(rows):
        return [row[0].text for row in rows if row[0].text] + labelled_lines([row[1:] for row in rows])
    start = _header_start(rows)
    for top in range(max(start - 2, 0), min(start + 1, len(rows) - 2)):
        if header := _stacked_header(rows[top : top + _SAMPLE_ROWS]):
            return _below(rows[:top], _headed(header, rows[top + len(header) :]))
    above, table = rows[:start], rows[start:]
    if not table or _is_form(table):
        return [*map(_caption, above), *map(_pairs, table)]
    if count := _header_rows(table, is_data):
        marked = {cell: replace(cell, is_header=True) for row in table[:count] for cell in row}
        return _below(
            above, _headed([[marked[cell] for cell in row] for row in table[:count]], table[count:])
        )
    if not all(len(_filled(row)) <= 2 and kind(row[0].text) == "text" for row in table):
        return _below(above, row_lines(table))
    if len(table) < 2 or not all(len(row) > 1 and kind(_filled(row)[-1].text) == "number" for row in table):
        return [*map(_caption, above), *map(_pairs, table)]
    draft = Draft([])
    return _below(above, [draft.line(_pairs(row), row) for row in table])


def _below(above: list[list[Cell]], lines: list[str]) -> list[str]:
    """A lone text directly above a table is its caption."""
    texts = list(map(_caption, above))
    if above and len(_filled(above[-1])) == 1:
        return texts[:-1] + captioned(texts[-1], lines)
    return texts + lines


def _headed(header: list[list[Cell]], body: list[list[Cell]]) -> list[str]:
    """Without the header's repeats, which each page of a printed report has."""
    repeats = [[cell.text for cell in row] for row in header]
    openings = {row[0] for row in repeats}
    body = [
        row for row in body if row[0].text not in openings or [c.text for c in row] not in repeats
    ] or body
    end = len(body)
    while end > max(len(body) - _LONGEST_FOOT, 1) and _is_closing(body[end - 1], body[0]):
        end -= 1
    lines = row_lines(header + body[:end], len(header))
    draft = (drafts_of(lines[-1:]) or [Draft([])])[0]
    return lines + [draft.line(_pairs(_filled(row)), row) for row in body[end:]]


def _is_closing(row: list[Cell], first: list[Cell]) -> bool:
    """Whether the row is a label and a sum, and the label merely stands under a column of figures."""
    cells = _filled(row)
    at = row.index(cells[0])
    is_under_figures = kind(first[at].text if at < len(first) else "") in (
        ("number", "") if at else ("number",)
    )
    is_label = cells[0].text[0].isalpha() and not amount_of(cells[0].text)
    is_item = len(cells) != 2 or not any(cell.text for cell in first[: at + 1])
    return is_under_figures and is_label and not is_item and kind(cells[1].text) == "number"


def _join_signs(rows: list[list[Cell]]) -> None:
    """Accounts set "$", ")" and "%" in cells of their own, in columns that have no heading of their own."""
    for row in rows[1:]:
        for at, (cell, after) in enumerate(pairwise(row)):
            opens = len(cell.text) == 1 and is_currency(cell.text) and kind(after.text) == "number"
            closes = after.text in (")", "%", ")%") and kind(row[at].text) == "number"
            if not (opens or closes) or len({top.text for top in rows[0][at : at + 2]} - {""}) > 1:
                continue
            figure = after if opens else row[at]
            joined = replace(figure, text=row[at].text + after.text)
            row[:] = [joined if one is figure else BLANK if one in (cell, after) else one for one in row]


def kind(text: str) -> str:
    if not text:
        return ""
    if _YEAR.fullmatch(text):
        return "year"
    if _DATE.fullmatch(text):
        return "date"
    if _NUMBER.fullmatch(text) or (":" in text and seconds_of(text)):
        return "number"
    is_money = text[0] in "(-−$£€" and (amount := amount_of(text)) and is_currency(amount.unit)
    return "number" if is_money else "text"


def is_cased_like(text: str, heading: str) -> bool:
    """Under "Price", a header has "Cost", where a row of data has "tbc", "N/A" or "-"."""
    return any(map(str.isalpha, text)) and (text[0].isupper(), text.isupper()) == (
        heading[:1].isupper(),
        heading.isupper(),
    )


def _header_start(rows: list[list[Cell]]) -> int:
    """A line of notes may be as full as the header beneath it."""
    start = first_full_row(rows)
    for at in range(start + 1, min(start + 4, len(rows) - 1)):
        cells, above = _filled(rows[at]), [cell for row in rows[start:at] for cell in _filled(row)]
        if len(cells) < max(2, *(len(_filled(row)) for row in rows[start : at + 2])) or not _are_names(cells):
            continue
        if all(cell.is_bold for cell in cells) and not all(
            cell.is_bold for cell in above[1:2] + _filled(rows[at + 1])
        ):
            if not any(cell.is_bold for cell in above[1::2]):
                return at
        elif (
            len(names := set(_names_over_figures(rows[at:]))) > 1
            and all(is_cased_like(name, cells[0].text) for name in names)
            and not _has_figures_like(rows[start:at], rows[at + 1])
        ):
            return at if rows[at][0].text and rows[at][0] is not rows[at - 1][0] else start
    return start


def _has_figures_like(rows: list[list[Cell]], body: list[Cell]) -> bool:
    pairs = (pair for row in rows for pair in zip(row, body, strict=False))
    return any(kind(cell.text) == kind(below.text) == "number" for cell, below in pairs)


def _are_names(cells: list[Cell]) -> bool:
    return all(kind(cell.text) in ("text", "year") for cell in cells)


def _names_over_figures(rows: list[list[Cell]]) -> list[str]:
    """What the first row has above the columns of figures, if it has a name above each."""
    names = []
    for column, cell in enumerate(rows[0]):
        kinds = _column_kinds(rows, column)
        if kinds["number"] > kinds.total() / 2:
            if kind(cell.text) not in ("text", "year"):
                return []
            names.append(cell.text)
    return names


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


def _stacked_header(rows: list[list[Cell]]) -> list[list[Cell]]:
    """A header of several rows whose cells are not merged, with each group's name spread over its columns."""
    for count in range(min(_MOST_HEADER_ROWS, len(rows) - 1), 1, -1):
        *uppers, lower = rows[:count]
        if not all(_are_names(_filled(row)) for row in rows[:count]):
            continue
        if any(cell.columns > 1 or cell.rows > 1 for row in rows[:count] for cell in _filled(row)):
            continue
        # A title stands alone in the first column, and a group's name further in.
        if not all(any(cell.text for cell in row[1:]) for row in uppers):
            continue
        header = [*(_spread(row, lower) for row in uppers), lower]
        columns = [
            tuple(cell.text for cell in column) for column in zip(*header, strict=False) if column[-1].text
        ]
        names = [column[-1] for column in columns]
        has_gaps = any(
            cell.text and not (at < len(uppers[0]) and uppers[0][at].text) for at, cell in enumerate(lower)
        )
        # One repeated word is more likely a first row of data, such as Yes,Yes.
        is_grouped = has_gaps and len(names) - len(set(names)) > 1 and len(_filled(uppers[0])) > 1
        upper_names = [cell.text for cell in _filled(uppers[-1])]
        over_figures = _names_over_figures(rows[count - 1 :])
        is_repeated = len(set(upper_names)) < len(upper_names)
        # Beneath a full row of distinct headings, only units add to the header.
        is_partial = has_gaps or len(over_figures) == len(names)
        is_over_figures = (
            over_figures
            and len(names) > 1
            and (is_repeated or (is_partial and not (lower[0].text and uppers[-1][0].text)))
        )
        if len(set(columns)) == len(columns) and (is_over_figures or (is_grouped and count == 2)):
            return header
    return []


def _spread(upper: list[Cell], lower: list[Cell]) -> list[Cell]:
    """Q1,,Q2, over In,Out,In,Out. A period is never spread over a column that names another year."""
    spread = upper + [BLANK] * (len(lower) - len(upper))
    starts = [at for at, cell in enumerate(spread[: len(lower)]) if cell.text and lower[at].text]
    for start, stop in pairwise([*starts, len(lower)]):
        years = set(_YEAR.findall(spread[start].text))
        for at in range(start + 1, stop):
            if spread[at].text or (years and set(_YEAR.findall(lower[at].text)) - years):
                break
            spread[at] = spread[start] if lower[at].text else BLANK
    return spread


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
    if _repeats_in_its_column(rows) or (len(first) == 2 and _CODE.fullmatch(first[1].text)):
        return False
    # A label is never blank.
    is_wide = any(len(_filled(row)) > 2 for row in rows[:2])
    if is_wide or not (rows[0][0].text and rows[1][0].text) or _heads_figures(rows):
        return True
    # Two columns are as likely to be labels and values, and values are of mixed kinds.
    return is_data and not (len(first) == 2 and _is_mixed(rows, rows[0].index(first[1])))


def _repeats_in_its_column(rows: list[list[Cell]]) -> bool:
    """A heading is no value of its own column, unless the whole header comes again."""
    first = [cell.text for cell in rows[0]]
    others = (row for row in islice(rows, 1, _SAMPLE_ROWS) if [cell.text for cell in row] != first)
    return not _heads_figures(rows) and any(
        cell.text == above.text != "" and cell is not above
        for row in others
        if row[0] is not rows[0][0]
        for cell, above in zip(row, rows[0], strict=False)
    )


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
    """A column of figures is not, though a few of its cells say "tbc"."""
    kinds = _column_kinds(rows, column)
    kinds["number"] += kinds.pop("year", 0)
    texts = [row[column].text for row in islice(rows, 1, _SAMPLE_ROWS) if column < len(row)]
    figures = [bool(amount_of(text) or seconds_of(text)) for text in dict.fromkeys(texts) if text]
    if not kinds["date"] and sum(figures) * 2 + sum(figures[:1]) > len(figures):
        return False
    return max(kinds.values()) < 0.8 * kinds.total()


def _is_letterhead(rows: list[list[Cell]]) -> bool:
    """Whether an address stands beside labels with their values, as at the head of an invoice."""
    if not 1 < len(rows) <= _LONGEST_HEAD or any(len(row) != 3 for row in rows):
        return False
    pairs = [(label.text, value.text) for _, label, value in rows if label.text or value.text]
    if len(pairs) < 2 or any(kind(label) != "text" or not value for label, value in pairs):
        return False
    kinds = {kind(value) for _, value in pairs}
    is_value = kind(pairs[0][1]) in ("date", "number") or _CODE.fullmatch(pairs[0][1])
    return bool(is_value) and len(kinds) > 1 and "date" in kinds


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


def labelled_lines(rows: list[list[Cell]]) -> list[str]:
    """Of rows that are known to hold labels and their values."""
    return [_pairs(row) for row in rows if _filled(row)]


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
