"""A model that Footnote has not measured becomes the default only after a trial."""

import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from app.agent.events import Finished
from app.agent.runs import Result, Run
from app.errors import FootnoteError
from app.model_setup import language_models, trial
from app.researcher import Researcher
from app.system.progress import ignore
from tests.app.cli.scripted import invoke, invoke_json
from tests.tiny_models import write_tiny_model

RIGHT = ["Mary Shelley", "Warsaw", "330 metres"]


@pytest.fixture
def replies(monkeypatch):
    """What the model will answer, in order. None is "not found"."""
    coming = []

    def run(self, request):
        answer = coming.pop(0)
        if isinstance(answer, BaseException):
            raise answer
        yield Finished(replace(Run(request), result=Result("answered" if answer else "not_found", answer)))

    monkeypatch.setattr(Researcher, "run", run)
    monkeypatch.setattr(trial, "read_instructions", lambda *_: None)
    return coming


@pytest.fixture
def mine(tmp_path):
    return write_tiny_model(tmp_path / "mine.gguf")


@pytest.mark.parametrize("answers", [RIGHT[:2], [None, *RIGHT[1:]]])
def test_two_right_answers_pass_and_the_trial_is_held_once(replies, mine, answers):
    replies += answers
    assert "mine is ready" in invoke("model", "add", mine).stdout
    assert language_models.default_model() == "mine" and not replies
    invoke("model", "use", "mine")


def test_one_that_fails_is_told_why_and_is_the_default_only_by_force(replies, mine):
    replies += ["Victor", None] * 2
    said = invoke("model", "add", mine).stdout
    assert "will not be the default" in said and "“Victor”" in said and "no answer" in said
    assert "trial not passed" in invoke("model", "list").stdout
    assert "--anyway" in invoke("model", "use", "mine", status=1).stderr
    assert language_models.default_model() is None
    invoke("model", "use", "mine", "--anyway")
    assert language_models.default_model() == "mine"


def test_an_interrupted_trial_is_not_passed_and_is_held_again(replies, mine):
    replies += [KeyboardInterrupt(), *RIGHT[:2]]
    invoke("model", "add", mine, status=130)
    assert language_models.default_model() is None
    invoke("model", "use", "mine")
    assert language_models.default_model() == "mine"


def test_one_that_is_too_large_is_not_even_loaded(mine, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=10**9))
    monkeypatch.setattr("models.engine.Engine", None)
    assert "of memory" in invoke_json("model", "add", mine)["objection"]


@pytest.mark.parametrize(("answers", "chosen"), [(RIGHT, "qwen3-4b"), ([None, None], "smollm3-3b")])
def test_the_first_question_takes_the_next_model_if_the_unmeasured_one_fails(
    replies, monkeypatch, answers, chosen
):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=16 * 10**9))
    monkeypatch.setattr(language_models, "download", lambda source, file, *_: write_tiny_model(file))
    replies += answers
    notices = []
    assert language_models.resolve_model("", bool, ignore, notices.append).name == chosen
    assert language_models.default_model() == language_models.recommended_models()[0].name == chosen
    assert ["easy questions" in notice for notice in notices] == [True] * (chosen != "qwen3-4b")


def test_random_weights_fail_on_the_real_path(mine):
    assert invoke_json("model", "add", mine)["objection"] and language_models.default_model() is None


@pytest.fixture
def tuned_earlier():
    path = write_tiny_model(language_models.store().own_path("tuned"))
    shutil.copy(Path(__file__).parents[1] / "fixtures" / "work-of-0.1.0" / "tuned.json", path.parent)
    return lambda: language_models.resolve_model("tuned", bool, ignore, ignore)


def test_a_model_tuned_for_earlier_prompts_is_used_once_it_has_passed(replies, tuned_earlier):
    replies += RIGHT[:2]
    assert tuned_earlier() == tuned_earlier() and not replies
    assert language_models.store().is_tuned("tuned")


def test_one_that_fails_is_kept_and_told_how_to_be_tuned_again(replies, tuned_earlier):
    replies += [None, None]
    for _ in range(2):
        with pytest.raises(FootnoteError, match="footnote tune train tuned"):
            tuned_earlier()
    assert language_models.store().find("tuned").path.exists()


def test_a_copy_built_with_an_earlier_adapter_is_replaced_only_with_consent(mine, monkeypatch):
    old = write_tiny_model(language_models.store().own_path("footnote-360m"))
    monkeypatch.setattr(language_models, "_build", lambda *_: mine)
    monkeypatch.setattr(language_models.shutil, "rmtree", lambda folder: None)
    with pytest.raises(FootnoteError, match="out of date"):
        language_models.get_model("footnote-360m", lambda question: False, ignore)
    assert old.exists() and language_models.store().is_earlier_edition("footnote-360m")
    language_models.get_model("footnote-360m", lambda question: True, ignore)
    assert not language_models.store().is_earlier_edition("footnote-360m")


def test_a_json_file_beside_a_model_is_not_taken_for_its_record(mine):
    Path(f"{mine}.json").write_text('{"written_by": "another program"}')
    assert language_models.resolve_model(str(mine), bool, ignore, ignore).path == mine
