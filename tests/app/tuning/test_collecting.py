import gzip
import json
from collections import Counter
from dataclasses import replace

import pytest

from app import libraries
from app.agent.events import Finished
from app.agent.runs import Request, Result, Run, Step
from app.evaluation.datasets import load_claims, load_questions
from app.history import History
from app.system.progress import ignore
from app.tuning.collecting import Collector, Player
from app.tuning.lessons import training_items
from app.tuning.teaching import from_history
from app.tuning.trajectories import read_trajectories
from tests.app.cli.scripted import invoke, invoke_json
from tests.app.tiny_house import needs_engine, write_game
from tests.app.tuning.lighthouses import add_library, claim, question, write_rows


@pytest.fixture
def train(tmp_path):
    add_library(tmp_path)
    return write_rows(tmp_path / "lights" / "train.jsonl", map(question, range(6)))


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out.jsonl"


def collect(path, output, *options, kind="hotpotqa"):
    return invoke_json("tune", "collect", kind, path, "-o", output, *options)


def refusal(path, output, *options, kind="hotpotqa"):
    return invoke("tune", "collect", kind, path, "-o", output, *options, status=1).stderr


def a_run(text, answer, author="model"):
    steps = (Step("", "Search", text, author="task"), Step("", "Finish", answer, author=author))
    return Run(Request(text), steps, Result("answered", answer))


def test_questions_give_several_kinds_of_trajectory(train, output, tmp_path):
    assert {"search again", "open"} <= set(collect(train, output)["kinds"])
    requests = {trajectory.dialogues[0].reminder for trajectory in read_trajectories(output).trajectories}
    assert "Request: Why was Corvo Light closed?" in requests
    claims = write_rows(tmp_path / "claims.jsonl", map(claim, range(6)))
    kinds = collect(claims, tmp_path / "other.jsonl", kind="fever")["kinds"]
    assert kinds == {"SUPPORTS": 2, "REFUTES": 2, "NOT ENOUGH INFO": 2}


def test_it_resumes_after_a_cut_line_to_the_same_file(train, output, tmp_path):
    collect(train, output, "--limit", 3)
    output.write_bytes(output.read_bytes()[:-30])
    collect(train, output)
    collect(train, tmp_path / "whole.jsonl")
    assert output.read_bytes() == (tmp_path / "whole.jsonl").read_bytes()


def test_other_files_are_not_overwritten(train, output):
    before = train.read_bytes()
    assert "line 1" in refusal(train, train, "--restart") and train.read_bytes() == before
    collect(train, output, "--limit", 1)
    assert "--restart" in refusal(write_rows(train.with_name("more.jsonl"), [question(0)]), output)


def test_dev_files_and_dev_items_are_refused(train, output, tmp_path):
    dev = write_rows(
        train.with_name("dev.jsonl"), [question(0), question(1) | {"id": "other"}, question(5) | {"id": "q2"}]
    )
    assert "dev or test file" in refusal(dev, output)
    assert "`split`" in refusal(
        write_rows(tmp_path / "renamed.jsonl", [question(0) | {"split": "dev"}]), output
    )
    assert "All of" in refusal(write_rows(train.with_name("copy.jsonl"), [question(0)]), output)
    collect(train, output)
    assert {trajectory.id.partition("/")[0] for trajectory in read_trajectories(output).trajectories} == {
        "q3",
        "q4",
    }


@pytest.mark.parametrize(("name", "load"), [("hotpotqa", load_questions), ("fever", load_claims)])
def test_no_real_dev_id_reaches_the_collector(real_data, name, load):
    items, _ = training_items(real_data / name / "train.jsonl.gz", load)
    with gzip.open(real_data / name / "dev.jsonl.gz") as file:
        dev = {str(json.loads(line)["id"]) for line in file}
    assert len(items) > 1000 and not dev & {item.id for item in items}


def test_of_a_models_own_runs_only_the_right_ones_are_kept(tmp_path, output):
    add_library(tmp_path)
    rows = [
        {"question": f"Who designed {place} Light?", "answer": "Ines Marlow"} for place in ("Arvika", "Corvo")
    ]
    path = write_rows(tmp_path / "own.jsonl", rows)
    assert "--model" in refusal(path, output)
    player = Player("model", lambda request: iter([Finished(a_run(request.text, "Ines Marlow"))]))
    rows[1]["answer"] = "Pia Renner"
    collected = Collector(output, None, False, ignore, ignore).research(
        "question", write_rows(path, rows), (), player
    )
    (trajectory,) = collected.trajectories
    assert "designed by Ines Marlow" in trajectory.dialogues[0].steps[0].observation
    assert [skipped.reason for skipped in collected.skipped] == ["the model's answer is wrong"]


def test_the_history_gives_good_and_corrected_runs_until_they_are_deleted(train):
    def learnt():
        return [trajectory.id for collected in from_history() for trajectory in collected.trajectories]

    text = "Who designed Arvika Light?"
    good, unmarked, corrected = a_run(text, "Ines Marlow"), a_run(text, "Ines"), a_run(text, "Marlow", "user")
    elsewhere = replace(good, id="elsewhere", request=Request(text, libraries=("gone",)))
    with History() as history:
        for run in (good, unmarked, corrected, elsewhere):
            history.save(run)
        history.mark_good(good.id)
        history.mark_good(elsewhere.id)
        assert learnt() == [good.id, corrected.id]
        history.delete(good.id)
    assert learnt() == [corrected.id]


def test_a_run_that_the_model_led_gives_its_searches_and_its_short_answer(train):
    def led(answer, *actions):
        run = a_run("Who designed Arvika Light?", answer)
        between = (Step("It was designed by Ines Marlow [1].", action) for action in actions)
        return replace(run, steps=(run.steps[0], *between, run.steps[1]), strategy="model-led")

    report = Run(Request("Lighthouses", "report"), result=Result("answered"))
    runs = [
        led("Ines Marlow", "Reply"),
        led(None),
        led("Ines Marlow", "Table"),
        led("Gustave Eiffel"),
        report,
    ]
    with History() as history:
        for run in runs:
            history.mark_good(history.save(run))
    [collected] = from_history()
    [[dialogue]] = [trajectory.dialogues for trajectory in collected.trajectories]
    assert [step.action for step in dialogue.steps] == ["Search", "Finish"]
    assert [skipped.id for skipped in collected.skipped] == [run.id for run in runs[1:4]]


def test_a_library_without_the_articles_is_named_as_the_cause(train, output):
    libraries.remove_library("lights")
    assert "Check that the library" in refusal(train, output, "--limit", 1)


@needs_engine
def test_games_are_played_by_the_expert_but_never_the_unseen_ones(tmp_path, output):
    for split in ("valid_train", "valid_unseen"):
        (tmp_path / "games" / split).mkdir(parents=True)
        write_game(tmp_path / "games" / split, "heat")
    assert "training games" in refusal(tmp_path / "games" / "valid_unseen", output, kind="alfworld")
    assert collect(tmp_path / "games", output, kind="alfworld")["kinds"] == {"episode": 1}
    authors = Counter(step.author for step in read_trajectories(output).trajectories[0].dialogues[0].steps)
    assert authors["task"] == 1 and authors["model"] > 4


def test_claims_that_one_observation_settles_are_taught_together_and_once(train, output, tmp_path):
    light = "Arvika Light"
    unshown = [["Otto Quill", "Otto Quill grew up in Hexham."]]
    rows = [
        claim(0),
        {**claim(0), "id": 10, "claim": f"{light} is a bakery.", "label": "REFUTES"},
        {"id": 11, "claim": f"{light} is painted red.", "label": "NOT ENOUGH INFO", "evidence": []},
        {"id": 12, "claim": f"{light} is not in Hexham.", "label": "SUPPORTS", "evidence": unshown},
        claim(1),
    ]
    claims = write_rows(tmp_path / "claims.jsonl", rows)
    collect(claims, output, "--limit", 1, kind="fever")
    collect(claims, output, kind="fever")
    first, *others = read_trajectories(output).trajectories
    assert [dialogue.steps[-1].argument for dialogue in first.dialogues] == ["true", "false", "unknown"]
    assert len({dialogue.steps[0].observation for dialogue in first.dialogues}) == 1
    assert not {"10", "11"} & {trajectory.id for trajectory in others}
