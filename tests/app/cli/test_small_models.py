"""A missing or damaged checker or search model is noticed, and the remedy that is named works."""

import re

import pytest

from app import libraries
from app.model_setup import language_models
from app.model_setup.small_models import state_of
from app.system.doctor import small_models
from app.system.settings import change_settings
from installer.trial_data import write_model
from knowledge_base.neural.search_models import CHECKER, RERANKER
from tests.app.cli.scripted import invoke, invoke_json
from tests.search_models import fake_hub


@pytest.fixture(autouse=True)
def built(monkeypatch, tmp_path):
    """The data folder has a model, and no checker."""
    write_model(file := tmp_path / "fetched.gguf")
    language_models.store().move_in("footnote-360m", file)
    return fake_hub(monkeypatch)


def follow(advice):
    for command in re.findall("`footnote (.*?)`", advice):
        invoke(*command.split(), "--yes")


def test_the_doctor_names_what_is_missing(built):
    checks = small_models.for_checking()
    assert [(one.name, one.status) for one in checks] == [("Checker", "warning")]
    follow(" ".join(one.remedy for one in checks))
    assert built == [CHECKER] and language_models.store().names() == ["footnote-360m"]


def test_the_list_names_what_is_missing_and_its_json_holds_language_models_alone():
    listed = invoke("model", "list")
    assert re.search(r"checker +378 MB to download", listed.stdout)
    follow(listed.stderr)
    listed = invoke("model", "list")
    assert re.search(r"(?m)^checker +installed", listed.stdout) and not listed.stderr
    assert "checker" not in [model["name"] for model in invoke_json("model", "list")]


@pytest.mark.parametrize("name", [CHECKER, RERANKER])
@pytest.mark.parametrize("content", [b"cut", b"Weights" * 100, None], ids=["cut", "altered", "deleted"])
def test_damage_is_found_and_mended(footnote_home, monkeypatch, built, name, content):
    monkeypatch.setattr(small_models.finding, "apart", lambda *_: [])
    monkeypatch.setattr(libraries, "index_library", lambda name, _: libraries.library_info(name))
    follow("`footnote model get footnote-360m` `footnote library index`")
    built.clear()
    file = footnote_home / "search-models" / name / "model.onnx"
    file.write_bytes(content) if content else file.unlink()
    [check] = small_models.for_checking() + small_models.for_searching()
    assert check.status == "problem" and name in check.detail
    follow(check.remedy)
    assert built == [name] and state_of(name, thorough=True) == "installed"


def test_the_list_shows_a_cut_checker(footnote_home):
    follow("`footnote model get checker`")
    (footnote_home / "search-models" / CHECKER / "model.onnx").write_bytes(b"cut")
    assert "The checker is damaged. Run `footnote model get checker`" in invoke("model", "list").stderr


def test_it_is_fetched_only_with_consent_and_can_be_removed(footnote_home, built):
    assert "Add --yes to download it (378 MB)" in invoke("model", "get", "checker", status=1).stderr
    change_settings(offline=True)
    assert "switched off" in invoke("model", "get", "checker", "--yes", status=1).stderr
    assert not built
    change_settings(offline=False)
    follow("`footnote model get checker` `footnote model remove checker`")
    assert not list((footnote_home / "search-models").glob("*/"))
    assert "not installed" in invoke("model", "remove", "checker", "--yes", status=1).stderr
