"""`footnote history`."""

import re
import sys
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import click

from app.agent.run_json import run_to_json
from app.agent.runs import Edit, Run
from app.cli.destination import check_output
from app.cli.run_view import print_run
from app.cli.session import Session
from app.cli.terminal import confirmer, json_option, note, plain, print_json, print_table, yes_option
from app.errors import FootnoteError
from app.export import FILE_FORMATS, FORMATS, export, save_export
from app.history import History, locking
from knowledge_base.text import storable

_ACTION = re.compile(r"\s*([^\[\]]+?)\s*(?:\[(.*)\])?\s*", re.DOTALL)
_TITLE_WIDTH = 70

_id_argument = click.argument("id")


@click.group("history")
def history_command() -> None:
    """Find, show, export, retry, edit and delete saved runs, or lock them with a passphrase.

    ID is that of any run in a conversation, or its first few characters.
    """


@history_command.command("list")
@click.argument("query", nargs=-1)
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Show only the newest N.")
@json_option
def list_(query: tuple[str, ...], limit: int | None, as_json: bool) -> None:
    """List conversations, newest first: all, or those that hold each word of QUERY.

    With a query, the ID is that of the run which matched.
    """
    with History() as history:
        found = history.conversations(words := " ".join(query), limit)
        matches = [history.match(one.id, words) if query else None for one in found]
    if as_json:
        extras = ({"match": asdict(match)} if match else {} for match in matches)
        print_json([asdict(one) | extra for one, extra in zip(found, extras, strict=True)])
    elif found and query:
        rows = [
            [
                match.run if match else c.id,
                _local_time(c.updated),
                _shortened(c.title),
                match.text if match else "",
            ]
            for c, match in zip(found, matches, strict=True)
        ]
        print_table(["ID", "When", "Title", "Match"], rows)
    elif found:
        rows = [[c.id, _local_time(c.updated), str(c.runs), _shortened(c.title)] for c in found]
        print_table(["ID", "When", "Runs", "Title"], rows)
    else:
        note("No conversation holds those words." if query else "Nothing is saved yet. Try `footnote ask`.")


@history_command.command("show")
@_id_argument
@json_option
def show(id: str, as_json: bool) -> None:
    """Show a run, and list the others in its conversation."""
    with History() as history:
        run, runs, title = history.get(id), history.runs(id), history.conversation(id).title
        is_good = history.is_good(id)
    if as_json:
        conversation = {"title": title, "runs": [other.id for other in runs]}
        print_json(run_to_json(run) | {"good": is_good, "conversation": conversation})
        return
    print_run(run)
    if is_good:
        click.secho("Marked as good.", dim=True)
    if len(runs) > 1:
        click.echo(plain(f"\nRuns in “{_shortened(title)}”:"))
        rows = [[r.id, r.parent or "", _shortened(r.request.text), r.result.answer or ""] for r in runs]
        print_table(["ID", "Branch of", "Question", "Answer"], rows)


@history_command.command("export")
@_id_argument
@click.option("--format", type=click.Choice(list(FILE_FORMATS)), help="Default: by FILE's suffix, else md.")
@click.option(
    "--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Default: standard output."
)
@yes_option
@json_option
def export_(id: str, format: str | None, output: Path | None, yes: bool, as_json: bool) -> None:
    """Export a run's whole conversation, with its sources as footnotes."""
    suffix = output.suffix.lower().removeprefix(".") if output else ""
    format = format or (suffix if suffix in FILE_FORMATS else "json" if as_json else "md")
    if not output and format not in FORMATS:
        raise FootnoteError(f"A {FILE_FORMATS[format]} export needs a file. Add -o FILE.{format}.")
    with History() as history:
        runs, title = history.runs(id), history.conversation(id).title
    if output:
        check_output(output, yes, format)
        save_export(runs, output, title, format)
        _done(as_json, f"Wrote {output}.", path=str(output), format=format)
        return
    text = export(runs, format, title)
    if as_json and format != "json":
        print_json({"format": format, "text": text})
    else:
        click.echo((plain(text) if sys.stdout.isatty() else text).encode(), nl=False)


@history_command.command("delete")
@_id_argument
@yes_option
@json_option
def delete(id: str, yes: bool, as_json: bool) -> None:
    """Erase a run's whole conversation, leaving no trace."""
    with History() as history:
        found = history.conversation(id)
        what = f"“{_shortened(found.title)}”" + (f" with its {found.runs} runs" if found.runs > 1 else "")
        if not confirmer(yes)(f"Delete {what}?"):
            raise FootnoteError(f"Nothing was deleted. Add --yes to delete {plain(what)}.")
        history.delete(id)
    _done(as_json, f"Deleted {what}.", id=found.id, runs=found.runs)


@history_command.command("rename")
@_id_argument
@click.argument("title", nargs=-1, required=True, metavar="TITLE")
@json_option
def rename(id: str, title: tuple[str, ...], as_json: bool) -> None:
    """Give a conversation a title."""
    with History() as history:
        history.rename(id, " ".join(title))
        renamed = history.conversation(id)
    _done(as_json, f"Renamed to “{renamed.title}”.", **asdict(renamed))


@history_command.command("good")
@_id_argument
@click.option("--undo", is_flag=True, help="Take the mark away.")
@json_option
def good(id: str, undo: bool, as_json: bool) -> None:
    """Mark a run as good, so that tuning learns from it."""
    with History() as history:
        history.mark_good(id, not undo)
        id = history.get(id).id
    _done(as_json, f"{id} is {'no longer ' * undo}marked as good.", id=id, good=not undo)


@history_command.command("retry")
@_id_argument
@yes_option
@json_option
def retry(id: str, yes: bool, as_json: bool) -> None:
    """Have the agent draw a lesson from a run and try again, as a new branch."""
    run = _saved(id)
    with Session(as_json=as_json, yes=yes) as session:
        session.drive(session.researcher.run_again(run))


@history_command.command("edit")
@_id_argument
@click.option("--step", type=int, required=True, metavar="N", help="The step to change, from 1.")
@click.option("--thought", default="", metavar="TEXT", help="Alone, it leaves the action to the model.")
@click.option("--action", default="", metavar="ACTION", help="Such as 'Search[Ada Lovelace]'.")
@yes_option
@json_option
def edit(id: str, step: int, thought: str, action: str, yes: bool, as_json: bool) -> None:
    """Change a step and run on from there, as a new branch. The old run stays.

    With neither --thought nor --action the step is taken afresh, which also carries on a stopped run.
    """
    run, name, argument = _saved(id), "", ""
    if action:
        if not (match := _ACTION.fullmatch(storable(action))):
            raise FootnoteError(f"{action!r} is not an action. Write it like 'Search[Ada Lovelace]'.")
        name, argument = match[1], match[2] or ""
    with Session(as_json=as_json, yes=yes) as session:
        session.drive(session.researcher.run_edited(Edit(run, step - 1, storable(thought), name, argument)))


@history_command.command("branch")
@_id_argument
@click.argument("number", type=int)
@yes_option
@json_option
def branch(id: str, number: int, yes: bool, as_json: bool) -> None:
    """Take up a branch that the method tot tried and left, and run on from its end."""
    from app.agent.tree import take_up

    edit = take_up(_saved(id), number - 1)
    with Session(as_json=as_json, yes=yes) as session:
        session.drive(session.researcher.run_edited(edit))


@history_command.command("lock")
@json_option
def lock(as_json: bool) -> None:
    """Encrypt the history with a passphrase. Until it is unlocked, nothing is saved.

    The passphrase is asked for twice, or read from a pipe. Without it the history cannot be recovered.
    """
    if locking.is_locked():
        _done(as_json, "The history is locked already, and keeps its passphrase.", locked=True)
        return
    passphrase = _read_passphrase("New passphrase")
    if sys.stdin.isatty() and _read_passphrase("The same again") != passphrase:
        raise FootnoteError("The two passphrases differ, so the history was not locked. Try again.")
    locking.lock(passphrase)
    _done(as_json, "The history is locked. Nothing is saved until `footnote history unlock`.", locked=True)


@history_command.command("unlock")
@json_option
def unlock(as_json: bool) -> None:
    """Decrypt the history. It stays readable until you lock it again."""
    if not locking.is_locked():
        _done(as_json, "The history is not locked.", locked=False)
        return
    locking.unlock(_read_passphrase("Passphrase"))
    _done(as_json, "The history is unlocked, and stays so until you lock it again.", locked=False)


def _read_passphrase(prompt: str) -> str:
    """Never an argument, which the shell's history and the list of processes would show."""
    if sys.stdin.isatty():
        return str(click.prompt(prompt, hide_input=True, err=True))
    # A guessed encoding could differ from one day to the next, so a pipe must be UTF-8.
    return sys.stdin.buffer.readline().decode("utf-8-sig", "surrogateescape").rstrip("\r\n")


def _saved(id: str) -> Run:
    with History() as history:
        return history.get(id)


def _done(as_json: bool, message: str, **facts: object) -> None:
    if as_json:
        print_json(facts)
    else:
        click.echo(plain(message))


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _TITLE_WIDTH else f"{line[: _TITLE_WIDTH - 1]}…"


def _local_time(moment: str) -> str:
    return datetime.fromisoformat(moment).astimezone().strftime("%Y-%m-%d %H:%M")
