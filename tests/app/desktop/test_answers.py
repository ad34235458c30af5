"""What a person sees of a reply, while it is written and after."""

from dataclasses import replace

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel, QToolTip

from app import notes
from app.agent.runs import Citation, Listed, Request, Result, Run, Step, TableQuery
from app.desktop.conversation.narration import edited_parts, passages_read
from app.desktop.conversation.reply import ReplyText
from tests.app.desktop.scripted_window import HOLD
from tests.app.sample_runs import CITATION, STEPS, answered, drafted

ADA = "Where was Ada Lovelace born?"
QUESTION = "Who wrote Frankenstein?"


def test_the_passages_and_the_draft_show_before_the_reply_is_finished(scripted, footnote_home):
    user = scripted
    (footnote_home / HOLD).write_text("Frankenstein")
    user.ask(QUESTION)
    user.see("DRAFT, NOT CHECKED YET")
    shown = [one.text() for one in user.find("Work so far").findChildren(QLabel)]
    assert "Frankenstein" in shown and any(text.startswith("- ") and "[" not in text for text in shown)
    assert not user.named("Thought 2")

    user.click("Reasoning")
    assert user.find("Thought 2") and not user.named("Work so far")
    (footnote_home / HOLD).unlink()
    assert user.finish().result.citations and user.window.services.preferences.shows_steps


def test_the_ways_of_a_tree_search_are_shown_and_one_is_taken_up(scripted):
    user = scripted
    user.window.services.prefer(advanced=True)
    user.choose("Method", "tot")
    user.ask(QUESTION)
    first = user.finish()
    assert first.request.method == "tot" and "Searched for “Marie Curie”" in user.text()
    user.click("Go on from way 1")
    taken = user.finish()
    assert taken.parent == first.id and taken.result.outcome == "answered"
    assert [step.argument for step in taken.steps[:2]] == [QUESTION, "Marie Curie"]

    user.click("New conversation")
    user.open_saved(QUESTION)
    user.click("Previous branch")
    user.find("Go on from way 1")


def test_a_partial_answer_offers_a_report_and_a_confined_miss_offers_all_libraries(scripted, save):
    partial = answered(result=replace(answered().result, needs_report=True))
    partial = replace(partial, steps=(Step("", "Rephrase", "Summarise Frankenstein"), *STEPS))
    missed = Run(
        Request(QUESTION, documents=("Marie Curie",)), STEPS, Result("not_found", closest=(CITATION,))
    )
    user = save(scripted, partial, missed)
    user.open_saved(ADA)
    user.click("Write a report")
    assert user.finish().is_report
    assert user.exchange.run.request.text == "Summarise Frankenstein"

    user.open_saved(QUESTION)
    assert "Only in Marie Curie" in user.text() and "THE CLOSEST PASSAGES" in user.text()
    user.click("Ask all libraries")
    assert user.finish().result.citations and not user.window.conversation.documents


def test_checked_unchecked_and_unconfirmed_are_told_apart_also_in_a_copy(user, save):
    checked = replace(answered().result, checked=True, unconfirmed=("She liked horses.",))
    save(user, answered(), answered("Checked?", result=checked))
    user.open_saved(ADA)
    assert "Not checked" in user.text() and "Checked against" not in user.text()
    user.open_saved("Checked?")
    assert "Checked against its quotes" in user.text() and "Not checked" not in user.text()
    user.click("Copy the answer")
    for text in (user.text(), QGuiApplication.clipboard().text()):
        assert "She liked horses." in text.partition("Unconfirmed")[2]


def test_many_sources_come_a_few_at_a_time(user, save):
    citations = tuple(Citation("Log", f"Line {at}.") for at in range(60))
    save(user, answered(result=Result("answered", None, "Much. [60]", citations))).open_saved(ADA)
    assert user.named("Source 1: Log") and not user.named("Source 60: Log")
    while user.named("Show more sources"):
        user.click("Show more sources")
    user.find("Source 60: Log")


def test_the_branch_arrows_stay_in_view_on_a_small_screen(user, save):
    long = Result("answered", None, "\n".join(f"- Point {at}. [1]" for at in range(60)), (CITATION,))
    first = answered(steps=STEPS * 6)
    save(user, first, answered(steps=STEPS * 9, result=long, parent=first.id))
    user.window.resize(1366, 700)  # what a screen of 768 leaves
    user.open_saved(ADA)
    user.click("Reasoning")
    user.find("Action 18")
    for arrow in ("Previous branch", "Next branch"):
        user.click(arrow)
        user.until(lambda: not user.find("Next branch").visibleRegion().isEmpty())
        user.until(lambda: not user.find("Answer").visibleRegion().isEmpty())


@pytest.mark.parametrize(
    ("changes", "parts"),
    [
        ({"argument": "Paris", "confidence": None}, {"action"}),
        ({"thought": "Look again.", "argument": "Paris"}, {"thought"}),
        ({"thought": "Look again.", "confidence": None}, {"thought"}),
        ({"thought": "Look again.", "argument": "Paris", "confidence": None}, {"thought", "action"}),
    ],
)
def test_the_badge_goes_to_what_was_edited_also_in_later_branches(changes, parts):
    first = answered()
    edited = answered(steps=(STEPS[0], replace(STEPS[1], author="user", **changes)), parent=first.id)
    later = answered(steps=edited.steps, parent=edited.id)
    branches = [first, edited, later]
    assert edited_parts(edited, 1, branches) == edited_parts(later, 1, branches) == parts
    assert not edited_parts(edited, 0, branches)


def test_passages_are_read_from_the_observations_of_both_strategies():
    plain = Step("", "Search", "x", "# Lease (2024)\n## Rent\nIt is due monthly.\nIt rises.")
    assert passages_read([plain, Step("", "Search", "y", "Nothing new was found.")]) == [
        ("Lease (2024)", "It is due monthly. It rises.")
    ]
    assert passages_read(STEPS) == [("Ada Lovelace", "She was born in London.")]


def test_a_draft_shows_its_doubts_and_is_copied_without_numbers(user, save):
    save(user, drafted()).open_saved("Draft a mail to Bo")
    assert "DRAFT" in user.text() and "2 statements to check" in user.text()
    assert "<table" in user.text() and "Yours,<br>Ann" in user.text()
    user.find("Answer").findChild(ReplyText).linkHovered.emit("doubt-1")
    assert 'href="doubt-1"' in user.text() and "A source contradicts" in QToolTip.text()
    user.click("Copy the draft")
    copied = QGuiApplication.clipboard().mimeData()
    assert copied.text().startswith("Dear Bo,\n\nAda was born in London. She kept bees. [?]\n")
    assert "<table" in copied.html() and "[1]" not in copied.html()
    QGuiApplication.clipboard().clear()


def test_notes_have_buttons_for_commands_and_a_querys_extent_is_no_warning(user, save):
    query = TableQuery("bills", "docs", 0, "sum Amount", "The sum of Amount")
    said = (
        f"{notes.NO_CHECKER} Get it on the Models page, or with: footnote model get checker",  # as once saved
        "Computed over 3 of the 4 rows: bills: sum Amount. Left out: row 2 (blank).",
    )
    save(user, answered(result=replace(answered().result, notes=said, queries=(query,)))).open_saved(ADA)
    assert (
        user.find("The sum of Amount, in “bills”. Computed over 3 of the 4 rows.").property("role") == "info"
    )
    assert user.find("Left out: row 2 (blank).").property("role") == "warn"
    assert user.text().count("Computed over") == 1 and "footnote model" not in user.text()
    user.click("Open Models")
    assert user.window.page_name == "models"


def test_a_listed_document_opens(user, save):
    listed = Listed("Frankenstein", "sample", "a book")
    result = Result("answered", None, f"There is 1.\n- {listed.line}\nA remark.", listed=(listed,))
    save(user, answered(result=result)).open_saved(ADA)
    assert "There is 1." in user.text() and "A remark." in user.text()
    user.click("Read Frankenstein")
    user.until(lambda: "Shelley" in user.find("Document").toPlainText())
