import os
from contextlib import suppress
from pathlib import Path

import platformdirs
import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# llama.cpp's threads spin while they wait, so on a busy machine two are far slower than one.
os.environ.setdefault("FOOTNOTE_THREADS", "1")

_MOST_WORKERS = 4  # each may hold a model and a window's processes


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    """The whole suite shares the cores. Files that are named run in one process, which starts sooner."""
    is_whole = config.args_source == config.ArgsSource.TESTPATHS and not hasattr(config, "workerinput")
    if is_whole and getattr(config.option, "numprocesses", 0) is None and not config.option.usepdb:
        config.option.numprocesses = min(os.cpu_count() or 1, _MOST_WORKERS)
        config.option.dist = "worksteal"


@pytest.fixture(autouse=True)
def footnote_home(tmp_path, monkeypatch):
    """Every test gets an empty data folder of its own."""
    folder = tmp_path / "home"
    monkeypatch.setenv("FOOTNOTE_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def no_models_of_other_programs(tmp_path, monkeypatch):
    """The developer's own Ollama or LM Studio must not show in a test."""
    from models import other_programs

    def existing(*folders, real=other_programs._existing):
        return [folder for folder in real(*folders) if folder.is_relative_to(tmp_path)]

    monkeypatch.setattr(other_programs, "_existing", existing)


@pytest.fixture(autouse=True)
def no_large_download(monkeypatch):
    """A stray --yes would fetch 1.4 GB into a folder that is then thrown away."""
    from app.model_setup import small_models

    def download(wanted, *arguments, real=small_models.download):
        if any(name in wanted.url for name in small_models.CHECKING_MODELS.values()):
            pytest.fail(f"This test would download {wanted.url}. Turn on the offline setting, or patch it.")
        real(wanted, *arguments)

    monkeypatch.setattr(small_models, "download", download)


@pytest.fixture(scope="session")
def real_data():
    """A folder of real dumps and data sets, for the tests that can use one."""
    if not (folder := os.environ.get("FOOTNOTE_TEST_DATA")):
        pytest.skip("no real data: set FOOTNOTE_TEST_DATA")
    return Path(folder)


@pytest.fixture(scope="session")
def tiny_model_file():
    """smollm2-135m, fetched and converted by the product itself, and kept between test runs."""
    from app.model_setup import language_models
    from app.system.progress import ignore

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOOTNOTE_HOME", str(platformdirs.user_cache_path("footnote-tests")))
        return language_models.get_model("smollm2-135m", lambda question: True, ignore).path


@pytest.fixture
def tiny_model(tiny_model_file, footnote_home):
    """Installs smollm2-135m in the test's data folder and gives its name. Prompt states are shared."""
    from app.model_setup import language_models

    language_models.store().register("smollm2-135m", tiny_model_file)
    states = tiny_model_file.parents[1] / "cache"
    states.mkdir(exist_ok=True)
    with suppress(OSError):  # where links are not allowed, each test reads the prompt itself
        (footnote_home / "cache").symlink_to(states, target_is_directory=True)
    return "smollm2-135m"
