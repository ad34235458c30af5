"""The ways that a tree search tried and left. The user may take one up."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from app.agent.runs import Branch, Run
from app.desktop.conversation.narration import done
from app.desktop.look.widgets import Fold, button, frame, label, row, stack


def other_ways(run: Run, take_up: Callable[[int], None]) -> QWidget:
    ranked = sorted(enumerate(run.branches), key=lambda pair: -pair[1].value)
    ways = stack(*(_way(number, branch, partial(take_up, number)) for number, branch in ranked), gap=4)
    return Fold(f"Other ways tried · {len(ranked)}", "Other ways tried", frame(ways))


def _way(number: int, branch: Branch, take_up: Callable[[], None]) -> QWidget:
    worth = "A dead end" if branch.is_dead_end else f"Rated {branch.value:.0%}"
    start = f"after step {branch.at}" if branch.at else "from the start"
    take = button("Go on from here", take_up, "quiet", "play")
    take.setAccessibleName(f"Go on from way {number + 1}")
    line = row(take, margins=(12, 6, 6, 6))
    steps = label("\n".join(map(done, branch.steps)), selectable=True)
    line.insertLayout(0, stack(steps, label(f"{worth} · {start}", "small"), gap=1), 1)
    return frame(line, "observation")
