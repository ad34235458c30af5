"""Each kind of part: the jobs that it needs, and its text from those that are done."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from app.agent.runs import Result
from app.research.reports.chronology import Moment
from app.research.reports.differences import changes
from app.research.reports.findings import Job, Note, Numbering, table
from app.research.reports.jobs import Jobs
from app.research.reports.plan import Part
from app.research.results import without_marks
from app.research.sentences import Sentence
from app.system.progress import counted

_KEY_POINTS, _MOST_POINTS, _MOST_EVENTS = 5, 36, 36
_ROWS_READ = 60  # a sheet with more is left to the Table action


class Section(ABC):
    heading: str
    jobs: Sequence[Job] = ()
    compared: Sequence[str] = ()  # the documents that code read whole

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
                sections.append([Summary(work, title) for title in work.titles(part.names)])
            case "List":
                sections.append([Listing(work, part)])
            case "Timeline":
                sections.append([Timeline(work, part)])
            case "Compare":
                sections.append([Comparison(work, part)])
            case "Differences":
                sections.append(_differences(work, work.titles(part.names)))
            case _:
                questions.append(work.asking(part.topic, tuple(questions)))
                sections.append([Answer(work, part.topic, questions[-1])])
    return sections


class Summary(Section):
    def __init__(self, work: Jobs, title: str) -> None:
        super().__init__(work)
        self.heading = title
        self._reading = work.summarising(title)
        self._shortened = work.choosing(self._reading, _MOST_POINTS, f"a summary of {title}")
        self._key_points = work.choosing([self._shortened], _KEY_POINTS, f"a summary of {title}")
        self.jobs = [*self._reading, *([self._shortened, self._key_points] if self._reading[2:] else [])]

    def lines(self, numbering: Numbering) -> list[str]:
        notes = self.work.notes([self._shortened]) or self.work.notes(self._reading)
        if not (key := self.work.notes([self._key_points])):
            return _bullets(notes, numbering)
        lines = ["### In brief", *_bullets(key, numbering)]
        rest = [note for note in notes if note not in key]
        groups = [(name, list(own)) for name, own in groupby(rest, lambda note: note.citations[0].section)]
        if 2 * len(groups) > len(rest):  # a heading for each note would drown them
            groups = [("", rest)]
        for name, own in groups:
            lines += [f"### {_text(name) or 'In more detail'}", *_bullets(own, numbering)]
        return lines


class Listing(Section):
    def __init__(self, work: Jobs, part: Part) -> None:
        super().__init__(work)
        self.heading = _capitalised(part.topic)
        titles = work.titles(part.names)
        sheets = [title for title in titles if sum(one.is_row for one in work.sentences(title)) > _ROWS_READ]
        self.jobs = [
            *(job for title in titles if title not in sheets for job in work.listing(title, part.topic)),
            *(work.asking(f"List {part.topic}", documents=[title]) for title in sheets),
            *[work.gleaning(part.topic, part.topic, titles, is_dated=False)] * (not titles),
        ]

    def lines(self, numbering: Numbering) -> list[str]:
        by_title: dict[str, list[Note]] = {}
        for note in self.work.notes(self.jobs):
            by_title.setdefault(note.citations[0].title, []).append(note)
        count = sum(map(len, by_title.values()))
        lines = [f"Found {counted(count, 'item')} in {counted(len(by_title), 'document')}."] * bool(count)
        for title, own in by_title.items():
            lines += [*[f"### {_text(title)}"] * (len(by_title) > 1), *_bullets(own, numbering)]
        return lines + [numbering.renumbered(one) for one in self.work.replies(self.jobs) if one.citations]


class Timeline(Section):
    def __init__(self, work: Jobs, part: Part) -> None:
        super().__init__(work)
        self.heading = f"Timeline: {part.topic}"
        titles = work.titles(part.names)
        self._reading = [job for title in titles for job in work.dating(title, part.topic)]
        # In an encyclopedia, a further search only strays to other subjects.
        if all(work.shelf.is_document(one.library) for title in titles for one in work.sentences(title)[:1]):
            self._reading.append(work.gleaning(part.topic, f"events of {part.topic}", titles, True))
        self._shortened = work.choosing(self._reading, _MOST_EVENTS, f"a timeline of {part.topic}")
        self.jobs = [*self._reading, self._shortened]

    def lines(self, numbering: Numbering) -> list[str]:
        every = self.work.notes(self._reading)
        if not (
            notes := sorted(
                self.work.notes([self._shortened]) or every, key=lambda note: note.when or Moment(0)
            )
        ):
            return []
        lines = table(["Date", "Event"], ([str(note.when), numbering.cited(note)] for note in notes))
        return lines + [f"These are the main {len(notes)} of {len(every)} events."] * (
            len(notes) < len(every)
        )


class Comparison(Section):
    def __init__(self, work: Jobs, part: Part) -> None:
        super().__init__(work)
        self.heading = _capitalised(f"{', '.join(part.names[:-1])} and {part.names[-1]} compared")
        self._part = part
        self._cells = {
            (aspect, name): work.asking(f"What is the {aspect} of {name}?", kind="fact")
            for aspect in part.aspects
            for name in part.names
        }
        self.jobs = list(self._cells.values())

    def lines(self, numbering: Numbering) -> list[str]:
        def cell(job: Job) -> str:
            if not (replies := self.work.replies([job])):
                return "Not read yet"
            return _in_a_cell(replies[0], numbering) if replies[0].citations else "Not found"

        names, is_filled = self._part.names, any(one.citations for one in self.work.replies(self.jobs))
        rows = [
            [_capitalised(one), *(cell(self._cells[one, name]) for name in names)]
            for one in self._part.aspects
        ]
        return table(["", *map(_capitalised, names)], rows) if is_filled else []

    def gaps(self) -> list[str]:
        replies = {
            f"{aspect} of {name}": self.work.replies([job]) for (aspect, name), job in self._cells.items()
        }
        return [cell for cell, own in replies.items() if own and not own[0].citations]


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
        return [count, *table(header[skipped:], (row[skipped:] for row in rows))]


class Answer(Section):
    def __init__(self, work: Jobs, question: str, job: Job) -> None:
        super().__init__(work)
        self.heading, self.jobs = question, [job]

    def lines(self, numbering: Numbering) -> list[str]:
        return [numbering.renumbered(reply) for reply in self.work.replies(self.jobs) if reply.citations]


def _differences(work: Jobs, titles: Sequence[str]) -> list[Section]:
    sides = list(filter(None, map(work.sentences, titles)))
    if len(sides) != 2:
        return [Summary(work, title) for title in titles]
    old, new = sides
    if old[0].written and new[0].written and new[0].written < old[0].written:
        old, new = new, old
    section = Differences(work, old, new)
    return [section, *(Summary(work, title) for title in section.compared if section.changes is None)]


def _in_a_cell(reply: Result, numbering: Numbering) -> str:
    """The short answer where it is all that the sources say, and else the statements."""
    if reply.answer and len(reply.citations) == 1:
        return f"{reply.answer} {numbering.marks(reply.citations)}"
    lines = [
        re.sub(r"^(- |\d+\. )", "• ", line)
        for line in reply.explanation.splitlines()
        if not line.endswith(":")
    ]
    return numbering.renumbered(replace(reply, explanation=" ".join(lines)))


def _bullets(notes: Sequence[Note], numbering: Numbering) -> list[str]:
    return [f"- {numbering.cited(note)}" for note in notes]


def _text(text: str) -> str:
    return " ".join(without_marks(text).split())


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
