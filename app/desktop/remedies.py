"""The button that stands for each kind of remedy."""

from dataclasses import dataclass

from app.remedies import Remedy, RemedyKind


@dataclass(frozen=True)
class Offer:
    label: str
    page: str
    job: str = ""  # the kind of order that it starts, for the remedy's subject


_MODELS, _LIBRARIES, _SETTINGS = (
    Offer(f"Open {page.title()}", page) for page in ("models", "libraries", "settings")
)
_DOWNLOAD = Offer("Download the model", "models", "get_model")

OFFERS: dict[RemedyKind, Offer | None] = {
    "get_model": _DOWNLOAD,
    "agree_to_model": _DOWNLOAD,
    "add_model": _MODELS,
    "choose_model": _MODELS,
    "get_checker": _MODELS,
    "get_either_checker": _MODELS,
    "change_context": _SETTINGS,
    "move_data": _SETTINGS,
    "go_online": _SETTINGS,
    "get_search_models": _LIBRARIES,
    "add_library": _LIBRARIES,
    "name_library": _LIBRARIES,
    "remove_library": _LIBRARIES,
    "list_documents": _LIBRARIES,
    "index_library": Offer("Mend the index", "libraries", "index_library"),
    # The sidebar lists the history, and has the button that unlocks it.
    "unlock_history": None,
    "list_history": None,
    "run_doctor": None,
    "try_again": None,  # each answer has that button
}


def offer_for(remedy: Remedy | None) -> Offer | None:
    if remedy and remedy.kind == "get_model" and not remedy.subject:
        return _MODELS
    return OFFERS[remedy.kind] if remedy else None
