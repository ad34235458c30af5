"""Shows a report's plan and progress in the terminal, on standard error."""

from app.agent.events import Advanced, Event, Status
from app.cli.terminal import note
from app.system.progress import time_left


class ReportPrinter:
    def __init__(self) -> None:
        self._parts: tuple[str, ...] = ()

    def show(self, event: Event) -> None:
        if isinstance(event, Status):
            note(event.text)
        if not isinstance(event, Advanced):
            return
        outline = event.run.outline
        if outline.parts != self._parts:
            self._parts = outline.parts
            note("\n".join(["The plan:", *(f"  {at}. {part}" for at, part in enumerate(outline.parts, 1))]))
        if outline.finished < len(outline.parts):
            left = "" if outline.seconds_left is None else f", {time_left(outline.seconds_left)}"
            note(f"Part {outline.finished + 1} of {len(outline.parts)}: {outline.share:.0%} read{left}.")
