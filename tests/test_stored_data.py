"""What any release stored still opens, and what a newer release stored is refused untouched."""

import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from itertools import chain, repeat
from pathlib import Path

import pytest

from app import __version__, libraries
from app.agent.run_json import run_from_json
from app.desktop.preferences import Preferences
from app.errors import FootnoteError
from app.history import History
from app.model_setup import language_models
from app.model_setup.checksums import is_damaged
from app.system.settings import change_settings, load_settings
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.storage import database, migrations
from knowledge_base.storage.database import connect
from knowledge_base.tables.query import Refusal
from models.errors import ModelError
from tests.knowledge_base.tables.asking import shown
from tests.search_models import install_search_models

FIXTURES = Path(__file__).with_name("fixtures")
RELEASES = sorted(folder.name for folder in FIXTURES.glob("[0-9]*"))
FIRST_RELEASE = pytest.mark.parametrize("release", RELEASES[:1], indirect=True)
NEWER = 999


@pytest.fixture(params=RELEASES)
def release(request, footnote_home):
    """The release's folder. A copy of its data is the test's data folder."""
    shutil.copytree(FIXTURES / request.param / "data", footnote_home)
    return FIXTURES / request.param


def check_runs(first, branch):
    assert (first.request.text, first.request.earlier[0].question) == ("Who built Kestrel Point?", "Où?")
    assert [(step.action, step.author) for step in first.steps] == [("Search", "task"), ("Finish", "model")]
    assert (first.result.answer, first.usage.generated_tokens) == ("Ilse Marrow", 20)
    assert first.result.citations[0].quote == "Ilse Marrow built it in 1871."
    assert (branch.parent, branch.result.outcome) == (first.id, "not_found")


def check_library(name):
    install_search_models()
    assert libraries.library_info(name).indexed == 1
    with libraries.open_collection([name]) as collection:
        assert collection.search("weave blankets")[0].title == "Varn"
        assert collection.search("sweet jam recipe")[0].title == "Quince jelly"  # by its vectors alone
        assert "Ilse Marrow built it in 1871." in collection.read("kestrel point").text


def schema(path):
    with closing(sqlite3.connect(path)) as connection:
        return {
            " ".join((sql or "").split()) for (sql,) in connection.execute("SELECT sql FROM sqlite_master")
        }


def make_newer(path):
    if path.suffix == ".json":
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"format_version": NEWER}))
    else:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute(f"PRAGMA user_version = {NEWER}")
    return path.read_bytes()


def test_this_release_has_its_sample():
    assert __version__ in RELEASES, "run tests/fixtures/write_fixtures.py"


def test_settings_open(release, footnote_home):
    settings = load_settings()
    assert (settings.model, settings.context, settings.offline) == ("own", 2048, True)
    assert Preferences.load(footnote_home / "window.json").theme == "dark"
    assert language_models.store().find("own") and not language_models.store().is_tuned("own")


def test_the_history_opens(release):
    with History() as history:
        [conversation] = history.conversations("marrow")
        assert conversation.title == "The lighthouse"
        assert history.is_good(conversation.id)
        check_runs(*history.runs(conversation.id))


def test_exported_runs_open(release):
    check_runs(*map(run_from_json, json.loads((release / "conversation.json").read_bytes())["runs"]))


def test_checksums_of_the_first_format_are_read(tmp_path):
    folder = shutil.copytree(FIXTURES / "checksums-1", tmp_path / "model")
    assert not is_damaged(folder, thorough=True)
    (folder / "model.onnx").write_bytes(b"Weights")
    assert is_damaged(folder, thorough=True) and not is_damaged(folder)
    make_newer(folder / "checksums.json")
    assert not is_damaged(folder, thorough=True)


def test_a_library_opens(release):
    check_library("notes")


def test_an_exported_library_opens(release):
    libraries.add_library(release / "island.footnote")
    check_library("island")


def test_a_library_of_the_second_format_opens():
    libraries.add_library(FIXTURES / "library-2" / "papers.footnote")
    with libraries.open_collection() as collection:
        assert collection.search("Gannet")[0].title == "lease"
        lease = collection.read("lease copy")
    assert (lease.title, lease.folder, lease.date) == ("lease", "Gannet", "2031-04-18")
    assert [(section.page, section.is_ocr) for section in lease.sections] == [(1, False), (2, True)]
    assert libraries.library_info("papers").gaps == ["1 skipped"]


def test_a_library_of_the_third_format_has_its_cells():
    libraries.add_library(FIXTURES / "library-3" / "accounts.footnote")
    with libraries.open_collection() as collection:
        [bills], [gifts] = (collection.tables(title, "accounts") for title in ("bills", "gifts"))
    assert shown(bills, "sum Amount by month of Due") == ["2031-04: -400.25 £", "2031-05: 1000.5 £"]
    assert shown(bills, "sum Post") == ["18"] and list(bills.asides) == [2]
    assert "hidden or struck out" in bills.notes[0]
    with pytest.raises(Refusal, match="decimals or thousands"):
        shown(gifts, "sum Gift")


@FIRST_RELEASE
def test_a_document_of_the_first_release_is_read_again_under_its_old_title(release, footnote_home, tmp_path):
    (file := tmp_path / "docs" / "island.md").parent.mkdir()
    file.write_text("# The isle\nIts people weave rugs.")
    fingerprint = f"{file.stat().st_size}:{file.stat().st_mtime_ns}:{file.stat().st_mode}:"
    with closing(sqlite3.connect(footnote_home / "libraries/notes/library.db")) as old, old:
        old.execute(
            "UPDATE parts SET source = ?, key = ?, fingerprint = ?",
            [str(file.parent), file.name, fingerprint],
        )
    assert libraries.needs_refresh("notes") and libraries.refresh_library("notes").library.articles == 1
    with libraries.open_collection() as collection:
        assert collection.read("Varn").text == "Its people weave rugs."


@FIRST_RELEASE
def test_two_processes_may_migrate_a_library_at_once(release, footnote_home, monkeypatch):
    folder = footnote_home / "libraries" / "notes"
    with closing(connect(folder)) as connection:
        seen = chain([1, 1], repeat(database.FORMAT_VERSION))  # the other one finishes in between
        monkeypatch.setattr(migrations, "checked_version", lambda *_: next(seen))
        database.migrate(connection, "notes")
        assert not connection.in_transaction and database.read_facts(connection).articles


@FIRST_RELEASE
def test_a_library_on_a_full_disk_is_still_read(release, footnote_home, monkeypatch):
    def no_room(*_):
        error = sqlite3.OperationalError("disk I/O error")
        error.sqlite_errorcode = sqlite3.SQLITE_IOERR_SHMSIZE
        raise error

    with monkeypatch.context() as full:
        full.setattr(database, "migrate", no_room)
        assert "disk is full" in libraries.library_info("notes").problem
    connect(footnote_home / "libraries" / "notes").close()
    monkeypatch.setattr(database, "migrate", no_room)
    check_library("notes")


def test_migrated_databases_equal_new_ones(release, footnote_home, tmp_path):
    """This fails where a released migration was edited instead of a new one being appended."""
    for path in (footnote_home / "history.db", tmp_path / "history.db"):
        History(path).close()
    assert schema(footnote_home / "history.db") == schema(tmp_path / "history.db")
    for folder in (footnote_home / "libraries" / "notes", tmp_path):
        connect(folder, create=True).close()
    assert schema(footnote_home / "libraries" / "notes" / "library.db") == schema(tmp_path / "library.db")


@pytest.mark.parametrize(
    ("file", "use"),
    [
        ("settings.json", lambda: change_settings(offline=False)),
        ("history.db", History),
        ("models/own.json", lambda: language_models.remove_model("own")),
        ("libraries/notes/library.db", lambda: libraries.open_collection(["notes"])),
        ("libraries/notes/library.db", lambda: libraries.index_library("notes")),
    ],
)
def test_newer_data_is_refused_untouched(release, footnote_home, file, use):
    before = make_newer(footnote_home / file)
    with pytest.raises((FootnoteError, KnowledgeBaseError, ModelError), match="newer Footnote"):
        use()
    assert (footnote_home / file).read_bytes() == before


def test_newer_window_preferences_are_not_overwritten(release, footnote_home):
    before = make_newer(footnote_home / "window.json")
    Preferences.load(footnote_home / "window.json").save(footnote_home / "window.json")
    assert (footnote_home / "window.json").read_bytes() == before


def test_newer_exports_are_refused(release, tmp_path):
    run = json.loads((release / "conversation.json").read_bytes())["runs"][0]
    with pytest.raises(FootnoteError, match="newer Footnote"):
        run_from_json(run | {"format_version": NEWER})
    with (
        zipfile.ZipFile(release / "island.footnote") as old,
        zipfile.ZipFile(tmp_path / "new.footnote", "w") as new,
    ):
        content = make_newer(Path(old.extract("library.db", tmp_path)))
        for name in old.namelist():
            new.writestr(name, content if name == "library.db" else old.read(name))
    with pytest.raises(KnowledgeBaseError, match="newer Footnote"):
        libraries.add_library(tmp_path / "new.footnote")
    assert [library.name for library in libraries.list_libraries()] == ["notes"]
