"""Lays out models as other programs do, in a home folder of the test's own."""

import json

import pytest

from models import other_programs
from tests.tiny_models import write_tiny_model

_VARIABLES = (
    "OLLAMA_MODELS HF_HOME HF_HUB_CACHE HUGGINGFACE_HUB_CACHE XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME"
)


@pytest.fixture
def user_home(tmp_path, monkeypatch):
    folder = tmp_path / "Zoë [x]"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE", "WIN_PD_OVERRIDE_APPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(folder))
    for name in _VARIABLES.split():
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(other_programs, "OLLAMA_SERVICES", ())
    return folder


def pull_with_ollama(folder, model, tag, digest="0a1b", **options):
    manifest = folder / "manifests" / "registry.ollama.ai" / "library" / model / tag
    manifest.parent.mkdir(parents=True, exist_ok=True)
    layers = [
        {"mediaType": "application/vnd.ollama.image.template", "digest": "sha256:ffff"},
        {"mediaType": "application/vnd.ollama.image.model", "digest": f"sha256:{digest}"},
    ]
    manifest.write_text(json.dumps({"schemaVersion": 2, "layers": layers}))
    return write_tiny_model(folder / "blobs" / f"sha256-{digest}", **options)


def cache_from_hub(hub, repository, name, **options):
    """Gives the link to the first file."""
    folder = hub / f"models--{repository.replace('/', '--')}"
    first = write_tiny_model(folder / "snapshots" / "5e6f" / name, **options)
    (folder / "blobs").mkdir()
    for number, part in enumerate(list(first.parent.iterdir())):
        part.symlink_to(part.rename(folder / "blobs" / f"c0ffee{number}"))
    return first
