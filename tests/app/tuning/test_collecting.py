import gzip
import json
from collections import Counter
from dataclasses import replace

import pytest

from app import libraries
from app.agent.events import Finished
from app.agent.runs import Citation, Request, Result, Run, Step
from app.evaluation.datasets import load_claims, load_questions
from app.history import History
from app.system.progress import ignore
from app.tuning.collecting import Collector, Player
from app.tuning.good_runs import from_history
from app.tuning.held_out import training_items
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


def a_run(text, answer, author="model", *between):
    quote = f"Arvika Light is a lighthouse designed by {answer}."
    steps = (Step("", "Search", text, author="task"), *between, Step("", "Reply", quote, author=author))
    citations = (Citation("Arvika Light", quote, "lights"),)
    return Run(Request(text), steps, Result("answered", answer, f"{quote} [1]", citations, checked=True))


def replies(trajectory):
    return [(one.purpose, one.reply) for one in trajectory.exchanges]


def test_marked_evidence_teaches_each_question_of_the_path(train, output):
    collect(train, output)
    withheld, whole, *_ = read_trajectories(output).trajectories
    assert ("enough", "No") in replies(withheld) and "Marlow" not in withheld.exchanges[0].turns[0]
    taught = replies(whole)
    assert {
        ("understand", "general fact"),
        ("enough", "Yes"),
        ("answers", "Yes"),
        ("short", "Hexham"),
    } <= set(taught)
    assert "Otto Quill grew up in Hexham." in dict(taught)["reply"]


def test_a_passage_teaches_what_it_lacks_too_and_needs_no_library(tmp_path, output):
    passage = {"document": "Mill", "context": "The mill was built in 1790. The mill closed in 1931."}
    rows = [
        {"question": "When was the mill built?", "answer": "1790", **passage},
        {"question": "Who built the mill?", "answer": "not found", **passage},
    ]
    collect(write_rows(tmp_path / "mills.jsonl", rows), output, kind="questions")
    answered, absent = read_trajectories(output).trajectories
    assert replies(absent) == [("enough", "No"), ("answers", "No")]
    assert dict(replies(answered))["reply"] == "The mill was built in 1790."
    assert (
        answered.exchanges[-1].turns[1] == "The mill closed in 1931." and answered.exchanges[-1].reply == "No"
    )


def test_the_drills_are_all_of_a_form_that_a_model_may_write(output):
    assert invoke_json("tune", "collect", "drills", "--rounds", 1, "-o", output)["skipped"] == {}
    purposes = {one.purpose for own in read_trajectories(output).trajectories for one in own.exchanges}
    assert {"enough", "step", "calculate", "table", "reply", "side", "changed", "planted"} <= purposes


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
    assert {trajectory.id for trajectory in read_trajectories(output).trajectories} == {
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
    assert "designed by Ines Marlow" in trajectory.exchanges[0].turns[0]
    assert [skipped.reason for skipped in collected.skipped] == [
        "the model gave no answer that was right and checked"
    ]


def test_a_model_is_sampled_until_a_run_is_both_right_and_checked(tmp_path, output):
    def start(request):
        seeds.append(request.options["sample"])
        run = a_run(request.text, "Pia Renner" if len(seeds) == 1 else "Ines Marlow")
        return iter([Finished(replace(run, result=replace(run.result, checked=len(seeds) != 2)))])

    add_library(tmp_path)
    seeds, rows = [], [{"question": "Who designed Arvika Light?", "answer": "Ines Marlow"}]
    path, collector = write_rows(tmp_path / "own.jsonl", rows), Collector(output, None, False, ignore, ignore)
    [trajectory] = collector.research("question", path, (), Player("model", start, samples=5)).trajectories
    assert seeds == [None, 0, 1] and trajectory.kind == "answer, sampled"


def test_the_history_gives_good_and_corrected_runs_until_they_are_deleted(train):
    def learnt():
        return [trajectory.id for collected in from_history() for trajectory in collected.trajectories]

    text = "Who designed Arvika Light?"
    good, unmarked, corrected = (a_run(text, "Ines Marlow", author) for author in ("model", "model", "user"))
    elsewhere = replace(good, id="elsewhere", request=Request(text, libraries=("gone",)))
    with History() as history:
        for run in (good, unmarked, corrected, elsewhere):
            history.save(run)
        history.mark_good(good.id)
        history.mark_good(elsewhere.id)
        assert learnt() == [good.id, corrected.id]
        history.delete(good.id)
    assert learnt() == [corrected.id]


def test_a_run_teaches_its_own_search_but_no_needless_sum_and_no_quote_that_is_gone(train):
    search = Step("Known: a lighthouse. Missing: its designer.", "Search", "Ines Marlow")
    needless = Step("To be calculated: one year less another.", "Calculate", "1801 - 1800")
    text = "Who designed Arvika Light?"
    runs = [a_run(text, "Ines Marlow", "model", search, needless), a_run(text, "Gustave Eiffel")]
    with History() as history:
        for run in runs:
            history.mark_good(history.save(run))
    [collected] = from_history()
    taught = dict(replies(collected.trajectories[0]))
    assert taught["step"].endswith("Search[Ines Marlow]") and "calculate" not in taught
    assert [(one.id, one.reason) for one in collected.skipped] == [
        (runs[1].id, "its searches no longer show what it quotes")
    ]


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


def test_a_claim_teaches_only_a_second_search(train, output, tmp_path):
    claims = write_rows(tmp_path / "claims.jsonl", [claim(0)])
    assert "the checker gives the verdict" in refusal(claims, output, kind="fever")
