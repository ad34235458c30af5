"""The first run, libraries, models and reading."""

import json
import shutil
from pathlib import Path

import psutil
import pytest

from app import libraries
from app.model_setup import language_models
from app.system.settings import change_settings, load_settings
from tests.app.loopback import Server

EDITION = "wikipedia_en_top_mini"


def write_articles(path, articles):
    lines = [json.dumps({"title": title, "text": text}) for title, text in articles.items()]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture
def kiwix(monkeypatch):
    with Server() as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("FOOTNOTE_KIWIX_CATALOG", f"{server.url}/entries")
        link = f'<link type="application/x-zim" href="/{EDITION}_2026-06.zim" length="4000000"/>'
        server.files["/entries"] = f"<feed><entry><title>Best of</title>{link}</entry></feed>".encode()
        server.files[f"/{EDITION}_2026-06.zim"] = bytes(4_000_000)
        yield server


@pytest.mark.slow
def test_the_first_run_works_offline_from_files(launch, pick, tiny_model_file, tmp_path):
    change_settings(offline=True)
    user = launch()
    user.see("Recommended for this machine")
    assert "to download" in user.text() and "by titles and keywords alone" in user.text()
    assert not user.find("Download the search models").isEnabled()

    user.click("Start asking")
    user.click("Who wrote Frankenstein?")
    user.find("Read Frankenstein")
    assert "Without a model" in user.text() and load_settings().first_run_done

    user.press("F1")
    own = Path(shutil.copy(tiny_model_file, tmp_path / "my model.gguf"))
    pick(own)
    user.click("Use a model file…")
    user.see("Ready to answer")

    [name] = language_models.store().names()
    user.click("Models page")
    user.click(f"Remove {name}")
    user.click("Remove")
    user.until(lambda: not user.named(f"Remove {name}"))
    assert own.exists() and not language_models.store().names()


def test_a_dropped_library_is_searched_read_and_removed(user, tmp_path):
    filler = "\n".join(f"Paragraph {number} says little about anything at all." for number in range(3000))
    source = write_articles(
        tmp_path / "notes.jsonl",
        {
            "Long book": f"{filler}\nThe <b>wombat</b> digs at dusk 🌙.\n{filler}",
            "שלום": "עברית נכתבת מימין לשמאל.",
        },
    )
    user.drop(source)
    user.see("notes is ready, with 2 articles")

    user.click("Read page")
    user.enter("Search the libraries", "wombat")
    user.click("Read Long book")
    article = user.find("Document")
    user.until(lambda: article.is_whole)
    assert "The <b>wombat</b> digs at dusk" in user.marked_text()
    cursor = article.textCursor()
    cursor.setPosition(article.focus_position)
    assert article.viewport().rect().contains(article.cursorRect(cursor))
    assert "Earlier part" in article.toPlainText() and "Paragraph 0 " not in article.toPlainText()[:100]

    user.click("Back")
    user.find("Read Long book")
    user.click("Forward")
    user.find("Document")
    user.enter("Search the libraries", "zzzzqq")
    user.see("Nothing found")

    user.click("Libraries page")
    user.choose("More for notes", "Remove")
    user.click("Remove")
    user.see("Built in")
    assert source.exists()


def test_a_wrong_file_is_explained(user, tmp_path):
    (wrong := tmp_path / "wrong.gguf").write_text("not a model")
    user.drop(wrong)
    user.see("is not a GGUF model")
    user.click("Cancel")
    user.until(lambda: "wrong.gguf" not in user.text())


def test_a_download_is_paused_remembered_resumed_and_given_up(kiwix, user, launch, footnote_home):
    user.click("Libraries page")
    user.choose("More editions", "English")
    user.see("Best of")
    kiwix.faults = [None, None, "stall", "stall"]  # the catalog and the checksum come first
    user.click(f"Download {EDITION}")
    user.until(lambda: any(path.stat().st_size for path in footnote_home.glob("downloads/*.part")))
    user.click("Pause")
    user.see("Paused")
    user.window.close()

    user, asked = launch(), len(kiwix.requests)
    user.click("Show the jobs")
    user.find("Resume")
    assert len(kiwix.requests) == asked
    kiwix.faults = [None, None, "stall"]
    user.click("Resume")
    user.until(lambda: kiwix.ranges[-1])
    user.click("Pause")
    user.find("Resume")
    user.click("Cancel")
    user.click("Delete the download")
    user.settle()
    assert not list(footnote_home.glob("downloads/wiki*")) and not user.named("Show the jobs")


def test_closing_in_mid_import_leaves_no_process_and_the_import_goes_on(user, launch, tmp_path):
    articles = {f"Note {number}": f"Note {number} is about item{number}. " * 8 for number in range(6000)}
    user.drop(write_articles(tmp_path / "many.jsonl", articles))
    user.see("Reading many")
    children = [
        one for one in psutil.Process().children(recursive=True) if "spawn_main" in str(one.cmdline())
    ]
    user.window.close()
    user.until(lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in children))

    user = launch()
    user.click("Show the jobs")
    user.click("Resume")
    user.see("many is ready")
    assert [library.articles for library in libraries.list_libraries()] == [6000]
