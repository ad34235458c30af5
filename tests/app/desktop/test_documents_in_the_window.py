"""Listing documents, seeing their originals, finding in them, and asking about chosen ones."""

from datetime import date

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices, QTextTable

from app import libraries
from app.agent.runs import Citation, Result
from app.desktop import watcher
from app.desktop.children.overview import overview
from app.desktop.children.reading import Place
from app.model_setup import language_models
from app.system.settings import change_settings
from tests.app.sample_runs import answered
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
    user.see("2 documents")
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
    article = user.find("Document")
    user.press("Ctrl+F")
    user.find("Find in this document").setText("SKUA")
    user.see("1 of 2")
    user.click("Next match")
    user.until(lambda: article.sheet.start and article.is_whole)
    [match] = article.extraSelections()
    assert match.cursor.selectedText() == "Skua" and isinstance(match.cursor.currentTable(), QTextTable)
    assert article.viewport().rect().contains(article.cursorRect(match.cursor))
    user.press("Esc")
    assert not user.named("Find in this document") and not article.extraSelections()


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


def test_a_protected_pdf_asks_for_its_password_to_be_read_and_to_be_drawn(folder, launch, footnote_home):
    (folder / "bank.pdf").write_bytes(pdf(["The balance is 64 pounds."], password="sesame"))
    user = launch()
    user.window.add_paths([folder])
    user.see("bank.pdf is protected by a password")
    user.click("Skip this file")
    user.see("A password is needed for 1 PDF")
    user.click("Enter the password…")
    user.enter("Password", "wrong")
    user.see("That password does not open bank.pdf")
    user.enter("Password", "sesame")
    user.see("docs is ready, with 2 documents")
    assert not any(b"sesame" in path.read_bytes() for path in footnote_home.rglob("*") if path.is_file())

    user.window.services.passwords.given.clear()  # as after a restart
    user.window.services.reading_wanted.emit(Place("bank", "docs", "The balance is 64 pounds.", page=1))
    user.click("Enter the password…")
    user.enter("Password", "wrong")
    user.see("That password does not open")
    user.enter("Password", "sesame")
    user.see("Page 1 of 1")


def test_a_cited_pdf_opens_large_enough_to_read_with_the_quote_in_view(folder, launch, save):
    quote = "The rent is 64 pounds."
    (folder / "lease.pdf").write_bytes(pdf([*["Between Ann and Bo, and all their heirs."] * 40, quote]))
    libraries.add_library(folder)
    result = Result("answered", None, "64. [1]", (Citation("lease", quote, "docs", page=1),))
    user = save(launch(), answered("Rent?", result=result))
    user.open_saved("Rent?")
    user.click("Source 1: lease")
    user.see("Page 1 of 1")
    page = user.find("The page")
    assert page.width() / 595 * 11 >= 11  # pixels to an em of its 11 points
    view = page.parentWidget().grab().toImage()
    colours = (view.pixelColor(x, y) for x in range(0, view.width(), 4) for y in range(0, view.height(), 4))
    assert any(colour.red() > colour.blue() + 50 for colour in colours)


def test_the_start_page_says_what_was_added_and_offers_what_can_be_answered(folder, launch, monkeypatch):
    (folder / "Leases").mkdir()
    (folder / "Leases" / "Mill.md").write_text("".join(f"## Part {at}\nRule {at}.\n" for at in range(4)))
    (folder / "bills.csv").write_text("No,Farm,Amount\n101,Esk,£4\n102,Eden,£5", encoding="utf-8")
    (folder / "2020-02-03 call.txt").write_text("Bo rang.")
    user = launch()
    user.find("Who wrote Frankenstein?")
    libraries.add_library(folder)
    user.window.services.refresh()
    user.see("4 documents in docs")
    assert "3 text files, 1 spreadsheet" in user.text() and "Folders: Leases (1)" in user.text()
    assert "Frankenstein" not in user.text() and not overview().suggestions  # there is no model

    monkeypatch.setattr(language_models, "default_model", lambda: "capable")
    assert [(one.question, one.document) for one in overview().suggestions] == [
        ("Summarise “Mill”", "Mill"),
        ("What is the total of “Amount” in “bills”?", "bills"),
        (f"Which documents are from {date.today():%B %Y}?", ""),
        ("Which documents are in the Leases folder?", ""),
    ]
