"""Runs as a document with footnotes, in no format yet. Every string in it is plain text on one line."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import quote

from app.agent.runs import Citation, Run, Step, Verdict
from app.export import reply_layout, wording
from app.research.review.marking import Piece, marked_lines

# What XML forbids or no font draws. Other controls count as spaces.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Mark:
    """Refers to a note. A note is printed once, however often it is referred to."""

    number: int
    is_first: bool


@dataclass(frozen=True)
class Claim:
    """A sentence of a reviewed draft, with the notes that hold its deciding quotes."""

    text: str
    verdict: Verdict
    marks: tuple[Mark, ...] = ()

    @property
    def label(self) -> str:
        return wording.MARKS[self.verdict]


# Each verdict's wash and ink, on a light page.
COLOURS: dict[Verdict, tuple[str, str]] = {
    "supported": ("E2F1ED", "0D7269"),
    "contradicted": ("FAD7D2", "B3312A"),
    "unsupported": ("FCEEC0", "855600"),
}

Text = tuple[str | Mark | Claim, ...]
Style = Literal["body", "answer", "warning", "remark"]


@dataclass(frozen=True)
class Heading:
    level: int  # 1 is the first below the title
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: Text
    style: Style = "body"


@dataclass(frozen=True)
class Items:
    items: tuple[Text, ...]
    start: int | None = None  # None for bullets


@dataclass(frozen=True)
class Table:
    rows: tuple[tuple[Text, ...], ...]  # the first is the header, and all are of one length

    @property
    def shares(self) -> list[float]:
        """Of the width, for each column. A column of sentences gets more than one of dates."""
        columns = zip(*self.rows, strict=True)
        longest = [min(45, 6 + max(len(plain(cell)) for cell in column)) for column in columns]
        return [length / sum(longest) for length in longest]


@dataclass(frozen=True)
class Steps:
    steps: tuple[tuple[tuple[str, str], ...], ...]  # each step's parts, by name


Element = Heading | Paragraph | Items | Table | Steps


@dataclass(frozen=True)
class Note:
    quote: str
    place: str
    origin: str
    link: str


@dataclass
class Document:
    title: str
    elements: list[Element] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)  # numbered from 1, in the order of their first marks


def compose(runs: Sequence[Run], title: str) -> Document:
    document = Document(_line(title))
    for at, run in enumerate(runs):
        has_heading = at > 0 or _line(run.request.text) != document.title
        if has_heading:
            document.elements.append(Heading(1, _line(run.request.text)))
        reply = _Reply(run, document.notes, depth=has_heading)
        document.elements += reply.review() if run.request.task == "review" else reply.elements()
    document.elements.append(_paragraph(f"Made with Footnote. {wording.CAVEAT}", "remark"))
    return document


def plain(text: Text) -> str:
    return "".join(
        piece if isinstance(piece, str) else piece.text for piece in text if not isinstance(piece, Mark)
    )


def is_right_to_left(text: str) -> bool:
    """By its first letter, as Unicode decides it."""
    kinds = (kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL"))
    return next(kinds, "L") != "L"


class _Reply:
    def __init__(self, run: Run, notes: list[Note], depth: int) -> None:
        self._run, self._result, self._notes, self._depth = run, run.result, notes, depth
        self._numbers: dict[int, int] = {}  # of the notes, by those of the run's citations

    def elements(self) -> Iterator[Element]:
        run, result = self._run, self._result
        is_report = bool(run.outline.parts)
        if is_report and result.outcome == "stopped":
            unfinished = f"Unfinished: this report was stopped at {run.outline.share:.0%} of its reading."
            yield _paragraph(unfinished, "warning")
        elif headline := wording.headline(result):
            verdicts = wording.VERDICTS if run.request.task == "claim" else {}
            yield _paragraph(verdicts.get(headline, headline), "answer")
        for block in reply_layout.blocks(result.explanation):
            yield from self._block(block)
        if unmarked := [at for at in range(1, len(result.citations) + 1) if at not in self._numbers]:
            yield Paragraph(("Further sources" if self._numbers else "Sources", *map(self._mark, unmarked)))
        yield from self._standing()
        for heading, texts in wording.asides(result).items():
            yield _paragraph(f"{heading}:", "warning" if heading == wording.UNCONFIRMED else "body")
            yield Items(tuple((_line(text),) for text in texts))
        if run.steps and not is_report:  # a report's steps repeat all that it read
            yield Steps(tuple(_parts(step, number) for number, step in enumerate(run.steps, 1)))
        yield _paragraph(wording.about(run), "remark")

    def review(self) -> Iterator[Element]:
        """The draft's own text, whole, with its claims marked."""
        yield _paragraph(wording.review_summary(self._run), "answer")
        yield from (_paragraph(warning, "warning") for warning in wording.review_warnings(self._run))
        yield _paragraph(f"{wording.REVIEW_CAVEAT} {wording.REVIEW_KEY}", "remark")
        for line in marked_lines(self._run):
            if line.is_heading and not any(piece.claim for piece in line.pieces):
                yield Heading(self._depth + 1, _line("".join(piece.text for piece in line.pieces)))
            elif line.pieces:
                yield Paragraph(tuple(map(self._marked, line.pieces)))
        yield _paragraph(wording.about(self._run), "remark")

    def _marked(self, piece: Piece) -> str | Claim:
        text = re.sub(r"\s+", " ", _printable(piece.text))
        if not piece.claim:
            return text
        return Claim(text, piece.claim.verdict, tuple(map(self._mark, piece.claim.citations)))

    def _standing(self) -> Iterator[Paragraph]:
        warnings = wording.warnings(self._result)
        if self._result.checked:
            yield _paragraph(wording.CHECKED, "remark")
        if wording.is_unchecked(self._result) and not any("checked" in one.lower() for one in warnings):
            warnings.append(wording.UNCHECKED)
        yield from (_paragraph(warning, "warning") for warning in warnings)

    def _block(self, block: reply_layout.Block) -> Iterator[Element]:
        match block.kind:
            case "paragraph":
                yield Paragraph(self._text(block.rows[0][0]))
            case "heading":
                marker, text = block.rows[0]
                yield Heading(self._depth + len(marker) - 1, _line(text))
            case "table":
                yield Table(tuple(tuple(map(self._text, row)) for row in block.rows))
            case "bullets":
                yield Items(tuple(self._text(text) for _, text in block.rows))
            case "steps":
                for start, texts in reply_layout.unbroken_steps(block):
                    yield Items(tuple(map(self._text, texts)), start)

    def _text(self, text: str) -> Text:
        pieces: list[str | Mark] = []
        line, done = _line(text), 0
        for found in reply_layout.MARK.finditer(line):
            if 0 < int(found[1]) <= len(self._result.citations):
                before = line[done : found.start()].rstrip()
                # Straight after a digit, a raised number would read as a power.
                gap = "\N{NARROW NO-BREAK SPACE}" * before[-1:].isdigit()
                pieces += [before + gap, self._mark(int(found[1]))]
                done = found.end()
        return tuple(filter(None, [*pieces, line[done:]]))

    def _mark(self, number: int) -> Mark:
        if is_first := number not in self._numbers:
            self._notes.append(_note(self._result.citations[number - 1]))
            self._numbers[number] = len(self._notes)
        return Mark(self._numbers[number], is_first)


def _note(citation: Citation) -> Note:
    origin = ", ".join(filter(None, [citation.library, citation.date, citation.licence]))
    # Web addresses only: another scheme could run code, or give away a path on this machine.
    is_web = citation.url.lower().startswith(("http://", "https://"))
    link = quote(citation.url, safe=":/?#@&=+,;%", errors="replace") if is_web else ""
    return Note(_line(citation.quote), _line(wording.place(citation)), _line(origin), link)


def _parts(step: Step, number: int) -> tuple[tuple[str, str], ...]:
    action = f"{step.action}[{step.argument}]" + (" (edited by the user)" if step.author == "user" else "")
    parts = {"Thought": step.thought, "Action": action, "Observation": step.observation}
    return tuple((f"{name} {number}", _line(text)) for name, text in parts.items() if text)


def _paragraph(text: str, style: Style) -> Paragraph:
    return Paragraph((_line(text),), style)


def _line(text: str) -> str:
    return " ".join(_printable(text).split())


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)
