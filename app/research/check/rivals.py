"""Finds a sentence of another version, an amendment or a later meeting that disputes a statement."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from app.research.check.amendments import replaced_value, restates
from app.research.check.exact import missing_quantities
from app.research.dates import first_date
from app.research.results import without_marks
from app.research.selection import Sentence
from app.research.shelf import Shelf
from app.research.terms import numbers


@dataclass(frozen=True)
class Rival:
    sentence: Sentence
    against: Sentence
    is_earlier: bool | None  # None where the documents do not tell

    @property
    def remark(self) -> str:
        when = {True: "An earlier", False: "A later", None: "Another"}[self.is_earlier]
        return f"{when} document, {self.sentence.title}, says: “{without_marks(self.sentence.shown)}”"


def rival_of(statement: str, cited: Sequence[Sentence], sources: Shelf) -> Rival | None:
    for own, other in product(cited, sources.shown):
        if other in cited or not sources.is_document(other.library):
            continue
        if (old := replaced_value(own, other)) and old in statement:
            return Rival(other, own, is_earlier=False)
        stated = " ".join(set(numbers(statement)) & set(numbers(own.text)))
        is_same_fact = restates(other, own) and not (_dates_itself(own) and _dates_itself(other))
        if is_same_fact and missing_quantities(stated, other.text):
            ours, theirs = own.written, other.written
            return Rival(other, own, theirs < ours if ours and theirs and ours != theirs else None)
    return None


def _dates_itself(sentence: Sentence) -> bool:
    """Two documents do not disagree by being made on different days."""
    is_dated = sentence.written is not None and first_date(sentence.text) == sentence.written
    return is_dated and bool(re.match(r"This \w+ is (made|dated)", sentence.text))
