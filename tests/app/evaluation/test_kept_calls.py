"""A real engine, on a model with random weights."""

from contextlib import closing

import pytest

from app.agent.events import finish
from app.agent.messages import Briefing, Messages
from app.evaluation.kept_calls import KeepingPolicy
from app.model_setup import language_models
from app.system.home import kept_calls_path
from app.system.settings import change_settings
from grammars.actions import Choice, Text
from installer.trial_data import write_model
from models.engine import Engine, EngineOptions
from models.meter import Meter
from tests.app.cli.scripted import invoke


def asking(text):
    return Messages("test", Briefing("Answer."), (text,))


@pytest.fixture
def engine(tmp_path):
    write_model(path := tmp_path / "random.gguf")
    with closing(Engine(path, EngineOptions(512, 1), tmp_path / "states")) as engine:
        yield engine


@pytest.fixture
def call(engine, tmp_path):
    """Makes a call as a new evaluation would, and gives its result and what was metered."""

    def call(making):
        engine.meter = Meter()
        return making(KeepingPolicy(tmp_path / "kept.db", engine).model), engine.meter

    return call


@pytest.mark.parametrize(
    "making",
    [
        lambda model: model.lean(asking("Is it?")),
        lambda model: finish(model.write(asking("Who?"), Text(20), 8)),
    ],
)
def test_a_call_is_computed_once_and_booked_with_what_it_took(call, making):
    (first, computed), (second, kept) = call(making), call(making)
    assert first == second and computed.tokens > kept.tokens == 0
    assert (kept.prompt_tokens, kept.generated_tokens) == (computed.prompt_tokens, computed.generated_tokens)
    assert kept.seconds == kept.spared_seconds > computed.spared_seconds == 0


def test_another_message_or_grammar_is_another_call(call):
    def check(text, word):
        written, meter = call(lambda model: finish(model.write(asking(text), Choice((word,)), 20)))
        assert written == word and meter.spared_seconds == 0 < meter.prompt_tokens

    check("Who?", "Ida")
    check("Who?", "Max")
    check("Who else?", "Ida")


def test_a_call_that_was_stopped_is_not_kept(call):
    def stop_early(model):
        with closing(model.write(asking("Who?"), Text(20), 8)) as writing:
            return next(writing)

    call(stop_early)
    assert call(lambda model: finish(model.write(asking("Who?"), Text(20), 8)))[1].spared_seconds == 0


@pytest.mark.parametrize(
    ("command", "is_kept"),
    [
        (["ask", "Who wrote Frankenstein?"], False),
        (["check", "Paris is in Spain."], False),
        (["eval", "questions", "questions.csv", "--afresh"], False),
        (["eval", "questions", "questions.csv"], True),
    ],
)
def test_only_an_evaluation_keeps_calls(command, is_kept, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "questions.csv").write_text("question,answer\nWho wrote Frankenstein?,Mary Shelley\n")
    write_model(language_models.store().own_path("random"))
    change_settings(offline=True)
    invoke(*command, "--model", "random", "--method", "standard")
    assert kept_calls_path().exists() == is_kept
