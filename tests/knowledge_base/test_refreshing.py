"""A folder over time: nothing is lost that still exists, and nothing is left of what does not."""

import json
import os
import random
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
from libzim.writer import Creator

from app import libraries
from app.errors import FootnoteError
from app.libraries.attachments import DROPPED, attach, attach_privately
from app.system.home import home
from knowledge_base.articles import Article, Section
from knowledge_base.readers import Batch, Skipped, documents, folders, formats
from knowledge_base.readers.base import FINISHED
from knowledge_base.readers.workers import WorkerFailed, Workers
from knowledge_base.storage import memory
from tests.knowledge_base.readers.samples import pdf
from tests.knowledge_base.shelves import assert_consistent, install_toy_embedder, titles
from tests.knowledge_base.test_zim_contents import Entry


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    """Starting a worker for each of the many refreshes would take most of the time."""
    monkeypatch.setattr(Workers, "call", lambda _, seconds, function, *arguments: function(*arguments))


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def read(title, *names):
    with libraries.open_collection(names) as collection:
        return collection.read(title)


def stored_bytes():
    return b"".join(path.read_bytes() for path in (home() / "libraries").rglob("*") if path.is_file())


def exported_bytes(name, file):
    libraries.export_library(name, file)
    with zipfile.ZipFile(file) as archive:
        return archive.read("library.db")


def sql(name, statement):
    with closing(sqlite3.connect(home() / "libraries" / name / "library.db")) as connection, connection:
        return connection.execute(statement).fetchall()


def test_ocr_marks_dates_and_skipped_pages_are_stored(tmp_path, monkeypatch):
    sections = (Section("Typed.", page=1), Section("Scanned.", page=2, is_ocr=True))
    items = [Skipped("lease.pdf, page 3", "it is blurred"), Article("lease", sections, date="2031-04-18")]
    monkeypatch.setattr(documents, "read_document", lambda *_: items)
    library = libraries.add_library(write(tmp_path / "docs", {"lease.pdf": "x"})).library
    assert (read("lease").sections, read("lease").date, library.gaps) == (
        sections,
        "2031-04-18",
        ["1 skipped"],
    )
    contents = libraries.library_contents("docs")
    assert (contents.documents[0].remarks, contents.skipped) == ("2 pages, 1 read by OCR", (items[0],))


def test_folder_names_and_dates_find_a_document_without_entering_its_text(tmp_path):
    files = {f"{name}/call {number}.txt": f"The budget is {number}." for number, name in enumerate("ABC")}
    files |= {"Tern_Marine/talk.txt": "The budget is 9.", "2031-04-18 a.txt": "Minutes of one."}
    libraries.add_library(write(tmp_path / "docs", files | {"20310518 b.txt": "Minutes of two."}))
    assert titles("Tern Marine budget")[0] == "talk"
    assert (read("talk").text, read("talk").folder) == ("The budget is 9.", "Tern_Marine")
    assert [titles(f"minutes in {month}")[0] for month in ("April", "May")] == ["2031-04-18 a", "20310518 b"]


def test_copies_count_once_and_outlive_their_original(tmp_path):
    install_toy_embedder(tmp_path)
    names = ["Lease (1).txt", "Lease.txt", "Gannet/Contract.txt"]
    folder = write(tmp_path / "docs", dict.fromkeys(names, "The rent is 64 pounds."))
    assert libraries.add_library(folder).library.articles == 1
    assert titles("rent") == titles("Gannet") == [read("Contract").title] == ["Lease"]
    assert [one.is_copy for one in libraries.library_contents("docs").documents] == [True, True, False]
    for name in names[:2]:
        (folder / name).unlink()
    libraries.add_library(folder)
    assert (titles("rent"), read("Contract").url) == (["Contract"], (folder / names[2]).as_uri())
    assert b"lease" not in stored_bytes().replace(os.fsencode(tmp_path), b"").lower()
    assert_consistent("docs")


def test_namesakes_that_are_copies_keep_a_plain_title_and_equal_text_is_no_copy(tmp_path):
    files = {"a/rules.txt": "No dogs.", "b/rules.txt": "No dogs."}
    libraries.add_library(
        write(tmp_path / "docs", files | {"Ann.md": "# Ann\nAway.", "Bo.md": "# Bo\nAway."})
    )
    assert (titles("dogs"), sorted(titles("away"))) == (["rules"], ["Ann", "Bo"])


def test_a_file_name_that_repeats_the_title_is_left_out_of_it(tmp_path):
    files = {"may minutes.md": "# Minutes of May\nCalm.", "june.md": "# Minutes\nWind."}
    libraries.add_library(write(tmp_path / "docs", files))
    found = [read(title).title for title in ("may minutes", "Minutes of May (may minutes)", "june")]
    assert found == ["Minutes of May", "Minutes of May", "Minutes (june)"]


def test_a_better_reader_replaces_only_what_comes_out_differently(tmp_path, monkeypatch):
    def better(path, *arguments, plain=documents.read_document):
        if path.stem == "slow":
            raise WorkerFailed("it took too long")
        return [Article("Dose", (Section("Take 50 µg."),))] if path.stem == "old" else plain(path, *arguments)

    folder = write(tmp_path / "docs", {"same.txt": "Calm.", "old.txt": "Take 50 g.", "slow.txt": "Kept."})
    libraries.add_library(folder)
    calm = sql("docs", "SELECT id FROM passages WHERE text = 'Calm.'")
    monkeypatch.setattr(documents, "read_document", better)
    assert not libraries.needs_refresh("docs") and libraries.add_library(folder).files_read == 0
    monkeypatch.setitem(formats.READER_EDITIONS, "documents", "next")
    assert libraries.add_library(folder).files_read == 3
    assert (read("old").title, read("Dose").text, read("slow").text) == ("Dose", "Take 50 µg.", "Kept.")
    assert sql("docs", "SELECT id FROM passages WHERE text = 'Calm.'") == calm


def test_a_file_of_many_articles_resumes_and_keeps_those_that_it_had(tmp_path, monkeypatch):
    def by_line(part, position, *_):
        lines = part.path.read_text().split()
        for at in range(int(position or 0), len(lines)):
            article = Article(lines[at], (Section(f"About {lines[at]}."),))
            yield Batch((article,), FINISHED if at + 1 == len(lines) else str(at + 1), at)

    def pause(progress):
        raise KeyboardInterrupt

    monkeypatch.setattr(formats, "batches", by_line)
    folder = write(tmp_path / "docs", {"box.txt": "auk tern skua"})
    libraries.add_library(folder)
    write(folder, {"box.txt": "auk skua eider"})
    with pytest.raises(KeyboardInterrupt):
        libraries.add_library(folder, None, pause)
    libraries.add_library(folder)
    assert sql("docs", "SELECT first_passage, title FROM articles") == [(1, "auk"), (3, "skua"), (4, "eider")]


def test_a_refresh_that_was_cut_short_is_finished_by_the_next(tmp_path):
    def stop(progress):
        raise KeyboardInterrupt

    folder = write(tmp_path / "docs", {"note.txt": "Quokkas."})
    libraries.add_library(folder)
    write(folder, {"note.txt": "Only numbats."})
    with pytest.raises(KeyboardInterrupt):
        libraries.refresh_library("docs", stop)
    assert libraries.library_info("docs").complete and libraries.needs_refresh("docs")
    libraries.refresh_library("docs")
    assert b"uokka" not in stored_bytes() and not libraries.needs_refresh("docs")


def test_an_archive_that_was_indexed_without_its_pdfs_gets_them(tmp_path):
    with Creator(tmp_path / "farm.zim").config_nbworkers(1) as creator:
        creator.add_item(Entry("Goats.pdf", "", pdf(["Goats eat brambles."])))
        creator.add_item(Entry("cut.pdf", "", b"%PDF"))
    libraries.add_library(tmp_path / "farm.zim")
    sql("farm", "UPDATE parts SET reader = ''")
    summary = libraries.add_library(tmp_path / "farm.zim")
    assert [one.name for one in summary.skipped] == ["cut.pdf"]
    assert sql("farm", "SELECT id, text FROM passages") == [(2, "Goats eat brambles.")]


def test_text_behind_a_broken_link_is_kept_until_it_is_forgotten(tmp_path):
    folder, stick = write(tmp_path / "docs", {"a.txt": "Ships."}), tmp_path / "stick"
    write(stick, {"deep/keeper.txt": "Quokkas.", "one.txt": "Numbats."})
    (folder / "archive").symlink_to(stick / "deep")
    (folder / "one.txt").symlink_to(stick / "one.txt")
    libraries.add_library(folder)
    for _ in range(2):
        stick.rename(tmp_path / "away")
        assert libraries.needs_refresh("docs")
        assert libraries.refresh_library("docs").library.unreachable_count == 2
        assert read("keeper") and read("one") and not libraries.needs_refresh("docs")
        (tmp_path / "away").rename(stick)
        assert libraries.refresh_library("docs").library.gaps == []
    shutil.rmtree(stick)
    libraries.add_library(folder)
    assert libraries.forget_documents("docs") == 2
    assert read("a") and b"uokka" not in stored_bytes()


@pytest.mark.parametrize("drive", ["docs", "docs/drive"])
def test_an_empty_mount_point_is_an_unplugged_drive(tmp_path, monkeypatch, drive):
    folder = write(tmp_path / "docs", {"drive/keeper.txt": "Quokkas."})
    with monkeypatch.context() as mounted:
        mounted.setattr(folders.os.path, "ismount", lambda path: str(path) == str(tmp_path / drive))
        libraries.add_library(folder)
    (folder / "drive/keeper.txt").unlink()
    assert libraries.add_library(folder).library.unreachable_count == 1 and read("keeper")


def test_a_folder_that_was_emptied_is_emptied(tmp_path):
    folder = write(tmp_path / "docs", {"keeper.txt": "Quokkas."})
    libraries.add_library(folder)
    (folder / "keeper.txt").unlink()
    assert libraries.add_library(folder).library.articles == 0 and b"uokka" not in stored_bytes()


@pytest.mark.parametrize("place", ["laptop", "stick"])
def test_a_namesake_of_an_unplugged_folder_joins_it(tmp_path, place):
    libraries.add_library(write(tmp_path / "stick/Documents", {"keeper.txt": "Ann."}), "mine")
    (tmp_path / "stick").rename(tmp_path / "away")
    libraries.add_library(write(tmp_path / place / "Documents", {"ships.txt": "Noon."}), "mine")
    assert libraries.refresh_library("mine").library.gaps == ["1 out of reach"]
    assert read("keeper") and read("ships")
    with pytest.raises(FootnoteError, match="holds nothing from"):
        libraries.forget_documents("mine", [tmp_path / "other"])
    assert libraries.forget_documents("mine", [tmp_path / "stick/Documents/keeper.txt"]) == 1
    assert not read("keeper") and read("ships")


def test_a_moved_folder_is_not_read_again_and_its_originals_are_found(tmp_path):
    libraries.add_library(write(tmp_path / "a/docs", {"keeper.txt": "Ann."}))
    moved = (tmp_path / "a").rename(tmp_path / "b c") / "docs"
    assert libraries.add_library(moved, "docs").files_unchanged == 1
    assert read("keeper").url == (moved / "keeper.txt").as_uri()


@pytest.mark.parametrize("seed", range(3))
def test_after_any_changes_the_library_holds_the_words_of_its_files_and_no_others(tmp_path, seed):
    chance, folder, used = random.Random(seed), write(tmp_path / "docs", {"first.txt": "Hello."}), set()
    libraries.add_library(folder)
    with libraries.open_collection() as searching:
        for _ in range(8):
            for _ in range(5):
                name = f"{chance.choice(['', 'x/', 'y/'])}{chance.choice('abcd')}.txt"
                others = sorted(folder.rglob("?.txt"))
                if (roll := chance.random()) < 0.25:
                    (folder / name).unlink(missing_ok=True)
                elif roll < 0.55 and others:
                    write(folder, {name: chance.choice(others).read_text()})
                else:
                    words = [
                        "".join(chance.choices("bcfhjkmpqvwxz", k=14)) for _ in range(chance.randint(1, 99))
                    ]
                    used.update(words)
                    write(folder, {name: " ".join(words)})
            texts = {path.read_text() for path in folder.rglob("*.txt")}
            assert libraries.add_library(folder).library.articles == len(texts)
            assert all(searching.search(text.split()[-1]) for text in texts)
            stored, present = stored_bytes(), " ".join(texts)
            # The keyword index leaves out the letters that a term shares with the one before.
            assert [word for word in used if word not in present and word[4:].encode() in stored] == []
    exported = exported_bytes("docs", tmp_path / "out")
    assert not any(word not in present and word[4:].encode() in exported for word in used)


def test_an_export_holds_no_word_that_an_earlier_release_left_in_the_index(tmp_path):
    libraries.add_library(write(tmp_path / "docs", {"a.txt": "Ships."}))
    sql("docs", "INSERT INTO passage_terms (rowid, title, body) VALUES (9, '', 'quokka')")
    sql(
        "docs",
        "INSERT INTO passage_terms (passage_terms, rowid, title, body) VALUES ('delete', 9, '', 'quokka')",
    )
    assert b"quokka" in stored_bytes() and b"quokka" not in exported_bytes("docs", tmp_path / "out")


@pytest.mark.parametrize("order", [(7, 8, 9), (9, 7, 8), (8, 9, 7)])
def test_of_a_snapshots_revisions_the_newest_is_kept(tmp_path, order):
    records = [
        {
            "name": "Varn",
            "version": {"identifier": one},
            "article_body": {"html": f"<p>It has {one} farms.</p>"},
        }
        for one in order
    ]
    write(tmp_path, {"wiki.ndjson": "\n".join(map(json.dumps, records))})
    assert libraries.add_library(tmp_path / "wiki.ndjson").library.articles == 1
    assert (read("Varn").text, titles("farms")) == ("It has 9 farms.", ["Varn"])


def test_the_work_for_records_of_one_title_grows_linearly(tmp_path, monkeypatch):
    def counting(*arguments, connect=sqlite3.connect, **options):
        connection = connect(*arguments, **options)
        connection.set_progress_handler(lambda: steps.append(0), 1000)
        return connection

    monkeypatch.setattr(sqlite3, "connect", counting)
    work = []
    for count in (200, 800):
        lines = [json.dumps({"title": "Untitled", "text": f"Note {at}."}) for at in range(count)]
        file, steps = write(tmp_path, {f"{count}.jsonl": "\n".join(lines)}) / f"{count}.jsonl", []
        assert libraries.add_library(file).library.articles == count
        libraries.forget_documents(str(count), [file])
        work.append(len(steps))
    assert work[1] < 5 * work[0]


def test_a_dropped_file_comes_from_the_library_that_has_it_or_joins_the_dropped_ones(tmp_path):
    folder = write(tmp_path / "docs", {"known.txt": "Ships."})
    libraries.add_library(folder)
    write(tmp_path, {"new.txt": "Boats.", "empty.txt": ""})
    attached = attach([folder / "known.txt", tmp_path / "empty.txt", tmp_path / "new.txt"])
    assert attached.documents == [("docs", "known"), (DROPPED, "new")]
    assert ["it is empty" in problem for problem in attached.problems] == [True]


def test_private_files_are_searched_in_memory_and_never_written(tmp_path):
    install_toy_embedder(tmp_path)
    write(tmp_path, {"one.txt": "Quokkas w1.", "two.txt": "Numbats w2."})
    before = sorted(tmp_path.rglob("*"))
    attached = attach_privately([tmp_path / "two.txt"], attach_privately([tmp_path / "one.txt"], None).image)
    assert attached.documents == [(memory.NAME, "two")]
    memory.hold(attached.image)
    try:
        assert [titles(word, memory.NAME)[0] for word in ("quokka", "numbat")] == ["one", "two"]
        assert libraries.library_info(memory.NAME).indexed == 1
    finally:
        memory.release()
    with pytest.raises(FootnoteError, match="not kept"):
        titles("quokka", memory.NAME)
    assert sorted(tmp_path.rglob("*")) == before
