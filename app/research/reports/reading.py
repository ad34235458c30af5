"""One piece of a document: the model reads it and writes freely, and each statement is cited and judged."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass

from app.agent.events import Event, Writing
from app.agent.messages import Messages, Model
from app.agent.runs import Result
from app.agent.task import Observation, Prompt, Situation, Task
from app.research import prompts
from app.research.check.support import Checker
from app.research.check.verdict import PROVES_FROM, Finding
from app.research.citing import Citer
from app.research.evidence import Evidence
from app.research.excerpts import excerpts_of
from app.research.reports.pieces import Piece
from app.research.reports.prompts import briefing, question
from app.research.reports.screening import Screen
from app.research.sentences import Sentence
from app.research.shelf import Shelf
from app.research.statements import Draft, statements_of
from app.research.terms import numbers, stems
from grammars.actions import Action, Pattern, Text
from grammars.syntax import Move
from knowledge_base.text.language import NAMES, main_language

NONE = "None."  # the reply that the briefings ask for where a piece has nothing that is wanted
LONGEST_REPLY = 600  # tokens

_HEADING_MARK = "## "
_HEADING = rf"{_HEADING_MARK}[^\s*#:\[\]\x00-\x1f][^*#:\[\]\x00-\x1f]{{1,50}}\n"
# No citation marks, and no Markdown emphasis, which would show as asterisks.
_POINT = r"- [^\s*#|\[\]\x00-\x1f][^*\[\]\x00-\x1f]*"
_TOKENS_FOR_A_POINT = 60
_EXCERPTS_AT_ONCE = 3


@dataclass(frozen=True)
class Wish:
    """What the model is to write of a piece."""

    purpose: str  # "summary", "list", "timeline" or "aspect"
    most: int  # points
    topic: str = ""
    wants_heading: bool = False


@dataclass(frozen=True)
class Notes:
    findings: tuple[Finding, ...] = ()
    heading: str = ""

    @property
    def cited(self) -> list[Sentence]:
        """In reading order."""
        sources = {source for one in self.findings if one.is_shown for source in one.support.quotes}
        return sorted(sources, key=lambda source: source.position)


@dataclass(frozen=True)
class Desk:
    """What all the readings of a report share."""

    shelf: Shelf
    model: Model
    checker: Checker
    screen: Screen
    language: str  # to write in


class Reading(Task):
    max_steps = 2

    def __init__(self, desk: Desk, piece: Piece, wish: Wish, show: Callable[[Notes], Event]) -> None:
        """`show` makes the event that tells of the statements so far, each as soon as it is judged."""
        self.prompt = Prompt(briefing(wish.purpose).instructions)
        self.notes = Notes()
        self._desk, self._piece, self._wish, self._show = desk, piece, wish, show
        self._evidence = Evidence(desk.shelf, desk.model, desk.model.context_size)
        self._budget = min(wish.most * _TOKENS_FOR_A_POINT, LONGEST_REPLY)
        self._judged: dict[str, Finding] = {}

    def actions(self, last: bool) -> Sequence[Action]:
        return [Action("Reply" if last else "Read", Text())]

    def deliberate(self, situation: Situation) -> Generator[Event, None, Move]:
        if not situation.last:
            return Move("", "Read", self._piece[0].place)
        writing = self._desk.model.write(self._messages(), self._form(), self._budget)
        while True:
            try:
                finished, _, unfinished = next(writing).rpartition("\n")
            except StopIteration as end:
                return Move("", "Reply", end.value, 1.0)
            if (notes := self._notes_in(finished)).findings != self.notes.findings:
                self.notes = notes
                yield self._show(notes)
            yield Writing("", "", unfinished[2:] if unfinished.startswith("- ") else "")

    def perform(self, move: Move) -> Observation:
        if move.action == "Read":
            self._desk.screen.withhold_planted(self._piece)
            if text := self._evidence.show(excerpts_of(self._piece)):
                return Observation(text)
            return Observation("All of it speaks to an AI, and is withheld.", Result("not_found"))
        is_cut = self._desk.model.count(move.argument) >= 0.95 * self._budget
        self.notes = self._notes_in(move.argument, is_cut)
        shown = sum(finding.is_shown for finding in self.notes.findings)
        left_out = len(self.notes.findings) - shown
        return Observation(f"Kept: {shown}. Unconfirmed, and left out: {left_out}.", Result("answered"))

    def _messages(self) -> Messages:
        """The text comes first, so that the model reads it once for all that is asked about it."""
        wish = self._wish
        ending = question(
            "headed" if wish.wants_heading else wish.purpose, most=str(wish.most), topic=wish.topic
        )
        if self._desk.language != "en":
            ending += " " + prompts.question("language", language=NAMES[self._desk.language])
        return Messages(wish.purpose, briefing(wish.purpose), (f"{self._evidence.text}\n\n{ending}",))

    def _form(self) -> Pattern:
        points = rf"{_POINT}(\n{_POINT}){{0,{self._wish.most - 1}}}"
        if self._wish.purpose in ("summary", "timeline"):
            return Pattern(_HEADING * self._wish.wants_heading + points)
        return Pattern(f"{points}|{NONE.replace('.', '[.]')}")

    def _notes_in(self, reply: str, is_cut: bool = False) -> Notes:
        heading, points = "", reply
        if reply.startswith(_HEADING_MARK):
            heading, _, points = reply.removeprefix(_HEADING_MARK).partition("\n")
        drafts = [] if reply == NONE else statements_of(points, is_cut)
        findings = tuple(map(self._finding, dict.fromkeys(draft.text for draft in drafts)))
        return Notes(findings, heading.strip() if self._has_the_words(heading) else "")

    def _has_the_words(self, heading: str) -> bool:
        """No verdict judges a heading, so it may have no figure, and no word that the piece lacks."""
        return not numbers(heading) and stems(heading) <= stems(self._evidence.text)

    def _finding(self, statement: str) -> Finding:
        """It is judged alone, as it must stand if the one before it is left out."""
        if statement not in self._judged:
            self._judged[statement] = self._cited(statement)
        return self._judged[statement]

    def _cited(self, statement: str) -> Finding:
        desk, wanted = self._desk, stems(statement)
        excerpts = sorted(self._evidence.excerpts, key=lambda one: -len(wanted & one.stems))
        # A translation shares few words with its source, so there every excerpt gets its turn.
        is_translated = self._desk.language != main_language([self._evidence.text])
        for start in range(0, len(excerpts) if is_translated else 1, _EXCERPTS_AT_ONCE):
            # Nobody checks the quotes of thirty statements, and one that is left out is seldom missed.
            citer = Citer(desk.shelf, desk.checker, excerpts[start:], follows_from=PROVES_FROM)
            [finding] = citer.findings([Draft(statement)])
            if finding.is_shown:
                break
        return finding
