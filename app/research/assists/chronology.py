"""Settles "which came first?" from the years in the model's thought.

A small model finds both years reliably, and then picks between them little better than by chance.
"""

import re

from knowledge_base.text import split_sentences

_EARLIER = re.compile(r"\b(?:first|earli(?:er|est)|old(?:er|est))\b")
_LATER = re.compile(r"\b(?:last|lat(?:er|est)|young(?:er|est)|new(?:er|est)|(?:more|most) recent(?:ly)?)\b")
# Who "died younger" is not told by one year for each.
_AGE_AT_AN_EVENT = re.compile(r"\b\w+ed (?:young|old)er\b|\b(?:young|old)er (?:when|at)\b")
_DATED = re.compile(
    r"(?P<subject>.+?)(?:: | (?:was|were|is|came|began|died|\w+ed)\b\D*(?:\b\d\d?\b\D*)?)(?P<year>\d{4})\D*"
)


def chronological_choice(question: str, thought: str, read: str) -> str | None:
    """The option that the question asks for, if the thought dates two of them with years that were read."""
    earlier, later = _EARLIER.search(question), _LATER.search(question)
    years: dict[str, int] = {}
    for match in filter(None, map(_DATED.fullmatch, split_sentences(thought))):
        subject = match["subject"].strip('"“”')
        option = next((name for name in (subject, subject.removeprefix("The ")) if name in question), None)
        if option and match["year"] in read:
            years.setdefault(option, int(match["year"]))
    if (
        _AGE_AT_AN_EVENT.search(question)
        or bool(earlier) == bool(later)
        or len(set(years.values())) != 2
        or len(years) != 2
    ):
        return None
    return (min if earlier else max)(years, key=years.__getitem__)
