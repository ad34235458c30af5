"""How long jobs report on themselves, to the terminal and the window alike."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    label: str
    done: int = 0
    total: int | None = None
    unit: str = "bytes"


# A listener may raise to interrupt the job; every job resumes when it is started again.
Report = Callable[[Progress], None]
# Asked before a download or a deletion, with a sentence that gives the size. False declines.
Confirm = Callable[[str], bool]


def ignore(_: object) -> None:
    """A listener for callers that show nothing."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def format_size(size: float) -> str:
    for unit in ("bytes", "kB", "MB"):
        if size < 1000:
            return f"{size:.0f} {unit}"
        size /= 1000
    return f"{size:.1f} GB"


def time_left(seconds: float) -> str:
    if seconds >= 7200:
        return f"about {seconds / 3600:.0f} hours left"
    return f"about {seconds / 60:.0f} min left" if seconds >= 60 else "under a minute left"
