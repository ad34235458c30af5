"""Reading a document piece by piece, each in a fresh context, and choosing among the notes."""

import re
from collections.abc import Generator, Iterator, Sequence
from itertools import groupby

from app.agent.events import Event
from app.agent.loop import Agent
from app.agent.runs import Result
from app.agent.task import Observation, Offer, Situation, Task
from app.tasks.research.prompts import load_prompt
from app.tasks.research.reports.chronology import DATE_FORM, dated_source
from app.tasks.research.reports.findings import Note, Yield
from app.tasks.research.reports.planning import PROMPTS
from app.tasks.research.tools.checking import Checker
from app.tasks.research.tools.draft import Statement, notes_form, parse_draft
from app.tasks.research.tools.excerpts import size
from app.tasks.research.tools.results import without_marks
from app.tasks.research.tools.selection import Sentence
from app.tasks.research.tools.sources import Sources
from app.tasks.research.tools.terms import numbers, stems
from grammars.actions import Action, Pattern
from grammars.syntax import Move

_NOTE = Action("Note")
_BATCH = 20  # notes, among which the model chooses at once
_SAME_WORDS = 0.8
_LONGEST_QUOTED = 320


class Noting(Task):
    """Shows some sentences, and checks what the model notes from them."""

    max_steps = 2
    step_budget = 620

    def __init__(
        self,
        piece: Sequence[Sentence],
        wish: str,
        most: int,
        is_dated: bool,
        sources: Sources,
        checker: Checker,
    ) -> None:
        self.prompt = load_prompt(PROMPTS, "notes")
        self.reminder = f"Wanted: {wish}"
        self.found = Yield()
        self._piece, self._most, self._is_dated = piece, most, is_dated
        self._sources, self._checker = sources, checker

    def actions(self, last: bool) -> Sequence[Action]:
        return [_NOTE]

    def offer(self, situation: Situation) -> Offer | Move:
        if not self._sources.shown:
            return Move("", "Read", self._piece[0].place)
        form = notes_form(len(self._sources.shown), self._most, f"{DATE_FORM}: " * self._is_dated)
        return Offer([_NOTE], thought_form=form, actions_after=lambda thought: [_NOTE])

    def perform(self, move: Move) -> Observation:
        if move.action == "Read":
            return Observation(self._sources.show(self._piece))
        outcomes = [(one.text, self._checked(one)) for one in parse_draft(move.thought) if one.numbers]
        notes = distinct([note for _, note in outcomes if note])
        failed = tuple(text for text, note in outcomes if not note)
        is_checked = all(self._checker.can_judge(note.text, self._piece) for note in notes)
        self.found = Yield(tuple(notes), None, failed, is_checked)
        return Observation(f"{len(notes)} noted, {len(failed)} not confirmed.", Result("answered"))

    def _checked(self, statement: Statement) -> Note | None:
        """Where the wording fails the check, the sentence that it cites is quoted in its place."""
        shown, sources = self._sources.shown, self._sources
        when, _, text = statement.text.partition(": ") if self._is_dated else ("", "", statement.text)
        cited = [shown[number - 1] for number in statement.numbers if 0 < number <= len(shown)]
        if not text or not cited:
            return None
        article = sources.articles[cited[0].article]
        finding = self._checker.support(text, cited, shown, f"{article.folder} {article.date}")
        if finding.fault:
            if (
                len(cited) > 1
                or len(cited[0].shown) > _LONGEST_QUOTED
                or len(stems(text) & cited[0].stems) < 2
            ):
                return None
            text = f"“{without_marks(cited[0].shown)}”"
        used = list(finding.sources)
        if when and not (used := dated_source(when, text, used, shown, article, self._checker)):
            return None
        citations = tuple(filter(None, map(sources.citation, used)))
        return Note(text, citations, when) if citations else None


class Choosing(Task):
    """The model picks notes by their numbers, so that what was checked stays as it is."""

    max_steps = 1

    def __init__(self, notes: Sequence[Note], count: int, subject: str) -> None:
        self.prompt = load_prompt(PROMPTS, "notes")
        lines = (f"{at}. {f'{note.when}: ' * bool(note.when)}{note.text}" for at, note in enumerate(notes, 1))
        self.goal = "\n".join(["Notes:", *lines, f"Wanted: the {count} that matter most to {subject}"])
        number = f"({'|'.join(map(str, range(1, len(notes) + 1)))})"
        self._keep = Action("Keep", Pattern(f"{number}(, {number}){{{count - 1}}}"))

    def actions(self, last: bool) -> Sequence[Action]:
        return [self._keep]

    def offer(self, situation: Situation) -> Offer:
        return Offer([self._keep], thought_length=0)

    def perform(self, move: Move) -> Observation:
        return Observation("Kept.", Result("answered", move.argument))


def choose(
    agent: Agent, notes: Sequence[Note], most: int, subject: str
) -> Generator[Event, None, list[Note]]:
    """At most so many, in their order. Each round drops at least a quarter, so the cost stays linear."""
    kept = list(notes)
    while len(kept) > most:
        share, batches = min(0.75, max(0.3, most / len(kept))), -(-len(kept) // _BATCH)
        groups = [kept[len(kept) * at // batches : len(kept) * (at + 1) // batches] for at in range(batches)]
        kept = []
        for group in groups:
            result = yield from agent.solve(Choosing(group, max(1, int(share * len(group))), subject))
            picked = {int(number) for number in re.findall(r"\d+", result.answer or "")}
            kept += [note for at, note in enumerate(group, 1) if at in picked]
    return kept


def pieces(sentences: Sequence[Sentence], budget: int) -> Iterator[list[Sentence]]:
    """Of even size, and parted between paragraphs where those are short enough."""
    total = size(sentences)
    even = total / max(1, -(-total // budget))
    piece, used = list[Sentence](), 0
    for _, line in groupby(sentences, lambda sentence: sentence.line):
        paragraph = list(line)
        for block in [paragraph] if size(paragraph) <= budget / 3 else [[one] for one in paragraph]:
            if used >= even:
                yield piece
                piece, used = [], 0
            piece += block
            used += size(block)
    if piece:
        yield piece


def distinct(notes: Sequence[Note]) -> list[Note]:
    """Without those that repeat one of the last few."""
    kept: list[Note] = []
    for note in notes:
        if not any(_repeats(note, other) for other in kept[-50:]):
            kept.append(note)
    return kept


def _repeats(note: Note, other: Note) -> bool:
    ours, theirs = stems(note.text), stems(other.text)
    is_alike = len(ours & theirs) >= _SAME_WORDS * len(ours | theirs)
    return is_alike and (note.when, numbers(note.text)) == (other.when, numbers(other.text))
