import json
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from app import libraries
from app.cli import footnote
from app.system.settings import change_settings
from tests.app.cli.scripted import invoke

FETE = "Income\nItem,Amount\nGate,£820\nTeas,£265\n,£1085\n\nSpending\nItem,Amount\nTent,£400\nBand,tbc"


@pytest.fixture
def fete(tmp_path):
    change_settings(offline=True)
    (folder := tmp_path / "papers").mkdir()
    for name in ("fete.csv", "fete copy.csv"):
        (folder / name).write_text(FETE, encoding="utf-8")
    libraries.add_library(folder)
    return folder


def table(*arguments):
    return CliRunner().invoke(footnote, ["table", *arguments])


def test_each_table_gives_its_result_and_says_what_it_left_out(fete):
    printed = json.loads(table("fete.csv", "sum Amount", "--json").stdout)
    assert printed["results"] == [
        {"table": "Income", "group": None, "value": 1085, "unit": "£", "rows": 2},
        {"table": "Spending", "group": None, "value": 400, "unit": "£", "rows": 1},
    ]
    assert [(one["table"], one["row"], one["reason"]) for one in printed["left_out"]] == [
        ("Income", 3, "a total of other rows"),
        ("Spending", 2, "no figure under Amount"),
    ]
    shown = table("fete", "Income: max Amount").stdout
    assert shown == "Income: The highest Amount\n£820  (1 of 2 rows)\n  Gate; £820\n"


def test_without_a_query_it_lists_the_columns(fete):
    assert table("fete").stdout.startswith("Income (2 rows)\n  Item: text\n  Amount: number, £\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["fete", "sum Item"], "holds text"), (["fete", "sum Cost"], "No table has"), (["feet"], "no document")],
)
def test_a_refusal_exits_with_its_cause(fete, arguments, cause):
    result = table(*arguments, "--json")
    assert (result.exit_code, result.stdout) == (1, "") and cause in result.stderr


def test_a_library_of_the_second_format_gives_no_sum_until_a_refresh(fete, footnote_home):
    with closing(sqlite3.connect(footnote_home / "libraries/papers/library.db")) as old:
        old.executescript(
            """DROP TABLE tables; PRAGMA user_version = 2; UPDATE parts SET reader = '2';
            UPDATE documents SET reading_hash = x'01', text_hash = x'02';"""
        )
    assert "footnote library refresh papers" in table("fete", "sum Amount").stderr
    assert "1 document" in invoke("library", "refresh", "papers").output
    assert "£1,085" in table("fete", "sum Amount").stdout


def test_a_deleted_file_leaves_no_cells(fete, footnote_home):
    for file in list(fete.iterdir()):
        file.unlink()
    (fete / "note.txt").write_text("Nothing is left.")
    libraries.refresh_library("papers")
    with closing(sqlite3.connect(footnote_home / "libraries/papers/library.db")) as stored:
        assert stored.execute("SELECT count(*) FROM tables").fetchone() == (0,)
