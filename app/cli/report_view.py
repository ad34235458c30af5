"""Shows a report's plan, its progress and its growing text in the terminal, on standard error."""

from app.agent.events import Advanced, Event, Status
from app.agent.runs import Outline
from app.cli.terminal import note
from app.system.progress import time_left


class ReportPrinter:
    def __init__(self) -> None:
        self._outline = Outline()
        self._told: set[str] = set()

    def show(self, event: Event) -> None:
        if isinstance(event, Status):
            note(event.text)
        if not isinstance(event, Advanced):
            return
        for statement in event.run.result.statements:
            if statement.citations and statement.text not in self._told:
                self._told.add(statement.text)
                note(f"  {statement.text}")
        if event.run.outline != self._outline:
            self._show_outline(event.run.outline, event.run.request.task == "report")

    def _show_outline(self, outline: Outline, has_plan: bool) -> None:
        if has_plan and outline.parts != self._outline.parts:
            note("\n".join(["The plan:", *(f"  {at}. {part}" for at, part in enumerate(outline.parts, 1))]))
        if outline.finished < len(outline.parts):
            part = f"Part {outline.finished + 1} of {len(outline.parts)}: " * (len(outline.parts) > 1)
            left = "" if outline.seconds_left is None else f", {time_left(outline.seconds_left)}"
            note(f"{part}{outline.share:.0%} read{left}.")
        self._outline = outline
