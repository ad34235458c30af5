"""A computed answer opens its rows, where the user changes the query with no model."""

import csv

import pytest
from PySide6.QtCore import Qt

from app import libraries
from app.agent.runs import Citation, Request, Result, Run, Step, TableQuery
from app.system.settings import change_settings

BILLS = """Date,Payee,Status,Amount
2031-01-14,Water board,paid,£31.00
2031-01-20,=Total Tyre Care,overdue,£248.00
2031-02-09,Window cleaner,paid,£14.50
2031-02-21,Water board,overdue,£33.25
2031-04-02,Piano lessons,paid,£60.00
2031-04-17,Water board,paid,-£12.00
Total,,,£374.75"""
ROW = "Date: 2031-02-21; Payee: Water board; Status: overdue; Amount: £33.25"
QUERY = TableQuery(
    "bills", "bills", 0, "sum Amount where Status = overdue", "The sum of Amount where Status is overdue"
)


@pytest.fixture
def bills(tmp_path):
    change_settings(first_run_done=True, offline=True)
    (tmp_path / "bills.csv").write_text(BILLS, encoding="utf-8")
    libraries.add_library(tmp_path / "bills.csv")


def open_answer(user, save, question, answer, queries=()):
    result = Result(
        "answered", answer, f"It is {answer} [1].", (Citation("bills", ROW, "bills"),), queries=queries
    )
    save(user, Run(Request(question), (Step("", "Search", "bills"),), result)).open_saved(question)


def choose(user, name, text):
    box = user.find(name)
    box.setCurrentIndex(box.findText(text))
    box.activated.emit(box.currentIndex())


def column(user, number, role=Qt.ItemDataRole.DisplayRole):
    model = user.find("Rows of the table").model()
    return [model.index(row, number).data(role) for row in range(model.rowCount())]


def saved(user, pick, path):
    pick(path)
    user.click("Save as CSV")
    user.see(f"Saved to {path}")
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_a_computed_answer_is_changed_charted_and_saved(bills, launch, save, pick, tmp_path):
    user = launch()
    open_answer(user, save, "What is overdue?", "£281.25", (QUERY,))
    user.see("The sum of Amount where Status is overdue, in “bills”.")
    user.click("Show the rows")
    user.see("From 2 of the 6 rows")
    assert column(user, 3) == ["£248.00", "£33.25"] and "row 7 (a total of other rows)" in user.text()
    assert saved(user, pick, tmp_path / "rows.csv")[1] == [
        "2031-01-20",
        "'=Total Tyre Care",
        "overdue",
        "248.00",
        "£",
    ]

    user.find("Value of filter 1").setEditText("paid")
    user.see("£93.50")
    assert column(user, 3) == ["£31.00", "£14.50", "£60.00", "-£12.00"]
    user.click("Remove filter 1")
    user.see("From 6 of the 6 rows")
    assert "£374.75" in user.text()
    choose(user, "Grouping", "by month of Date")
    chart = user.find("Chart of the figures")
    user.until(lambda: len(chart.bars) == 3)
    (january, _), (february, _), (april, last) = chart.bars
    assert last.shown == "48 £" and january.height() / april.height() == pytest.approx(279 / 48)
    assert april.left() - february.left() == pytest.approx(2 * (february.left() - january.left()))
    assert saved(user, pick, tmp_path / "figures.csv")[:2] == [
        ["month of Date", "The sum of Amount", "Unit", "Rows"],
        ["2031-01", "279", "£", "2"],
    ]

    user.click("Add a filter")
    choose(user, "Test of filter 1", "is before")
    user.find("Value of filter 1").setEditText("01/02/2031")
    user.see("may have its day or its month first")
    assert "3 groups" not in user.text() and not user.find("Save as CSV").isEnabled()


def test_a_cited_row_opens_at_its_deciding_column(bills, launch, save):
    user = launch()
    open_answer(user, save, "How much do we owe the water board?", "£33.25")
    user.click("Source 1: bills")
    user.see("6 rows")
    colours = column(user, 3, Qt.ItemDataRole.BackgroundRole)
    assert all(colours) and colours.count(colours[3]) == 1
    assert [bool(one) for one in column(user, 1, Qt.ItemDataRole.BackgroundRole)] == [
        at == 3 for at in range(7)
    ]
    user.click("Text")
    assert user.marked_text().split("\n") == ["2031-02-21", "Water board", "overdue", "£33.25"]
