"""Random ledgers, saved in many conventions, give their true sums or a refusal. Never anything else."""

import csv
import io
import random
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from xml.sax.saxutils import escape

import pytest

from knowledge_base.tables.query import Refusal
from tests.knowledge_base.readers.office_samples import opendocument, xlsx
from tests.knowledge_base.tables.asking import outcome_of, table_of

LEDGERS = 60
GROUPS = ["Car", "Home", "Total Care", "Küche"]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%y", "%B %d, %Y"]
FORMATS = ["General", "0", "#,##0,", '"£"#,##0.00;[Red]"£"#,##0.00', "$#,##0.00_);($#,##0.00)", "0.00;0.00-"]
CUT = date(2031, 7, 1)


@dataclass
class Style:
    marks: str  # for thousands, then for decimals
    money: str
    minus: str
    date: str
    decimals: int

    def text(self, value):
        if isinstance(value, date):
            return value.strftime(self.date)
        if isinstance(value, str):
            return value
        digits = f"{abs(value):,.{self.decimals}f}".translate({44: self.marks[:-1], 46: self.marks[-1]})
        return (self.minus if value < 0 else "{}").format(self.money.format(digits))


def ledger(chance):
    """Its entries, its rows as they are laid out, and how they are written."""
    decimals, top = chance.choice([0, 2, 2]), chance.choice([300, 9000, 2_000_000])
    entries, rows = [], [["Group", "Date", "Item", "Amount"]]
    has_subtotals, is_named_once = chance.random() < 0.3, chance.random() < 0.3
    for group in chance.sample(GROUPS, chance.randint(1, 4)):
        own = [
            [
                group,
                date(2031, 1, 1) + timedelta(chance.randrange(365)),
                chance.choice(["Tea", "Rope, tarred", 'Pipe 3"', "Sum Ltd"]),
                Decimal(chance.randint(1, top * 10**decimals) * chance.choice([1, 1, 1, -1])).scaleb(
                    -decimals
                ),
            ]
            for _ in range(chance.randint(1 + (not entries), 6))
        ]
        entries += own
        rows += [["" if at and is_named_once else group, *entry[1:]] for at, entry in enumerate(own)]
        rows += [[f"{group} Σ", "", "", sum(entry[3] for entry in own)]] * has_subtotals
        rows += [[]] * (chance.random() < 0.15)
    if chance.random() < 0.5:
        label = chance.choice([["Gesamt", "", ""], ["", "", "合計"], ["", "", ""], ["", "Due", ""]])
        rows.append([*label, sum(entry[3] for entry in entries)])
    above = chance.choice([[], [["Ledger"]], [["Ledger"], []], [["Account:", "Main"], []]])
    style = Style(
        chance.choice([",.", ".,", " ,", "'.", ".", ","]),
        chance.choice(["{}", "{}", "£{}", "{} €", "CHF {}"]),
        chance.choice(["-{}", "({})", "{}-", "–{}"]),
        chance.choice(DATES),
        decimals,
    )
    return entries, above + rows, style


def as_csv(rows, style, chance):
    # Between commas, a point is a decimal point.
    separator = chance.choice(";\t|" if style.marks == ".," and not style.decimals else ",;\t|")
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([map(style.text, row) for row in rows])
    return text.getvalue().encode("utf-8-sig")


def as_xlsx(rows, style, chance):
    def cell(value):
        if isinstance(value, date):
            return (value - date(1899, 12, 30)).days, 1
        return escape(value) if isinstance(value, str) else (value, 0)

    formats = [chance.choice(FORMATS), chance.choice(["dd/mm/yyyy", "m/d/yy", "d-mmm-yy", "mmm-yy"])]
    return xlsx([list(map(cell, row)) for row in rows], formats)


def as_ods(rows, style, chance):
    def cell(value):
        kind = "date-value" if isinstance(value, date) else "value"
        settings = "" if isinstance(value, str) else f'office:{kind}="{value}"'
        return f"<table:table-cell {settings}><text:p>{escape(style.text(value))}</text:p></table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return opendocument("spreadsheet", f"<table:table>{body}</table:table>")


@pytest.mark.parametrize(("suffix", "write"), [("csv", as_csv), ("xlsx", as_xlsx), ("ods", as_ods)])
def test_the_true_sum_or_a_refusal(tmp_path, suffix, write):
    answered = asked = 0
    for seed in range(LEDGERS):
        chance = random.Random(seed)
        entries, rows, style = ledger(chance)
        table = table_of(tmp_path, write(rows, style, chance), f"a.{suffix}")
        group = entries[-1][0]
        for query, chosen in {
            "sum Amount": entries,
            f"sum Amount where Group = {group.upper()}": [entry for entry in entries if entry[0] == group],
            f"sum Amount where Date < {CUT}": [entry for entry in entries if entry[1] < CUT],
        }.items():
            asked += 1
            try:
                values = [figure.value for figure in outcome_of(table, query).figures]
            except Refusal:
                continue
            assert values == [sum(entry[3] for entry in chosen)] * bool(chosen), (seed, query, rows)
            answered += 1
    print(f"{suffix}: {answered} of {asked} answered")
    assert answered > 0.85 * asked
