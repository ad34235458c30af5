"""Measures how pieces of evidence bear on a statement: its figures, its names, and entailment."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from itertools import groupby
from typing import TYPE_CHECKING

from app.research.check.figures import figures_for, missing_figures, with_bounds_in_words
from app.research.check.names import missing_names
from app.research.check.verdict import Support
from app.research.dates import in_words
from app.research.evidence import Calculation
from app.research.sentences import Sentence
from app.research.shelf import Shelf
from knowledge_base.neural.entailment import Chances
from knowledge_base.text import fold
from knowledge_base.text.language import is_foreign

if TYPE_CHECKING:
    from knowledge_base.neural.entailment import Entailment

THE_SAME_WORDS = Chances(1.0, 0.0, 0.0)


class Checker:
    def __init__(self, entailment: Callable[[bool], "Entailment | None"], in_english: bool = True) -> None:
        """`in_english` tells of the user's language, which a short statement may not show."""
        self._entailment, self.in_english = entailment, in_english
        self._judged: dict[tuple[str, str], Chances] = {}

    def chances(self, premise: str, statement: str) -> Chances | None:
        """None where the checker for their languages is not installed."""
        pair = with_bounds_in_words(premise), with_bounds_in_words(statement)
        if pair not in self._judged:
            if not (model := self._entailment(self._is_foreign(statement) or is_foreign(premise))):
                return None
            self._judged[pair] = model.judge(*pair)
        return self._judged[pair]

    def measure(
        self,
        statement: str,
        shelf: Shelf,
        sources: Sequence[Sentence],
        calculations: Sequence[Calculation] = (),
        request: str = "",
        own_facts: str = "",
        given: str = "",
    ) -> Support:
        """The `calculations` were made for the `request`. The user's `own_facts` count beside the sources."""
        support = self.exact(statement, shelf, sources, calculations, f"{request} {given}")
        results = (f"{one.text}. {request} {_as_stated(one, statement)}." for one in calculations)
        text = " ".join(filter(None, [premise(sources), own_facts, *results]))
        chances = self.chances(text, statement)
        if chances and any(fold(statement).strip() == fold(one.shown) for one in sources):
            chances = THE_SAME_WORDS
        return replace(support, chances=chances, needs_own_facts=bool(own_facts))

    def exact(
        self,
        statement: str,
        shelf: Shelf,
        sources: Sequence[Sentence],
        calculations: Sequence[Calculation] = (),
        given: str = "",
    ) -> Support:
        """The tests that need no model. The figures and names of the `given` text need no quote."""
        quotes = Support(tuple(sources), tuple(calculations)).quotes
        articles = [shelf.articles[key] for key in dict.fromkeys(one.article for one in quotes)]
        worked = " ".join(one.text for one in calculations)
        own = _on_its_subject(statement, quotes, shelf)
        figures = missing_figures(
            statement,
            " ".join([premise(own), worked, given, *(f"{one.folder} {one.date}" for one in articles)]),
            " ".join(one.value for one in calculations),
        )
        # A document names its parties once, far from the clause. Other languages spell names otherwise.
        whole = " ".join([worked, given, *(f"{one.title} {one.folder} {one.text}" for one in articles)])
        names = [] if self._is_foreign(statement) else missing_names(statement, f"{premise(quotes)} {whole}")
        return Support(tuple(sources), tuple(calculations), tuple(figures), tuple(names))

    def _is_foreign(self, statement: str) -> bool:
        return not self.in_english or is_foreign(statement)


def premise(sources: Sequence[Sentence]) -> str:
    """The quotes in reading order, each under its title, date and heading, which say what they are about."""
    # Told of a change before the thing that it changed, the entailment model sees a contradiction.
    oldest_first = sorted(sources, key=lambda source: source.written or date.min)
    articles = list(dict.fromkeys(source.article for source in oldest_first))
    ordered = sorted(set(sources), key=lambda source: (articles.index(source.article), source.position))
    return " ".join(
        f"{place}: " + " ".join(one.shown for one in group) for place, group in groupby(ordered, _dated_place)
    )


def _on_its_subject(statement: str, quotes: Sequence[Sentence], shelf: Shelf) -> Sequence[Sentence]:
    """Where it names one document's subject, another that never mentions that lends it no figure."""
    documents = {one.article: shelf.articles[one.article] for one in quotes if shelf.is_document(one.library)}
    if len(documents) < 2:
        return quotes
    titles = " ".join(one.title for one in documents.values())
    subjects = set(missing_names(statement, "")) - set(missing_names(statement, titles))
    wholes = {key: f"{one.title} {one.folder} {one.text}" for key, one in documents.items()}
    others = {
        key for key, whole in wholes.items() if subjects and subjects <= set(missing_names(statement, whole))
    }
    return [one for one in quotes if one.article not in others]


def _dated_place(source: Sentence) -> str:
    return f"{source.place} ({in_words(source.written)})" if source.written else source.place


def _as_stated(calculation: Calculation, statement: str) -> str:
    """The entailment model does not know that 1660 is £1,660. The test of figures does."""
    return next(iter(figures_for(statement, calculation.value)), calculation.value)
