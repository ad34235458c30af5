import json
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from app.agent.runs import Citation, Request, Result, Run, Step
from app.history import History
from app.system.settings import change_settings
from tests.app.sample_runs import CITATION, answered

ADA = "Where was Ada Lovelace born?"
MARKUP = '<img src="x.png"><b>bold</b> &amp; <a href="file:///x">link</a>'


@pytest.fixture
def with_history(launch):
    def open_window(*runs, conversation=None):
        change_settings(first_run_done=True)
        with History() as history:
            for run in runs:
                history.save(run, conversation)
        return launch()

    return open_window


def test_search_open_rename_and_delete_without_trace(with_history, footnote_home):
    user = with_history(answered(), answered("Who keeps the quokka?", "Xanthippe"))
    user.enter("Search the history", "xanthippe")
    assert user.history() == ["Who keeps the quokka?"]
    user.open_saved("Who keeps the quokka?")
    assert "Xanthippe" in user.text() and not user.named("Thought 1")
    user.click("Reasoning")
    user.see("I look her up.")

    user.choose("Conversation menu", "Rename")
    user.enter("Rename the conversation", "Quokka keeping")
    assert user.history() == ["Quokka keeping"]

    user.choose("Conversation menu", "Delete")
    user.click("Delete")
    assert user.history() == [] and "Nothing matches" in user.text() and "Xanthippe" not in user.text()
    stored = b"".join(path.read_bytes() for path in footnote_home.glob("history.*")).lower()
    assert b"lovelace" in stored and b"quokka" not in stored and b"xanthippe" not in stored

    user.find("Search the history").clear()
    user.click("Settings page")
    user.click("Delete all…")
    user.click("Delete all")
    assert user.history() == []


def test_exports_and_copies_hold_the_sources(with_history, pick, tmp_path):
    first = answered()
    user = with_history(first, answered(answer="Marylebone", parent=first.id))
    user.open_saved(ADA)
    for name in ("Markdown", "HTML", "JSON"):
        pick(tmp_path / name)
        user.choose("Conversation menu", f"Export as {name}")
        user.settle()
        exported = (tmp_path / name).read_text(encoding="utf-8")
        assert CITATION.quote in exported and "Marylebone" in exported
    assert len(json.loads(exported)["runs"]) == 2
    for name, start in (("PDF", b"%PDF"), ("Word", b"PK")):
        pick(tmp_path / name)
        user.choose("Conversation menu", f"Export as {name}")
        user.settle()
        assert (tmp_path / name).read_bytes().startswith(start)

    user.click("Copy the answer")
    assert f"[1] Ada Lovelace, Life, page 3: “{CITATION.quote}”" in QGuiApplication.clipboard().text()
    user.click("Source 1: Ada Lovelace")
    user.see("There is no library named 'notes'")


def test_markup_stays_text_and_only_real_citations_are_links(with_history):
    result = Result("answered", MARKUP, f"{MARKUP} [1] [7]", (Citation(MARKUP, MARKUP),), ("1999",))
    user = with_history(Run(Request(MARKUP), (Step(MARKUP, "Search", MARKUP, MARKUP),), result))
    user.open_saved(MARKUP)
    user.click("Reasoning")
    holders = [label for label in user.window.findChildren(QLabel) if "bold" in label.text()]
    [rich] = [label.text() for label in holders if label.textFormat() != Qt.TextFormat.PlainText]
    assert len(holders) > 6
    assert QTextDocumentFragment.fromHtml(rich).toPlainText() == result.explanation
    assert rich.count("<a ") == 1
    assert "no quote holds it: 1999" in user.text()


def test_a_long_conversation_opens_at_its_end_and_long_runs_unfold_whole(with_history):
    runs = [answered(f"Question {number}?") for number in range(9)]
    runs[-1] = replace(runs[-1], steps=runs[-1].steps * 10)
    user = with_history(*runs, conversation=runs[0].id)
    user.open_saved("Question 0?")
    assert "Question 8?" in user.text() and "Question 1?" not in user.text()
    QTest.mouseClick(user.window.ask.transcript.views[-1].toggle, Qt.MouseButton.LeftButton)
    user.find("Action 20")
    while user.named("Show earlier questions"):
        user.click("Show earlier questions")
    assert [view.exchange.run for view in user.window.ask.transcript.views] == runs


def test_two_windows_keep_each_others_changes(with_history, launch):
    one, other = with_history(answered(), answered("Second?")), launch()
    for user, title in ((one, ADA), (other, "Second?")):
        user.open_saved(title)
        user.choose("Conversation menu", "Rename")
        user.enter("Rename the conversation", f"Renamed {title}")
    one.settle()
    other.settle()
    with History() as history:
        assert {found.title for found in history.conversations()} == {f"Renamed {ADA}", "Renamed Second?"}


def test_a_search_shows_its_words_and_opens_at_that_turn_and_branch(with_history):
    runs = [answered(f"Question {number}?") for number in range(9)]
    runs[1] = answered("Question 1?", "Weißenfels")
    user = with_history(*runs, answered("Question 1?", parent=runs[1].id), conversation=runs[0].id)
    user.enter("Search the history", "weissenfels")
    user.open_saved("Question 0?")
    [(_, match)] = user.window.sidebar.found
    assert [match.text[start:end] for start, end in match.spans] == ["Weißenfels"]
    [view] = [view for view in user.window.ask.transcript.views if view.exchange.run == runs[1]]
    user.until(lambda: view.visibleRegion().boundingRect().top() == 0 < view.visibleRegion().rectCount())
    assert user.window.ask.transcript.views[-1].visibleRegion().isEmpty()
