import subprocess
import sys

import numpy as np
import pytest

from app.agent.events import finish
from app.model_setup import gpu_choice, gpu_trial
from app.model_setup.language_models import store
from app.model_setup.loading import ModelLoader
from app.system.settings import Settings
from models import engine, native
from models.errors import Cancelled
from tests.tiny_models import write_tiny_model

ROWS = np.random.default_rng(0).normal(size=(8, 50)).astype(np.float32) * 4


@pytest.mark.parametrize(
    ("seconds", "rows", "uses_gpu", "words"),
    [
        (1, ROWS + 0.01, True, "4.0 times as fast"),
        (5, ROWS, False, "slower"),
        (1, ROWS[::-1], False, "computes wrongly"),
        (1, ROWS * np.nan, False, "computes wrongly"),
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_gpu_is_taken_only_if_it_is_right_and_faster(seconds, rows, uses_gpu, words):
    choice = gpu_trial.judge("A card", (seconds, rows), (4, ROWS))
    assert choice.uses_gpu == uses_gpu and words in choice.reason


def test_the_trial_runs_in_a_program_of_its_own_and_can_be_stopped(tiny_model_file):
    choice = gpu_choice.hold_trial(tiny_model_file, 1, bool)
    assert not choice.has_failed and "runs the model" in choice.reason
    with pytest.raises(Cancelled):
        gpu_choice.hold_trial(tiny_model_file, 1, lambda: True)


@pytest.mark.skipif(sys.platform == "win32", reason="the crashing program is a shell script")
def test_a_driver_that_crashes_is_told_of_once_and_not_started_again(tiny_model_file, tmp_path, monkeypatch):
    crashing = tmp_path / "crashing"
    crashing.write_text(f'#!/bin/sh\necho started >> "{tmp_path}/starts"\nkill -KILL $$\n')
    crashing.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(crashing))
    monkeypatch.setattr(native, "may_have_gpu", lambda: True)
    monkeypatch.setattr(engine, "find_gpu", lambda: pytest.fail("The driver was started in this process."))
    store().register("tiny", tiny_model_file)

    def notes():
        loader, model = ModelLoader(), store().find("tiny")
        assert not finish(loader.load(model, Settings())).engine.uses_gpu
        taken = loader.take_notes(model)
        loader.close()
        return taken

    assert notes() == [gpu_choice.failure("its driver crashed").reason]
    assert notes() == [] and (tmp_path / "starts").read_text() == "started\n"
    gpu_choice.forget()
    assert len(notes()) == 1


def test_a_full_gpu_is_tried_again_at_the_next_start(tmp_path, monkeypatch):
    monkeypatch.setattr(gpu_trial, "find_gpu", lambda: "A card")
    monkeypatch.setattr(native, "free_gpu_memory", lambda: 10**8)
    path = write_tiny_model(tmp_path / "m.gguf")
    choice = gpu_choice.record(path, gpu_trial.compare(path, 1))
    assert "too little free memory" in choice.reason and gpu_choice.recorded(path) is None


def test_a_model_that_nobody_closes_is_freed_when_python_ends(tmp_path):
    program = """if True:
        import pathlib, sys
        from app.agent.events import finish
        from app.model_setup.loading import InstalledModel, ModelLoader, Settings
        policy = finish(ModelLoader().load(InstalledModel("m", pathlib.Path(sys.argv[1])), Settings()))
        policy.engine.close = lambda close=policy.engine.close: print(close() or "freed")
    """
    command = [sys.executable, "-c", program, write_tiny_model(tmp_path / "m.gguf")]
    assert subprocess.check_output(command, text=True) == "freed\n"
