"""`footnote ask`, `check` and `chat`."""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import click

from app.agent.events import Event
from app.agent.runs import TURNS_REMEMBERED, Request, Run
from app.cli.session import Interrupted, Session, document_option, private_option, read_line, run_options
from app.cli.terminal import library_option, note
from app.errors import FootnoteError
from knowledge_base.text import storable

_TRY_AGAIN = re.compile(r"(please,? )?(try again|retry)(,? please)?[.!]*", re.IGNORECASE)
_LEAVE = re.compile(r"/?(exit|quit)", re.IGNORECASE)


@click.command("ask")
@click.argument("question", nargs=-1, required=True, metavar="QUESTION")
@library_option
@document_option
@run_options("question")
@private_option
def ask_command(question: tuple[str, ...], **options: Any) -> None:
    """Answer a question from your libraries, with quotes."""
    _run_once(question, "question", **options)


@click.command("check")
@click.argument("claim", nargs=-1, required=True, metavar="CLAIM")
@library_option
@document_option
@run_options("claim")
@private_option
def check_command(claim: tuple[str, ...], **options: Any) -> None:
    """Check a claim, or each claim of a paragraph: SUPPORTS, REFUTES or NOT ENOUGH INFO, with quotes."""
    _run_once(claim, "claim", **options)


@click.command("chat")
@library_option
@document_option
@run_options("question")
@private_option
@click.option("--step", is_flag=True, help="Wait before each action.")
def chat_command(as_json: bool, yes: bool, private: bool, step: bool, **choices: Any) -> None:
    """Hold a conversation, one message a line.

    Follow-up questions work, the agent may ask what you mean, and "try again" makes it learn from its last
    attempt. "exit" or Ctrl-D ends it. With --json, each answer is one line of JSON.
    """
    with Session(as_json=as_json, yes=yes, private=private, chat=True, step=step) as session:
        template = session.prepare(Request("any question", can_ask=True, **choices))
        if sys.stdin.isatty():
            note('Ask a question. "try again" retries the last one, and "exit" ends the chat.')
        turns: list[Run] = []
        while (text := _next_message()) is not None and not _LEAVE.fullmatch(text):
            if text:
                turns = _reply(session, replace(template, text=text), turns)


def _next_message() -> str | None:
    try:
        return read_line("\n> ")
    except KeyboardInterrupt:
        # Nothing was under way, so the usual advice on resuming would mislead.
        click.echo(err=True)
        raise click.exceptions.Exit(130) from None


def _run_once(
    words: tuple[str, ...], task: str, as_json: bool, yes: bool, private: bool, **choices: Any
) -> None:
    with Session(as_json=as_json, yes=yes, private=private) as session:
        request = session.prepare(Request(storable(" ".join(words)).strip(), task, **choices))
        session.drive(session.researcher.run(request))


def _reply(session: Session, request: Request, turns: list[Run]) -> list[Run]:
    """Answer one message. Returns the turns that the next one may refer to."""
    from app.agent.registry import check_request

    if _TRY_AGAIN.fullmatch(request.text):
        if turns:
            return [*turns[:-1], _drive(session, session.researcher.run_again(turns[-1]))]
        note("There is nothing to try again yet. Ask a question first.")
        return turns
    try:
        check_request(request)
    except FootnoteError as error:
        note(str(error))
        return turns
    earlier = tuple(run.as_turn() for run in turns[-TURNS_REMEMBERED:])
    run = _drive(session, session.researcher.run(replace(request, earlier=earlier)))
    # Small talk must not come between a question and its follow-up.
    return [*turns, run] if run.is_research or run.result.outcome == "stopped" else turns


def _drive(session: Session, events: Iterator[Event]) -> Run:
    """On a terminal, Ctrl-C stops the run and not the chat."""
    try:
        return session.drive(events)
    except Interrupted as interruption:
        if not sys.stdin.isatty():
            raise
        return interruption.run
