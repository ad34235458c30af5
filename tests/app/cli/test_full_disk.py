"""A limit of zero on the size of files stands in for a full disk."""

import subprocess
import sys
from pathlib import Path

import pytest

from app import libraries
from app.history import History
from tests.app.sample_runs import answered

resource = pytest.importorskip("resource")


def on_a_full_disk(*arguments):
    return subprocess.run(
        [sys.executable, "-B", "-m", "app", *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
        capture_output=True,
        text=True,
        cwd=Path(__file__).parents[3],
    )


def test_a_library_can_still_be_searched(tmp_path):
    (tmp_path / "harbour.txt").write_text("Ships leave at noon.")
    libraries.add_library(tmp_path / "harbour.txt")
    assert "Ships leave at noon." in on_a_full_disk("search", "ships").stdout


def test_the_history_can_still_be_exported_and_a_change_names_the_cause():
    with History() as history:
        history.save(run := answered())
    assert run.request.text in on_a_full_disk("history", "export", run.id).stdout
    assert "full" in on_a_full_disk("history", "rename", run.id, "New").stderr
