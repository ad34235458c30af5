import json
import os
import random
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import platformdirs
import psutil
import pytest

from app.errors import FootnoteError
from app.model_setup import language_models, trial
from app.system.progress import ignore
from models.errors import ModelError
from models.gguf_files import check_language_model, parts_of
from tests.app.cli.scripted import invoke, invoke_json
from tests.app.other_programs import cache_from_hub, pull_with_ollama, user_home  # noqa: F401
from tests.tiny_models import write_tiny_model

needs_links = pytest.mark.skipif(os.name != "posix", reason="needs links")


@pytest.fixture
def home(user_home, monkeypatch):  # noqa: F811
    """Random weights pass their trial here."""
    monkeypatch.setattr(trial, "read_instructions", lambda *_: None)
    monkeypatch.setattr(trial, "_wrong_answers", lambda *_: "")
    return user_home


def found():
    return {model["name"]: model["program"] for model in invoke_json("model", "find")}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def test_nothing_found_is_no_error(home):
    assert found() == {} and "model add" in invoke("model", "find").stderr


@needs_links
def test_each_programs_models_are_found_and_used_in_place(home):
    data = platformdirs.user_data_path()
    pull_with_ollama(home / ".ollama/models", "gemma3", "1b", architecture="gemma3")
    write_tiny_model(home / ".lmstudio/models/maker/Tiny-GGUF/Tiny Q4.gguf")
    write_tiny_model(data / "nomic.ai/GPT4All/orca.gguf")
    write_tiny_model(data / "Jan/data/llamacpp/models/Nano-4B/model.gguf")
    cache_from_hub(home / ".cache/huggingface/hub", "maker/Big-GGUF", "Q4/Big.gguf", tensors_a_part=8)
    before = {path: path.stat().st_mtime_ns for path in home.rglob("*")}
    programs = {"gemma3-1b": "Ollama", "tiny-q4": "LM Studio", "orca": "GPT4All", "nano-4b": "Jan"}
    assert found() == programs | {"big": "Hugging Face"}
    for name in found():
        invoke("model", "use", name)
        assert language_models.default_model() == name and language_models.store().find(name).in_place
    assert all(model["installed"] for model in invoke_json("model", "find"))
    for name in found():
        invoke("model", "remove", name, "--yes")
    assert {path: path.stat().st_mtime_ns for path in home.rglob("*")} == before


def test_folders_that_the_user_has_moved_are_followed(home, tmp_path, monkeypatch):
    settings = platformdirs.user_config_path(roaming=True)
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path / "a"))
    pull_with_ollama(tmp_path / "a", "phi", "latest")
    write(home / ".lmstudio-home-pointer", f"{tmp_path / 'studio'}\n")
    write(tmp_path / "studio/settings.json", json.dumps({"downloadsFolder": str(tmp_path / "b")}))
    write(settings / "nomic.ai/GPT4All.ini", f'[General]\nmodelPath="{(tmp_path / "c").as_posix()}/"\n')
    write(settings / "Jan/settings.json", json.dumps({"data_folder": str(tmp_path / "d")}))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "e"))
    for path in (
        "b/x/y/b.gguf",
        "c/c.gguf",
        "d/models/x/d.gguf",
        "e/hub/models--x--e/snapshots/1/model.gguf",
    ):
        write_tiny_model(tmp_path / path)
    assert found() == {"phi": "Ollama", "b": "LM Studio", "c": "GPT4All", "d": "Jan", "e": "Hugging Face"}


def test_ollamas_app_setting_and_newer_manifests_are_followed(home, tmp_path):
    folder, app = tmp_path / "drive", platformdirs.user_data_path() / "Ollama"
    app.mkdir(parents=True)
    with closing(sqlite3.connect(app / "db.sqlite", isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE settings AS SELECT ? AS models", [str(folder)])
    for name, digest in (("phi", "aa"), ("orca", "bb")):
        pull_with_ollama(folder, name, "latest", digest)
    (folder / "manifests").rename(folder / "manifests-v2")
    [listing] = folder.glob("manifests-v2/*/*/orca/latest")
    listing.rename(folder / "blobs" / "sha256-cc")
    write(listing, json.dumps({"manifests": [{"digest": "sha256:absent"}, {"digest": "sha256:cc"}]}))
    assert found() == {"phi": "Ollama", "orca": "Ollama"}
    assert [path.name for path in app.iterdir()] == ["db.sqlite"]


def test_what_cannot_answer_is_not_offered(home):
    folder, ollama = home / ".lmstudio/models/x/y", home / ".ollama/models"
    write_tiny_model(folder / "good.gguf")
    write_tiny_model(folder / "embedder.gguf", settings={"pooling_type": 3})
    write_tiny_model(folder / "encoder.gguf", settings={"attention.causal": False})
    os.truncate(cut := write_tiny_model(folder / "cut.gguf"), cut.stat().st_size - 1)
    parts_of(write_tiny_model(folder / "half.gguf", tensors_a_part=8))[-1].unlink()
    (folder / "mmproj.gguf").write_bytes(b"GGUF\x03" + bytes(19))
    write(folder / "empty.gguf", "")
    unknown = write_tiny_model(folder / "unknown.gguf")
    unknown.write_bytes(unknown.read_bytes().replace(b"llama", b"lluma"))
    patched = pull_with_ollama(
        ollama, "gemma3", "4b", "2c", architecture="gemma3", extra=["v.patch_embedding"]
    )
    write(home / ".lmstudio/settings.json", "[")
    pull_with_ollama(ollama, "deleted", "latest").unlink()
    write(ollama / "manifests/host/library/broken/latest", '{"layers": null}')
    assert found() == {"good": "LM Studio"}
    assert "does not know this kind" in invoke("model", "add", patched, status=1).stderr
    assert "compares texts" in invoke("model", "add", folder / "embedder.gguf", status=1).stderr
    assert (
        "00003-of-00003.gguf is missing"
        in invoke("model", "add", next(folder.glob("half*")), status=1).stderr
    )


def test_a_damaged_header_is_only_ever_refused(tmp_path):
    whole, chance, refused = write_tiny_model(tmp_path / "m.gguf").read_bytes(), random.Random(0), 0
    for _ in range(300):
        at = chance.randrange(4, 6000)
        (tmp_path / "m.gguf").write_bytes(whole[:at] + chance.randbytes(8) + whole[at + 8 :])
        try:
            check_language_model(tmp_path / "m.gguf")
        except ModelError:
            refused += 1
    assert refused > 100


def test_a_name_is_never_another_models_and_a_file_is_listed_once(home):
    for tag in ("4b", "latest"):
        blob = pull_with_ollama(home / ".ollama/models", "qwen3", tag)
    assert found() == {"qwen3-4b-ollama": "Ollama"}
    assert invoke_json("model", "add", blob)["name"] == "qwen3-4b-ollama"


@needs_links
@pytest.mark.parametrize("tensors_a_part", [0, 8])
def test_a_link_in_the_hubs_cache_keeps_its_name_and_its_parts(home, tensors_a_part):
    first = cache_from_hub(home / "hub", "maker/Tiny-GGUF", "Tiny-Q4.gguf", tensors_a_part=tensors_a_part)
    assert invoke_json("model", "add", parts_of(first)[-1]) == {
        "name": "tiny-q4",
        "path": str(first),
        "objection": "",
    }
    (listed,) = [model for model in language_models.list_models() if model.installed]
    assert listed.size == sum(part.stat().st_size for part in first.parent.iterdir())


def test_the_first_question_offers_one_that_fits_and_takes_it_only_on_consent(home, monkeypatch):
    pull_with_ollama(home / ".ollama/models", "phi", "latest")
    notices = []
    with pytest.raises(FootnoteError, match="Download it"):
        language_models.resolve_model("", lambda question: False, ignore, notices.append)
    assert "model use phi" in notices[0] and not language_models.store().names()
    with monkeypatch.context() as patch:
        patch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=10**9))
        assert "too large" in invoke("model", "find").stdout
    assert language_models.resolve_model("phi", bool, ignore, ignore).path.name == "sha256-0a1b"
    chosen = language_models.resolve_model("", lambda question: "Use phi" in question, ignore, ignore)
    assert chosen.name == language_models.default_model() == "phi"
