"""What all commands share: common options, JSON output, questions and progress bars."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from app.errors import Problem
from app.remedies import Remedy
from app.system.progress import Confirm, Progress, Report, format_size, time_left

if TYPE_CHECKING:
    from knowledge_base.storage.shelf import LibraryInfo

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON alone on standard output.")
yes_option = click.option(
    "--yes", "-y", is_flag=True, help="Agree to downloads, deletions and replacing a file."
)
library_option = click.option(
    "--library",
    "libraries",
    multiple=True,
    metavar="NAME",
    help="Use this library; repeatable. Default: all.",
)

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_SECONDS_BETWEEN_LOG_LINES = 10


def stacked(*options: Decorator) -> Decorator:
    """Several options as one decorator, in the order of the help."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2, ensure_ascii=False).encode(errors="replace"))


def plain(text: str) -> str:
    """Text from a document or a model, without the characters that would drive the terminal."""
    return _CONTROL_CHARACTERS.sub("", text)


def note(message: str) -> None:
    click.echo(plain(message), err=True)


def confirmer(yes: bool) -> Confirm:
    """Agrees with --yes, asks on a terminal, and declines elsewhere."""

    def confirm(question: str) -> bool:
        return yes or (sys.stdin.isatty() and click.confirm(plain(question), err=True))

    return confirm


def print_table(header: list[str], rows: list[list[str]]) -> None:
    table = [header, *([plain(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        click.secho(line, bold=row is header)


@contextmanager
def progress_display() -> Iterator[Report]:
    """A bar with the time left on a terminal, and a line now and then elsewhere, on standard error."""
    display = _Bar() if sys.stderr.isatty() else _Log()
    try:
        yield display.show
    finally:
        display.close()


def _amount(progress: Progress) -> str:
    if not progress.done and not progress.total:
        return ""
    numbers = [progress.done, progress.total] if progress.total else [progress.done]
    if progress.unit == "bytes":
        return " of ".join(map(format_size, numbers))
    return " of ".join(f"{number:,}" for number in numbers) + f" {progress.unit}"


class _Log:
    def __init__(self) -> None:
        self._label = ""
        self._began = self._shown = 0.0
        self._done_at_start = 0

    def show(self, progress: Progress) -> None:
        now = time.monotonic()
        if progress.label != self._label:
            self._label, self._began, self._done_at_start = progress.label, now, progress.done
        elif now - self._shown < _SECONDS_BETWEEN_LOG_LINES:
            return
        self._shown = now
        line = ": ".join(filter(None, [progress.label, _amount(progress)]))
        gained, left = progress.done - self._done_at_start, (progress.total or 0) - progress.done
        if gained > 0 and left > 0:
            line += f", {time_left((now - self._began) * left / gained)}"
        note(line)

    def close(self) -> None:
        pass


class _Bar:
    """Stays off the screen between jobs, so that it never covers a question to the user."""

    def __init__(self) -> None:
        from rich import progress as rich
        from rich.console import Console

        self._label = ""
        self._bar = rich.Progress(
            rich.TextColumn("{task.description}", markup=False),
            rich.BarColumn(),
            rich.TextColumn("{task.fields[amount]}"),
            rich.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )

    def show(self, progress: Progress) -> None:
        if progress.label != self._label:
            self.close()
            self._label = progress.label
            self._bar.add_task(plain(progress.label), total=progress.total, amount="")
            self._bar.start()
        task = self._bar.task_ids[0]
        self._bar.update(task, completed=progress.done, total=progress.total, amount=_amount(progress))
        if progress.done == progress.total:
            self.close()

    def close(self) -> None:
        self._bar.stop()
        self._label = ""
        for task in self._bar.task_ids:
            self._bar.remove_task(task)


def note_unavailable(libraries: "list[LibraryInfo]") -> None:
    for library in libraries:
        if not library.available:
            note(f"Not searched: {library.name}. {why_unavailable(library)}")


def why_unavailable(library: "LibraryInfo") -> str:
    remedy = Remedy(library.remedy, library.name) if library.remedy else None
    return Problem(library.problem, remedy).with_command
