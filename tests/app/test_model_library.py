import os
from types import SimpleNamespace

import psutil
import pytest

from app.errors import FootnoteError, explain
from app.model_setup import language_models
from app.system.downloads import DownloadRefused
from app.system.progress import ignore
from app.system.settings import change_settings
from models.errors import ModelError
from tests.app.cli.scripted import invoke
from tests.tiny_models import write_tiny_model


def agree(question):
    return True


@pytest.fixture
def memory(monkeypatch):
    return lambda gb: monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=gb * 10**9))


@pytest.mark.parametrize(
    ("gb", "name"), [(4, "footnote-360m"), (6, "footnote-360m"), (8, "smollm3-3b"), (12, "qwen3-4b")]
)
def test_the_recommendation_follows_the_memory(memory, gb, name):
    memory(gb)
    assert [model.name for model in language_models.list_models() if model.recommended] == [name]


def test_a_model_that_would_not_fit_is_marked(memory):
    memory(4)
    assert [model.name for model in language_models.list_models() if not model.fits][:2] == [
        "qwen3-4b",
        "smollm3-3b",
    ]


def test_a_refused_download_is_reported_once_and_the_next_model_taken(memory, monkeypatch):
    def download(source, destination, report, label):
        requested.append(source.url)
        if "GGUF" in source.url:
            raise DownloadRefused("403")

    def convert(checkpoint, destination, *_):
        destination.parent.mkdir()
        destination.write_bytes(b"GGUF")

    requested, notices = [], []
    memory(16)
    monkeypatch.setattr(language_models, "download", download)
    monkeypatch.setattr(language_models, "convert_model", convert)
    for _ in range(2):
        assert language_models.resolve_model("", agree, ignore, notices.append).name == "smollm3-3b"
        language_models.remove_model("smollm3-3b")
    assert len(notices) == 1 and "qwen3-4b" in notices[0]
    assert sum("Qwen" in url for url in requested) == 1


def test_a_ready_made_file_is_taken_where_it_can_be_had(monkeypatch):
    def download(source, destination, report, label):
        requested.append(source.url)
        destination.write_bytes(b"GGUF")

    requested, questions = [], []
    monkeypatch.setattr(language_models, "download", download)
    model = language_models.get_model("smollm3-3b", lambda question: not questions.append(question), ignore)
    assert model.path.read_bytes() == b"GGUF" and len(requested) == 1 and requested[0].endswith(".gguf")
    assert "1.9 GB, or 6.2 GB" in questions[0]


def test_nothing_is_downloaded_without_consent_or_when_offline():
    with pytest.raises(FootnoteError, match=r"Download it \(\d+ MB"):
        language_models.resolve_model("smollm2-135m", lambda question: False, ignore, ignore)
    change_settings(offline=True)
    with pytest.raises(FootnoteError, match=r"(?i)offline"):
        language_models.get_model("smollm2-135m", agree, ignore)


def test_a_users_file_is_used_in_place_without_thresholds_and_never_deleted(tiny_model_file):
    model = language_models.add_model(tiny_model_file, "mine", ignore)
    assert model.path == tiny_model_file.resolve()
    language_models.remove_model("mine")
    assert tiny_model_file.exists() and not language_models.store().names()


def test_missing_wrong_and_cut_files_are_refused(tiny_model_file, tmp_path):
    (tmp_path / "wrong.gguf").write_text("hello")
    with tiny_model_file.open("rb") as whole:
        (tmp_path / "cut.gguf").write_bytes(whole.read(5_000_000))
    for name, cause in [("gone", "missing"), ("wrong", "not a GGUF"), ("cut", "Cannot load")]:
        with pytest.raises(ModelError, match=cause):
            language_models.add_model(tmp_path / f"{name}.gguf", "", ignore)
    assert language_models.store().names() == []


def test_a_name_cannot_leave_the_folder(tiny_model_file):
    with pytest.raises(ModelError, match="cannot name a model"):
        language_models.add_model(tiny_model_file, "../outside", ignore)


def test_a_refusal_is_forgotten_after_a_while(memory):
    memory(16)
    mark = language_models.store().own_path("qwen3-4b").with_suffix(".refused")
    mark.touch()
    assert language_models.recommended_models()[0].name != "qwen3-4b"
    os.utime(mark, (1e9, 1e9))
    assert language_models.recommended_models()[0].name == "qwen3-4b"


@pytest.mark.parametrize("damage", [lambda data: data[:-40], lambda data: data[:-40] + bytes(40)])
def test_a_damaged_model_is_not_called_ready_and_is_fetched_again(monkeypatch, damage):
    monkeypatch.setattr(language_models, "download", lambda source, file, *_: write_tiny_model(file))
    model = language_models.get_model("qwen3-4b", agree, ignore)
    assert language_models.get_model("qwen3-4b", lambda question: False, ignore) == model
    whole = model.path.read_bytes()
    model.path.write_bytes(damage(whole))
    with pytest.raises(ModelError, match="is damaged") as refusal:
        language_models.verify_model(model)
    assert "model get qwen3-4b" in explain(refusal.value)
    with pytest.raises(FootnoteError, match=r"is damaged. Download it"):
        language_models.get_model("qwen3-4b", lambda question: False, ignore)
    assert language_models.get_model("qwen3-4b", agree, ignore).path.read_bytes() == whole


def test_a_question_to_a_cut_model_names_the_command_that_fetches_it():
    os.truncate(write_tiny_model(language_models.store().own_path("smollm2-135m")), 9000)
    assert "`footnote model get smollm2-135m`" in invoke("ask", "Who?", status=1).stderr


def test_a_users_damaged_file_under_a_catalog_name_is_not_replaced(tmp_path):
    path = write_tiny_model(tmp_path / "qwen3-4b.gguf")
    language_models.add_model(path, "", ignore)
    os.truncate(path, 9000)
    with pytest.raises(ModelError, match="cut short"):
        language_models.get_model("qwen3-4b", agree, ignore)
