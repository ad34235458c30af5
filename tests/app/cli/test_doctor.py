import json
import os
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from app import libraries
from app.agent.runs import Request, Run
from app.cli import footnote
from app.history import History
from app.model_setup import language_models
from app.system.doctor import checks, finding, small_models
from installer.trial_data import write_model, write_zim
from models.prefix_store import PrefixStore
from tests.search_models import install_search_models


def doctor():
    result = CliRunner().invoke(footnote, ["doctor", "--json"], catch_exceptions=False)
    report = json.loads(result.stdout)
    assert result.exit_code == (0 if report["healthy"] else 1)
    return {check["name"]: check for check in report["checks"]}


def problems(checks):
    return {name: check for name, check in checks.items() if check["status"] == "problem"}


@pytest.fixture
def in_process(monkeypatch):
    """Child processes cost a second each, and most tests are not about them."""
    monkeypatch.setattr(finding, "apart", lambda checks, *arguments: checks(*arguments))


def add_notes(folder, name):
    (folder / f"{name}.jsonl").write_text(json.dumps({"title": "Varn", "text": "Varn is an island."}))
    libraries.add_library(folder / f"{name}.jsonl")


def test_a_new_installation_is_healthy_and_told_to_get_a_model():
    result = CliRunner().invoke(footnote, ["doctor"], catch_exceptions=False)
    assert result.exit_code == 0
    for expected in (
        "Processor",
        "Memory",
        "GPU",
        "llama-cpp-python",
        "Library sample",
        "History",
        "model get",
    ):
        assert expected in result.stdout


def test_each_damaged_thing_is_named_with_a_remedy_and_left_as_it_is(in_process, footnote_home, tmp_path):
    for name in ("whole", "cut", "gone"):
        write_model(language_models.store().own_path(name))
    os.truncate(language_models.store().own_path("cut"), 20_000)
    language_models.store().register("gone", tmp_path / "unplugged.gguf")
    for name in ("sound", "overwritten", "newer"):
        add_notes(tmp_path, name)
    with (footnote_home / "libraries/overwritten/library.db").open("r+b") as file:
        file.seek(-8192, os.SEEK_END)
        file.write(b"\xff" * 8192)
    with closing(sqlite3.connect(footnote_home / "libraries/newer/library.db")) as database:
        database.execute("PRAGMA user_version = 999")
    write_zim(tmp_path / "short.zim")
    libraries.add_library(tmp_path / "short.zim")
    os.truncate(tmp_path / "short.zim", 2000)
    (footnote_home / "history.db").write_bytes(b"not a database" * 100)

    checks = doctor()

    assert set(problems(checks)) == {
        *("Model cut", "Model gone", "History"),
        *("Library overwritten", "Library newer", "Library short"),
    }
    assert all(check["remedy"] for check in problems(checks).values())
    assert checks["Model whole"]["status"] == "ok"
    assert "library index sound" in checks["Library sound"]["remedy"]
    assert (footnote_home / "history.db").read_bytes() == b"not a database" * 100


def test_damaged_settings_stop_no_other_check(in_process, footnote_home):
    with History() as history:
        history.save(Run(Request("Who keeps the lighthouse?")))
    (footnote_home / "settings.json").write_text("{")
    checks = doctor()
    assert set(problems(checks)) == {"Settings"}
    assert checks["History"]["detail"] == "1 conversation"


def test_a_data_folder_that_cannot_be_made_is_a_problem(in_process, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FOOTNOTE_HOME", str(tmp_path / "file" / "data"))
    assert "Data folder" in problems(doctor())


def test_a_crash_in_native_code_is_a_finding():
    [check] = finding.guarded("Backend", finding.apart, os._exit, 132)
    assert (check.status, check.detail) == ("problem", "Loading it crashed.")


@pytest.mark.parametrize("file", ["ms-marco-MiniLM-L6-v2/model.onnx", "all-MiniLM-L6-v2/static.npy"])
def test_a_damaged_search_model_is_named(in_process, footnote_home, file):
    install_search_models()
    os.truncate(footnote_home / "search-models" / file, 5000)
    found = {check.name: check for check in small_models.for_searching()}
    damaged = found.pop(f"Search model {file.partition('/')[0]}")
    assert damaged.status == "problem" and "library index" in damaged.remedy
    assert [check.status for check in found.values()] == ["ok"]


def test_a_damaged_prompt_cache_is_noticed_and_never_used(tmp_path):
    (tmp_path / "model").touch()
    states = PrefixStore(language_models.state_folder(), tmp_path / "model", "")
    states.save([1, 2], lambda path: path.write_bytes(b"state" * 999))
    assert checks._prompt_cache()[0].status == "ok"
    state = states.find([1, 2])
    state.write_bytes(state.read_bytes().replace(b"state", b"stale", 1))
    assert checks._prompt_cache()[0].status == "warning" and not states.find([1, 2])
