"""A drafted text: the marks that it keeps, and the form in which it is copied."""

import re
from collections.abc import Callable

from app.agent.runs import Result
from app.export.reply_layout import DOUBT, as_html, rows_closed, stanzas

_NUMBER = re.compile(r"[ \t]*\[(\d{1,5})\]")
_MEANINGS = {
    "unsupported": "No source bears this out. Check it before you use it.",
    "contradicted": "A source contradicts this. Check it before you use it.",
}


def doubts(result: Result) -> list[str]:
    """What each [?] in a draft means."""
    count = result.explanation.count(DOUBT) if result.is_draft else 0
    failed = [_MEANINGS[one.verdict] for one in result.statements if one.verdict in _MEANINGS]
    return failed if len(failed) == count else [_MEANINGS["unsupported"]] * count


def to_paste(result: Result) -> str:
    """Without the numbers of its citations. Each [?] stays, so no doubtful fact is passed on unmarked."""
    text = "\n".join(map(rows_closed, result.explanation.splitlines()))
    return _NUMBER.sub(lambda found: "" if 0 < int(found[1]) <= len(result.citations) else found[0], text)


def draft_as_html(text: str, link: Callable[[int], str | None]) -> str:
    """As `as_html`, with a gap only where the draft has a blank line."""
    opening = '<p dir="auto">'
    html = "".join(as_html(part, link).replace(f"</p>{opening}", "<br>") for part in stanzas(text))
    return html.replace(opening, '<p dir="auto" style="margin-top: 0; margin-bottom: 12px">')
