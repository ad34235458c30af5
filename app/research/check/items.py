"""The items of a list are seldom sentences, and an entailment model needs sentences."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from app.research.check.checking import Checker, Finding, premise
from app.research.check.exact import missing_quantities
from app.research.dates import MONTHS
from app.research.draft import Statement
from app.research.results import quoted
from app.research.selection import Sentence
from app.research.shelf import Shelf
from app.research.terms import numbers, stems

_STEP = re.compile(r"\d\d?[.)] ")
_OPPOSED_FROM = 0.5
_FEW_STEPS = 3
_NEAR = 0.65  # of an item's words


def as_an_item(item: Statement, cited: Sequence[Sentence], shelf: Shelf, checker: Checker) -> Finding | None:
    """A second hearing: after its lead-in, or as "label: value" from a sentence with all its words."""
    cited, shown = shelf.open_to(item.text, cited), shelf.open_to(item.text, shelf.shown)
    if item.lead_in and not (whole := checker.support(f"{item.lead_in} {item.text}", cited, shown)).fault:
        return whole
    if ": " not in item.text:
        return None
    wanted = {stem for stem in stems(item.text) if not stem[0].isdigit()}
    holders = [one for one in [*cited, *shown] if wanted <= stems(one.in_place)]
    for holder in holders[:3]:
        if not Checker(None).check(item.text, [holder]).fault and _is_its_column(item, holder, shelf):
            if not checker.can_judge(item.text, [holder]):
                return None
            if checker.chances(item.text, [holder]).contradicts < _OPPOSED_FROM or holder.is_row:
                return Finding((holder,))
    return None


def written_out(
    statement: Statement, cited: Sequence[Sentence]
) -> list[tuple[Statement, Sequence[Sentence]]]:
    """A sentence that only points to a source's steps, as in "there are several", gives way to them."""
    steps = [(one, number) for one in cited if (number := _STEP.match(one.text))]
    told = stems(" ".join(one.text for one, _ in steps))
    if len(steps) < _FEW_STEPS or 2 * len(told & stems(statement.text)) >= len(told):
        return [(statement, cited)]
    return [
        (Statement(one.text[number.end() :], (), line, f"{number[0][:-2]}. "), [one])
        for line, (one, number) in enumerate(steps)
    ]


def is_misdated(item: Statement, finding: Finding, shelf: Shelf) -> bool:
    """Whether a timeline's item takes its day from one sentence, and its event from another."""
    label, _, event = item.text.partition(": ")
    days = [number for number in numbers(label)[:2] if len(number) <= 2][:1]
    if not (event and days and finding.sources and any(month in label for month in MONTHS)):
        return False
    source = _main_source(event, finding)
    when = f"{source.in_place} {source.written or ''}"
    return source not in shelf.operands and bool(missing_quantities(days[0], when))


def lead_in_of(item: Statement, finding: Finding, checker: Checker) -> list[Statement]:
    """It is shown only where it passes the check together with its first item."""
    if not item.lead_in or checker.check(f"{item.lead_in} {item.text}", finding.sources).fault:
        return []
    return [replace(item, text=item.lead_in, numbers=(), line=0, marker="")]


def with_quotes_for_failures(findings: Mapping[Statement, Finding], shelf: Shelf) -> dict[Statement, Finding]:
    """An item that strays a little from its sentence gives way to it, so that no list has a hole."""
    used = {_main_source(item.text, own) for item, own in findings.items() if own.sources and not own.fault}
    mended = {}
    for item, finding in findings.items():
        wanted = stems(item.text)
        shown = shelf.open_to(item.text, shelf.shown)
        unused = [one for one in shown if one not in used and one not in shelf.operands]
        nearest = max(unused, key=lambda one: len(wanted & one.stems), default=None)
        if finding.fault and item.marker and nearest and len(wanted & nearest.stems) >= _NEAR * len(wanted):
            used.add(nearest)
            item, finding = replace(item, text=quoted(nearest), lead_in=""), Finding((nearest,))
        mended[item] = finding
    return mended


def without_added_steps(kept: Mapping[Statement, Finding], request: str) -> dict[Statement, Finding]:
    """A model that has copied a source's numbered steps goes on numbering whatever else it was shown.

    What stands in the same section, such as a warning, stays as plain text. Where only the additions
    stand under a heading with a word of the request, the copied steps belong to another task.
    """
    steps = {item: finding for item, finding in kept.items() if item.marker[:1].isdigit()}
    copied = [item for item, own in steps.items() if any(_STEP.match(one.text) for one in own.sources)]
    if len(copied) < 2:
        return dict(kept)
    sections = {(one.article, one.section) for item in copied for one in kept[item].sources}
    lacking = stems(request) - stems(premise([one for item in copied for one in kept[item].sources]))
    wanted = [item for item, own in steps.items() if any(lacking & stems(s.heading) for s in own.sources)]
    if wanted:
        return {replace(item, marker="", lead_in=""): kept[item] for item in wanted}
    mended = {}
    for item, finding in kept.items():
        if item not in steps or item.line <= copied[-1].line:
            mended[item] = finding
        elif any((one.article, one.section) in sections for one in finding.sources):
            mended[replace(item, marker="")] = finding
    return mended


def _main_source(text: str, finding: Finding) -> Sentence:
    """The others may give no more than a year or a name."""
    return max(finding.sources, key=lambda one: len(stems(text) & one.stems))


def _is_its_column(item: Statement, holder: Sentence, shelf: Shelf) -> bool:
    """A row has many figures, so the item or its lead-in must say which is meant."""
    if not holder.is_row:
        return True
    table, said = shelf.table_of(holder), stems(f"{item.lead_in} {item.text}")
    cells = table.texts(holder) if table else {}
    named = [text for name, text in cells.items() if stems(name) and stems(name) <= said]
    return bool(named) and not missing_quantities(item.text, " ".join([holder.place, *named]))
