"""A run's result for another program: as text with its sources, and as data."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from app.agent.runs import Citation, Run
from app.history.export import headline, place

SOURCES = "Sources:"
CLOSEST = "The closest passages, which do not answer it:"
UNCONFIRMED = "Left out, since the sources do not confirm it:"

# What opens a tag, a picture or a link's address, and the backslashes that would undo its escape.
_ACTIVE = re.compile(r"\\(?=\\*[<\[(!\]])|<(?=[A-Za-z/!?])|(?<=!)\[|(?<=\])\(")


def reply_text(run: Run) -> str:
    result = run.result
    sources = [f"[{number}] {_quoted(citation)}" for number, citation in enumerate(result.citations, 1)]
    unsupported = f"Unsupported, as no quote holds it: {', '.join(result.unsupported)}"
    blocks = [
        headline(result),
        result.explanation,
        *_titled(SOURCES, sources),
        *_titled(CLOSEST, [f"- {_quoted(citation)}" for citation in result.closest]),
        *_titled(UNCONFIRMED, [f"- {statement}" for statement in result.unconfirmed]),
        unsupported if result.unsupported else "",
        *result.notes,
    ]
    return "\n\n".join(filter(None, blocks))


def reply_data(run: Run) -> dict[str, Any]:
    """The keys of `ask --json`, without the steps, whose drafts are unchecked."""
    return {"id": run.id, "model": run.request.model, **asdict(run.result)}


def inert_markdown(text: str) -> str:
    """Chat clients draw Markdown, and would fetch a picture that a quoted document names."""
    return _ACTIVE.sub(lambda found: f"\\{found[0]}", text)


def _titled(title: str, lines: Sequence[str]) -> list[str]:
    return [title, *lines] if lines else []


def _quoted(citation: Citation) -> str:
    return f"{place(citation)} ({citation.library}): “{citation.quote}”"
