"""Makes an article's tables from the rows that its reader drafted."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from knowledge_base.articles import Article, Section
from knowledge_base.readers.tables import BLANK, Cell, Draft
from knowledge_base.tables.columns import Convention, Written, with_currencies
from knowledge_base.tables.dates import proven_order
from knowledge_base.tables.model import Column, Doubt, Table
from knowledge_base.tables.numbers import proven_mark
from knowledge_base.tables.totals import CLOSING, find_totals
from knowledge_base.text import storable, words
from knowledge_base.text.filler_words import FILLER_WORDS

_SUBHEADING, _NOTE = "a subheading", "a note below the table"
_SECTION = "Section"
_YEAR = re.compile(r"(?<![\d.,-])(?:19|20)\d\d(?![.,]?\d)")
_COMMENT = re.compile(r" \[[^\[\]:]+: .*\]$")
_BRACKETS = str.maketrans("[]", "()")  # a query is written between square ones
_OPENING = 3000  # characters
_MOST_DOUBTED_ROWS = 4
_LEAST_NOTE_WORDS = 5


@dataclass
class _Whole:
    """A table with all its pieces, which page breaks may have parted."""

    draft: Draft
    section: Section  # where it begins
    last_page: int | None
    names: list[str]
    rows: list[list[Cell]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    breaks: set[int] = field(default_factory=set)

    def columns(self) -> dict[str, list[Cell]]:
        """Those in use. Neighbours under one wide heading are one column, if no row fills both."""
        headings: list[str] = []
        columns: list[list[Cell]] = []
        for at in range(len(self.names)):
            heading, cells = "".join(self.draft.headings[at : at + 1]), self._cells(at)
            if not any(cell.text for cell in cells):
                continue
            pairs = (
                list(zip(columns[-1], cells, strict=True)) if heading and [heading] == headings[-1:] else []
            )
            if pairs and not any(left.text and right.text for left, right in pairs):
                columns[-1] = [left if left.text else right for left, right in pairs]
            else:
                headings.append(heading or f"Column {at + 1}")
                columns.append(cells)
        return dict(zip(_names(headings), columns, strict=True))

    def _cells(self, column: int) -> list[Cell]:
        """A cell that spans columns belongs to the first."""
        return [
            row[column] if column < len(row) and not (column and row[column] is row[column - 1]) else BLANK
            for row in self.rows
        ]


def with_tables(article: Article) -> Article:
    """The article with tables in place of its sections' drafts."""
    if not any(section.rows for section in article.sections):
        return article
    opening = f"{article.title}\n" + "\n".join(
        f"{s.heading}\n{s.text[:_OPENING]}" for s in article.sections[:20]
    )
    years = set(_YEAR.findall(opening[:_OPENING]))
    year = years.pop() if len(years) == 1 else ""
    wholes = _wholes(article)
    written = [[Written(name, cells, year) for name, cells in whole.columns().items()] for whole in wholes]
    columns = [column for own in written for column in own]
    convention = Convention(
        proven_mark(amount for column in columns for amount in column.amounts.values()),
        proven_order(day for column in columns for day in column.days.values()),
        "." if _is_english(opening) else "",
    )
    tables, openings = [], dict[int, str]()
    for whole, own in zip(wholes, written, strict=True):
        usual = replace(convention, usual_mark=whole.draft.usual_mark or convention.usual_mark)
        tables.append(_table(whole, own, usual, openings))
    return replace(article, sections=_completed(article.sections, openings), tables=tuple(_named(tables)))


def _is_english(text: str) -> bool:
    found = words(text.lower())
    fillers = {word for word in found if len(word) > 2 and word in FILLER_WORDS["en"]}
    return len(fillers) > 3


def _wholes(article: Article) -> list[_Whole]:
    wholes: list[_Whole] = []
    homes: dict[Draft, tuple[_Whole, list[int]]] = {}
    start = 0
    for section in article.sections:
        for line, draft, row in section.rows:
            if draft not in homes:
                width = max([len(draft.headings), *map(len, draft.rows)])
                names = _names([*draft.headings, *[""] * (width - len(draft.headings))])
                whole = next((one for one in wholes[:-4:-1] if _goes_on(one, draft, names, section)), None)
                if whole is None:
                    wholes.append(whole := _Whole(draft, section, section.page, names))
                whole.last_page = section.page
                homes[draft] = whole, [names.index(name) if name in names else -1 for name in whole.names]
                whole.breaks.add(len(whole.rows))
            whole, places = homes[draft]
            cells = draft.rows[row]
            if draft is not whole.draft:
                cells = [cells[place] if 0 <= place < len(cells) else BLANK for place in places]
            if row in draft.breaks:
                whole.breaks.add(len(whole.rows))
            whole.rows.append(cells)
            whole.lines.append(start + line)
        start += sum(bool(line.strip()) for line in section.text.splitlines())
    return wholes


def _goes_on(whole: _Whole, draft: Draft, names: list[str], section: Section) -> bool:
    if not (draft.is_printed and section.page and whole.last_page):
        return False
    is_same = set(names) <= set(whole.names) if draft.is_continued else names == whole.names
    is_next = section.page == whole.last_page + 1 or (draft.is_continued and section.page == whole.last_page)
    # "Payments (continued)" is no new heading, and nor is a letterhead that each page repeats.
    heading, earlier = (one.heading.rpartition(": ")[2] for one in (section, whole.section))
    is_known = heading.startswith(earlier) if earlier else not heading
    return is_same and is_next and (is_known or heading in f"{whole.section.heading}\n{whole.section.text}")


def _names(headings: list[str]) -> list[str]:
    names: dict[str, str] = {}
    for at, heading in enumerate(headings):
        name = storable(_COMMENT.sub("", heading)).translate(_BRACKETS) or f"Column {at + 1}"
        while name.casefold() in names:
            name = f"{name} ({at + 1})"
        names[name.casefold()] = name
    return list(names.values())


def _table(whole: _Whole, written: list[Written], convention: Convention, openings: dict[int, str]) -> Table:
    settled = [column.settled(convention) for column in written]
    columns, doubts = [column for column, _ in settled], [doubt for _, own in settled for doubt in own]
    asides, unsure = _rows_of_words(whole, columns)
    rows = [row for row in range(len(whole.rows)) if row not in asides]
    columns, priced = with_currencies(columns, rows)
    headed = sorted(row for row in {*asides, *unsure} if asides.get(row, unsure.get(row)) == _SUBHEADING)
    totals = find_totals(
        columns,
        rows,
        {row for row in rows if _is_bold(whole.rows[row])},
        _by_formula(written, rows),
        whole.breaks | {row + 1 for row in headed},
    )
    asides |= totals.sure
    asides |= {row: CLOSING for row in _closing_lines(columns, rows) if row not in asides}
    table = Table(whole.draft.caption or whole.section.heading, columns, whole.lines, asides)
    table = replace(table, notes=[whole.draft.note] if whole.draft.note else [])
    doubts += priced + _overflows(whole)
    doubtful = [row for row in totals.doubtful if row not in asides]
    for rows_in_doubt in [[row] for row in doubtful[-_MOST_DOUBTED_ROWS:]] + [doubtful] * (len(doubtful) > 1):
        doubts.append(_row_doubt(table, rows_in_doubt, "a total of other rows, or part of one"))
    for what in dict.fromkeys(unsure.values()):
        doubts.append(_row_doubt(table, [row for row in unsure if unsure[row] == what], what))
    table, dittos = _with_group_names(replace(table, doubts=doubts), whole, openings)
    return replace(table, columns=table.columns + _sections(table, headed), doubts=table.doubts + dittos)


def _by_formula(written: Sequence[Written], rows: Sequence[int]) -> set[int]:
    """A formula that nearly every row has, such as =MAX(A$1:A7)+1, makes no total."""
    found = ([row for row in rows if column.cells[row].is_total] for column in written)
    return {row for own in found if len(own) < 3 or len(own) * 3 <= len(rows) * 2 for row in own}


def _is_bold(cells: Sequence[Cell]) -> bool:
    return any(cell.is_bold for cell in cells) and all(cell.is_bold for cell in cells[1:] if cell.text)


def _row_doubt(table: Table, rows: list[int], what: str) -> Doubt:
    cause = f"Row {rows[0] + 1} ({table.row_text(rows[0])[:80]}) may be {what}, or a row like the others."
    label = next((c for c in table.columns if c.kind == "text" and c.texts[rows[0]]), None)
    remedy = f"To leave it out, add: where {label.name} != {label.texts[rows[0]]}" if label else "Label it."
    return Doubt(f"{cause} {remedy}", rows=rows)


def _overflows(whole: _Whole) -> list[Doubt]:
    """Between commas, 1,200 without quotation marks is two cells, and pushes one out beyond the header."""
    width = max((at + 1 for at, heading in enumerate(whole.draft.headings) if heading), default=0)
    rows = [
        at
        for at, row in enumerate(whole.rows if width and whole.draft.usual_mark else ())
        if len(row) > max(width, len(whole.draft.headings)) and any(cell.text for cell in row[width:])
    ]
    cause = "Row {} has more cells than the header. Put quotation marks around each value that holds a comma."
    return [Doubt(cause.format(rows[0] + 1), rows=rows)] if rows else []


def _rows_of_words(whole: _Whole, columns: Sequence[Column]) -> tuple[dict[int, str], dict[int, str]]:
    """Subheadings and notes: those that surely are, and those that may only be rows with one cell filled."""
    filled = [sum(bool(column.texts[row]) for column in columns) for row in range(len(whole.rows))]
    first = columns[0]
    lone = [row for row, count in enumerate(filled) if count == 1 and first.texts[row]]
    lone = [row for row in lone if not (first.values and first.values[row])] if max(filled) > 1 else []
    last_full = max((row for row, count in enumerate(filled) if count > 1), default=0)
    heads_groups = len(lone) > 1 and lone[0] == 0 and all(b - a > 1 for a, b in pairwise(lone))
    is_all_bold = all(cells[0].is_bold for cells in whole.rows)
    has_plain_names = all(map(_is_plain, filter(None, first.texts[: last_full + 1])))
    sure, unsure = {}, {}
    for row in lone:
        cell = next(cell for cell in whole.rows[row] if cell.text)
        what = _NOTE if row > last_full else _SUBHEADING
        is_wordy = row > last_full and len(cell.text.split()) >= _LEAST_NOTE_WORDS
        is_unlike = row > last_full and has_plain_names and not _is_plain(cell.text)
        if cell.columns > 1 or (cell.is_bold and not is_all_bold) or first.kind != "text" or is_wordy:
            sure[row] = what
        elif (row in whole.breaks and row) or is_unlike or (heads_groups and row < last_full):
            unsure[row] = what
    opening = [column for column in columns if column.texts[0]]
    if not first.texts[0] and all(column.values and not column.values[0] for column in opening):
        sure[0] = "the columns' units"
    if all(column.kind == "text" for column in columns) and not whole.draft.is_printed:
        unsure |= {row: "the header of another table" for row in whole.breaks if row and filled[row] > 1}
    return sure, unsure


def _is_plain(text: str) -> bool:
    return text[:1].isalpha() and not any(map(str.isdigit, text))


def _closing_lines(columns: Sequence[Column], rows: Sequence[int]) -> list[int]:
    """The last rows, where a label such as "VAT" stands under figures and no item is named."""
    closing = []
    for row in reversed(rows):
        filled = [column for column in columns if column.texts[row]]
        label = filled[0]
        if len(filled) < 2 or label is columns[0] or not label.is_addable or label.values[row]:
            break
        closing.append(row)
    return closing


def _with_group_names(table: Table, whole: _Whole, openings: dict[int, str]) -> tuple[Table, list[Doubt]]:
    """In the first columns, a name or a date that is written once holds for the blanks beneath it."""
    columns, rows = list(table.columns), table.rows
    starts: set[int] = set()  # of the groups in the column before
    doubts, is_leading = [], True
    for at, column in enumerate(table.columns[:-1]):
        was_leading, is_leading = is_leading, False
        blanks = [] if column.is_addable else [row for row in rows if not column.texts[row]]
        if not blanks or blanks[0] == rows[0] or not starts.isdisjoint(blanks):
            continue
        names = [column.texts[row] for row in rows if column.texts[row]]
        is_repeated = any(column.texts[a] == column.texts[b] != "" for a, b in pairwise(rows))
        has_items = any(c.kind == "text" and all(c.texts[row] for row in blanks) for c in columns[at + 1 :])
        looks_grouped = has_items and len(blanks) * 3 >= len(rows)
        if (is_repeated and column.kind == "text") or (at and not has_items):
            continue
        if not (was_leading or (looks_grouped and len(set(names)) == len(names))):
            continue
        source = {rows[0]: rows[0]}
        for above, row in pairwise(rows):
            source[row] = row if column.texts[row] else source[above]
        filled = _copied(column, source)
        if is_repeated or not was_leading or not (column.kind == "date" or looks_grouped):
            cause = (
                f"Row {blanks[0] + 1} is blank under {column.name}, which may or may not mean "
                f"“{filled.texts[blanks[0]]}” as above it. Fill in the blank cells."
            )
            doubts.append(Doubt(cause, filled))
            continue
        is_leading = True
        columns[at], starts = filled, set(rows) - set(blanks)
        table = replace(table, doubts=[_copied_in(doubt, column.name, source) for doubt in table.doubts])
        label = f"{column.name}: " if any(whole.draft.headings[at : at + 1]) else ""
        for row in blanks:
            openings[table.lines[row]] = f"{openings.get(table.lines[row], '')}{label}{filled.texts[row]}; "
    return replace(table, columns=columns), doubts


def _copied(column: Column, source: dict[int, int]) -> Column:
    def copied(cells: list[str]) -> list[str]:
        return [cells[source.get(row, row)] for row in range(len(cells))]

    return replace(column, texts=copied(column.texts), values=copied(column.values))


def _copied_in(doubt: Doubt, name: str, source: dict[int, int]) -> Doubt:
    is_affected = doubt.column and doubt.column.name == name
    return replace(doubt, column=_copied(doubt.column, source)) if doubt.column and is_affected else doubt


def _sections(table: Table, headed: Sequence[int]) -> list[Column]:
    """A further column, with the subheading that each row stands under."""
    if not headed or any(column.name.casefold() == _SECTION.casefold() for column in table.columns):
        return []
    texts, starts = [""], set(headed)
    for row in range(len(table.lines)):
        texts.append(table.columns[0].texts[row] if row in starts else texts[-1])
    return [Column(_SECTION, texts[1:])]


def _completed(sections: Sequence[Section], openings: dict[int, str]) -> tuple[Section, ...]:
    """Without their drafts, and with each group's name at the start of its rows' lines."""
    done, start = [], 0
    for section in sections:
        text = section.text
        if openings and section.rows:
            text = "\n".join(openings.get(at, "") + line for at, line in enumerate(text.split("\n"), start))
        done.append(replace(section, text=text, rows=()))
        start += sum(bool(line.strip()) for line in text.splitlines()) if openings else 0
    return tuple(done)


def _named(tables: Sequence[Table]) -> list[Table]:
    """Each says so if it has a twin, since a sum of one may be taken for the sum of all."""
    shapes = [tuple(column.name for column in table.columns) for table in tables]
    counts = Counter(shapes)
    note = "The document has {} tables with these columns, and each is computed by itself."
    return [
        replace(table, notes=[*table.notes, note.format(counts[shape])]) if counts[shape] > 1 else table
        for table, shape in zip(tables, shapes, strict=True)
        if table.rows
    ]
