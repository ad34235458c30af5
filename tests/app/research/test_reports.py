from dataclasses import replace

import pytest

from app.agent.runs import Edit, Step
from app.errors import FootnoteError
from app.export.reply_layout import blocks
from app.research.reports.chronology import moments
from app.research.reports.plan import REVISE, as_argument, parse_plan
from tests.app.scripted import NO, YES, Barred, Says
from tests.knowledge_base.shelves import HARBOUR, write_articles

GREAVES = "Greaves Waste contract"
SUMMARY = (
    ("", "Summarise", GREAVES),
    ("", "Keep", "«£415», «£65»"),
    ("[«£415»] The charge is £415 a quarter.\n[«£65»] An extra collection costs £56.", "Note"),
)


@pytest.fixture
def report(ask):
    return lambda text, *moves, says=None, **request: ask(text, says, *moves, task="report", **request)


def table_of(result):
    return next(block.rows for block in blocks(result.explanation) if block.kind == "table")


def test_a_summary_keeps_checked_notes_and_quotes_in_place_of_false_ones(report):
    result = report("Summarise the Greaves contract", *SUMMARY).result
    assert result.explanation.splitlines() == [
        f"## {GREAVES}",
        "- The charge is £415 a quarter. [1]",
        "- “An extra collection costs £65.” [2]",
        "## What was read",
        f"- Read in full: {GREAVES}",
    ]
    assert (result.outcome, result.checked) == ("answered", True)


def test_code_finds_the_differences_and_puts_the_earlier_version_first(report):
    plan = ("", "Differences", "On-call rules 2025; On-call rules 2024")
    result = report("What changed in the on-call rules?", plan).result
    header, *rows = table_of(result)
    assert header == ("Section", "On-call rules 2024", "On-call rules 2025")
    assert any("£55" in old and "£70" in new for _, old, new in rows)
    assert rows[-1][1] == "(added)" and "£38" not in result.explanation


def test_a_comparison_is_a_table_with_its_gaps_named(report):
    result = report(
        "Compare the Greaves and Zephyr contracts",
        ("", "Compare", "Greaves Waste; Zephyr | charge"),
        says=Says("Greaves Waste charges £415 a quarter.", short="£415 a quarter", enough=[YES, NO]),
    ).result
    assert table_of(result)[1] == ("Charge", "£415 a quarter [1]", "Not found")
    assert result.explanation.endswith("- Not found: charge of Zephyr")


def test_a_report_stops_when_its_time_is_up_and_resumes_without_redoing_anything(report):
    text, first, second = "Summarise the contracts", SUMMARY[1:], (("", "Keep", "none"),)
    plan = Edit(
        report(text, SUMMARY[0], options={"plan_only": True}),
        0,
        "",
        REVISE,
        f"Summarise: {GREAVES}; On-call rules 2024",
    )
    stopped = report(text, *first, edit=plan, options={"minutes": 1e-9})
    assert stopped.result.outcome == "stopped" and "Resume" in stopped.result.notes[-1]
    assert (
        "£415" in stopped.result.explanation
        and "Not read yet: On-call rules 2024" in stopped.result.explanation
    )
    assert (stopped.outline.finished, len(stopped.outline.parts)) == (1, 2)

    resumed = report(text, *second, edit=Edit(stopped, stopped.outline.steps, is_exact=True))
    assert resumed.result.outcome == "answered" and resumed.steps[: len(stopped.steps)] == stopped.steps

    changed = replace(
        stopped, steps=(stopped.steps[0], Step("", "Read", GREAVES, "other"), *stopped.steps[2:])
    )
    with pytest.raises(FootnoteError, match="have changed"):
        report(text, edit=Edit(changed, stopped.outline.steps, is_exact=True))


def test_a_plan_survives_being_written_out_and_a_bad_line_shows_its_form():
    parts = parse_plan("# a remark\nsummarize: A; B\nList: decisions | Minutes/\nWho chairs it?")
    assert [part.kind for part in parts] == ["Summarise", "Summarise", "List", "Answer"]
    assert parse_plan(as_argument(parts)) == parts
    with pytest.raises(FootnoteError, match="Compare: Lake Garda"):
        parse_plan("Compare: one thing")


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("He died on March 15, 44 BC.", ["15 March 44 BC"]),
        ("It opened on 4th of July 1921, and shut in 1930.", ["4 July 1921", "1930"]),
        ("It cost £1999 and held 1500 people in the 1920s.", []),
    ],
)
def test_events_are_dated_by_code(text, dates):
    assert [str(moment) for moment in moments(text)] == dates


def test_each_question_of_a_briefing_names_its_topic(report):
    moves = Barred(("", "Brief", "What do they charge?")), ("", "Brief", "What does Pellow charge?")
    run = report("Brief me on Pellow", *moves, options={"plan_only": True})
    assert run.outline.parts == ("Answer: What does Pellow charge?",)


def test_a_plan_for_a_named_article_leaves_its_neighbours_out(report, library_of, tmp_path):
    library = library_of(write_articles(tmp_path / "harbour.jsonl", HARBOUR))
    moves = Barred(("", "Summarise", "Skerry Light; Ingrid Mørkved")), ("", "Summarise", "Skerry Light")
    run = report("Summarise Skerry Light", *moves, library=library, options={"plan_only": True})
    assert run.outline.parts == ("Summarise: Skerry Light",)
