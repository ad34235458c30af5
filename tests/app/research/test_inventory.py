"""Questions about the library itself, answered from its list."""

import os
from datetime import date, datetime, timedelta

import pytest

from app import libraries
from app.agent.events import finish
from app.agent.loop import Agent
from app.agent.registry import Resources
from app.agent.run_json import run_from_json, run_to_json
from app.agent.runs import Edit, Request, Run
from app.errors import FootnoteError
from app.research import inventory
from app.research.periods import period_named
from grammars.step_grammar import reply_grammar
from tests.app.scripted import Says, Script, admits
from tests.knowledge_base.shelves import HARBOUR, add_articles

LAST_MONTH = date.today().replace(day=1) - timedelta(10)
FILES = {
    "Contracts/Waste.txt": "Greaves collects the bins.",
    "Contracts/2024-03-05 Lease.md": "The rent is £900.",
    "Handbook.txt": "Your contract gives you 25 days of leave.",
    "bills.csv": "Farm,Amount\nEsk,£4\nEden,£5",
    "quote.eml": f"From: Oriel\nSubject: Quote\nDate: {LAST_MONTH:%d %b %Y} 12:00 +0000\n\nIt is £5.",
}


def add(folder, files):
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        os.utime(path, (changed := datetime(2021, 6, 15, 12).timestamp(), changed))
    libraries.add_library(folder)


@pytest.fixture
def office(tmp_path):
    add(tmp_path / "office", FILES)


def ask(file="any", when="any", about="any", edit=None, **request):
    says = Says(inventory=f"file: {file}; date: {when}; about: {about}")
    agent = Agent(Script(model=says), Run(Request("Which?", **request)), edit)
    with libraries.open_collection() as collection:
        resources = Resources(lambda: collection, str, 5)
        return finish(inventory.answer_from_the_list(agent, resources, "Which?"))


def titles(result):
    return [one.title for one in result.listed]


def test_a_topic_is_found_in_folders_and_titles_before_the_text(office):
    result = ask(about="contract")
    assert result.explanation.splitlines()[:5] == [
        "2 documents have “contract” in their title or folder.",
        "- 2024-03-05 Lease – Contracts · text file · 5 March 2024",
        "- Waste – Contracts · text file · file changed 15 June 2021",
        "1 more mentions “contract” in the text.",
        "- Handbook – text file · file changed 15 June 2021",
    ]
    assert not result.checked and "the day on which the file last changed" in result.explanation
    run = Run(Request("Which?"), result=result)
    assert run_from_json(run_to_json(run)) == run
    assert titles(ask(about="contract", documents=("Handbook", "bills"))) == ["Handbook"]
    assert ask(about='zebra" OR *').explanation.startswith("There is no document that mentions")


def test_a_period_goes_by_the_own_date_and_else_by_the_files(office):
    recent = ask(when="last month")
    assert titles(recent) == ["Quote"] and f"1 document dated {LAST_MONTH:%B %Y}" in recent.explanation
    assert titles(ask("spreadsheet", "2021")) == ["bills"]
    none = ask("mail", "2019")
    assert none.explanation.startswith("There is no mail dated 2019 in “office”.\nThe newest:\n- Quote")


def test_a_long_list_is_cut_and_says_so_with_the_true_count(tmp_path):
    add(tmp_path / "log", {f"2025-01-{day:02}.txt": f"Day {day}." for day in range(1, 32)} | {"x.pdf": "no"})
    add_articles(tmp_path, "harbour", HARBOUR)
    result = ask()
    assert "There are 31 documents in “log”: 31 text files. Only the newest 25" in result.explanation
    assert len(result.listed) == 25 and result.listed[0].title == "2025-01-31"
    assert "were skipped: 1." in result.explanation
    assert "Not listed: “harbour”, with 6 articles." in result.explanation


def test_without_own_files_the_articles_of_a_small_library_are_listed():
    assert "There are 32 articles in “sample”." in ask().explanation
    assert "Left out for lack of a date: 32." in ask(when="last month").explanation


def test_the_filter_can_be_edited_and_a_wrong_one_is_explained(office):
    def edited(argument):
        return ask(edit=Edit(Run(Request("Which?")), 0, "", "List", argument))

    assert titles(edited("file: Mail; date: any; about: Oriel")) == ["Quote"]
    for wrong, advice in [
        ("mail", "Write it like"),
        ("file: any; date: 31 June; about: any", "is no period"),
    ]:
        with pytest.raises(FootnoteError, match=advice):
            edited(wrong)


def test_the_examples_obey_the_grammar():
    grammar = reply_grammar(inventory.LIST.argument)
    assert all(admits(grammar, reply) for _, reply in inventory._BRIEFING.examples)


@pytest.mark.parametrize(
    ("name", "days"),
    [
        ("yesterday", "14 January 2026"),
        ("last week", "5 January 2026 to 11 January 2026"),
        ("last month", "December 2025"),
        ("last quarter", "1 October 2025 to 31 December 2025"),
        ("this year", "2026"),
        ("past 2 months", "15 November 2025 to 15 January 2026"),
        ("January", "January 2026"),
        ("March", "March 2025"),
        ("since 20 January", "20 January 2025 or later"),
        ("before 2024", "31 December 2023 or earlier"),
        ("after February 2024", "1 March 2024 or later"),
        ("March to May 2023", "1 March 2023 to 31 May 2023"),
    ],
)
def test_code_turns_a_period_into_days(name, days):
    assert str(period_named(name, date(2026, 1, 15))) == days
