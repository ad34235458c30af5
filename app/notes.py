"""The notes under a reply that the user can act on. The terminal adds a command, and the window a button."""

from app.errors import Problem
from app.remedies import Remedy

_UNCHECKED = (
    "Unchecked: the quotes are real, but without the {} nothing tested that the reply follows from them."
)
NO_CHECKER = _UNCHECKED.format("checker")
NO_MULTILINGUAL_CHECKER = _UNCHECKED.format("multilingual-checker")
NO_CHECKER_FOR_A_CLAIM = "No claim can be settled without the checker for its language."
TOOLS_UNUSED = "Your tools were not used: this model is too small to call them."

_REMEDIES = {
    NO_CHECKER: Remedy("get_checker", "checker"),
    NO_MULTILINGUAL_CHECKER: Remedy("get_checker", "multilingual-checker"),
    NO_CHECKER_FOR_A_CLAIM: Remedy("get_either_checker"),
    TOOLS_UNUSED: Remedy("choose_model"),
}


def with_remedy(note: str) -> Problem:
    """Saved runs have such a note with a command after it, which gives way to the remedy."""
    known = (Problem(text, remedy) for text, remedy in _REMEDIES.items() if note.startswith(text))
    return next(known, Problem(note))
