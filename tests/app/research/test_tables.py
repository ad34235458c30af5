import random

import pytest

from app.research.actions.calculator import CalculationError
from app.research.actions.table_queries import query_grammar, run_query
from app.research.actions.tables import tables_of
from app.research.selection import sentences_of
from grammars.actions import Action
from grammars.step_grammar import step_grammar
from knowledge_base.articles import Article, Section
from tests.app.scripted import admits

BILLS = """Bill: Gas; Due: 2025-01-10; Amount: £1,310.50; Paid: no
Bill: Water; Due: 2025-02-10; Amount: £95; Paid: yes
Bill: Phone; Due: 2025-03-10; Amount: £42; Paid: no
Bill: Rent; Due: 2025-04-10; Paid: no
Bill: Total; Amount: £1,447.50"""


def tables(text):
    [table] = tables_of(sentences_of(Article("bills", (Section(text),))))
    return {"bills": table}


def results(query, text=BILLS):
    return [one.text.rpartition(" = ")[2] for one in run_query(f"bills: {query}", tables(text)).figures]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("count", ["4"]),
        ("sum Amount", ["1447.5 £"]),
        ("sum Amount by Paid", ["1352.5 £", "95 £"]),
        ("mean Amount where Amount < 100", ["68.5 £"]),
        ("max Due where Paid = yes", ["2025-02-10"]),
        ("count where Due < 2025-03-01 and Paid != yes", ["1"]),
        ("count where Amount = blank", ["1"]),
        ("list where Bill has ater", ["1"]),
    ],
)
def test_a_query_is_admitted_and_computed_without_the_total_row(query, expected):
    grammar = step_grammar([Action("Table", query_grammar(tables(BILLS), ""))])
    assert admits(grammar, f"Action: Table[bills: {query}]")
    assert results(query) == expected


@pytest.mark.parametrize(
    "query", ["sum Bill", "sum Cost", "count; DROP TABLE bills", "count where Paid > no"]
)
def test_anything_else_is_barred_and_refused(query):
    grammar = step_grammar([Action("Table", query_grammar(tables(BILLS), ""))])
    assert not admits(grammar, f"Action: Table[bills: {query}]")
    with pytest.raises(CalculationError):
        results(query)


def test_a_column_is_read_in_its_own_notation_and_currencies_are_not_mixed():
    assert results("sum Betrag", "Posten: A; Betrag: 1.200\nPosten: B; Betrag: 12,50") == ["1212.5"]
    with pytest.raises(CalculationError, match="mixes"):
        results("sum Cost", "Item: A; Cost: $5\nItem: B; Cost: €7")


def test_a_sum_over_a_long_sheet_cites_rows_and_says_what_was_computed(ask, library_of):
    chance = random.Random(1)
    rows = [(f"N{at}", chance.randint(1, 900), chance.choice(["paid", "overdue"])) for at in range(300)]
    sheet = "\n".join(["Invoice,Amount,Status", *(",".join(map(str, row)) for row in rows)])
    overdue = [amount for _, amount, status in rows if status == "overdue"]
    result = ask(
        "What do the overdue invoices come to?",
        ("I need all the rows of invoices.", "Table", "invoices: sum Amount where Status = overdue"),
        (f"The overdue invoices come to {sum(overdue)} [«The sum»].", "Finish", str(sum(overdue))),
        library=library_of({"invoices.csv": sheet}),
    ).result
    assert result.answer == str(sum(overdue))
    assert result.citations and all("overdue" in one.quote for one in result.citations)
    assert result.notes[0].startswith(f"Computed over {len(overdue)} of the 300 rows")
