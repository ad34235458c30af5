"""A file that cannot be read just now keeps the text that was read of it."""

import os
import time

import pytest

from app import libraries
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.readers import cloud, documents
from knowledge_base.readers.workers import WorkerFailed
from tests.knowledge_base.readers.samples import pdf
from tests.knowledge_base.test_refreshing import in_process, read, stored_bytes, write  # noqa: F401


def skipped(name="docs"):
    return {one.name: one.reason for one in libraries.library_contents(name).skipped}


@pytest.mark.parametrize("damage", [b"", b"%PDF-1.4 cut", pdf(["Other."], password="secret")])
def test_a_file_that_became_unreadable_keeps_its_text_until_it_is_sound_again(tmp_path, damage):
    folder = write(tmp_path / "docs", {"a.txt": "Ships."})
    (folder / "lease.pdf").write_bytes(pdf(["Quokkas."]))
    libraries.add_library(folder)
    (folder / "lease.pdf").write_bytes(damage)
    for _ in range(2):
        assert libraries.refresh_library("docs").library.gaps == ["1 skipped", "1 out of reach"]
        assert read("lease").text == "Quokkas." and not libraries.needs_refresh("docs")
    assert "read before is kept" in skipped()["lease.pdf"]
    (folder / "lease.pdf").write_bytes(pdf(["Numbats."]))
    assert libraries.refresh_library("docs").library.gaps == []
    assert read("lease").text == "Numbats." and b"uokka" not in stored_bytes()


def test_a_single_file_keeps_its_text_until_it_is_forgotten(tmp_path):
    file = write(tmp_path, {"note.txt": "Quokkas."}) / "note.txt"
    libraries.add_library(file)
    file.write_bytes(bytes(range(256)))
    with pytest.raises(KnowledgeBaseError, match="binary"):
        libraries.add_library(file)
    assert read("note").text == "Quokkas." and not libraries.needs_refresh("note")
    assert libraries.forget_documents("note") == 1 and b"uokka" not in stored_bytes()


def test_a_dump_in_a_folder_keeps_its_articles(tmp_path):
    folder = write(
        tmp_path / "docs", {"a.txt": "Ships." * 20, "b.jsonl": '{"title": "Auk", "text": "A bird."}'}
    )
    libraries.add_library(folder)
    write(folder, {"b.jsonl": ""})
    assert libraries.refresh_library("docs").library.unreachable_count == 1 and read("Auk")


def test_a_sound_file_whose_words_were_deleted_loses_them(tmp_path):
    folder = write(tmp_path / "docs", {"a.txt": "Ships.", "b.md": "Quokkas."})
    libraries.add_library(folder)
    libraries.add_library(write(folder, {"b.md": "\n"}))
    assert b"uokka" not in stored_bytes() and skipped() == {"b.md": "it has no text"}


@pytest.mark.parametrize("stub", [".{}.icloud", "{}.nextcloud"])
def test_a_stub_stands_for_its_file(tmp_path, stub):
    folder = write(tmp_path / "docs", {"lease.txt": "Quokkas."})
    libraries.add_library(folder)
    (folder / "lease.txt").unlink()
    write(folder, {stub.format("lease.txt"): " ", stub.format("new.txt"): " "})
    assert libraries.refresh_library("docs").library.unreachable_count == 1 and read("lease")
    assert skipped() == {"new.txt": cloud.ONLY_IN_CLOUD} and not libraries.needs_refresh("docs")


def test_a_file_that_is_only_in_the_cloud_is_not_fetched_unless_it_is_named(tmp_path, monkeypatch):
    folder = write(tmp_path / "docs", {"old.txt": "Quokkas."})
    libraries.add_library(folder)
    write(folder, {"old.txt": "Changed elsewhere.", "new.txt": "Numbats."})
    with monkeypatch.context() as evicted:
        evicted.setattr(cloud, "is_placeholder", lambda status: True)
        libraries.refresh_library("docs")
        assert read("old").text == "Quokkas." and skipped() == {"new.txt": cloud.ONLY_IN_CLOUD}
        assert not libraries.needs_refresh("docs")
        assert libraries.add_library(folder / "new.txt").library.articles == 1
    assert libraries.needs_refresh("docs") and libraries.refresh_library("docs").library.gaps == []
    assert read("old").text == "Changed elsewhere."


def test_a_failure_that_may_pass_is_tried_again_but_not_for_ever(tmp_path, monkeypatch):
    def fragile(path, *arguments, plain=documents.read_document):
        if path.stem == "big" and is_memory_short:
            raise WorkerFailed("the reader crashed")
        return plain(path, *arguments)

    monkeypatch.setattr(documents, "read_document", fragile)
    is_memory_short, folder = True, write(tmp_path / "docs", {"a.txt": "Ships.", "big.txt": "Quokkas."})
    libraries.add_library(folder)
    assert [libraries.refresh_library("docs").files_read for _ in range(2)] == [1, 0]
    assert libraries.add_library(folder).files_read == 1 and list(skipped()) == ["big.txt"]
    is_memory_short, tomorrow = False, time.time() + 25 * 3600
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert libraries.refresh_library("docs").library.gaps == [] and read("big")


def test_a_file_that_is_put_back_as_it_was_is_no_longer_listed(tmp_path):
    folder = write(tmp_path / "docs", {"a.txt": "Ships."})
    libraries.add_library(folder)
    before = (folder / "a.txt").stat()
    libraries.add_library(write(folder, {"a.txt": ""}))
    os.utime(write(folder, {"a.txt": "Ships."}) / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    library = libraries.refresh_library("docs").library
    assert (library.gaps, library.articles) == ([], 1)
