"""The doctor's checks of the search models and the checkers."""

from collections.abc import Callable
from functools import partial

from app.model_setup.small_models import search_models, state_of
from app.remedies import Remedy
from app.system.doctor import finding
from app.system.doctor.finding import Check, guarded
from app.system.home import home
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.neural.search_models import (
    CHECKER,
    CHECKING_MODELS,
    ENGLISH_EMBEDDER,
    MULTILINGUAL_CHECKER,
    MULTILINGUAL_EMBEDDER,
    RERANKER,
    STATIC,
    way_to_fetch,
)

_QUESTION = "When do the ships leave?"
_TEXTS = ["The ships leave the harbour at noon.", "Quince jelly is boiled with sugar."]


def for_searching() -> list[Check]:
    """A missing one is reported with the library that needs it."""
    installed = filter(search_models().find, (ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER, RERANKER))
    return [check for name in installed for check in _installed(f"Search model {name}", name)]


def for_checking() -> list[Check]:
    checks = []
    for role, name in CHECKING_MODELS.items():
        if search_models().find(name):
            checks += _installed(role.title(), name)
        elif name == CHECKER:
            detail = "Not installed, so replies are unchecked"
            checks.append(Check(role.title(), "warning", detail, _fetching(name)))
    return checks


def _fetching(name: str) -> str:
    return Remedy(*way_to_fetch(name)).command


def _installed(title: str, name: str) -> list[Check]:
    if state_of(name, thorough=True) == "damaged":
        return [Check(title, "problem", f"{search_models().find(name)} is damaged.", _fetching(name))]
    return guarded(title, finding.apart, _tried, title, name)


def _tried(title: str, name: str) -> list[Check]:
    """Not every model has checksums, so it must also do an easy task."""
    trials: dict[str, Callable[[], bool]] = {
        CHECKER: _judges,
        MULTILINGUAL_CHECKER: partial(_judges, True),
        RERANKER: _ranks,
    }
    try:
        if trials[name]() if name in trials else _embeds(name):
            return [Check(title, "ok", "Works")]
    except (KnowledgeBaseError, OSError, ValueError, EOFError, IndexError):
        pass
    folder = search_models().find(name)
    remedy = (
        f"Delete that folder, then fetch it again. {_fetching(name)}"
        if folder and folder.is_relative_to(home())
        else "Install Footnote again."
    )
    return [Check(title, "problem", f"{folder} is damaged.", remedy)]


def _judges(is_multilingual: bool = False) -> bool:
    if not (checker := search_models().entailment(is_multilingual)):
        return False
    true, false = (
        checker.judge(_TEXTS[0], f"The ships leave at {hour}.").follows for hour in ("noon", "dusk")
    )
    return true > 0.5 > false


def _ranks() -> bool:
    if not (reranker := search_models().reranker()):
        return False
    related, unrelated = reranker.logits(_QUESTION, _TEXTS)
    return related > unrelated


def _embeds(name: str) -> bool:
    embedders = filter(None, map(search_models().embedder, [name, name + STATIC]))
    scores = [(one.embed(_TEXTS) @ one.embed_query(_QUESTION)).tolist() for one in embedders]
    return all(related > unrelated for related, unrelated in scores)
