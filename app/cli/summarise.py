"""`footnote summarise`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from app.cli.destination import check_output
from app.cli.report import output_option, write_output
from app.cli.report_view import ReportPrinter
from app.cli.session import Session, document_option, private_option, run_options
from app.cli.terminal import library_option
from app.libraries.naming import titles_for
from app.research.reports.requests import summary_request
from knowledge_base.text import storable


@click.command("summarise")
@click.argument("names", nargs=-1, metavar="DOCUMENT...")
@library_option
@document_option
@run_options("summary")
@private_option
@output_option
def summarise_command(
    names: tuple[str, ...],
    documents: tuple[str, ...],
    output: Path | None,
    as_json: bool,
    yes: bool,
    private: bool,
    **choices: Any,
) -> None:
    """Read whole documents, and write a cited summary of each.

    A DOCUMENT is a title or a file's name. Ctrl-C keeps what is written, and `footnote report --resume ID`
    goes on from there.
    """
    if not (typed := list(map(storable, names + documents))):
        raise click.UsageError('Name a document, as in: footnote summarise "Roof survey"')
    if output:
        check_output(output, yes)
    request = replace(summary_request(titles_for(typed, choices["libraries"])), **choices)
    with Session(as_json=as_json, yes=yes, private=private) as session:
        run = session.drive(session.researcher.run(session.prepare(request)), ReportPrinter())
        write_output(run, output)
