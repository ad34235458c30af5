from functools import partial

import docx
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app import libraries
from app.desktop.children import research
from tests.app import scripted_review
from tests.app.desktop.scripted_window import HOLD
from tests.app.scripted_review import ABSENT, DRAFT, FALSE

SUMMARY = "3 claims: 1 supported, 1 contradicted, 1 not in the libraries"


@pytest.fixture
def reviewer(user, monkeypatch):
    for name in ("warm_up", "run", "run_edited"):
        monkeypatch.setattr(research, name, partial(scripted_review.in_the_window, name))
    user.click("Check a claim")
    return user


def click_on(user, sentence):
    text = user.find("The draft")
    cursor = text.document().find(sentence)
    cursor.setPosition(cursor.selectionStart() + 3)
    QTest.mouseClick(text.viewport(), Qt.MouseButton.LeftButton, pos=text.cursorRect(cursor).center())


def test_a_dropped_draft_is_marked_and_a_click_opens_the_deciding_quote(reviewer, tmp_path, pick):
    user = reviewer
    (path := tmp_path / "letter.txt").write_text(DRAFT, encoding="utf-8")
    user.drop(path)
    user.see(SUMMARY)
    user.finish()
    assert user.find("The draft").toPlainText() == DRAFT
    assert [one.name for one in libraries.list_libraries()] == [libraries.SAMPLE]

    click_on(user, FALSE)
    user.see("CONTRADICTED BY")
    assert "Warsaw" in user.marked_text()
    assert user.find("The draft").extraSelections()[0].cursor.selectedText() == FALSE
    user.click("Next problem")
    user.see("No passage was found")

    pick(tmp_path / "marked.docx")
    user.choose("Export", "Word")
    user.see("Exported to")
    assert len(docx.Document(tmp_path / "marked.docx").comments) == 3

    path.write_bytes(b"")
    user.drop(path)
    user.see("Cannot read letter.txt: it is empty")


def test_stop_keeps_the_marks_of_a_pasted_draft_and_continue_goes_on(reviewer, footnote_home):
    user = reviewer
    (footnote_home / HOLD).write_text(ABSENT)
    user.find("Question or claim").setPlainText(DRAFT)
    user.click("Send")
    user.see("1 claim so far")
    user.click("Stop")
    user.finish()
    [title] = user.history()
    user.window.new_conversation(False)
    user.open_saved(title)
    user.see("Unfinished: the review was stopped at 50%")
    (footnote_home / HOLD).unlink()
    user.click("Continue")
    user.see(SUMMARY)
    assert user.finish().result.outcome == "answered" and len(user.exchange.branches) == 1
