"""Runs commands with a scripted researcher in place of a model."""

import json
import signal
from dataclasses import replace

import pytest
from click.testing import CliRunner

from app import libraries, researcher
from app.agent.events import Finished, Observed, Proposed, Started
from app.agent.runs import STRATEGY, Result, Run, Step
from app.cli import footnote
from app.model_setup import language_models, small_models
from grammars.syntax import Move
from models.store import InstalledModel
from tests.app.sample_runs import STEPS, answered


def invoke(*arguments, input=None, status=0):
    result = CliRunner().invoke(footnote, list(map(str, arguments)), input=input, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def invoke_json(*arguments, **options):
    return json.loads(invoke(*arguments, "--json", **options).stdout)


@pytest.fixture
def requests(monkeypatch, tmp_path):
    """The requests that were run. Each is answered "London", unless a word in it asks for something else."""
    seen = []

    class Scripted(researcher.Researcher):
        def _run(self, run, edit):
            seen.append(run.request)
            return script(replace(run, strategy=STRATEGY), self._cancelled, self._ask_user)

    model = InstalledModel("tiny", tmp_path / "tiny.gguf")
    model.path.write_bytes(b"weights")
    monkeypatch.setattr(researcher, "Researcher", Scripted)
    monkeypatch.setattr(language_models, "resolve_model", lambda *_: model)
    monkeypatch.setattr(libraries, "fetch_search_models", lambda *_: True)
    monkeypatch.setattr(small_models, "fetch_checker", lambda *_: True)
    return seen


def script(run: Run, cancelled, ask_user):
    text, steps = run.request.text, STEPS
    yield Started(run)
    if "crash" in text:
        raise RuntimeError("a bug")
    if "Mercury" in text:
        steps = (Step("", "Ask", "Which one?", ask_user("Which one?")), *steps)
    for step in () if text == "thanks" else steps:
        yield Proposed(Move(step.thought, step.action, step.argument))
        if cancelled():
            yield Finished(run)
            return
        run = replace(run, steps=(*run.steps, step))
        yield Observed(run)
        if "interrupt" in text:
            signal.raise_signal(signal.SIGINT)
    model = answered()
    result = Result("answered", "SUPPORTS") if run.request.task == "claim" else model.result
    yield Finished(replace(run, result=result, usage=model.usage))
