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
