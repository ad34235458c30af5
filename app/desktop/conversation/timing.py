"""How long a run has worked, and how long it may still take."""

import time

from app.agent.runs import Run
from app.system.progress import time_left


class Timing:
    """It belongs to the run and not to a view, so it is right wherever and whenever it is shown."""

    def __init__(self, earlier_seconds: float = 0) -> None:
        self.usual_seconds: float | None = None  # of such runs on this machine
        self._worked = earlier_seconds
        self._since: float | None = None
        self._basis: object = None
        self._end: float | None = None  # what the clock will show by then

    @property
    def seconds(self) -> float:
        return self._worked + (0 if self._since is None else time.monotonic() - self._since)

    def set_going(self, is_going: bool) -> None:
        """It stands while the run waits for its turn, or for the user."""
        self._worked, self._since = self.seconds, time.monotonic() if is_going else None

    def forecast(self, run: Run) -> None:
        """Reading whole documents is timed as it goes. An answer is expected to take as long as usual.

        That leaves out loading the model, so there is no forecast before the first step.
        """
        left: float | None = run.outline.seconds_left
        if not run.outline.parts and left is None and run.usage.seconds and self.usual_seconds:
            left = self.usual_seconds - run.usage.seconds
        if (basis := (left, run.outline.share)) != self._basis:
            self._basis, self._end = basis, None if left is None else self.seconds + left

    def __str__(self) -> str:
        minutes, seconds = divmod(int(self.seconds), 60)
        clock = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
        return f"{clock}:{seconds:02}" + (
            "" if self._end is None else f" · {_left(self._end - self.seconds)}"
        )


def _left(seconds: float) -> str:
    if seconds < 0:
        return "longer than expected"
    return time_left(max(seconds, 60)) if seconds > 50 else f"about {int(seconds) // 10 * 10 + 10} s left"
