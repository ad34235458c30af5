"""Version 0.1.0 wrote these files itself, with footnote-360m and the library of lighthouses."""

import shutil
from pathlib import Path

import pytest

from app.errors import FootnoteError
from app.evaluation.results import read_results
from app.history import History
from app.model_setup import language_models
from app.tuning.training import check_data
from app.tuning.trajectories import read_trajectories
from installer.trial_data import write_model
from tests.app.cli.scripted import invoke, invoke_json
from tests.app.tuning.lighthouses import add_library

WORK = Path(__file__).with_name("fixtures") / "work-of-0.1.0"


def test_a_branch_opens_and_says_why_it_cannot_be_edited(footnote_home, tmp_path):
    add_library(tmp_path)
    write_model(language_models.store().own_path("footnote-360m"))
    shutil.copy(WORK / "history.db", footnote_home)
    with History() as history:
        first, branch = history.runs(history.conversations()[0].id)
    assert branch.parent == first.id and "Galway" in invoke("history", "show", branch.id).stdout
    refusal = invoke("history", "edit", branch.id, "--step", 3, "--action", "Finish[Galway]", status=1).stderr
    assert "cannot be edited" in refusal and "history retry" in refusal


def test_results_are_read():
    results = read_results(WORK / "results.jsonl")
    assert results.setup.settings["benchmark"] == "hotpotqa"
    assert [record.outcome for record in results.records.values()] == ["answered"]


def test_trajectories_are_read_and_say_how_to_collect_them_again():
    collected = read_trajectories(WORK / "trajectories.jsonl")
    assert collected.trajectories[0].dialogues[0].steps[-1].argument == "Galway"
    with pytest.raises(FootnoteError, match="Collect them again"):
        check_data([collected])


def test_a_tuned_model_is_still_listed():
    shutil.copy(WORK / "tuned.json", language_models.store().own_path("tuned").parent)
    assert "tuned" in [model["name"] for model in invoke_json("model", "list")]
    assert language_models.store().is_tuned_for_earlier_prompts("tuned")
