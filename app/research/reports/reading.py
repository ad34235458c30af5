"""Reading a document piece by piece, each in a fresh context, and choosing among the notes."""

import re
from collections.abc import Generator, Iterator, Sequence
from itertools import groupby

from app.agent.events import Event
from app.agent.loop import Agent
from app.agent.messages import Model
from app.agent.runs import Result
from app.agent.task import Observation, Offer, Situation, Task
from app.research.check.support import Checker
from app.research.check.verdict import Finding
from app.research.citing import Citer
from app.research.evidence import inert
from app.research.excerpts import Excerpt
from app.research.planted import planted_among
from app.research.prompts import load_prompt
from app.research.reports.findings import Note
from app.research.reports.planning import PROMPTS
from app.research.results import quoted
from app.research.sentences import Sentence, size
from app.research.shelf import Shelf
from app.research.statements import Draft
from app.research.terms import numbers, stems
from grammars.actions import Action, Pattern
from grammars.syntax import Move

_NOTE = Action("Note")
# A full stop goes on only inside a number or after an abbreviation, so that a note is one sentence.
_A_NOTE = r"([^.\[\]\x00-\x1f]|\.[^ \[\]\x00-\x1f]|([A-Z][a-z]{0,2}|Prof|Corp|etc|[a-z]\.[a-z])\. )+\."
_BATCH = 20  # notes, among which the model chooses at once
_SAME_WORDS = 0.8
_DONE = Result("answered")


class Noting(Task):
    """Shows some sentences. The model picks those that are wanted, and then puts each in a note of its own.

    Left to write at once, it spends all its notes on the first few sentences.
    """

    max_steps = 3
    step_budget = 720

    def __init__(
        self, piece: Sequence[Sentence], wish: str, most: int, shelf: Shelf, checker: Checker, model: Model
    ) -> None:
        self.prompt = load_prompt(PROMPTS, "notes")
        self.reminder = f"Wanted: {wish}"
        self.noted: list[Finding] = []
        self._piece, self._most = piece, most
        self._shelf, self._checker, self._model = shelf, checker, model
        self._is_shown = False
        self._picked: list[int] = []

    def actions(self, last: bool) -> Sequence[Action]:
        if self._picked:
            return [_NOTE]
        number = _any_up_to(len(self._piece))
        return [Action("Keep", Pattern(f"{number}(, {number}){{0,{self._most - 1}}}|none"))]

    def offer(self, situation: Situation) -> Offer | Move:
        if not self._is_shown:
            return Move("", "Read", self._piece[0].place)
        if self._picked:
            # A line for each. Its number comes first, to point the model to it.
            return Offer([_NOTE], thought_pattern=r"\n".join(rf"\[{at}\] {_A_NOTE}" for at in self._picked))
        return Offer(self.actions(last=False), thought_length=0)

    def perform(self, move: Move) -> Observation:
        if move.action == "Read":
            self._is_shown = True
            return Observation(_numbered(self._piece))
        if move.action == "Keep":
            self._picked = sorted(_numbers_in(move.argument))
            return Observation("Write a note on each.") if self._picked else Observation("None.", _DONE)
        picked = [self._piece[at - 1] for at in self._picked]
        self._shelf.planted |= planted_among(picked, self._shelf, self._model, self._checker)
        written = re.findall(r"^\[\d+\] (.+\.)$", move.thought, re.MULTILINE)  # none that was cut off
        usable = (one for one in picked if one not in self._shelf.planted)
        self.noted = list(
            filter(None, (self._checked(_best_note(one, written, picked), one) for one in usable))
        )
        failed = sum(one.draft.text not in written for one in self.noted)
        return Observation(f"{len(self.noted) - failed} noted, {failed} quoted.", _DONE)

    def _checked(self, text: str, sentence: Sentence) -> Finding | None:
        """Where a note is missing or fails the check, its sentence is quoted."""
        own = (*self._lead_in(sentence), sentence)
        if text and len(stems(text) & sentence.stems) >= min(2, len(sentence.stems)):
            others = (Excerpt((one,)) for one in self._piece if one not in self._shelf.planted)
            [finding] = Citer(self._shelf, self._checker, [Excerpt(own), *others]).findings([Draft(text)])
            if finding.is_shown and sentence in finding.support.sources:
                return finding
        # A bare date or a heading says nothing by itself.
        is_a_fragment = sum(map(str.isalpha, stems(" ".join(one.text for one in own)))) < 2
        return None if is_a_fragment else Citer.quotation(Draft(" ".join(map(quoted, own))), *own)

    def _lead_in(self, sentence: Sentence) -> list[Sentence]:
        """Of the list to which an item belongs."""
        before = [one for one in self._piece if one.article == sentence.article and one.line < sentence.line]
        others = [one for one in before if not one.is_item][-1:]
        return [one for one in others if sentence.is_item and one.text.endswith(":")]


class Choosing(Task):
    """The model picks notes by their numbers, so that what was checked stays as it is."""

    max_steps = 1

    def __init__(self, notes: Sequence[Note], count: int, subject: str) -> None:
        self.prompt = load_prompt(PROMPTS, "notes")
        lines = (f"{at}. {f'{note.when}: ' * bool(note.when)}{note.text}" for at, note in enumerate(notes, 1))
        self.goal = "\n".join(["Notes:", *lines, f"Wanted: the {count} that matter most to {subject}"])
        number = _any_up_to(len(notes))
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
            picked = _numbers_in(result.answer or "")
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


def _numbered(piece: Sequence[Sentence]) -> str:
    lines, place = [], ""
    for at, sentence in enumerate(piece, 1):
        if sentence.place != place:
            lines.append(f"{inert(sentence.title)}: {inert(sentence.heading)}".strip())
        lines.append(f"[{at}] {inert(sentence.shown)}")
        place = sentence.place
    return "\n".join(lines)


def _best_note(sentence: Sentence, notes: Sequence[str], picked: Sequence[Sentence]) -> str:
    """By their words, since a model that makes two notes of one sentence misnumbers all the rest."""

    def shared(note: str, source: Sentence) -> int:
        return len(stems(note) & source.stems)

    own = [note for note in notes if shared(note, sentence) == max(shared(note, one) for one in picked)]
    return max(own, key=lambda note: shared(note, sentence), default="")


def _repeats(note: Note, other: Note) -> bool:
    ours, theirs = stems(note.text), stems(other.text)
    is_alike = len(ours & theirs) >= _SAME_WORDS * len(ours | theirs)
    return is_alike and (note.when, numbers(note.text)) == (other.when, numbers(other.text))


def _any_up_to(count: int) -> str:
    return f"({'|'.join(map(str, range(1, count + 1)))})"


def _numbers_in(text: str) -> set[int]:
    return set(map(int, re.findall(r"\d+", text)))
