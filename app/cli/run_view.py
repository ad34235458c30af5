"""Shows a run in the terminal, live or from the history."""

from collections.abc import Sequence

import click

from app.agent.events import Event, Finished, Observed, Proposed, Status, Writing
from app.agent.runs import Run, Step
from app.cli.review_view import print_review
from app.cli.terminal import note, plain
from app.export import CHECKED, about, asides, headline, place, problems
from app.export.reply_layout import DOUBT, blocks, stanzas


class StepPrinter:
    """Streams steps as they are written. With `err`, standard output is left free for JSON."""

    def __init__(self, err: bool = False) -> None:
        self._err = err
        self._count = 0
        self._streamed = self._reply = ""
        self._announced = False

    def show(self, event: Event) -> None:
        match event:
            case Status(text):
                note(text)
            case Writing(thought, _, reply):
                self._stream(thought)
                self._stream_reply(reply.strip())
            case Proposed(move):
                self._announce(move.thought, move.action, move.argument)
            case Observed(run):
                self.show_step(run.steps[-1])
            case Finished() if self._streamed or self._reply:
                click.echo(err=self._err)

    def show_step(self, step: Step) -> None:
        if not self._announced:
            self._announce(step.thought, step.action, step.argument)
        text = plain(step.observation).replace("\n", "\n    ")
        click.secho(f"Observation {self._count + 1}: {text}\n", dim=True, err=self._err)
        self._count, self._announced = self._count + 1, False

    def _announce(self, thought: str, action: str, argument: str) -> None:
        if self._reply:
            self._stream_reply(argument)
            click.echo("]", err=self._err)
            self._streamed, self._reply, self._announced = "", "", True
            return
        if self._streamed and not thought.startswith(self._streamed):
            # Under a vote, the sample that was streamed need not be the winner.
            click.echo(err=self._err)
            self._streamed = ""
        self._stream(thought)
        if self._streamed:
            click.echo(err=self._err)
        click.echo(self._label("Action") + plain(f"{action}[{argument}]"), err=self._err)
        self._streamed, self._announced = "", True

    def _stream(self, thought: str) -> None:
        if thought != self._streamed and thought.startswith(self._streamed):
            label = "" if self._streamed else self._label("Thought")
            click.echo(label + plain(thought[len(self._streamed) :]), nl=False, err=self._err)
            self._streamed = thought

    def _stream_reply(self, reply: str) -> None:
        if reply != self._reply and reply.startswith(self._reply):
            opening = "" if self._reply else "\n" * bool(self._streamed) + self._label("Action") + "Reply["
            click.echo(opening + plain(reply[len(self._reply) :]), nl=False, err=self._err)
            self._reply = reply

    def _label(self, name: str) -> str:
        return click.style(f"{name} {self._count + 1}: ", fg="cyan")


def print_run(run: Run) -> None:
    """A saved run, as it looked when it ran."""
    kind = "" if run.request.task == "review" else f"{run.request.task.capitalize()}: "
    click.secho(plain(f"{kind}{run.request.text}\n"), bold=True)
    printer = StepPrinter()
    for step in () if run.outline.parts else run.steps:  # a report's steps repeat all that it read
        printer.show_step(step)
    print_result(run)
    print_footer(run, is_saved=True)


def print_result(run: Run) -> None:
    if run.request.task == "review":
        print_review(run)
        return
    result = run.result
    if headline(result):
        click.secho(plain("Answer: " * (headline(result) == result.answer) + headline(result)), bold=True)
    if result.is_draft:
        for stanza in stanzas(result.explanation):
            click.echo()
            _print_text(stanza, click.style(DOUBT, fg="yellow", bold=True))
    else:
        _print_text(result.explanation)
    for number, citation in enumerate(result.citations, 1):
        click.echo(plain(f"\n[{number}] {place(citation)} ({citation.library})\n    “{citation.quote}”"))
    for problem in problems(result):
        click.secho(plain(f"\n{problem.with_command}"), fg="yellow")
    for heading, texts in asides(result).items():
        click.secho(f"\n{heading}:", fg="yellow")
        click.echo(plain("\n".join(f"  - {text}" for text in texts)))
    if result.checked:
        click.secho(f"\n{CHECKED}", fg="green")
    if result.needs_report:
        click.secho("Much of these documents was not read. `footnote report` reads them whole.", dim=True)
    for number, branch in enumerate(run.branches, 1):
        way = " > ".join(f"{step.action}[{step.argument}]" for step in branch.steps)
        worth = "a dead end" if branch.is_dead_end else f"worth {branch.value:.2f}"
        click.secho(plain(f"Branch {number}, after step {branch.at}: {way} ({worth})"), dim=True)


def _print_text(text: str, doubt: str = DOUBT) -> None:
    for block in blocks(text):
        if block.kind == "table":
            _print_reply_table(block.rows)
        elif block.kind == "heading":
            click.secho(plain(f"\n{block.rows[0][1]}"), bold=True, underline=block.rows[0][0] == "##")
        else:
            indent = "" if block.kind == "paragraph" else "  "
            click.echo(plain("\n".join(indent + " ".join(row) for row in block.rows)).replace(DOUBT, doubt))


def _print_reply_table(rows: Sequence[Sequence[str]]) -> None:
    """Its cells hold whole sentences, which must wrap."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, leading=1)
    for heading in rows[0]:
        table.add_column(Text(plain(heading)), overflow="fold")
    for row in rows[1:]:
        table.add_row(*(Text(plain(cell)) for cell in row))
    Console().print(table)


def print_footer(run: Run, is_saved: bool) -> None:
    click.secho(plain(f"\n{about(run)}" + ("" if is_saved else " · not saved")), dim=True)
