import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from app import libraries
from knowledge_base import importing
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.storage import vectors
from tests.knowledge_base.shelves import (
    WIDTH,
    add_articles,
    assert_consistent,
    install_toy_embedder,
    random_articles,
    titles,
    write_articles,
)

# Dies without any clean-up at the given SQL statement, which is as often inside a transaction as not.
DYING_IMPORT = """
import itertools, os, sqlite3, sys
from pathlib import Path
from app import libraries
from knowledge_base import importing

path, marker, fatal = sys.argv[1:]
seen, connect = itertools.count(1), sqlite3.connect

def traced(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda sql: marker in sql and next(seen) == int(fatal) and os._exit(9))
    return connection

sqlite3.connect, importing._SECONDS_BETWEEN_SHARDS = traced, 0
libraries.add_library(Path(path), "big")
"""


class Pause(Exception):
    pass


@pytest.fixture(autouse=True)
def embedder(tmp_path):
    install_toy_embedder(tmp_path)


def nearest(text, name):
    with libraries.open_collection([name]) as collection:
        return collection._open[0].vectors.nearest(text, 1)[0].title


def test_an_import_killed_again_and_again_loses_and_doubles_nothing(tmp_path):
    articles = random_articles(4500, 60)
    source = write_articles(tmp_path / "big.jsonl", articles)
    chance = random.Random(3)
    deaths = [("INTO articles", chance.randrange(1, 2000)), ("INTO names", chance.randrange(1, 2000))]
    for marker, fatal in [*deaths, ("sum(size)", 2)]:
        command = [sys.executable, "-c", DYING_IMPORT, source, marker, str(fatal)]
        assert subprocess.run(command, check=False).returncode == 9
    assert 0 < libraries.library_info("big").indexed < 1
    assert libraries.add_library(source, "big").library.articles == 4500
    assert_consistent("big")
    assert titles("mark4499")[0] == nearest(articles["Entry 4499"], "big") == "Entry 4499"


def test_text_is_searchable_during_the_import_and_a_pause_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "_SECONDS_BETWEEN_SHARDS", 0)
    monkeypatch.setattr(vectors, "_SHARD_BYTES", 1)
    articles = random_articles(2500)
    source = write_articles(tmp_path / "big.jsonl", articles)

    def watch(progress):
        assert titles("mark0")[0] == "Entry 0"
        with pytest.raises(KnowledgeBaseError, match="Another Footnote"):
            libraries.remove_library("big")
        if progress.label.startswith("Embedding"):
            raise Pause

    with pytest.raises(Pause):
        libraries.add_library(source, "big", watch)
    assert libraries.library_info("big").indexed == 0.8
    assert libraries.index_library("big").indexed == 1
    assert_consistent("big")
    assert [nearest(articles[title], "big") for title in ("Entry 5", "Entry 2400")] == [
        "Entry 5",
        "Entry 2400",
    ]


def test_a_large_library_keeps_one_bit_a_dimension(tmp_path, footnote_home):
    add_articles(tmp_path, "big", random_articles(1000))
    (shard,) = (footnote_home / "libraries" / "big").glob("*.faiss")
    assert shard.stat().st_size < 1000 * WIDTH / 8 + 100


def test_adding_a_folder_again_redoes_only_what_changed(tmp_path):
    folder = tmp_path / "Mes notes 笔记"
    folder.mkdir()
    for number, name in enumerate(("first", "kept", "edited", "deleted", "last")):
        (folder / f"{name}.txt").write_text(f"The {name} draft w{number}.")
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    summary = libraries.add_library(folder)
    assert [skipped.name for skipped in summary.skipped] == ["broken.pdf"]

    (folder / "deleted.txt").unlink()
    (folder / "edited.txt").write_text("Rewritten about walruses w9.")
    summary = libraries.add_library(folder)
    assert (summary.files_read, summary.files_unchanged, summary.files_dropped) == (1, 4, 1)
    assert (summary.library.name, summary.library.articles, len(summary.skipped)) == (folder.name, 4, 1)
    assert "deleted" not in titles("deleted draft", limit=9)
    assert titles("walrus")[0] == "edited"
    assert_consistent(folder.name)
    assert nearest("w4", folder.name) == "last"


def test_a_moved_source_is_recognised(tmp_path):
    add_articles(tmp_path, "big", random_articles(5))
    (tmp_path / "elsewhere").mkdir()
    moved = (tmp_path / "big.jsonl").rename(tmp_path / "elsewhere" / "big.jsonl")
    assert libraries.add_library(moved, "big").files_unchanged == 1


def test_a_repeated_record_is_stored_once_and_a_namesake_is_numbered(tmp_path):
    source = tmp_path / "twice.jsonl"
    source.write_text("".join(f'{{"title": "A", "text": "{text}"}}\n' for text in ("one", "one", "two", "")))
    summary = libraries.add_library(source)
    assert (summary.library.articles, len(summary.skipped)) == (2, 1)
    assert titles("two")[0] == "A (2)"


@pytest.mark.parametrize("keep", [0, 20, 300, None])
def test_a_damaged_shard_is_named_and_rebuilt(tmp_path, footnote_home, keep):
    add_articles(tmp_path, "big", random_articles(600, 5))
    (shard,) = (footnote_home / "libraries" / "big").glob("*.faiss")
    shard.unlink() if keep is None else os.truncate(shard, keep)
    with pytest.raises(KnowledgeBaseError, match="index of big is damaged") as refusal:
        titles("mark1")
    assert (refusal.value.remedy, refusal.value.subject) == ("index_library", "big")
    libraries.index_library("big")
    assert_consistent("big")


def test_a_newer_library_is_refused_untouched_and_the_others_work(tmp_path, footnote_home):
    add_articles(tmp_path, "old", random_articles(2))
    add_articles(tmp_path, "new", random_articles(2))
    database = footnote_home / "libraries" / "new" / "library.db"
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = database.read_bytes()
    with pytest.raises(KnowledgeBaseError, match="newer Footnote"):
        libraries.add_library(tmp_path / "new.jsonl", "new")
    assert [one.available for one in libraries.list_libraries()] == [False, True]
    assert titles("mark1")[0] == "Entry 1"
    assert database.read_bytes() == before
