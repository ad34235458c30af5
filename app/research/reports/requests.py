"""The request for a summary, as the terminal and the window make it."""

from collections.abc import Sequence

from app.agent.runs import Request

_MOST_TITLES_NAMED = 3
_LONGEST_TITLE = 200


def summary_request(titles: Sequence[str]) -> Request:
    titles = list(dict.fromkeys(titles))
    named = "; ".join(title[:_LONGEST_TITLE] for title in titles[:_MOST_TITLES_NAMED])
    others = f", and {len(titles) - _MOST_TITLES_NAMED} more" * (len(titles) > _MOST_TITLES_NAMED)
    return Request(f"Summarise {named}{others}", "summary", documents=tuple(titles))
