"""The data folder of a kit: models and libraries, ready for a machine that is never online."""

import shutil
from contextlib import closing
from pathlib import Path

from app import libraries
from app.cli.terminal import note, progress_display
from app.model_setup import language_models
from app.model_setup.small_models import fetch_checker, search_models
from app.system.progress import Report
from app.system.settings import change_settings
from installer.options import BuildError, empty_folder
from installer.resources import DOWNLOADS, data_folder, fetch_search_model
from knowledge_base.neural.search_models import CHECKER, ENGLISH_EMBEDDER, embedder_for
from knowledge_base.storage.database import change_facts, connect
from models.catalog import catalog
from models.store import InstalledModel


def gather(models: list[str], sources: list[str], work: Path) -> Path:
    """The folder holds all that it refers to, and nothing else of the builder's own data."""
    data = empty_folder(work / "data")
    with progress_display() as report:
        # A misspelt library should not wait for a model's download.
        own = [source for source in sources if not Path(source).expanduser().exists()]
        for name in own:
            libraries.library_info(name)
        names = [_add_model(_find_model(model, report), data) for model in models]
        for number, source in enumerate(sources):
            export = work / f"{number}.footnote"
            if source in own:
                libraries.export_library(source, export, report)
            else:
                _import(Path(source), work, export, report)
            _add_library(export, data, report)
            export.unlink()
    with data_folder(data):
        change_settings(model=names[0] if names else "")
    return data


def _find_model(name: str, report: Report) -> InstalledModel:
    if name in catalog() and not language_models.store().find(name):
        with data_folder(DOWNLOADS):
            return language_models.get_model(name, lambda question: True, report)
    return language_models.resolve_model(name, lambda question: False, report, note)


def _add_model(model: InstalledModel, data: Path) -> str:
    is_file = Path(model.name).is_absolute()
    name = language_models.name_for(model.path) if is_file else model.name
    with data_folder(data):
        language_models.store().copy_in(name, model)
    _copy_checker(data)
    return name


def _copy_checker(data: Path) -> None:
    with data_folder(DOWNLOADS), progress_display() as report:
        fetch_checker(lambda question: True, report)
        folder = search_models().find(CHECKER)
    if folder is None:
        raise BuildError("The checker cannot be downloaded. Check the network and try again.")
    shutil.copytree(folder, data / "search-models" / CHECKER, dirs_exist_ok=True)


def _import(path: Path, work: Path, export: Path, report: Report) -> None:
    """A ZIM is read in place, so it takes an export to bring it inside the kit."""
    scratch = empty_folder(work / "import")
    with data_folder(scratch):
        library = libraries.add_library(path, report=report).library
        language = library.language or "en"
        _copy_search_model(language, scratch)
        if library.kind != "zim" or not libraries.estimate_index(library).is_long:
            libraries.index_library(library.name, report)
        libraries.export_library(library.name, export, report)
    shutil.rmtree(scratch)


def _add_library(export: Path, data: Path, report: Report) -> None:
    with data_folder(data):
        library = libraries.add_library(export, report=report).library
    if library.kind != "zim":
        with closing(connect(data / "libraries" / library.name)) as connection:
            connection.execute("PRAGMA secure_delete = ON")
            change_facts(connection, source="")  # a path on the builder's machine
    if embedder_for(language := library.language or "en") != ENGLISH_EMBEDDER:
        _copy_search_model(language, data)


def _copy_search_model(language: str, data: Path) -> None:
    name = embedder_for(language)
    shutil.copytree(fetch_search_model(name, language), data / "search-models" / name, dirs_exist_ok=True)
