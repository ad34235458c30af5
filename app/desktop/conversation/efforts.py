"""The few methods that everyone is offered, in plain words. The rest are for the advanced setting."""

from app.agent.methods import METHODS
from app.agent.registry import KINDS

_PLAIN = {
    "retrieve": ("Quick", "one search, one answer"),
    "react": ("Standard", "searches and reads until it can answer"),
}


def method_name(method: str, is_advanced: bool) -> str:
    return _PLAIN[method][0] if method in _PLAIN and not is_advanced else method


def method_choices(task: str, chosen: str, is_advanced: bool) -> dict[str, str]:
    """Each method with its line in the menu. The chosen one is always among them."""
    possible = KINDS[task].methods
    plain = {} if is_advanced else {name: ": ".join(_PLAIN[name]) for name in _PLAIN if name in possible}
    named = [name for name in possible if name not in plain and (is_advanced or name == chosen)]
    return plain | {name: f"{name}: {METHODS[name]}" for name in named}
