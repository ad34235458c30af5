"""`footnote play`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from app.agent.events import Event, Observed, Proposed, Started
from app.agent.runs import Edit, Request, Run
from app.cli.session import Session, private_option, run_options
from app.cli.terminal import note
from app.errors import FootnoteError
from app.games.episodes import ENVIRONMENTS, START, episode_request

_ACTION = re.compile(r"(\w+)\[(.*)\]")
_STEP_HELP = (
    "At each step, Enter carries the action out. Or type a new thought, an action as Name[argument], or stop."
)


@click.command("play")
@click.argument("environment", type=click.Choice(list(ENVIRONMENTS)))
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--seed", default=0, metavar="S", help="Picks the game or the goal. Default: 0.")
@click.option("--step", is_flag=True, help="Wait before each action, so that you can edit its thought.")
@run_options(*ENVIRONMENTS)
@private_option
def play_command(
    environment: str,
    path: Path,
    seed: int,
    step: bool,
    as_json: bool,
    yes: bool,
    private: bool,
    **choices: Any,
) -> None:
    """Watch the agent play one episode.

    For alfworld, PATH is a game file, or a folder or archive of games. For webshop, it is a product file or
    its folder.
    """
    request = replace(episode_request(environment, path, seed), **choices)
    with _Steering(as_json=as_json, yes=yes, private=private) as session:
        request = session.prepare(request)
        note(request.text)
        session.drive(session.steer(request) if step else session.researcher.run(request))


class _Steering(Session):
    def steer(self, request: Request) -> Iterator[Event]:
        """One stream of events, across the branches that the user's edits start."""
        note(_STEP_HELP)
        events, run, edit = self.researcher.run(request), Run(request), None
        while True:
            try:
                if (event := next(events, None)) is None:
                    return
            except FootnoteError as refusal:
                if not (edit and edit.action):
                    raise
                note(str(refusal))
                edit = Edit(edit.run, edit.index)
                events = self.researcher.run_edited(edit)
                continue
            if edit and isinstance(event, Started | Observed) and len(event.run.steps) <= edit.index:
                continue  # these steps are on the screen already
            yield event
            if isinstance(event, Observed):
                run = event.run
            is_open = isinstance(event, Proposed) and event.move.action != START
            if is_open and (change := self._ask_for_edit(run)):
                edit, events = change, self.researcher.run_edited(change)

    def _ask_for_edit(self, run: Run) -> Edit | None:
        reply = self._read("> ")
        if reply is None or reply.casefold() == "stop":
            self._stopping = True
        elif action := _ACTION.fullmatch(reply):
            return Edit(run, len(run.steps), action=action[1], argument=action[2])
        elif reply:
            return Edit(run, len(run.steps), thought=reply)
        return None
