"""Listing documents, seeing their originals, finding in them, and asking about chosen ones."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices, QTextTable

from app import libraries
from app.desktop import watcher
from app.desktop.children.reading import Place
from app.system.settings import change_settings
from tests.knowledge_base.readers.samples import pdf


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(watcher, "LEAST_PAUSE_SECONDS", 0.3)
    change_settings(first_run_done=True)
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "tides.txt").write_text("The tide turns at noon.")
    return tmp_path / "docs"


def listed(user, count):
    table = user.find("List of documents")
    user.until(lambda: table.topLevelItemCount() == count)
    return [table.topLevelItem(at) for at in range(count)]


def test_a_folder_is_kept_in_step_and_lists_its_documents_and_skips(folder, launch, footnote_home):
    libraries.add_library(folder)
    (folder / "<b>broken.pdf").write_text("no PDF")
    user = launch()
    user.click("Libraries page")
    user.see("1 skipped")
    (folder / "tides.txt").unlink()
    (folder / "winds.txt").write_text("The wind backs.")
    (folder / "gulls.txt").write_text("Gulls follow.")
    user.see("2 articles")
    assert "is ready" not in user.text() and not user.window.services.preferences.jobs
    user.click("Documents of docs")
    assert [item.text(0) for item in listed(user, 2)] == ["gulls", "winds"]
    user.click("Skipped (1)")
    [skip] = listed(user, 1)
    assert skip.text(0) == "<b>broken.pdf" and "damaged" in skip.text(1)
    user.click("Documents")
    user.find("Filter").setText("WIND")
    listed(user, 1)[0].setSelected(True)
    user.click("Ask about the selected")
    request = user.window.ask.composer.request()
    assert (request.documents, request.libraries) == (("winds",), ("docs",))

    user.choose("Documents to ask about", "Choose")
    listed(user, 2)[0].setCheckState(0, Qt.CheckState.Checked)
    user.click("Choose")
    user.click("Leave out winds")
    assert user.window.ask.composer.request().documents == ("gulls",)

    folder.rename(folder.with_name("unplugged"))
    user.click("Libraries page")
    user.see("3 out of reach")
    user.click("Documents of docs")
    user.click("Forget that text…")
    user.click("Forget")
    user.see("Erased the text of 3 files")


def test_a_cited_pdf_shows_its_page_and_opens_and_a_book_is_found_in(folder, launch, monkeypatch):
    (folder / "lease.pdf").write_bytes(pdf(["Between Ann and Bo."], ["The rent is 64 pounds."]))
    filler = "\n\n".join(f"Paragraph {number} says little about anything at all." for number in range(900))
    table = "| Bird | Eggs |\n|---|---|\n| 🌙 Skua | 2 |\n| Tern | 3 |"
    (folder / "book.md").write_text(f"A skua.\n\n{filler}\n\n{table}", encoding="utf-8")
    libraries.add_library(folder)
    user, opened = launch(), []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()) or True)
    user.window.services.reading_wanted.emit(Place("lease", "docs", "The rent is 64 pounds.", page=2))
    user.see("Page 2 of 2")
    image = user.find("The page").pixmap().toImage().scaledToWidth(200)
    colours = [image.pixelColor(x, y) for x in range(image.width()) for y in range(image.height())]
    assert any(colour.red() > colour.blue() + 50 for colour in colours)
    user.click("Previous page")
    user.see("Page 1 of 2")
    user.click("Open the original")
    assert opened == [(folder / "lease.pdf").as_posix()]
    user.click("Text")
    assert user.marked_text() == "The rent is 64 pounds."

    user.window.services.reading_wanted.emit(Place("book", "docs"))
    user.settle()
    article = user.find("Article")
    user.press("Ctrl+F")
    user.find("Find in this article").setText("SKUA")
    user.see("1 of 2")
    user.click("Next match")
    user.until(lambda: article.sheet.start and article.is_whole)
    [match] = article.extraSelections()
    assert match.cursor.selectedText() == "Skua" and isinstance(match.cursor.currentTable(), QTextTable)
    assert article.viewport().rect().contains(article.cursorRect(match.cursor))
    user.press("Esc")
    assert not user.named("Find in this article") and not article.extraSelections()


def test_a_dropped_file_is_asked_about_and_a_private_one_is_not_kept(folder, launch, footnote_home):
    user = launch()
    user.drop(folder / "tides.txt")
    user.find("Leave out tides")
    request = user.window.ask.composer.request()
    assert (request.documents, request.libraries) == (("tides",), ("Dropped files",))

    (folder / "secret.txt").write_text("The quokka sleeps at noon.")
    user.click("New private conversation")
    assert user.window.ask.composer.request().documents == ()
    user.drop(folder / "secret.txt")
    user.see("Reading secret.txt")
    user.ask("noon")  # waits for the file, and without a model shows its passages
    user.click("Read secret")
    assert user.marked_text() == "The quokka sleeps at noon."
    files = [path for path in footnote_home.rglob("*") if path.is_file()]
    assert not any(word in path.read_bytes() for path in files for word in (b"quokka", b"secret"))

    user.window.new_conversation(False)
    user.window.services.reading_wanted.emit(Place("secret", "(this conversation)"))
    user.see("are not kept")
