"""Version 0.1.0 wrote these files itself, with footnote-360m and the library of lighthouses."""

import shutil
from pathlib import Path

from app.evaluation.results import read_results
from app.history import History
from app.model_setup import language_models
from app.tuning.prompt_format import changed_formats
from app.tuning.trajectories import read_trajectories
from installer.trial_data import write_model
from tests.app.cli.scripted import invoke, invoke_json
from tests.app.tuning.lighthouses import add_library

WORK = Path(__file__).with_name("fixtures") / "work-of-0.1.0"


def test_a_branch_can_be_edited_again(footnote_home, tmp_path):
    add_library(tmp_path)
    write_model(language_models.store().own_path("footnote-360m"))
    shutil.copy(WORK / "history.db", footnote_home)
    with History() as history:
        first, branch = history.runs(history.conversations()[0].id)
    assert branch.parent == first.id and "Galway" in invoke("history", "show", branch.id).stdout

    edited = invoke_json("history", "edit", branch.id, "--step", 3, "--action", "Finish[Galway]")

    assert (edited["parent"], edited["answer"]) == (branch.id, "Galway")
    assert [step["observation"] for step in edited["steps"][:2]] == [s.observation for s in branch.steps[:2]]
    assert "Ines Marlow grew up in Galway." in [citation["quote"] for citation in edited["citations"]]


def test_results_are_read():
    results = read_results(WORK / "results.jsonl")
    assert results.setup.settings["benchmark"] == "hotpotqa"
    assert [record.outcome for record in results.records.values()] == ["answered"]


def test_trajectories_can_still_be_trained_on():
    collected = read_trajectories(WORK / "trajectories.jsonl")
    assert collected.trajectories[0].dialogues[0].steps[-1].argument == "Galway"
    assert not changed_formats({collected.origin.task: collected.origin.prompt_format})


def test_a_tuned_model_keeps_the_prompts_that_it_was_trained_on():
    shutil.copy(WORK / "tuned.json", language_models.store().own_path("tuned").parent)
    traits = language_models.store().find("tuned").traits
    assert (traits.tuned, traits.strategy) == (True, "assisted")
