"""A text's sentences, and the wording in which each can be judged alone.

That wording keeps all that the writer said. It only gains a name, or a list's lead-in, from the text before.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from app.agent.messages import Model
from app.research.dates import MONTHS
from app.research.results import without_marks
from app.research.review import questions
from app.research.sentences import is_a_row
from app.research.statements import statements_of
from app.research.terms import names
from knowledge_base.text import words

_FULL_STOP = re.compile(r"[.。।][\"'”’»“)]*$")
_LONGEST_FRAGMENT = 8  # words
_REMEMBERED, _SHOWN = 6, 3  # sentences


@dataclass(frozen=True)
class Claim:
    """A sentence that may be one."""

    text: str  # as it stands
    earlier: tuple[str, ...] = ()  # the few sentences before it
    lead_in: str = ""  # of its list
    is_item: bool = False  # of a list, or a table's row

    @property
    def wording(self) -> str:
        """Without markup. An item that is no sentence goes on from its lead-in."""
        own = _without_markup(self.text)
        is_whole = _FULL_STOP.search(own) and not own[:1].islower()
        return own if is_whole else f"{_without_markup(self.lead_in)} {own}".strip()

    @property
    def is_fragment(self) -> bool:
        """As a heading, a salutation or a short question is."""
        is_short = len(words(self.text)) <= _LONGEST_FRAGMENT
        return is_short and not self.is_item and not _FULL_STOP.search(self.wording)

    @property
    def states_a_figure(self) -> bool:
        return any(map(str.isdigit, self.wording)) and bool(self.is_item or _FULL_STOP.search(self.wording))

    @property
    def topic(self) -> str:
        """For a sentence that names nothing, the latest names before it."""
        if _proper_names(self.wording):
            return ""
        return " ".join(next(filter(None, map(_proper_names, reversed(self.earlier))), ()))

    @property
    def context(self) -> str:
        return " ".join(self.earlier[-_SHOWN:])


def claims_of(text: str) -> list[Claim]:
    claims: list[Claim] = []
    for draft in statements_of(text):
        earlier = tuple(_without_markup(one.text) for one in claims[-_REMEMBERED:])
        is_item = bool(draft.marker) and not draft.marker.startswith("#")
        lead_in = draft.lead_in if is_item and draft.lead_in.endswith(":") else ""
        claims.append(Claim(draft.text, earlier, lead_in, is_item or is_a_row(draft.text)))
    return claims


def standing_alone(claim: Claim, model: Model) -> str:
    """With a name after the pronoun that points back, as in "She (Marie Curie) was born in Warsaw"."""
    wording = claim.wording
    pronoun = questions.pronoun(model, wording) if claim.earlier else ""
    found = pronoun and re.search(rf"(?<![A-Za-z]){re.escape(pronoun)}(?![A-Za-z])", wording)
    if not found or not (subject := questions.subject(model, claim.context, wording, pronoun)):
        return wording
    return f"{wording[: found.end()]} ({subject}){wording[found.end() :]}"


def _proper_names(sentence: str) -> Sequence[str]:
    return [name for name in names(sentence) if name not in MONTHS]


def _without_markup(text: str) -> str:
    """A chatbot's answer has its own citation marks, and asterisks for emphasis."""
    return re.sub(r"\*\*|^\* ", "", without_marks(text)).strip()
