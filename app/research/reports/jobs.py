"""Makes the jobs of a report, and keeps what each has written."""

from collections.abc import Callable, Generator, Hashable, Sequence
from dataclasses import dataclass, field, replace

from app.agent.events import Event
from app.agent.loop import Agent
from app.agent.registry import Resources
from app.agent.runs import Result
from app.agent.task import Attempt
from app.errors import FootnoteError
from app.research.check.support import Checker
from app.research.documents import exact_titles
from app.research.inquiry import Inquiry
from app.research.reports.chronology import Moment, can_be_dated, moment_of
from app.research.reports.matter import on_the_matter
from app.research.reports.pieces import LARGEST, Piece, pieces_of, points_for, size_for_a_summary
from app.research.reports.plan import Document, as_name
from app.research.reports.reading import LONGEST_REPLY, Desk, Notes, Reading, Wish
from app.research.reports.screening import Screen
from app.research.results import answered
from app.research.sentences import Sentence, size
from app.research.shelf import Shelf
from app.research.understanding import Kind, Understanding
from knowledge_base.text.language import main_language

_PIECE = 2400  # bytes, for a list, a timeline or a comparison
_COST_OF_A_POINT, _COST_OF_A_QUESTION = 450, 2600  # the bytes that take as long to read
_MOST_ITEMS, _MOST_EVENTS, _MOST_IN_A_CELL, _MOST_IN_BRIEF = 16, 8, 3, 5  # from one piece
_MOST_OWN_HEADINGS = 3
_ROOM_FOR_THE_BRIEFING = 600  # tokens
_STEPS_FOR_A_QUESTION = 5
_SEARCHED = 6  # documents, where a plan names none
ROWS_READ = 60  # a document with more is a sheet, which a query serves better than reading


@dataclass(frozen=True)
class Written:
    reply: Result
    notes: Notes = field(default_factory=Notes)
    dates: tuple[Moment | None, ...] = ()  # in a timeline, one for each of the reply's statements


Show = Callable[[Written], Event]  # makes the event that tells of a job's text so far
Working = Generator[Event, None, Written]


@dataclass(frozen=True)
class Job:
    """Work that is done once, whichever parts and versions of the plan want it."""

    key: Hashable
    cost: int  # about the bytes of text that take as long to read
    do: Callable[[Show], Working]
    piece: Piece = ()  # that it reads


class Jobs:
    def __init__(
        self, agent: Agent, resources: Resources, language: str, chosen: Sequence[Document] = ()
    ) -> None:
        """With no `language`, each document's own is used. The `chosen` go before their namesakes."""
        self._agent, self._resources, self._request = agent, resources, agent.run.request
        self._language, self._model = language, agent.policy.model
        self._chosen = {as_name(title): (title, library) for title, library in chosen}
        self._desks: dict[str, Desk] = {}
        self.shelf = Shelf(resources.collection(), self._request.options, self._request.documents)
        self._screen = Screen(self.shelf, self._model, Checker(resources.entailment))
        self.done: dict[Hashable, Written] = {}
        self.under_way: dict[Hashable, Written] = {}

    def written(self, jobs: Sequence[Job]) -> list[Written]:
        return [one for job in jobs if (one := self.done.get(job.key) or self.under_way.get(job.key))]

    def documents(self, names: Sequence[str]) -> list[Document]:
        """Those that a plan's names stand for."""
        return list(dict.fromkeys(document for name in names for document in self._named(name)))

    def document(self, name: str) -> Document | None:
        collection = self.shelf.collection
        spelt_alike = (one for one in collection.suggest(name) if as_name(one) == name)
        if name in self._chosen:
            article = collection.read(*self._chosen[name])
            return (article.title, article.library) if article else None
        return collection.locate(name) or collection.locate(next(spelt_alike, name))

    def found_for(self, topic: str) -> list[Document]:
        """Of an encyclopedia only the best article, since each takes many minutes."""
        hits = self.shelf.hits(topic, _SEARCHED, follow_links=False)
        own = [hit for hit in hits if self.shelf.is_document(hit.library)]
        return [(hit.title, hit.library) for hit in own or hits[:1]]

    def sentences(self, document: Document) -> list[Sentence]:
        """Of a sheet only its first rows."""
        every = self.shelf.sentences(*document)
        unread = set([one for one in every if one.is_row][ROWS_READ:]) if self.is_a_sheet(document) else ()
        return [one for one in every if one not in unread]

    def is_a_sheet(self, document: Document) -> bool:
        every = self.shelf.sentences(*document)
        return sum(one.is_row for one in every) > max(ROWS_READ, 0.9 * len(every))

    def summarising(self, document: Document) -> list[Job]:
        length = size(sentences := self.sentences(document))
        pieces = self._pieces(sentences, size_for_a_summary(length))
        jobs = []
        for piece in pieces:
            most = max(2, round(points_for(length) * size(piece) / length))
            wants_heading = len(pieces) > 1 and not has_own_headings(piece)
            jobs.append(self._reading(piece, Wish("summary", most, wants_heading=wants_heading)))
        return jobs

    def condensing(self, jobs: Sequence[Job]) -> Job:
        """A few points on the whole, from the sentences that the points on its pieces cite."""

        def condense(show: Show) -> Working:
            written = self.written(jobs)
            while len(written) > 1:
                cited = {source for one in written for source in one.notes.cited}
                pieces = self._pieces(sorted(cited, key=lambda source: source.position), LARGEST)
                # Each round must shrink, even where the points cite all that they were written from.
                pieces, written = pieces[: len(written) - 1], []
                for piece in pieces:
                    written.append(
                        (yield from self._reading(piece, Wish("summary", _MOST_IN_BRIEF)).do(show))
                    )
            return written[0] if written else Written(Result("not_found"))

        return Job(("condense", *(job.key for job in jobs)), sum(job.cost for job in jobs) // 6, condense)

    def listing(self, document: Document, topic: str) -> list[Job]:
        if self.is_a_sheet(document):
            return [self.asking(f"List {topic}", "list", document)]
        pieces = self._pieces(self.sentences(document), _PIECE)
        return [self._reading(piece, Wish("list", _MOST_ITEMS, topic)) for piece in pieces]

    def dating(self, documents: Sequence[Document], topic: str) -> list[Job]:
        dated = (
            [one for one in self.sentences(document) if can_be_dated(one, self.shelf.articles[one.article])]
            for document in documents
        )
        return [
            self._reading(piece, Wish("timeline", min(len(piece), _MOST_EVENTS)))
            for text in on_the_matter(self.shelf, topic, dated)
            for piece in self._pieces(text, _PIECE)
        ]

    def comparing(self, subject: str, aspect: str) -> Job:
        """A short document is read whole, once for all its aspects. Anything else is searched."""
        document = self.document(subject)
        if document and len(pieces := self._pieces(self.sentences(document), _PIECE)) == 1:
            return self._reading(pieces[0], Wish("aspect", _MOST_IN_A_CELL, aspect))
        return self.asking(f"What is the {aspect} of {subject}?", "fact", document)

    def asking(
        self, question: str, kind: Kind, document: Document | None = None, after: Sequence[Job] = ()
    ) -> Job:
        """What the jobs `after` which it comes have cited is not shown again."""

        def ask(show: Show) -> Working:
            documents = document[:1] if document else self._request.documents
            request = replace(
                self._request, can_ask=False, max_steps=_STEPS_FOR_A_QUESTION, documents=documents
            )
            understanding = Understanding(question, kind, language=self._language or "en")
            inquiry = Inquiry(understanding, request, Attempt(), self._resources, self._model)
            inquiry.pass_over([one for own in self.written(after) for one in own.reply.citations])
            return Written((yield from self._agent.solve(inquiry, request.max_steps)))

        return Job(("ask", question, document), _COST_OF_A_QUESTION, ask)

    def _named(self, name: str) -> list[Document]:
        collection = self.shelf.collection
        if name.endswith("/") and (held := collection.titles_in(name.removesuffix("/"))):
            return list(filter(None, map(collection.locate, held)))
        if document := self.document(name):
            return [document]
        if name.endswith("/"):
            raise FootnoteError(f"No document is in a folder named “{name}”. Change the plan.")
        return list(filter(None, map(collection.locate, exact_titles(collection, [name]))))

    def _pieces(self, sentences: Sequence[Sentence], target: int) -> list[Piece]:
        room = self._model.context_size - _ROOM_FOR_THE_BRIEFING - LONGEST_REPLY

        def fits(piece: Piece) -> bool:
            headings = dict.fromkeys(one.heading for one in piece)
            return self._model.count("\n## ".join(headings) + "\n".join(one.shown for one in piece)) <= room

        return pieces_of(sentences, target, fits)

    def _reading(self, piece: Piece, wish: Wish) -> Job:
        def read(show: Show) -> Working:
            task = Reading(self._desk(piece), piece, wish, lambda notes: show(self._from(notes, wish)))
            yield from self._agent.solve(task)
            return self._from(task.notes, wish)

        cost = size(piece) + _COST_OF_A_POINT * min(wish.most, _MOST_IN_BRIEF)
        return Job((wish, piece), cost, read, piece)

    def _desk(self, piece: Piece) -> Desk:
        language = self._language or main_language(one.text for one in piece)
        if language not in self._desks:
            checker = Checker(self._resources.entailment, language == "en")
            self._desks[language] = Desk(self.shelf, self._model, checker, self._screen, language)
        return self._desks[language]

    def _from(self, notes: Notes, wish: Wish) -> Written:
        dates = [moment_of(one, self.shelf) for one in notes.findings if wish.purpose == "timeline"]
        return Written(answered(self.shelf, None, notes.findings), notes, tuple(dates))


def chapter_of(sentence: Sentence) -> str:
    """Its outermost heading."""
    return next((one for one in sentence.heading.split(": ") if one != sentence.title), "")


def has_own_headings(piece: Piece) -> bool:
    """Not if they are so many that each would stand over a single statement."""
    return 0 < len(set(filter(None, map(chapter_of, piece)))) <= _MOST_OWN_HEADINGS
