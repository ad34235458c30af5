"""Asks for the password of a protected PDF. It is never an argument, which other programs could see."""

import sys

import click

from app.cli.terminal import note
from app.system.progress import Progress, Report
from knowledge_base.readers.passwords import AskPassword, PasswordWanted


def password_asker(from_pipe: bool, report: Report) -> AskPassword | None:
    """None where nobody is there to ask."""

    def ask(wanted: PasswordWanted) -> str | None:
        report(Progress("Waiting for a password", 0, 0))  # which is finished, and so takes the bar away
        note(wanted.text)
        if not wanted.was_wrong:
            note("The password is not saved. The file's text is stored in the library, unencrypted.")
        try:
            typed = click.prompt("Password (Enter skips it)", "", True, show_default=False, err=True)
        except click.Abort:  # all else is read by now, so Ctrl-C only ends the asking
            note("")
            return None
        return str(typed)

    if sys.stdin.isatty():
        return ask
    return _piped() if from_pipe else None


def _piped() -> AskPassword:
    """Each line is tried on each file, as a script cannot know in which order they come."""
    passwords = list(filter(None, sys.stdin.buffer.read().decode("utf-8-sig", "replace").splitlines()))
    untried: list[str] = []

    def ask(wanted: PasswordWanted) -> str:
        if not wanted.was_wrong:
            untried[:] = passwords
        return untried.pop(0) if untried else ""

    return ask
