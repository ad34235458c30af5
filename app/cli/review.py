"""`footnote review`."""

import sys
from pathlib import Path
from typing import Any

import click

from app.agent.runs import Edit, Request, Run
from app.cli.destination import check_output
from app.cli.review_view import ReviewPrinter
from app.cli.session import Interrupted, Session, document_option, model_option, private_option
from app.cli.terminal import json_option, library_option, note, yes_option
from app.errors import FootnoteError
from app.export import save_export
from app.research.review.claims import claims_of
from app.research.review.draft import UserDraft, draft_of, pasted_draft, read_draft, review_request


@click.command("review")
@click.argument("file", required=False, type=click.Path(path_type=Path, readable=False), metavar="FILE")
@library_option
@document_option
@model_option
@json_option
@yes_option
@private_option
@click.option("--resume", metavar="ID", help="Go on with a review that was stopped.")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the marked draft to a .docx, .pdf, .html or .md file.",
)
def review_command(
    file: Path | None,
    resume: str | None,
    output: Path | None,
    as_json: bool,
    yes: bool,
    private: bool,
    **choices: Any,
) -> None:
    """Check each claim of a draft against your libraries.

    Each is marked as supported, contradicted or not in the libraries, with the deciding quote. FILE is in any
    format that a library takes, or - for standard input. Ctrl-C keeps the marks so far.
    """
    if bool(file) == bool(resume):
        raise FootnoteError("Give either a file, as in `footnote review letter.docx`, or --resume ID.")
    stopped = _stopped(resume) if resume else None
    draft = draft_of(stopped.request) if stopped else _read(file or Path())
    if output:
        if output.resolve().as_uri() == draft.url:
            raise FootnoteError(f"{output} is the draft itself, and was left as it is. Choose another name.")
        check_output(output, yes)
    with Session(as_json=as_json, yes=yes, private=private) as session:
        if stopped:
            events = session.researcher.run_edited(Edit(stopped, 0))
        else:
            events = session.researcher.run(session.prepare(review_request(draft, Request("", **choices))))
        try:
            run = session.drive(events, ReviewPrinter(session.report, len(claims_of(draft.text))))
        except Interrupted as interruption:
            if interruption.run.result.statements:
                _write(interruption.run, output)
            raise
        _write(run, output)


def _read(file: Path) -> UserDraft:
    from knowledge_base.readers.encoding import decode

    return pasted_draft(decode(sys.stdin.buffer.read())) if str(file) == "-" else read_draft(file)


def _write(run: Run, output: Path | None) -> None:
    if output:
        save_export([run], output)
        note(f"Wrote {output}.")


def _stopped(id: str) -> Run:
    from app.history import History

    with History() as history:
        run = history.get(id)
    if run.request.task != "review" or run.result.outcome != "stopped":
        raise FootnoteError(f"That run is no unfinished review. `footnote history show {run.id}` shows it.")
    return run
