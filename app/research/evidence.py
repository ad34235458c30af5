"""All that the model has been shown: sentences, table rows, calculations and tools' results."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from app.agent.messages import Model
from app.agent.runs import TableQuery
from app.research.dates import in_words
from app.research.excerpts import Excerpt
from app.research.sentences import Sentence
from app.research.shelf import Shelf
from grammars.actions import one_line
from knowledge_base.text import storable

CALCULATED = "Calculated for this request:"

_BRACKETS = str.maketrans("[]", "()")
_LONGEST_LABEL = 160


@dataclass(frozen=True)
class Calculation:
    """Computed by code."""

    text: str  # ends in " = " and the value
    inputs: tuple[Sentence, ...]
    remark: str  # for the user
    query: TableQuery | None = None  # where it ran over a table

    @property
    def value(self) -> str:
        return self.text.rpartition(" = ")[2]


class Evidence:
    """Its text grows at its end, so that the model need not read a part of it twice."""

    def __init__(self, shelf: Shelf, model: Model, room: int) -> None:
        """`room` is in the model's tokens."""
        self.shelf = shelf
        self.is_full = False  # something was left out for want of room in the context
        self._model, self.room = model, room
        self._steps: list[list[Excerpt] | Calculation] = []

    @property
    def text(self) -> str:
        blocks, shown = [], set[Sentence]()
        for step in self._steps:
            if isinstance(step, Calculation):
                blocks.append(f"{CALCULATED}\n{inert(step.text)}")
            else:
                blocks.append(self._written(step, shown))
                shown.update(sentence for excerpt in step for sentence in excerpt.sentences)
        return "\n\n".join(filter(None, blocks))

    @property
    def excerpts(self) -> list[Excerpt]:
        """Each step's best first."""
        return [excerpt for step in self._steps if isinstance(step, list) for excerpt in step]

    @property
    def calculations(self) -> list[Calculation]:
        return [step for step in self._steps if isinstance(step, Calculation)]

    @property
    def sentences(self) -> list[Sentence]:
        return list(dict.fromkeys(sentence for excerpt in self.excerpts for sentence in excerpt.sentences))

    def fitting(self, excerpts: Iterable[Excerpt], budget: int) -> list[Excerpt]:
        """The first that is new, and as many others as fit in so many tokens."""
        chosen, shown = list[Excerpt](), set(self.sentences)
        for excerpt in self.shelf.unplanted(excerpts):
            is_new = not shown.issuperset(excerpt.sentences)
            if is_new and (
                not chosen or self._model.count(self._written([*chosen, excerpt], shown)) <= budget
            ):
                chosen.append(excerpt)
        return chosen

    def show(self, excerpts: Sequence[Excerpt]) -> str:
        """Add them, the best first, and give the text that the model gets of them."""
        kept, shown = self.shelf.unplanted(excerpts), set(self.sentences)
        while kept and self._model.count(f"{self.text}\n\n{self._written(kept, shown)}") > self.room:
            self.is_full = True
            kept.pop()
        self._steps.append(kept)
        return self._written(kept, shown)

    def add_calculation(self, calculation: Calculation) -> str:
        self._steps.append(calculation)
        return inert(calculation.text)

    def withhold(self, planted: set[Sentence]) -> None:
        self.shelf.planted |= planted
        sound = (step for step in self._steps if isinstance(step, list) or planted.isdisjoint(step.inputs))
        self._steps = [self.shelf.unplanted(step) if isinstance(step, list) else step for step in sound]

    def label(self, sentence: Sentence) -> str:
        """The document's title, with its folder and its date."""
        article = self.shelf.articles[sentence.article]
        facts = [article.folder, in_words(sentence.written) if sentence.written else article.date]
        facts = [fact for fact in facts if fact not in article.title]
        return inert(article.title + (f" ({', '.join(facts)})" if facts else ""))[:_LONGEST_LABEL]

    def _written(self, excerpts: Sequence[Excerpt], shown: set[Sentence]) -> str:
        """Article by article, each in reading order under its title and headings."""
        new = [one for excerpt in excerpts for one in excerpt.sentences if one not in shown]
        articles = list(dict.fromkeys(sentence.article for sentence in new))
        # Dated documents trade places so that the latest word comes last.
        dates = {sentence.article: sentence.written for sentence in new if sentence.written}
        in_time = iter(sorted(dates, key=dates.__getitem__))
        articles = [next(in_time) if key in dates else key for key in articles]
        ordered = sorted(set(new), key=lambda one: (articles.index(one.article), one.position))
        return "\n\n".join(self._article(list(own)) for _, own in groupby(ordered, lambda one: one.article))

    def _article(self, sentences: Sequence[Sentence]) -> str:
        lines = [f"# {self.label(sentences[0])}"]
        for heading, section in groupby(sentences, lambda sentence: sentence.heading):
            if heading and heading != sentences[0].title:
                lines.append(f"## {inert(heading)[:_LONGEST_LABEL]}")
            for _, line in groupby(section, lambda sentence: sentence.line):
                lines.append(inert(" ".join(sentence.shown for sentence in line)).lstrip("# "))
        return "\n".join(lines)


def inert(text: str) -> str:
    """One line, of which no part can pass for a citation or an action."""
    return one_line(storable(text)).translate(_BRACKETS)
