import shutil

import platformdirs
import pytest

from app.model_setup import small_models
from app.system.home import home
from app.system.progress import ignore


def install_search_models():
    """The real ones, into the current data folder. The product fetches them once, and they are kept."""
    cache = platformdirs.user_cache_path("footnote-tests")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOOTNOTE_HOME", str(cache))
        assert small_models.ensure_search_models(lambda question: True, ignore)
    if (cache / "search-models").exists():  # not where they are bundled
        shutil.copytree(cache / "search-models", home() / "search-models")


def fake_hub(monkeypatch):
    """Downloads and conversions of the small models make stand-in files. Gives the models that were built."""
    built = []

    def download(wanted, destination, *_):
        destination.parent.mkdir(parents=True, exist_ok=True)
        destination.write_text(wanted.url)

    def convert(name, checkpoint, tokenizer, folder, report):
        built.append(name)
        folder.mkdir()
        (folder / "model.onnx").write_bytes(b"weights" * 100)

    monkeypatch.setattr(small_models, "download", download)
    monkeypatch.setattr(small_models, "_convert", convert)
    return built
