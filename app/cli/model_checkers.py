"""The checkers' part in `footnote model`."""

from pathlib import Path

from app.cli.terminal import confirmer, note, progress_display
from app.errors import FootnoteError
from app.model_setup import small_models
from app.model_setup.language_models import default_model
from app.remedies import Remedy
from app.system.progress import Report, format_size
from app.system.settings import load_settings
from knowledge_base.neural.search_models import CHECKER, CHECKING_MODELS, MULTILINGUAL_CHECKER, way_to_fetch

_ABOUT = {
    CHECKER: "Tests each statement against its quotes",
    MULTILINGUAL_CHECKER: "The same, for other languages than English",
}


def get(role: str, yes: bool) -> Path:
    name = CHECKING_MODELS[role]
    with progress_display() as report:
        is_there = small_models.repair_checker(name, confirmer(yes), report)
    if is_there and (folder := small_models.search_models().find(name)):
        return folder
    remedy = (
        f"Downloads are switched off: turn off the offline setting, or copy search-models/{name} "
        "from the data folder of another machine."
        if load_settings().offline
        else f"Add --yes to download it ({format_size(small_models.download_size(name))})."
    )
    raise FootnoteError(f"The {role} is {small_models.state_of(name, thorough=True)}. {remedy}")


def offer(yes: bool, report: Report) -> None:
    if not small_models.repair_checker(CHECKER, confirmer(yes), report):
        _advise(thorough=True)


def advise() -> None:
    """Name the remedy where there is a model, but no checker."""
    if default_model():
        _advise(thorough=False)


def remove(role: str) -> bool:
    return role in CHECKING_MODELS and small_models.remove(CHECKING_MODELS[role])


def rows() -> list[list[str]]:
    def row(role: str, name: str) -> list[str]:
        if not (folder := small_models.search_models().find(name)):
            return [role, f"{format_size(small_models.download_size(name))} to download", "", _ABOUT[name]]
        size = sum(file.stat().st_size for file in folder.iterdir())
        return [role, small_models.state_of(name), format_size(size), _ABOUT[name]]

    return [row(role, name) for role, name in CHECKING_MODELS.items()]


def _advise(thorough: bool) -> None:
    if (state := small_models.state_of(CHECKER, thorough=thorough)) != "installed":
        note(f"The checker is {state}. {Remedy(*way_to_fetch(CHECKER)).command}")
