"""The history, as the window needs it. It is open only during a call, so that it can be locked elsewhere."""

from contextlib import suppress
from typing import NamedTuple

from app.agent.runs import Request, Run
from app.history import Conversation, History, HistoryLocked, Match, group_branches

MOST_FOUND = 200


class Found(NamedTuple):
    conversation: Conversation
    match: Match | None


def save(run: Run, conversation: str) -> None:
    # The sidebar says once that it is locked; no step needs to repeat that.
    with suppress(HistoryLocked), History() as history:
        history.save(run, conversation)


def find(query: str) -> list[Found] | None:
    """None while the history is locked."""
    with suppress(HistoryLocked), History() as history:
        if not query.strip():
            return [Found(one, None) for one in history.conversations()]
        return [Found(one, history.match(one.id, query)) for one in history.conversations(query, MOST_FOUND)]
    return None


def usual_seconds(like: Request) -> float | None:
    with suppress(HistoryLocked), History() as history:
        return history.usual_seconds(like)
    return None


def load(id: str) -> tuple[Conversation, list[list[Run]], set[str]]:
    """A conversation, its turns with their branches, and the ids of the runs that are marked as good."""
    with History() as history:
        runs = history.runs(id)
        good = {run.id for run in runs if history.is_good(run.id)}
        return history.conversation(id), group_branches(runs), good


def rename(id: str, title: str) -> None:
    with History() as history:
        history.rename(id, title)


def mark_good(id: str, good: bool) -> None:
    with History() as history:
        history.mark_good(id, good)


def delete(*ids: str) -> None:
    with History() as history:
        history.delete(*ids)


def delete_all() -> None:
    with History() as history:
        history.delete(*(conversation.id for conversation in history.conversations()))
