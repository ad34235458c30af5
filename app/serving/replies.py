"""A run's result for another program: as text with its sources, and as data."""

import re
from dataclasses import asdict, replace
from pathlib import PurePath
from typing import Any

from app.agent.runs import Citation, Run
from app.export import CHECKED, CLOSEST, UNCONFIRMED, asides, headline, place, problems

SOURCES = "Sources"

# What opens a tag, a picture or a link's address, and the backslashes that would undo its escape.
_ACTIVE = re.compile(r"\\(?=\\*[<\[(!\]])|<(?=[A-Za-z/!?])|(?<=!)\[|(?<=\])\(")


def reply_text(run: Run) -> str:
    result = run.result
    blocks = [headline(result), result.explanation, f"{SOURCES}:" * bool(result.citations)]
    for number, citation in enumerate(result.citations, 1):
        blocks.append(f"[{number}] {place(citation)} ({citation.library}): “{citation.quote}”")
    for heading, texts in asides(result).items():
        blocks += [f"{heading}:", "\n".join(f"- {text}" for text in texts)]
    warnings = [problem.with_command for problem in problems(result)]
    return "\n\n".join(filter(None, [*blocks, *warnings, CHECKED * result.checked]))


def without_sources(text: str) -> str:
    """A reply's own words, from the text that `reply_text` made of it."""
    for heading in (SOURCES, UNCONFIRMED, CLOSEST):
        text = text.partition(f"\n\n{heading}:")[0]
    return text


def reply_data(run: Run) -> dict[str, Any]:
    """The keys of `ask --json`, without the steps, whose drafts are unchecked."""
    result = run.result
    shared = replace(
        result, citations=_without_paths(result.citations), closest=_without_paths(result.closest)
    )
    return {"id": run.id, "model": PurePath(run.request.model).name, **asdict(shared)}


def _without_paths(citations: tuple[Citation, ...]) -> tuple[Citation, ...]:
    """Where a file lies tells the user's name and folders."""
    return tuple(
        one if one.url.lower().startswith(("http://", "https://")) else replace(one, url="")
        for one in citations
    )


def inert_markdown(text: str) -> str:
    """Chat clients draw Markdown, and would fetch a picture that a quoted document names."""
    return _ACTIVE.sub(lambda found: f"\\{found[0]}", text)
