"""The history, as the window needs it."""

from functools import cache
from pathlib import Path

from app.agent.runs import Run
from app.history import Conversation, History, group_branches


def save(run: Run, conversation: str) -> None:
    _history().save(run, conversation)


def find(query: str) -> list[Conversation]:
    return _history().conversations(query)


def load(id: str) -> tuple[Conversation, list[list[Run]], set[str]]:
    """A conversation, its turns with their branches, and the ids of the runs that are marked as good."""
    runs = _history().runs(id)
    good = {run.id for run in runs if _history().is_good(run.id)}
    return _history().conversation(id), group_branches(runs), good


def rename(id: str, title: str) -> None:
    _history().rename(id, title)


def mark_good(id: str, good: bool) -> None:
    _history().mark_good(id, good)


def delete(*ids: str) -> None:
    _history().delete(*ids)


def delete_all() -> None:
    delete(*(conversation.id for conversation in find("")))


def write_export(runs: list[Run], format: str, title: str, path: Path) -> None:
    from app.history import export

    export.write_export(path, export.export(runs, format, title))


@cache
def _history() -> History:
    return History()
