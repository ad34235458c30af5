import shutil

import platformdirs
import pytest

from app.home import home
from app.libraries.search_models import ensure_search_models
from app.progress import ignore


def install_search_models():
    """The real ones, into the current data folder. The product fetches them once, and they are kept."""
    cache = platformdirs.user_cache_path("footnote-tests")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOOTNOTE_HOME", str(cache))
        assert ensure_search_models(lambda question: True, ignore)
    if (cache / "search-models").exists():  # not where they are bundled
        shutil.copytree(cache / "search-models", home() / "search-models")
