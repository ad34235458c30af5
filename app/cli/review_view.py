"""Shows a review in the terminal: its progress on standard error, and then each claim with its quotes."""

import click

from app.agent.events import Advanced, Event, Finished, Status
from app.agent.runs import Run
from app.cli.terminal import note, plain
from app.export import wording
from app.system.progress import Progress, Report

_COLOURS = {"supported": "green", "contradicted": "red", "unsupported": "yellow"}


class ReviewPrinter:
    def __init__(self, report: Report, sentences: int) -> None:
        self._report, self._sentences = report, sentences

    def show(self, event: Event) -> None:
        if isinstance(event, Status):
            note(event.text)
        elif isinstance(event, Advanced):
            self._report(
                Progress("Reviewing", len(event.run.result.statements), self._sentences, "sentences")
            )
        elif isinstance(event, Finished):  # which takes the bar away
            done = len(event.run.result.statements)
            self._report(Progress("Reviewing", done, done, "sentences"))


def print_review(run: Run) -> None:
    for claim in run.result.statements:
        if claim.verdict == "no claim":
            continue
        label = click.style(f"{wording.MARKS[claim.verdict]}:", fg=_COLOURS[claim.verdict], bold=True)
        click.echo(f"{label} {plain(claim.text)}")
        for citation in (run.result.citations[at - 1] for at in claim.citations):
            source = f"{wording.place(citation)} ({citation.library})"
            click.secho(plain(f"    “{citation.quote}” {source}"), dim=True)
        click.echo()
    click.secho(wording.review_summary(run), bold=True)
    for warning in wording.review_warnings(run):
        click.secho(plain(warning), fg="yellow")
