import json

import pytest
from click.testing import CliRunner

from app.cli import footnote
from tests.app.tiny_house import needs_engine, write_game
from tests.app.tiny_shop import write_shop


@pytest.fixture
def invoke(tiny_model):
    def invoke(*arguments, replies=None):
        result = CliRunner().invoke(
            footnote, [*map(str, arguments), "--json"], replies, catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout), result.stderr

    return invoke


@pytest.mark.slow
def test_play_webshop_ends_in_a_purchase(invoke, tmp_path):
    run, shown = invoke("play", "webshop", write_shop(tmp_path / "shop"), "--max-steps", 4)
    assert [step["action"] for step in run["steps"]] == ["Start", "Search", "Click", "Click"]
    assert run["steps"][1]["argument"] in run["steps"][0]["observation"]
    assert 0 <= run["score"] <= 1
    assert "Instruction: " in shown


@pytest.mark.slow
def test_step_mode_takes_thoughts_and_actions_and_survives_a_wrong_one(invoke, tmp_path):
    replies = "Click[item 1]\nSearch[kettle]\n\nThe second is better.\n\nstop\n"
    run, shown = invoke("play", "webshop", write_shop(tmp_path / "shop"), "--step", replies=replies)
    assert "Click is not possible at that step" in shown
    assert shown.count("Observation 1:") == 1
    _, search, click = run["steps"]
    assert (search["argument"], search["author"]) == ("kettle", "user")
    assert (click["thought"], click["author"]) == ("The second is better.", "user")
    assert run["outcome"] == "stopped"


@pytest.mark.slow
def test_eval_webshop_gives_the_baseline_and_resumes(invoke, tmp_path):
    command = ("eval", "webshop", write_shop(tmp_path / "shop"), "--max-steps", 4, "--limit")
    invoke(*command, 1)
    summary, shown = invoke(*command, 2)
    assert "1 of 2 are already done" in shown
    assert summary["count"] == 2
    assert summary["first_result"] > 0
    assert summary["score"] >= summary["success"]


@needs_engine
@pytest.mark.slow
def test_eval_alfworld_goes_on_past_a_broken_game(invoke, tmp_path):
    write_game(tmp_path / "games" / "pick_and_place_simple-Mug").write_text("{")
    write_game(tmp_path / "games" / "fine", "heat")
    summary, shown = invoke("eval", "alfworld", tmp_path / "games", "--max-steps", 3)
    assert "is damaged" in shown
    assert (summary["count"], summary["success"], summary["steps"]) == (2, 0, 3)
    assert summary["failures"] == {"error": 1, "step limit": 1}
    assert set(summary["by_type"]) == {"pick", "heat"}


def test_a_missing_path_gets_one_line(tmp_path):
    result = CliRunner().invoke(footnote, ["play", "webshop", str(tmp_path / "gone")])
    assert result.exit_code == 1
    assert result.stderr.count("\n") == 1
    assert "does not exist" in result.stderr
