"""`footnote report`."""

from pathlib import Path
from typing import Any

import click

from app.agent.events import Finished
from app.agent.runs import Request, Run
from app.cli.destination import check_output
from app.cli.report_view import ReportPrinter
from app.cli.session import Session, document_option, private_option, run_options
from app.cli.terminal import library_option, note
from app.errors import FootnoteError
from app.export import save_export
from app.research.reports.plan import HELP, parse_plan
from knowledge_base.text import storable

output_option = click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write it to a .md, .html, .docx or .pdf file.",
)


@click.command("report")
@click.argument("request", nargs=-1, metavar="REQUEST")
@library_option
@document_option
@run_options("report")
@private_option
@click.option("--edit-plan", is_flag=True, help="Open the plan in your editor before the work goes on.")
@click.option("--plan", "parts", multiple=True, metavar="PART", help="A part of your own plan; repeatable.")
@click.option("--resume", metavar="ID", help="Go on with a saved report.")
@click.option(
    "--minutes", type=click.FloatRange(0, min_open=True), metavar="N", help="Stop after about N minutes."
)
@output_option
def report_command(
    request: tuple[str, ...],
    edit_plan: bool,
    parts: tuple[str, ...],
    resume: str | None,
    minutes: float | None,
    output: Path | None,
    as_json: bool,
    yes: bool,
    private: bool,
    **choices: Any,
) -> None:
    """Read whole documents, and write a cited report.

    It summarises, lists, makes a timeline, compares, or finds the differences between two versions.
    Ctrl-C keeps what is written, and --resume goes on from there.
    """
    if bool(request) == bool(resume):
        raise FootnoteError(
            "Give either a request, as in `footnote report Summarise the lease`, or --resume ID."
        )
    if output:
        check_output(output, yes)
    plan, saved = storable("\n".join(parts)), _saved(resume) if resume else None
    with Session(as_json=as_json, yes=yes, private=private) as session:
        researcher, printer = session.researcher, ReportPrinter()
        if saved is None:
            options = {"minutes": minutes or 0, "edit_plan": edit_plan and not plan}
            asked = session.prepare(
                Request(storable(" ".join(request)).strip(), "report", options=options, **choices)
            )
            saved = session.follow(researcher.run(asked), printer) if options["edit_plan"] else Run(asked)
        if edit_plan and (plan or saved.outline.parts):
            edited = _edited(plan or "\n".join(saved.outline.parts))
            plan = edited if edited != "\n".join(saved.outline.parts) else ""
        is_over = saved.result.outcome != "stopped" and not plan
        events = iter([Finished(saved)]) if is_over else researcher.resume(saved, plan, minutes or 0)
        write_output(session.drive(events, printer), output)


def write_output(run: Run, output: Path | None) -> None:
    if output:
        save_export([run], output)
        note(f"Wrote {output}.")


def _edited(plan: str) -> str:
    remarks = HELP
    while True:
        commented = "".join(f"\n# {line}" for line in remarks.splitlines())
        if (edited := click.edit(f"{plan}\n{commented}\n")) is None:  # closed without saving
            return plan
        plan = "\n".join(line for line in storable(edited).splitlines() if line and line[0] != "#")
        try:
            parse_plan(plan)
        except FootnoteError as error:
            if not plan or remarks.startswith(str(error)):
                raise
            remarks = f"{error}\n{HELP}"
        else:
            return plan


def _saved(id: str) -> Run:
    from app.history import History

    with History() as history:
        return history.get(id)
