"""Finds a shown sentence that disagrees with a statement: another version's, an amendment's, or a later meeting's."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from app.tasks.research.tools.checking import Checker
from app.tasks.research.tools.dates import first_date
from app.tasks.research.tools.exact import missing_quantities
from app.tasks.research.tools.results import without_marks
from app.tasks.research.tools.selection import Sentence
from app.tasks.research.tools.sources import Sources
from app.tasks.research.tools.terms import amounts, numbers, stems

_SAME_WORDS = 0.7
_OPENING = 400  # characters, in which a document gives its date


@dataclass(frozen=True)
class Rival:
    sentence: Sentence
    against: tuple[Sentence, ...]
    is_earlier: bool | None  # None where the documents do not tell

    @property
    def remark(self) -> str:
        when = {True: "An earlier", False: "A later", None: "Another"}[self.is_earlier]
        return f"{when} document, {self.sentence.title}, says: “{without_marks(self.sentence.shown)}”"


def rival_of(statement: str, cited: Sequence[Sentence], sources: Sources, checker: Checker) -> Rival | None:
    for own in cited:
        for other in sources.shown:
            is_apart = other.article != own.article and other not in cited
            if is_apart and sources.is_document(other.library) and _disagrees(statement, own, other):
                ours, theirs = _dated(own, sources), _dated(other, sources)
                return Rival(other, (own,), theirs < ours if ours and theirs and ours != theirs else None)
    return None


def _disagrees(statement: str, own: Sentence, other: Sentence) -> bool:
    if not numbers(statement) or not _wording(own.title) & _wording(other.title):
        return False  # two contracts may differ without disagreeing
    if amounts(statement) & amounts(own.text) & amounts(other.text):
        return len(amounts(other.text) - amounts(own.text)) > 0  # it repeats the value to replace it
    ours, theirs = _wording(own.text), _wording(other.text)
    is_alike = len(ours & theirs) >= max(2, _SAME_WORDS * len(ours | theirs))
    return is_alike and bool(missing_quantities(statement, f"{other.in_place}")) and set(numbers(own.text)) != set(numbers(other.text))


def _wording(text: str) -> set[str]:
    return {stem for stem in stems(text) if not stem[0].isdigit()}


def _dated(sentence: Sentence, sources: Sources) -> date | None:
    article = sources.articles[sentence.article]
    return first_date(f"{article.title} {article.text[:_OPENING]} {article.date}")
