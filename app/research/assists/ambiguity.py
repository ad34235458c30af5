"""Notices a name with several meanings that the rest of the request does not settle."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from app.research.assists.wording import subject_of
from app.research.terms import names, stems

if TYPE_CHECKING:
    from knowledge_base.collection import Collection

_MAX_MEANINGS = 5


@dataclass(frozen=True)
class Ambiguity:
    name: str
    meanings: tuple[str, ...]

    @property
    def question(self) -> str:
        return f"Which {self.name} do you mean: {', '.join(self.meanings[:-1])} or {self.meanings[-1]}?"

    def resolve(self, text: str, reply: str) -> str:
        """The request with the meaning that the reply picks, or else with the reply itself."""
        wanted = stems(reply) - stems(self.name)
        picked = [meaning for meaning in self.meanings if wanted & stems(meaning)]
        meaning = picked[0] if len(picked) == 1 else f"{self.name} ({reply})"
        return re.sub(re.escape(self.name), lambda _: meaning, text, count=1, flags=re.IGNORECASE)


def find_ambiguity(text: str, collection: "Collection") -> Ambiguity | None:
    subject = subject_of(text)
    found = names(subject) or [subject]
    if len(found) != 1 or len(meanings := collection.meanings(found[0])[:_MAX_MEANINGS]) < 2:
        return None
    clues = stems(subject) - stems(found[0])
    articles = filter(None, map(collection.read, meanings))
    fits = sorted(len(clues & stems(f"{article.title} {article.text[:3000]}")) for article in articles)
    return Ambiguity(found[0], tuple(meanings)) if len(fits) > 1 and fits[-1] == fits[-2] else None
