"""The four commands, on a tiny model with random weights."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from app import libraries
from app.agent.plain_model import PlainModel
from app.model_setup import language_models
from app.tuning import exporting, trajectories
from app.tuning.workspace import Workspace
from models import convert
from models.adapter import read_adapter
from tests.app.cli.scripted import invoke, invoke_json
from tests.app.tuning.lighthouses import add_library, question, write_rows
from tests.tiny_checkpoint import needs_torch, write_checkpoint

pytestmark = [needs_torch, pytest.mark.slow]


@pytest.fixture
def train(tmp_path, monkeypatch):
    """The arguments of a training on four questions."""
    monkeypatch.setenv("FOOTNOTE_THREADS", "1")
    monkeypatch.setattr(libraries, "ensure_search_models", lambda *_: False)
    add_library(tmp_path)
    data, collected = write_rows(tmp_path / "train.jsonl", map(question, range(4))), tmp_path / "data.jsonl"
    invoke("tune", "collect", "hotpotqa", data, "-o", collected)
    base = write_checkpoint(tmp_path / "tiny")
    return ["tune", "train", "mine", collected, "--base", base, "--rank", 4, "--checkpoint-every", 1]


@pytest.fixture
def batches(monkeypatch):
    """Each batch that is learnt. Ctrl-C is pressed during the fourth."""
    from models.tuning.trainer import Trainer

    def learn(trainer, batch, rate):
        seen.append(batch)
        if len(seen) == 4:
            raise KeyboardInterrupt
        return real(trainer, batch, rate)

    seen, real = [], Trainer.learn
    monkeypatch.setattr(Trainer, "learn", learn)
    return seen


def test_collect_train_export_and_compare(train, tmp_path):
    trained = invoke(*train, "--epochs", 4, "--learning-rate", 0.02)
    losses = list(map(float, re.findall(r"loss ([\d.]+)", trained.stderr)))
    assert losses[-1] < losses[0] - 1
    data = write_rows(tmp_path / "all.jsonl", map(question, range(5)))
    compare = ["tune", "compare", "mine", "hotpotqa", data, "--checkpoints", 1]
    assert "tune export mine" in invoke(*compare, status=1).stderr
    assert "will not be the default" in invoke("tune", "export", "mine").stdout  # its weights are random
    assert language_models.store().is_tuned("mine")

    comparison = invoke_json(*compare)
    assert (comparison["count"], comparison["measure"]) == (1, "exact_match")
    base, checkpoint, tuned = (point["trajectories"] for point in comparison["points"])
    assert 0 == base < checkpoint < tuned == read_adapter(Workspace("mine").adapter).provenance.count
    assert len(ElementTree.parse(comparison["chart"]).findall("{*}circle")) == 3
    assert "| 1 | Exact match | mine |" in (Workspace("mine").adapter / "README.md").read_text()
    assert language_models.store().names() == ["mine"]


def test_a_tuned_model_is_shown_the_very_tokens_that_it_was_trained_on(train, batches, monkeypatch):
    def tokens(model, messages):
        prompts.append(real(model, messages))
        return prompts[-1]

    invoke(*train, "--epochs", 5, status=130)
    invoke(*train, "--epochs", 5)
    invoke("tune", "export", "mine")
    prompts, real = [], PlainModel.tokens
    monkeypatch.setattr(PlainModel, "tokens", tokens)
    invoke("ask", question(1)["question"], "--model", "mine", "--max-steps", 2, "--private")
    samples = (sample for batch in batches for sample in batch)
    assert prompts[0] in [sample.tokens[: sample.is_learnt.index(True)] for sample in samples]


def test_an_interrupted_run_resumes_to_the_same_weights(train, batches):
    invoke(*train, "--epochs", 3, status=130)
    assert "no finished training" in invoke("tune", "export", "mine", status=1).stderr
    assert "--seed" in invoke(*train, "--epochs", 3, "--seed", 1, status=1).stderr
    assert "Going on after" in invoke(*train, "--epochs", 3).stderr
    resumed = read_adapter(Workspace("mine").adapter).weights
    assert "trained already" in invoke(*train, "--epochs", 3).stderr
    invoke(*train, "--epochs", 3, "--restart")
    whole = read_adapter(Workspace("mine").adapter).weights
    assert all(np.array_equal(resumed[name], whole[name]) for name in whole)


def test_a_time_budget_ends_the_run_and_another_goes_on_from_it(train, tmp_path):
    tokens = invoke_json(*train, "--minutes", 1e-7, "--epochs", 100)["tokens"]
    assert 0 < tokens < 5000
    more = ["tune", "train", "more", train[3], "--from", "mine", "--minutes", 1e-7, "--learning-rate", 1e-12]
    assert (
        "other weights" in invoke(*more, "--base", write_checkpoint(tmp_path / "other", 1), status=1).stderr
    )
    assert invoke_json(*more)["tokens"] > tokens
    first, second = (read_adapter(Workspace(name).adapter).weights for name in ("mine", "more"))
    assert all(np.allclose(first[name], second[name], atol=1e-6) for name in first)


def test_a_working_model_survives_a_failed_export_and_a_changed_format_is_refused(train, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    invoke(*train, "--minutes", 1e-7)
    path = exporting.export(Workspace("mine"), False, bool, lambda progress: None).path
    before = path.read_bytes()
    assert "--yes" in invoke("tune", "export", "mine", status=1).stderr
    monkeypatch.setattr(trajectories, "PROMPT_FORMAT", "another")
    assert "--allow-changes" in invoke("tune", "export", "mine", "--yes", status=1).stderr
    assert "Collect them again" in invoke(*train, "--restart", status=1).stderr
    monkeypatch.setattr(convert, "quantize", interrupt)
    invoke("tune", "export", "mine", "--yes", "--allow-changes", status=130)
    assert path.read_bytes() == before


def test_bad_names_and_bases_are_refused(train, tmp_path):
    for change, cause in [
        ({2: "../outside"}, "cannot name"),
        ({2: "smollm2-360m"}, "in the catalog"),
        ({5: tmp_path}, "no checkpoint"),
        ({5: "smollm2-135m"}, "--yes"),
    ]:
        assert cause in invoke(*(change.get(at, word) for at, word in enumerate(train)), status=1).stderr


def test_only_training_imports_torch():
    code = "import sys, app.cli.tune, app.tuning.comparing; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
