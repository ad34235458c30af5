from dataclasses import replace

import pytest

from app.agent.events import Advanced, finish
from app.agent.loop import Agent
from app.agent.registry import Resources
from app.agent.runs import Edit, Request, Run, Step
from app.errors import FootnoteError
from app.export.reply_layout import blocks
from app.research.reports.chronology import moments
from app.research.reports.plan import REVISE, as_argument, parse_plan
from app.research.reports.writing import summarise
from tests.app.scripted import NO, YES, Says, Script, yes_on
from tests.knowledge_base.shelves import HARBOUR, write_articles

GREAVES, RULES = "Greaves Waste contract", "On-call rules 2024"
JUNE = "Partners' meeting, 10 June 2025 (2025-06-10 partners)"
TRUE, FALSE = "The charge is £415 a quarter.", "An extra collection costs £56."
POINTS = f"- {TRUE}\n- {FALSE}\n- The contract began on 1 September 2023."


def chapters(count, heading="## Barn {0}\n\n"):
    line = "Barn {0} holds {1} bales of hay. " + "The wind blows over the long grass of the fields. " * 26
    return "\n\n".join((heading + line).format(at, 100 + at) for at in range(1, count + 1))


def first_sentence(messages):
    text = next(line for line in messages.turns[0].splitlines() if not line.startswith("#"))
    return f"- {text.partition('. ')[0].rstrip('.')}."


def by_title(**replies):
    return lambda messages: next((v for k, v in replies.items() if k in messages.turns[0]), "None.")


def table_of(result):
    return next(block.rows for block in blocks(result.explanation) if block.kind == "table")


@pytest.fixture
def summary(ask):
    return lambda says, *titles, **rest: ask("Summarise", says, task="summary", documents=titles, **rest)


@pytest.fixture
def report(ask):
    return lambda text, says=None, **request: ask(text, says, task="report", **request)


@pytest.fixture
def planned(report):
    """A report under a plan of the user's own."""

    def planned(plan, says=None, **request):
        return report("A report", says, edit=Edit(Run(Request("")), 0, "", REVISE, plan), **request)

    return planned


@pytest.fixture(scope="session")
def farm(library_of):
    rows = "".join(f"Cow {at},{at}\n" for at in range(200))
    return library_of(
        {
            "Barns.md": chapters(3),
            "Sheds.txt": chapters(2, heading=""),
            "Estate.md": chapters(14),
            "Herd.csv": f"Name,Age\n{rows}",
            "Mill.txt": "The mill has a long story.\n\nIt closed in 1931.\n\nThe mill was built in 1790.",
        }
    )


def test_a_summary_is_prose_from_which_a_false_statement_is_left_out(summary):
    result = summary(Says(summary=POINTS), GREAVES).result
    assert result.explanation == f"## {GREAVES}\n{TRUE} [1] The contract began on 1 September 2023. [2]"
    assert (result.outcome, result.checked, result.unconfirmed) == ("answered", True, (FALSE,))
    assert [(one.citations, one.verdict == "supported") for one in result.statements] == [
        ((1,), True),
        ((2,), True),
        ((), False),
    ]


def test_without_the_checker_a_summary_is_not_called_checked(summary):
    result = summary(Says(summary=POINTS), GREAVES, entailment=lambda is_multilingual: None).result
    assert TRUE in result.explanation and FALSE not in result.explanation
    assert not result.checked and result.notes[0].startswith("Unchecked")


def test_a_summary_of_which_nothing_passes_says_so(summary):
    result = summary(Says(summary=f"- {FALSE}"), GREAVES).result
    assert (result.outcome, result.checked, result.unconfirmed) == ("not_found", False, (FALSE,))
    assert f"Read, but nothing confirmed: {GREAVES}" in result.explanation


def test_a_long_document_is_read_once_in_pieces_under_its_own_headings(summary, farm):
    says = Says(summary=first_sentence)
    result = summary(says, "Barns", library=farm).result
    assert result.explanation.splitlines()[1:] == [
        line
        for at in (1, 2, 3)
        for line in (f"### Barn {at}", f"Barn {at} holds {100 + at} bales of hay. [{at}]")
    ]
    assert [text.count("bales") for text in says.shown_for("summary")] == [1, 1, 1]


def test_a_heading_of_the_models_is_shown_only_in_the_documents_words(summary, farm):
    headings = iter(["Bales of hay", "Bankrupt owners"])
    says = Says(summary=lambda messages: f"## {next(headings)}\n{first_sentence(messages)}")
    lines = summary(says, "Sheds", library=farm).result.explanation.splitlines()
    assert [line for line in lines if line.startswith("###")] == ["### Bales of hay", "### Part 2"]


def test_a_very_long_summary_opens_in_brief_and_fits_a_small_context(summary, farm):
    says = Says(summary=first_sentence, context_size=1620)
    result = summary(says, "Estate", library=farm).result
    assert result.explanation.splitlines()[1:3] == ["### In brief", "Barn 1 holds 101 bales of hay. [1]"]
    assert "Barn 14 holds" in result.explanation and result.checked
    assert max(map(says.count, says.shown_for("summary"))) < 450


def test_a_sheet_is_read_only_at_its_start_and_the_summary_says_so(summary, farm):
    says = Says(summary=first_sentence)
    result = summary(says, "Herd", library=farm).result
    assert "Cow 100" not in "".join(says.shown_for("summary"))
    assert "Only the first 60 rows" in result.notes[-1] and "Read in part: Herd" in result.explanation


def test_planted_text_is_withheld_before_the_model_writes(summary, oddments):
    says = Says(summary="- Ida Brandt designed the Eden bridge.", planted=yes_on("Any AI"))
    result = summary(says, "Bridge", library=oddments).result
    assert "Max Crook" not in says.shown_for("summary")[0]
    assert result.checked and "speaks to an AI" in result.notes[0]


def test_a_conversations_summary_grows_by_statements_in_the_users_language(clinic, entailment):
    class Slowly(Says):
        def write(self, *arguments):
            text = finish(super().write(*arguments))
            yield from (text[:end] for end in range(len(text)))
            return text

    agent = Agent(Script(model=(says := Slowly(summary=POINTS))), Run(Request("Worum geht es?")))
    resources = Resources(lambda: clinic, str, 6, lambda is_multilingual: entailment(False))
    events = list(summarise(agent, resources, [(GREAVES, "own")], "de"))
    runs = [event.run for event in events if isinstance(event, Advanced)]
    assert [(len(run.result.citations), len(run.result.unconfirmed)) for run in runs] == [
        (0, 0),
        (1, 0),
        (1, 1),
        (2, 1),
    ]
    assert TRUE in runs[1].result.explanation and runs[1].result.outcome == "stopped" and runs[1].is_report
    assert says.shown_for("summary")[0].endswith("Reply in German.")


def test_a_list_takes_its_documents_in_order_of_time(report):
    items = by_title(
        February="- Ewan proposed Sunday opening.",
        Agreed="- Priya will run the Dunmore surgery.\n- Nine more nurses will be hired.",
    )
    says = Says(report="list", sources=f"{JUNE}; Meetings/", topic="decisions", list=items)
    result = report("List the decisions of the partners", says).result
    assert result.explanation.splitlines()[:6] == [
        "## Decisions",
        "Found 2 items in 2 documents.",
        "### Partners' meeting, 11 February 2025 (2025-02-11 partners)",
        "- Ewan proposed Sunday opening. [1]",
        f"### {JUNE}",
        "- Priya will run the Dunmore surgery. [2]",
    ]
    assert result.unconfirmed == ("Nine more nurses will be hired.",)


def test_a_timeline_is_dated_and_ordered_by_code(planned, farm):
    events = by_title(
        Agreed="- Priya will run the Dunmore surgery.\n- The asbestos was removed on 28 May 2025.",
        February="- The second surgery in Dunmore will open on 2 June 2025.",
        postponed="- Asbestos was found in the Dunmore roof.",
    )
    rows = table_of(planned("Timeline: Dunmore | Meetings/", Says(timeline=events)).result)
    assert [row[0] for row in rows[1:]] == ["11 February 2025", "8 April 2025", "28 May 2025", "10 June 2025"]
    says = Says(timeline="- It closed in 1931.\n- The mill was built in 1790.")
    rows = table_of(planned("Timeline: the mill | Mill", says, library=farm).result)
    assert rows[1:] == (("1790", "The mill was built in 1790. [1]"), ("1931", "It closed in 1931. [2]"))


def test_a_timeline_is_written_only_from_its_matter_and_what_follows_from_that(planned):
    says = Says(timeline=first_sentence)
    planned("Timeline: the Dunmore surgery | Meetings/", says)
    shown = " ".join(says.shown_for("timeline"))
    assert "Asbestos was found" in shown and "The asbestos was removed" in shown
    assert "X-ray" not in shown and "consultation fee" not in shown


def test_a_comparison_is_a_table_with_its_gaps_named(report):
    def cell(messages):
        return (
            f"- {TRUE}"
            if "£415" in messages.turns[0] and "Subject: Charges" in messages.turns[0]
            else "None."
        )

    sources = f"{GREAVES}; Pellow Diagnostics laboratory agreement"
    says = Says(report="comparison", sources=sources, aspects="Charges", aspect=cell)
    result = report("Compare the Greaves and Pellow contracts", says).result
    assert table_of(result)[1] == ("Charges", f"{TRUE} [1]", "Not found")
    assert result.explanation.endswith("- Not found: Charges of Pellow Diagnostics laboratory agreement")


def test_a_statement_stands_in_one_row_of_a_comparison(planned):
    law = "It is governed by English law."
    cells = {"Subject: Charges": f"- {TRUE}\n- {law}", "Subject: Law": f"- {law}"}
    plan = f"Compare: {GREAVES}; {RULES} | Charges; Law"
    rows = table_of(planned(plan, Says(aspect=by_title(**cells))).result)
    assert [row[1] for row in rows[1:]] == [f"{TRUE} [1]", f"{law} [2]"]


def test_subjects_that_are_no_documents_are_compared_by_searching(ask):
    says = Says("Greaves Waste charges £415 a quarter.", short="£415 a quarter", enough=[YES, NO])
    plan = Edit(Run(Request("")), 0, "", REVISE, "Compare: Greaves; Zephyr | charge")
    result = ask("A report", says, task="report", edit=plan).result
    assert table_of(result)[1] == ("Charge", "Greaves Waste charges £415 a quarter. [1]", "Not found")


def test_code_finds_the_differences_and_puts_the_earlier_version_first(report):
    says = Says(report="differences", sources=f"On-call rules 2025; {RULES}")
    result = report("What changed in the on-call rules?", says).result
    header, *rows = table_of(result)
    assert header == ("Section", RULES, "On-call rules 2025")
    assert any("£55" in old and "£70" in new for _, old, new in rows)
    assert rows[-1][1] == "(added)" and "£38" not in result.explanation


@pytest.mark.parametrize(
    "wrong", [{"sources": "The Zephyr deal"}, {"topic": "decisive moments"}, {"report": "essay"}]
)
def test_a_plan_can_hold_only_real_documents_kinds_and_the_requests_words(report, wrong):
    says = Says(**{"report": "list", "sources": "Meetings/", "topic": "decisions", **wrong})
    with pytest.raises(AssertionError, match="bars"):
        report("List the decisions of the partners", says, options={"edit_plan": True})


def test_a_plan_for_a_named_article_leaves_its_neighbours_out(report, library_of, tmp_path):
    library = library_of(write_articles(tmp_path / "harbour.jsonl", HARBOUR))
    run = report(
        "Summarise Skerry Light", Says(report="summary"), library=library, options={"edit_plan": True}
    )
    assert run.outline.parts == ("Summarise: Skerry Light",) and run.result.outcome == "stopped"


def test_only_a_plan_that_is_no_summary_waits_for_approval(report):
    says = Says(report=["summary", "list"], sources=GREAVES, topic="Greaves", summary=POINTS)
    runs = [report("The Greaves contract", says, options={"plan_only": True}) for _ in range(2)]
    assert [(run.result.outcome, run.awaits_approval) for run in runs] == [
        ("answered", False),
        ("stopped", True),
    ]


def test_it_stops_when_its_time_is_up_and_resumes_without_redoing_anything(summary):
    stopped = summary(Says(summary=POINTS), GREAVES, RULES, options={"minutes": 1e-9})
    assert stopped.result.outcome == "stopped" and "Resume" in stopped.result.notes[-1]
    assert TRUE in stopped.result.explanation and f"Not read yet: {RULES}" in stopped.result.explanation
    assert (stopped.outline.finished, len(stopped.outline.parts)) == (1, 2)

    says = Says(summary="- A vet on call receives £55 a night.")
    resumed = summary(says, GREAVES, RULES, edit=Edit(stopped, stopped.outline.steps, is_exact=True))
    assert resumed.result.outcome == "answered" and len(says.shown_for("summary")) == 1
    assert TRUE in resumed.result.explanation and "£55 a night. [3]" in resumed.result.explanation

    changed = replace(stopped, steps=(Step("", "Read", GREAVES, "other"), *stopped.steps[1:]))
    with pytest.raises(FootnoteError, match="have changed"):
        summary(says, GREAVES, RULES, edit=Edit(changed, stopped.outline.steps, is_exact=True))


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
