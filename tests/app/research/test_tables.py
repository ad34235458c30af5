import random

import pytest

from app.research.actions.calculator import CalculationError
from app.research.actions.table_queries import query_grammar, run_query
from app.research.actions.tables import tables_of
from app.research.sentences import sentences_of
from grammars.actions import Action
from grammars.step_grammar import step_grammar
from knowledge_base.readers.documents import delimited
from knowledge_base.tables.building import with_tables
from tests.app.scripted import Says, actions_of, admits

BILLS = """Bill,Due,Amount,Paid
Gas,2025-01-10,"£1,310.50",no
Water,2025-02-10,£95,yes
Phone,2025-03-10,£42,no
Rent,2025-04-10,,no
Total,,"£1,447.50","""


def tables(text):
    article = with_tables(delimited.read(text.encode()))
    [table] = tables_of(article.tables, sentences_of(article))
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
        ("sum Amount by month of Due where Due >= 2025-02", ["95 £", "42 £"]),
        ("list where Bill has ater", ["1"]),
    ],
)
def test_a_query_is_admitted_and_computed_without_the_total_row(query, expected):
    grammar = step_grammar([Action("Table", query_grammar(tables(BILLS), "the ater bill"))])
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


def test_a_row_is_picked_out_only_by_a_name_that_was_given():
    query = "Action: Table[bills: sum Amount where Bill != Gas]"
    grammars = (query_grammar(tables(BILLS), read) for read in ("All the bills", "All but the gas"))
    assert [admits(step_grammar([Action("Table", one)]), query) for one in grammars] == [False, True]


def test_a_year_comes_from_the_table_or_from_what_was_read():
    query = "Action: Table[bills: count where Due >= 2023-03-01]"
    grammars = (query_grammar(tables(BILLS), read) for read in ("", "Bills since March 2023"))
    assert [admits(step_grammar([Action("Table", one)]), query) for one in grammars] == [False, True]


def test_each_currency_has_its_figure_and_no_match_is_no_zero():
    assert results("sum Cost", "Item,Cost\nA,$5\nB,€7") == ["5 $", "7 €"]
    with pytest.raises(CalculationError, match="No row in bills where Bill is Coal"):
        results("count where Bill = Coal")


def test_a_figure_comes_with_the_sentences_of_its_rows():
    answer = run_query("bills: max Amount", tables(BILLS))
    [[sentence]] = [row.sentences for row in answer.figures[0].rows]
    assert sentence.text == "Bill: Gas; Due: 2025-01-10; Amount: £1,310.50; Paid: no"
    assert "row 5 (a total of other rows)" in answer.remark and "row 4 (no figure" in answer.remark


def test_a_sum_over_a_long_sheet_cites_rows_and_says_what_was_computed(ask, library_of):
    chance = random.Random(1)
    rows = [(f"N{at}", chance.randint(1, 900), chance.choice(["paid", "overdue"])) for at in range(300)]
    sheet = "\n".join(["Invoice,Amount,Status", *(",".join(map(str, row)) for row in rows)])
    overdue = [amount for _, amount, status in rows if status == "overdue"]
    says = Says(
        f"The overdue invoices come to {sum(overdue)}.",
        kind="figure",
        table="invoices: sum Amount where Status = overdue",
    )
    result = ask(
        "What do the overdue invoices come to?", says, library=library_of({"invoices.csv": sheet})
    ).result
    assert (result.answer, result.checked) == (str(sum(overdue)), True)
    assert result.citations and all("overdue" in one.quote for one in result.citations)
    assert result.notes[0].startswith(f"Computed over {len(overdue)} of the 300 rows")


def test_a_query_that_matches_no_row_is_no_answer(ask):
    query = "farm bills: sum Amount where Client = Kerr Stables and State = disputed"
    says = Says("The disputed bills of Kerr Stables come to 0.", kind="figure", table=query)
    run = ask("What do the disputed farm bills of Kerr Stables come to?", says)
    assert actions_of(run) == ["Search", "Table", "NotFound"]
    assert (run.result.outcome, run.result.answer, run.result.checked) == ("not_found", None, False)
    assert any("No row" in note for note in run.result.notes)


def test_a_fact_in_a_shown_row_outlasts_a_query_that_matches_none(ask, library_of):
    library = library_of({"boats.csv": "Boat,Colour,Seats\nTeal,red,2\nHeron,blue,6\nOtter,green,4"})
    says = Says("The Heron has 6 seats.", table="boats: sum Seats where Boat = Heron and Boat = Teal")
    run = ask("How many seats has the Heron, the boat beside the Teal?", says, library=library)
    assert actions_of(run) == ["Search", "Table", "Reply"] and "No row" in run.steps[1].observation
    assert run.result.checked


def test_a_total_that_differs_from_the_querys_is_not_shown(ask):
    query = "farm bills: sum Amount where State = disputed"
    says = Says("The disputed bills come to 2450.", kind="figure", table=query)
    run = ask("What do the disputed farm bills come to?", says)
    assert "2405" in run.steps[1].observation and run.result.outcome == "not_found"
