"""Each kind of part: the jobs that it needs, and its text from what those have written so far."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import groupby
from textwrap import shorten
from typing import NamedTuple

from app.agent.runs import Citation, Result, Statement
from app.research.reports.differences import changes
from app.research.reports.jobs import Job, Jobs, Written, chapter_of, has_own_headings
from app.research.reports.numbering import Numbering
from app.research.reports.plan import Document, Part
from app.research.results import without_marks
from app.research.sentences import Sentence
from app.system.progress import counted
from grammars.actions import one_line

_BRIEF_FROM = 12  # pieces, from which a summary is too long to be taken in at a glance


class _Point(NamedTuple):
    heading: str
    piece: int
    text: str


class Section(ABC):
    heading: str
    jobs: Sequence[Job] = ()
    compared: Sequence[str] = ()  # the titles of the documents that code read whole

    def __init__(self, work: Jobs) -> None:
        self.work = work

    @abstractmethod
    def lines(self, numbering: Numbering) -> list[str]: ...

    def gaps(self) -> list[str]:
        """What was looked for in vain."""
        return [self.heading] if self.is_finished and not self.lines(Numbering()) else []

    @property
    def is_finished(self) -> bool:
        return all(job.key in self.work.done for job in self.jobs)


def sections_for(plan: Sequence[Part], work: Jobs) -> list[list[Section]]:
    """Those of each part. Raises FootnoteError for a name that the libraries lack."""
    sections: list[list[Section]] = []
    questions: list[Job] = []
    for part in plan:
        match part.kind:
            case "Summarise":
                sections.append([Summary(work, one) for one in work.documents(part.names)])
            case "List":
                sections.append([Listing(work, part)])
            case "Timeline":
                sections.append([Timeline(work, part)])
            case "Compare":
                sections.append([Comparison(work, part)])
            case "Differences":
                sections.append(_differences(work, work.documents(part.names)))
            case _:
                questions.append(work.asking(part.topic, "explanation", after=tuple(questions)))
                sections.append([Answer(work, part.topic, questions[-1])])
    return sections


class Summary(Section):
    """A paragraph for each chapter or piece, under the document's heading or else the model's."""

    def __init__(self, work: Jobs, document: Document) -> None:
        super().__init__(work)
        self.heading = document[0]
        self._reading = work.summarising(document)
        self._brief = [work.condensing(self._reading)] * (len(self._reading) >= _BRIEF_FROM)
        self.jobs = [*self._reading, *self._brief]

    def lines(self, numbering: Numbering) -> list[str]:
        briefs = [self.work.done[job.key] for job in self._brief if job.key in self.work.done]
        points = [_Point("In brief", 0, text) for one in briefs for text in numbering.each_cited(one.reply)]
        for number, job in enumerate(self._reading, 1):
            for written in self.work.written([job]):
                points += self._points(number, job, written, numbering)
        lines = []
        for heading, own in groupby(points, lambda point: point.heading):
            lines += [f"### {_text(heading)}"] * (heading not in ("", self.heading))
            paragraphs = groupby(own, lambda point: point.piece)
            lines += [" ".join(point.text for point in paragraph) for _, paragraph in paragraphs]
        return lines

    def gaps(self) -> list[str]:
        return [f"any text in {self.heading}"] * (not self._reading)

    def silences(self) -> list[str]:
        """The pieces on which nothing was confirmed. The summary must not seem whole without them."""
        done = (job for job in self._reading if job.key in self.work.done)
        firsts = (job.piece[0] for job in done if not self.work.done[job.key].reply.citations)
        return [
            one.place
            + f", from “{shorten(one.shown, 50, placeholder='…')}”" * (one not in self.work.shelf.planted)
            for one in firsts
        ]

    def _points(self, number: int, job: Job, written: Written, numbering: Numbering) -> list[_Point]:
        pairs = zip(written.notes.findings, written.reply.statements, strict=True)
        cited = [
            (finding.support.quotes[0], statement) for finding, statement in pairs if statement.citations
        ]
        headings = dict.fromkeys(job.piece, "")
        if len(self._reading) > 1 and has_own_headings(job.piece):
            headings = {one: chapter_of(one) for one in job.piece}
            chapters = list(headings.values())
            cited.sort(key=lambda pair: chapters.index(headings[pair[0]]))
        elif len(self._reading) > 1:
            headings = dict.fromkeys(job.piece, written.notes.heading or f"Part {number}")
        return [
            _Point(headings[source], number, numbering.cited(one, written.reply)) for source, one in cited
        ]


class Listing(Section):
    def __init__(self, work: Jobs, part: Part) -> None:
        super().__init__(work)
        self.heading = _capitalised(part.topic)
        self._jobs = {one: work.listing(one, part.topic) for one in _in_order_of_time(work, part)}
        self.jobs = [job for own in self._jobs.values() for job in own]

    def lines(self, numbering: Numbering) -> list[str]:
        items = {
            document: [text for one in self.work.written(jobs) for text in numbering.each_cited(one.reply)]
            for document, jobs in self._jobs.items()
        }
        items = {document: own for document, own in items.items() if own}
        count = sum(map(len, items.values()))
        lines = [f"Found {counted(count, 'item')} in {counted(len(items), 'document')}."] * bool(count)
        for (title, _), own in items.items():
            lines += [f"### {_text(title)}"] * (len(items) > 1) + [f"- {text}" for text in own]
        return lines


class Timeline(Section):
    def __init__(self, work: Jobs, part: Part) -> None:
        super().__init__(work)
        self.heading = f"Timeline: {part.topic}"
        self.jobs = work.dating(_in_order_of_time(work, part), part.topic)

    def lines(self, numbering: Numbering) -> list[str]:
        events = [
            (when, statement, written.reply)
            for written in self.work.written(self.jobs)
            for when, statement in zip(written.dates, written.reply.statements, strict=True)
            if statement.citations
        ]
        events.sort(key=lambda event: (0, event[0]) if event[0] else (1,))
        rows = [[str(when or "No date"), numbering.cited(one, reply)] for when, one, reply in events]
        return _table(["Date", "Event"], rows) if rows else []


class Comparison(Section):
    def __init__(self, work: Jobs, part: Part) -> None:
        super().__init__(work)
        self.heading = _capitalised(f"{', '.join(part.names[:-1])} and {part.names[-1]} compared")
        self._part = part
        # Subject by subject, so that the model still holds a document when its next aspect is asked for.
        self._cells = {(name, one): work.comparing(name, one) for name in part.names for one in part.aspects}
        self.jobs = list(self._cells.values())

    def lines(self, numbering: Numbering) -> list[str]:
        def cell(name: str, aspect: str) -> str:
            texts = [numbering.cited(*pair) for pair in self._statements(name, aspect)]
            is_done = self._cells[name, aspect].key in self.work.done
            return " ".join(texts) or ("Not found" if is_done else "Not read yet")

        if not any(one.reply.citations for one in self.work.written(self.jobs)):
            return []
        names = self._part.names
        rows = [
            [_capitalised(aspect), *(cell(name, aspect) for name in names)] for aspect in self._part.aspects
        ]
        return _table(["", *map(_capitalised, names)], rows)

    def gaps(self) -> list[str]:
        return [
            f"{aspect} of {name}"
            for (name, aspect), job in self._cells.items()
            if job.key in self.work.done and not self._statements(name, aspect)
        ]

    def _statements(self, name: str, aspect: str) -> list[tuple[Statement, Result]]:
        """A model pads a cell with what belongs in another. So a quote stays where it was used soonest."""
        uses = [
            (at, row, statement, written.reply)
            for row in self._part.aspects
            for written in self.work.written([self._cells[name, row]])
            for at, statement in enumerate(one for one in written.reply.statements if one.citations)
        ]
        homes: dict[Citation, str] = {}
        kept = []
        for _, row, statement, reply in sorted(uses, key=lambda use: use[0]):
            rows = {homes.setdefault(reply.citations[at - 1], row) for at in statement.citations}
            if rows == {row} == {aspect}:
                kept.append((statement, reply))
        return kept


class Differences(Section):
    def __init__(self, work: Jobs, old: Sequence[Sentence], new: Sequence[Sentence]) -> None:
        super().__init__(work)
        self.compared = (old[0].title, new[0].title)
        self.heading = f"From {old[0].title} to {new[0].title}"
        self.changes = changes(old, new)

    def lines(self, numbering: Numbering) -> list[str]:
        def quoted(sentence: Sentence | None, absent: str) -> str:
            citation = sentence and self.work.shelf.citation(sentence)
            return f"{_text(citation.quote)} {numbering.marks([citation])}" if citation else absent

        if self.changes is None:
            return ["The two share too little text to be versions of one document, so each is summarised."]
        if not self.changes:
            return ["Their text is the same."]
        rows = [
            [
                _text(one.heading if (one := change.new or change.old) else ""),
                quoted(change.old, "(added)"),
                quoted(change.new, "(removed)"),
            ]
            for change in self.changes
        ]
        skipped = 0 if any(row[0] for row in rows) else 1
        header = ["Section", *map(_text, self.compared)]
        count = f"Found {counted(len(rows), 'difference')}. All other sentences are the same in both."
        return [count, *_table(header[skipped:], (row[skipped:] for row in rows))]


class Answer(Section):
    def __init__(self, work: Jobs, question: str, job: Job) -> None:
        super().__init__(work)
        self.heading, self.jobs = question, [job]

    def lines(self, numbering: Numbering) -> list[str]:
        return [
            numbering.renumbered(one.reply) for one in self.work.written(self.jobs) if one.reply.citations
        ]


def _differences(work: Jobs, documents: Sequence[Document]) -> list[Section]:
    sides = [own for document in documents if (own := work.shelf.sentences(*document))]
    summaries = (Summary(work, document) for document in documents)
    if len(sides) != 2:
        return list(summaries)
    old, new = sides
    if old[0].written and new[0].written and new[0].written < old[0].written:
        old, new = new, old
    section = Differences(work, old, new)
    return [section, *summaries] if section.changes is None else [section]


def _in_order_of_time(work: Jobs, part: Part) -> list[Document]:
    """The part's documents. Those without a date come last."""

    def written(document: Document) -> date:
        return next((one.written for one in work.shelf.sentences(*document)), None) or date.max

    return sorted(work.documents(part.names) or work.found_for(part.topic), key=written)


def _table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> list[str]:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(one_line(cell.replace('|', '¦')) for cell in cells)} |"

    return [line(header), "|---" * len(header) + "|", *map(line, rows)]


def _text(text: str) -> str:
    return one_line(without_marks(text))


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
