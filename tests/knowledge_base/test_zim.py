import os

import pytest

from app import libraries
from app.errors import FootnoteError
from app.libraries import estimates
from knowledge_base import importing
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.storage import zim
from knowledge_base.storage.zim import Zim
from tests.knowledge_base.shelves import (
    HARBOUR,
    add_articles,
    assert_consistent,
    install_toy_embedder,
    titles,
    write_zim,
)

PAGES = {title: f"<p>{text}</p>" for title, text in HARBOUR.items()}
PAGES["Tromsø"] += "<h2>Climate</h2><p>The midnight sun lasts for two months.</p>"
PAGES["Weather in Tromsø"] = """<meta http-equiv="refresh" content="0;URL='./Troms%C3%B8#Climate'">"""


@pytest.fixture
def archive(tmp_path):
    folder = tmp_path / "Clé USB 维基"
    folder.mkdir()
    return write_zim(folder / "harbour.zim", PAGES, [("Paris of the North", "Tromsø")])


@pytest.fixture
def large(monkeypatch):
    """Every archive counts as too large to index on adding."""
    monkeypatch.setattr(estimates, "_BRIEF_SECONDS", 0)


@pytest.mark.parametrize("indexed", [False, True])
def test_an_archive_is_searched_and_read_with_or_without_our_index(archive, large, indexed):
    library = libraries.add_library(archive).library
    assert (library.name, library.language, library.date) == ("harbour", "en", "2026-01-02")
    if indexed:
        libraries.index_library("harbour")
    with libraries.open_collection() as collection:
        hit = collection.search("How many splendid months does the midnight sun really last?")[0]
        assert "two months" in hit.text and hit.text in collection.read(hit.title).text
        assert [hit.title for hit in collection.search("lighthouse")] == ["Skerry Light", "Ingrid Mørkved"]
        assert collection.search("Skerry Lihgt")[0].title == "Skerry Light"
        assert collection.read("cafe zoe").title == "Café Zoë"
        assert collection.read("paris of the north").title == "Tromsø"
        assert collection.read("Weather in Tromsø").title == "Tromsø"
        assert sorted(collection.meanings("Puffin")) == ["Puffin (bird)", "Puffin (ship)"]
        assert collection.search('"( OR *') == []


def test_an_archive_without_a_text_index_gets_all_its_text_indexed(tmp_path):
    libraries.add_library(write_zim(tmp_path / "plain.zim", PAGES, indexed=False))
    assert titles("midnight sun") == ["Tromsø"]


def test_indexing_pauses_and_is_used_as_far_as_it_came(tmp_path, archive, large, monkeypatch):
    install_toy_embedder(tmp_path)
    monkeypatch.setattr(zim, "_BATCH_ENTRIES", 2)
    monkeypatch.setattr(importing, "_ZIM_ENTRIES_BETWEEN_VECTORS", 2)
    libraries.add_library(archive)

    def pause(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        libraries.index_library("harbour", pause)
    assert 0 < libraries.library_info("harbour").indexed < 1
    assert titles("herring")[0] == "Café Zoë" and titles("cathedral")[0] == "Tromsø"
    assert libraries.index_library("harbour").indexed == 1
    assert_consistent("harbour")


def test_an_unplugged_archive_is_unavailable_and_is_found_again(tmp_path, archive):
    libraries.add_library(archive)
    add_articles(tmp_path, "notes", {"Lunch": "Herring on rye."})
    with libraries.open_collection() as collection:
        moved = archive.parent.rename(tmp_path / "other drive") / archive.name
        assert [hit.title for hit in collection.search("herring")] == titles("herring") == ["Lunch"]
    assert [one.available for one in libraries.list_libraries()] == [False, True]
    with pytest.raises(FootnoteError, match="Plug in its drive"):
        libraries.open_collection(["harbour"])
    assert libraries.add_library(moved).library.name == "harbour"
    assert len(titles("herring")) == 2
    libraries.remove_library("harbour")
    assert moved.exists()


def test_a_cut_archive_is_refused(archive):
    libraries.add_library(archive)
    os.truncate(archive, archive.stat().st_size // 2)
    assert "cut short" in libraries.library_info("harbour").problem
    with pytest.raises(KnowledgeBaseError, match="cut short"):
        libraries.add_library(archive, "again")
    assert len(libraries.list_libraries()) == 1


@pytest.mark.parametrize(
    ("path", "query", "title"),
    [
        ("wikipedia_en_ray_charles_maxi_2023-09.zim", "What made Ray Charles blind?", "Ray Charles"),
        ("split/wikipedia_en_ray_charles_2015-06.zimac", "Who wrote Hit the Road Jack?", "Hit the Road Jack"),
        ("wikibooks_be_all_nopic_2017-02.nons.zim", "квас", "Рэцэпт:Квас"),
    ],
)
def test_real_archives_survive_an_export(tmp_path, real_data, path, query, title):
    name = libraries.add_library(real_data / "dumps" / "zim" / path).library.name
    libraries.export_library(name, tmp_path / "stick")
    libraries.remove_library(name)
    libraries.add_library(tmp_path / "stick")
    assert titles(query)[0] == title


def test_an_opening_is_part_of_its_whole_article(real_data):
    archive = Zim(real_data / "dumps" / "zim" / "wikipedia_en_ray_charles_maxi_2023-09.zim")
    pages = archive.search(["charles"], 60)
    assert len(pages) == 60
    assert all(archive.opening(page).text.strip() in archive.article(page).text for page in pages)


def test_a_folder_is_taken_for_its_only_archive(archive):
    assert libraries.add_library(archive.parent).library.source == str(archive)
    archive.with_name("second.zim").touch()
    with pytest.raises(KnowledgeBaseError, match="Add each"):
        libraries.add_library(archive.parent)


@pytest.mark.parametrize(
    ("stated", "code"), [("bul", "bg"), ("nob", "no"), ("nor,eng", "no"), ("ceb", "ceb")]
)
def test_an_archives_language_has_the_code_that_a_requests_has(tmp_path, stated, code):
    assert Zim(write_zim(tmp_path / "a.zim", PAGES, indexed=False, language=stated)).language == code
