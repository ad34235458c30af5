"""Makes the jobs of a report, and keeps what each has yielded."""

from collections.abc import Generator, Hashable, Sequence
from dataclasses import replace
from functools import partial

from app.agent.events import Event
from app.agent.loop import Agent
from app.agent.registry import Resources
from app.agent.runs import Result
from app.agent.task import Attempt
from app.errors import FootnoteError
from app.research.actions.search import BEARS_FROM, search
from app.research.check.names import missing_names
from app.research.check.support import Checker
from app.research.check.verdict import is_checked
from app.research.documents import exact_titles
from app.research.inquiry import Inquiry
from app.research.reports.chronology import can_be_dated, moment_of, moments
from app.research.reports.findings import Job, Note, Yield
from app.research.reports.plan import as_name
from app.research.reports.reading import Noting, choose, distinct, pieces
from app.research.results import quoted
from app.research.sentences import Sentence, size
from app.research.shelf import Shelf
from app.research.understanding import Kind, Understanding

Working = Generator[Event, None, Yield]

_PIECE = 2400  # bytes
_WRITING_COST, _QUESTION_COST, _CHOOSING_COST = 900, 2600, 350
_MOST_ITEMS = 16  # from one piece
_STEPS_FOR_A_QUESTION = 5
_APPARATUS = frozenset(
    {"references", "notes", "see also", "external links", "further reading", "bibliography"}
)


class Jobs:
    def __init__(self, agent: Agent, resources: Resources) -> None:
        self._agent, self._resources, self._request = agent, resources, agent.run.request
        self._checker = Checker(resources.entailment)
        self.shelf = Shelf(resources.collection(), self._request.options, self._request.documents)
        self.done: dict[Hashable, Yield] = {}

    def titles(self, names: Sequence[str]) -> list[str]:
        """The documents that a plan's names stand for."""
        collection, titles = self.shelf.collection, []
        for name in names:
            if name.endswith("/") and not collection.read(name):
                if not (held := collection.titles_in(name.removesuffix("/"))):
                    raise FootnoteError(f"No document is in a folder named “{name}”. Change the plan.")
                titles += held
            else:
                spelt_alike = (one for one in collection.suggest(name) if as_name(one) == name)
                titles += exact_titles(
                    collection, [name if collection.read(name) else next(spelt_alike, name)]
                )
        return list(dict.fromkeys(titles))

    def sentences(self, title: str) -> list[Sentence]:
        own = self.shelf.sentences(title, "")
        return [s for s in own if self.shelf.is_document(s.library) or s.heading.casefold() not in _APPARATUS]

    def summarising(self, title: str) -> list[Job]:
        """A short document gets more notes for its length. Small pieces spread them over it."""
        is_short = size(sentences := self.sentences(title)) <= 2 * _PIECE
        own = list(pieces(sentences, _PIECE // 2 if is_short else _PIECE))
        counts = [2 + size(piece) // (260 if is_short else 900) for piece in own]
        wishes = [f"the {count} main points" for count in counts]
        return [self._noting(*job) for job in zip(own, wishes, counts, strict=True)]

    def listing(self, title: str, topic: str) -> list[Job]:
        return [self._noting(piece, topic, _MOST_ITEMS) for piece in pieces(self.sentences(title), _PIECE)]

    def dating(self, title: str, topic: str) -> list[Job]:
        own = self.sentences(title)
        dated = [one for one in own if can_be_dated(one, self.shelf.articles[one.article])]
        most = 5 if size(dated) > 2 * _PIECE else 10
        jobs = (self._noting(piece, f"events of {topic}", most, True) for piece in pieces(dated, _PIECE))
        return [replace(job, is_skimming=len(dated) < len(own)) for job in jobs]

    def gleaning(self, topic: str, wish: str, read: Sequence[str], is_dated: bool) -> Job:
        """One search of the documents that were not read."""

        def glean() -> Working:
            matches = search(self.shelf, topic, seen=())
            bearing = (one.excerpt for one in matches if one.bearing >= BEARS_FROM)
            unread = [s for one in bearing for s in one.sentences if s.title not in read]
            found = next(pieces(list(dict.fromkeys(unread)), _PIECE), [])
            found = [one for one in found if not missing_names(f"of {topic}", one.in_place)]
            found = [
                one for one in found if not is_dated or can_be_dated(one, self.shelf.articles[one.article])
            ]
            return (yield from self._note(found, wish, _MOST_ITEMS, is_dated)) if found else Yield()

        return Job(("glean", wish, *read), _QUESTION_COST, glean)

    def asking(
        self,
        question: str,
        after: Sequence[Job] = (),
        documents: Sequence[str] = (),
        kind: Kind = "explanation",
    ) -> Job:
        """What the jobs `after` which it comes have cited is not shown again."""

        def ask() -> Working:
            request = replace(self._request, can_ask=False, max_steps=_STEPS_FOR_A_QUESTION)
            request = replace(request, documents=tuple(documents) or request.documents)
            inquiry = Inquiry(
                Understanding(question, kind), request, Attempt(), self._resources, self._agent.policy.model
            )
            inquiry.pass_over([one for reply in self.replies(after) for one in reply.citations])
            reply = yield from self._agent.solve(inquiry, request.max_steps)
            return Yield((), reply, reply.unconfirmed, reply.checked or not reply.citations)

        return Job(("ask", question, *documents), _QUESTION_COST, ask)

    def choosing(self, jobs: Sequence[Job], most: int, subject: str) -> Job:
        def pick() -> Working:
            return Yield(tuple((yield from choose(self._agent, self.notes(jobs), most, subject))))

        return Job(("choose", most, *(job.key for job in jobs)), _CHOOSING_COST * len(jobs), pick)

    def notes(self, jobs: Sequence[Job]) -> list[Note]:
        return distinct([note for job in jobs if job.key in self.done for note in self.done[job.key].notes])

    def replies(self, jobs: Sequence[Job]) -> list[Result]:
        return [reply for job in jobs if job.key in self.done and (reply := self.done[job.key].reply)]

    def _noting(self, piece: Sequence[Sentence], wish: str, most: int, is_dated: bool = False) -> Job:
        key = ("note", wish, *piece[0].article, piece[0].position)
        return Job(
            key, size(piece) + _WRITING_COST, partial(self._note, piece, wish, most, is_dated), piece[0].title
        )

    def _note(self, piece: Sequence[Sentence], wish: str, most: int, is_dated: bool) -> Working:
        task = Noting(piece, wish, most, self.shelf, self._checker, self._agent.policy.model)
        yield from self._agent.solve(task)
        notes = []
        for finding in task.noted:
            text, used = finding.draft.text, finding.support.sources
            dated = (
                moment_of(text, s, self.shelf.sentences(*s.article), self.shelf.articles[s.article])
                for s in used
            )
            when = next(filter(None, dated), None) if is_dated else None
            if when and not moments(text) and not self.shelf.articles[used[-1].article].date:
                text = quoted(used[-1])  # the date may belong to a part that the note left out
            if (citations := tuple(filter(None, map(self.shelf.citation, used)))) and (when or not is_dated):
                notes.append(Note(text, citations, when))
        return Yield(tuple(notes), is_checked=not task.noted or is_checked(task.noted))
