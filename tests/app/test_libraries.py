import os
import zipfile
from contextlib import nullcontext
from pathlib import Path

import pytest

from app import libraries
from app.errors import FootnoteError
from app.libraries import kiwix
from app.system import downloads
from app.system.home import home
from app.system.progress import ignore
from app.system.settings import change_settings
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.storage import renaming
from tests.app.loopback import Server
from tests.knowledge_base.shelves import (
    HARBOUR,
    add_articles,
    assert_consistent,
    install_toy_embedder,
    random_articles,
    titles,
    write_articles,
    write_zim,
)


def names():
    return [library.name for library in libraries.list_libraries()]


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads, "RETRY_PAUSES", (0.001,))
    with Server() as server:
        yield server


def test_the_sample_serves_until_there_is_a_real_library(tmp_path):
    assert names() == ["sample"] and "Mary Shelley" in titles("Who wrote Frankenstein?")
    add_articles(tmp_path, "harbour", HARBOUR)
    assert names() == ["harbour"] and titles("Frankenstein") == []
    assert titles("Frankenstein", "sample")[0] == "Frankenstein"
    libraries.remove_library("HARBOUR")
    assert names() == ["sample"] and (tmp_path / "harbour.jsonl").exists()


def test_a_new_release_rebuilds_the_sample(tmp_path, monkeypatch):
    assert titles("herring") == []
    monkeypatch.setattr(
        libraries.manage, "_SAMPLE_ARTICLES", write_articles(tmp_path / "next.jsonl", HARBOUR)
    )
    assert titles("herring") == ["Café Zoë"]


def test_files_of_one_name_get_libraries_of_their_own_unless_told_otherwise(tmp_path):
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        source = write_articles(tmp_path / folder / "corpus.jsonl", {folder: "Text."})
        libraries.add_library(source)
        libraries.add_library(source)
    assert names() == ["corpus", "corpus-2"]
    assert libraries.add_library(source, "corpus").library.articles == 2


@pytest.mark.parametrize("name", ["../up", "a/b", ".hidden", "nul", "Sample", "x" * 200])
def test_unsafe_names_are_refused(tmp_path, name):
    with pytest.raises((FootnoteError, KnowledgeBaseError), match="name"):
        libraries.add_library(write_articles(tmp_path / "a.jsonl", HARBOUR), name)


@pytest.mark.parametrize("content", [b"", b"\x00\x01 binary", b'{"title": "Empty", "text": ""}\n'])
def test_a_wrong_file_leaves_no_library(tmp_path, content):
    (tmp_path / "wrong.jsonl").write_bytes(content)
    with pytest.raises((FootnoteError, KnowledgeBaseError), match=r"wrong\.jsonl"):
        libraries.add_library(tmp_path / "wrong.jsonl")
    assert names() == ["sample"]


def test_a_damaged_library_is_listed_and_can_be_removed(tmp_path, footnote_home):
    add_articles(tmp_path, "harbour", HARBOUR)
    (footnote_home / "libraries" / "harbour" / "library.db").write_bytes(b"rubbish" * 999)
    with pytest.raises(FootnoteError, match="damaged"):
        libraries.open_collection()
    libraries.remove_library("harbour")
    assert names() == ["sample"]


def test_vectors_are_added_once_the_embedder_is_there(tmp_path):
    assert add_articles(tmp_path, "harbour", HARBOUR).library.indexed == 0
    install_toy_embedder(tmp_path)
    assert libraries.index_library("harbour").embedder == "all-MiniLM-L6-v2"
    assert_consistent("harbour")


def test_an_export_opens_on_another_machine_with_its_index(tmp_path, monkeypatch):
    install_toy_embedder(tmp_path)
    add_articles(tmp_path, "big", random_articles(600, 5))
    stick = tmp_path / "stick.footnote"
    libraries.export_library("big", stick)
    with zipfile.ZipFile(stick) as archive:
        assert str(tmp_path).encode() not in archive.read("library.db")
    monkeypatch.setenv("FOOTNOTE_HOME", str(tmp_path / "données 数据"))
    libraries.add_library(stick)
    assert libraries.add_library(stick).library.indexed == 1
    assert names() == ["big"] and titles("mark599") == ["Entry 599"]
    assert_consistent("big")


def write_notes(folder, texts):
    folder.mkdir()
    for number, text in enumerate(texts):
        (folder / f"{number}.txt").write_text(text * 9, encoding="utf-8")
    return folder


def test_an_export_of_documents_does_not_tell_where_they_lay(tmp_path):
    libraries.add_library(write_notes(tmp_path / "hidden-place", ["The lamp is lit at nine. "]), "notes")
    libraries.export_library("notes", tmp_path / "stick")
    with zipfile.ZipFile(tmp_path / "stick") as archive:
        assert b"hidden-place" not in archive.read("library.db")


def test_what_a_killed_export_left_is_swept_or_goes_with_its_library(tmp_path):
    add_articles(tmp_path, "harbour", HARBOUR)
    left = home() / "libraries" / ".harbour.partial"
    for clear in (libraries.discard_unfinished_transfers, lambda: libraries.remove_library("harbour")):
        write_notes(left, ["private"])
        clear()
        assert not left.exists()


def test_one_foreign_file_does_not_set_a_folders_language(tmp_path):
    german = "Der Leuchtturm ist nicht mehr in Betrieb, und die Lampe wurde von dem Wärter verkauft. "
    english = "The lamp of the lighthouse is lit at nine, and it was made in the year of the flood. "
    folder = write_notes(tmp_path / "notes", [german, english, english + "One. ", english + "Two. "])
    assert libraries.add_library(folder).library.language == "en"


def test_a_library_takes_the_language_that_most_of_it_comes_to_have(tmp_path):
    dutch = "De vuurtoren is niet meer in gebruik, en de lamp werd door de wachter verkocht. "
    folder = write_notes(tmp_path / "notes", [dutch])
    assert libraries.add_library(folder).library.language == "nl"
    for number in range(3):
        (folder / f"log {number}.txt").write_text(f"The keeper was cleaning lamp {number} of it. " * 20)
    assert libraries.add_library(folder).library.language == "en"
    (folder / "log 0.txt").unlink()
    libraries.add_library(folder)
    with libraries.open_collection() as collection:
        assert {hit.title for hit in collection.search("cleaned")} == {"log 1", "log 2"}


def test_an_export_overwrites_no_other_file_and_a_cut_one_is_refused(tmp_path):
    add_articles(tmp_path, "harbour", HARBOUR)
    with pytest.raises(FootnoteError, match="not an exported library"):
        libraries.export_library("harbour", tmp_path / "harbour.jsonl")
    libraries.export_library("harbour", tmp_path / "stick")
    os.truncate(tmp_path / "stick", 500)
    with pytest.raises(KnowledgeBaseError, match="cut short"):
        libraries.add_library(tmp_path / "stick", "copy")
    assert names() == ["harbour"]


def test_a_downloaded_edition_belongs_to_its_library(tmp_path, server, footnote_home):
    archive = write_zim(tmp_path / "made.zim", {"Tide": "<p>The sea rises.</p>"})
    server.files["/wikipedia_en_tiny_2026-06.zim"] = archive.read_bytes()
    edition = kiwix.Edition("wikipedia_en_tiny", "", "", 1, url=f"{server.url}/wikipedia_en_tiny_2026-06.zim")
    libraries.get_library(edition)
    assert libraries.get_library(edition).library.articles == 1
    assert titles("sea") == ["Tide"]
    libraries.remove_library(edition.name)
    assert not list(footnote_home.rglob("*.zim"))


@pytest.mark.parametrize("refusals", [1, 99])
@pytest.mark.parametrize("ending", [".partial", ".zim"])
def test_a_refused_rename_loses_no_download(tmp_path, server, monkeypatch, ending, refusals):
    archive = write_zim(tmp_path / "made.zim", {"Tide": "<p>The sea rises.</p>"})
    server.files["/wikipedia_en_tiny_2026-06.zim"] = archive.read_bytes()
    edition = kiwix.Edition("wikipedia_en_tiny", "", "", 1, url=f"{server.url}/wikipedia_en_tiny_2026-06.zim")
    left = iter(range(refusals))

    def scanned(source, destination, real=Path.replace):
        if source.suffix == ending and next(left, None) is not None:
            raise PermissionError(13, "Access is denied", str(source))
        return real(source, destination)

    with monkeypatch.context() as patch:
        patch.setattr(renaming, "PAUSES", (0, 0))
        patch.setattr(Path, "replace", scanned)
        with pytest.raises((FootnoteError, PermissionError)) if refusals > 2 else nullcontext():
            libraries.get_library(edition)
    server.files.clear()
    libraries.get_library(edition)
    assert titles("sea") == ["Tide"]


def test_an_open_collection_follows_a_library_that_is_removed_and_added_again(tmp_path):
    add_articles(tmp_path, "notes", {"Payroll": "The code is zqxj."})
    with libraries.open_collection() as collection:
        assert collection.read("Payroll")
        try:
            libraries.remove_library("notes")
        except KnowledgeBaseError:
            pytest.skip("this system removes no folder that is in use")
        add_articles(tmp_path, "notes", {"Ships": "They leave at noon."})
        assert collection.read("Ships") and not collection.read("Payroll")


@pytest.mark.parametrize(
    ("site", "has_more", "is_public"),
    [
        ("en.wikipedia.org", False, True),
        ("en.wikipedia.org", True, False),
        ("wiki.firm.invalid", False, False),
    ],
)
def test_a_dump_is_public_if_it_is_wikimedias_and_alone_in_its_library(tmp_path, site, has_more, is_public):
    (tmp_path / "wiki").mkdir()
    (tmp_path / "wiki" / "dump.xml").write_text(
        f'<mediawiki xml:lang="en"><siteinfo><base>https://{site}/wiki/Main</base></siteinfo><page>'
        "<title>Tide</title><ns>0</ns><revision><text>The sea rises.</text></revision></page></mediawiki>"
    )
    if has_more:
        (tmp_path / "wiki" / "diary.txt").write_text("A secret.")
    assert libraries.is_public(libraries.add_library(tmp_path / "wiki").library) == is_public


def test_missing_search_models_are_no_error(server, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    assert not libraries.ensure_search_models(lambda question: False, ignore)
    assert not server.requests
    assert not libraries.ensure_search_models(lambda question: "183 MB" in question, ignore)
    assert len(server.requests) == 1
    change_settings(offline=True)
    assert not libraries.ensure_search_models(pytest.fail, ignore)


def test_the_estimate_grows_with_the_source(tmp_path):
    source = write_articles(tmp_path / "big.jsonl", random_articles(100))
    assert libraries.estimate_import(source).is_brief
    os.truncate(source, 1_000_000_000)
    assert libraries.estimate_import(source).is_long
    assert " min and " in str(libraries.estimate_import(source))
