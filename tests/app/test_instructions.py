from contextlib import closing

import pytest

from app.agent.events import Status
from app.agent.runs import Request
from app.model_setup import language_models
from app.model_setup.instructions import read_instructions
from app.researcher import Researcher
from app.system.settings import change_settings
from models.store import InstalledModel


@pytest.mark.slow
def test_no_kind_of_request_waits_for_the_instructions_of_an_installed_model(tiny_model_file):
    change_settings(offline=True)
    language_models.store().register("smollm2-135m", tiny_model_file)
    model, reports, notes = language_models.store().find("smollm2-135m"), [], []
    read_instructions(model, reports.append, notes.append)
    assert not notes and reports[0].done < reports[-1].done == reports[-1].total
    with closing(Researcher()) as researcher:
        for request in (Request("Who wrote Frankenstein?"), Request("Paris is in Spain.", "claim")):
            said = [event.text for event in researcher.run(request) if isinstance(event, Status)]
            assert not any("instructions" in text for text in said)
    read_instructions(model, notes.append, notes.append)
    assert not notes


def test_a_model_that_cannot_read_them_only_causes_a_note(tmp_path):
    (path := tmp_path / "broken.gguf").write_bytes(b"GGUF")
    notes = []
    read_instructions(InstalledModel("broken", path), print, notes.append)
    assert len(notes) == 1 and notes[0].startswith("broken has not read its instructions")
