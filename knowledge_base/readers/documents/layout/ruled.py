"""Tables whose cells are drawn."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import pairwise

from knowledge_base.readers.documents.layout import cells
from knowledge_base.readers.documents.layout.cells import Record, Table
from knowledge_base.readers.documents.layout.page import Page, Rule, Span, rows_of
from knowledge_base.readers.tables import Cell

_SLACK = 3  # points by which rules may miss each other
_MOST_CROSSINGS = 40_000  # more is a map or graph paper
_LONGEST_CELL = 2_500
Place = tuple[int, int]


def take_tables(page: Page) -> list[Table]:
    """The page's drawn tables. Their text leaves the page."""
    if len(page.across) * len(page.down) > _MOST_CROSSINGS:
        return []
    tables = []
    for across, down in _lattices(page.across, page.down):
        xs = _distinct([r.position for r in down], min(r.start for r in across), max(r.end for r in across))
        ys = _distinct([r.position for r in across], min(r.start for r in down), max(r.end for r in down))
        if len(xs) < 3 or len(ys) < 3:
            continue
        inside = {s for s in page.spans if xs[0] < s.centre < xs[-1] and ys[0] < s.middle < ys[-1]}
        if table := _table(inside, xs, ys, _owners(xs, ys, across, down)):
            tables.append(table)
            page.spans = [span for span in page.spans if span not in inside]
    return tables


def _lattices(across: list[Rule], down: list[Rule]) -> list[tuple[list[Rule], list[Rule]]]:
    """The groups of rules that touch, smallest first, so that a frame does not swallow a table."""
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for upright in down:
        near = across[
            bisect_left(across, (upright.start - _SLACK,)) : bisect_left(across, (upright.end + _SLACK,))
        ]
        met = {rule for rule in near if rule.start - _SLACK <= upright.position <= rule.end + _SLACK}
        if met:
            touched = [group for group in groups if not met.isdisjoint(group[0])]
            groups = [group for group in groups if met.isdisjoint(group[0])]
            uprights = [upright, *(rule for group in touched for rule in group[1])]
            groups.append((met.union(*(group[0] for group in touched)), uprights))
    groups.sort(key=lambda group: max(rule.end - rule.start for rule in group[1]))
    return [(sorted(met), uprights) for met, uprights in groups]


def _distinct(positions: list[float], *ends: float) -> list[float]:
    ordered = sorted([*positions, *ends])
    return [ordered[0], *(after for before, after in pairwise(ordered) if after - before > _SLACK + 1)]


def _owners(xs: list[float], ys: list[float], across: list[Rule], down: list[Rule]) -> dict[Place, Place]:
    """For each place in the lattice, the first place of the cell that covers it."""
    floors, walls = _drawn(across, ys, xs), _drawn(down, xs, ys)
    owners: dict[Place, Place] = {}
    for row in range(len(ys) - 1):
        for column in range(len(xs) - 1):
            if column and (column, row) not in walls:
                owners[row, column] = owners[row, column - 1]
            elif row and (row, column) not in floors and owners[row - 1, column][1] == column:
                owners[row, column] = owners[row - 1, column]
            else:
                owners[row, column] = (row, column)
    return owners


def _drawn(rules: list[Rule], positions: list[float], stops: list[float]) -> set[Place]:
    middles = [(before + after) / 2 for before, after in pairwise(stops)]
    return {
        (bisect_right(positions, rule.position) - 1, stretch)
        for rule in rules
        for stretch in range(bisect_left(middles, rule.start), bisect_right(middles, rule.end))
    }


def _table(spans: set[Span], xs: list[float], ys: list[float], owners: dict[Place, Place]) -> Table | None:
    held: dict[Place, list[Span]] = defaultdict(list)
    for span in sorted(spans, key=lambda span: (span.order, span.left)):
        held[owners[bisect_left(ys, span.middle) - 1, bisect_left(xs, span.centre) - 1]].append(span)
    bands = [[owners[row, column] for column in range(len(xs) - 1)] for row in range(len(ys) - 1)]
    if sum(len(held.keys() & set(band)) > 1 for band in bands) < 2 or _has_undrawn_columns(held):
        return None
    covered: dict[Place, list[Place]] = defaultdict(list)
    for place, owner in owners.items():
        covered[owner].append(place)
    made = {
        owner: cells.cell_of(held.get(owner, []), *(len(set(axis)) for axis in zip(*places, strict=True)))
        for owner, places in covered.items()
    }
    rows = []
    for number, band in enumerate(bands):
        own = {place[1]: held[place] for place in band if place in held and made[place].rows == 1}
        is_whole_body = number == 1 and len(bands) <= 3
        rows += _split([made[place] for place in band], own, is_whole_body)
    rows = [row for row in rows if any(cell.text for cell in row)]
    if any(len(cell.text) > _LONGEST_CELL for row in rows for cell in row):
        return None
    is_regular = sum(made[place].columns > 1 for place in held) * 2 < len(held)
    return Table(rows, list(pairwise(xs)), True, ys[0], min(span.order for span in spans), is_regular)


def _has_undrawn_columns(held: dict[Place, list[Span]]) -> bool:
    rows = [row for spans in held.values() for row in rows_of(spans)]
    return sum(len(row) > 1 and any(cells.is_figure([span]) for span in row[1:]) for row in rows) * 4 > len(
        rows
    )


def _split(band: list[Cell], held: Record, is_whole_body: bool) -> list[list[Cell]]:
    """The rows between two rules. A bank statement has many, with rules only down the page."""
    columns = {span: column for column, spans in held.items() for span in spans}
    lines: list[Record] = []
    for row in rows_of(columns):
        lines.append({})
        for span in row:
            lines[-1].setdefault(columns[span], []).append(span)
    if len(lines) < 2:
        return [band]
    starts = cells.starts_by_figures(lines)
    keys = [number for number, line in enumerate(lines) if min(held) in line and len(line) > 1]
    if sum(starts) > 1 or (is_whole_body and len(keys) > 3):
        starts = cells.starts_by_spacing(lines)
    if len(records := cells.merged(lines, starts)) < 2:
        return [band]
    # A cell with one line that stands between two rows belongs to them all.
    between = {
        span for line in lines if not line.keys() & _repeated(held) for s in line.values() for span in s
    }
    shared = {column for column, spans in held.items() if len(spans) == 1 and spans[0] in between}
    rows = []
    for record in records:
        own = {band[c]: cells.cell_of(record.get(c, []), 1, band[c].columns) for c in held.keys() - shared}
        if any(cell.text for cell in own.values()):
            rows.append([own.get(cell, cell) for cell in band])
    return rows


def _repeated(held: Record) -> set[int]:
    return {column for column, spans in held.items() if len(spans) > 1}
