"""How a step is written, and read back."""

import re
from dataclasses import dataclass

THOUGHT_LABEL = "Thought:"
ACTION_LABEL = "Action:"

_STEP = re.compile(
    rf"(?:{THOUGHT_LABEL} (?P<thought>[^\n]*)\n)?{ACTION_LABEL} (?P<action>[^\[\n]+)\[(?P<argument>[^\n]*)\]"
)


class MalformedStep(ValueError):
    """Text that is no step. The grammar should make that impossible."""


@dataclass(frozen=True)
class Move:
    """What the agent says in one step."""

    thought: str
    action: str
    argument: str = ""
    confidence: float | None = None  # the argument's probability or share of the votes; None if not generated


def format_thought(thought: str) -> str:
    return f"{THOUGHT_LABEL} {thought}\n" if thought else ""


def format_action(action: str, argument: str) -> str:
    return f"{ACTION_LABEL} {action}[{argument}]"


def parse_move(text: str) -> Move:
    if not (match := _STEP.fullmatch(text)):
        raise MalformedStep(f"Not a step: {text!r}")
    return Move(match["thought"] or "", match["action"], match["argument"])
