"""An article as sentences, the unit that is shown, cited and quoted."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from app.research.terms import stems
from knowledge_base.articles import Article
from knowledge_base.text import split_sentences

_MAX_SENTENCE = 420  # characters; a longer one is cut, and stays a substring of its source
_ROW = re.compile(r"(?:[^.;:]{1,40}: [^;]*|[^.;:]{1,80}); [^;:]{1,60}: ")
_ITEM = re.compile(r"[-•*–☐☑☒] |\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)] ")
_STEP = re.compile(r"\d{1,2}[.)] ")
_CLAUSE_NUMBER = re.compile(r"(?:\d+|[ivxIVX]+|[a-zA-Z])(?:\.\d+)*\.")
_BRACKETS = re.compile(r" \(([^()]*)\)")
_OTHER_SCRIPT = re.compile(r"[\u0250-\u1dff\u2e80-\ud7ff]")
_FIGURE_OR_UNIT = re.compile(r"\d|[%$€£¥°]|^ ?[μµΩ]")
_ASIDE = re.compile(rf"{_OTHER_SCRIPT.pattern}|pronunciation|^\W*pronounced|^\W*(?:listen)?\W*$|:\W*$")


@dataclass(frozen=True)
class Sentence:
    title: str
    library: str
    position: int
    text: str
    heading: str = field(default="", compare=False)
    section: int = field(default=0, compare=False)  # the section's place in the article
    line: int = field(default=0, compare=False)  # the place of its paragraph, list item or table row
    written: date | None = field(default=None, compare=False)  # when its document was, or took effect

    @property
    def article(self) -> tuple[str, str]:
        return self.title, self.library

    @property
    def is_row(self) -> bool:
        return is_a_row(self.text)

    @property
    def is_item(self) -> bool:
        return bool(_ITEM.match(self.text))

    @property
    def is_step(self) -> bool:
        return bool(_STEP.match(self.text))

    @property
    def place(self) -> str:
        return f"{self.title}, {self.heading}" if self.heading else self.title

    @property
    def in_place(self) -> str:
        return f"{self.place}: {self.shown}"

    @cached_property
    def stems(self) -> set[str]:
        return stems(f"{self.heading} {self.text}")

    @cached_property
    def shown(self) -> str:
        """Without the pronunciations and foreign spellings in brackets, which cost dozens of tokens each."""
        if len(_OTHER_SCRIPT.findall(self.text)) > len(self.text) / 3:
            return self.text
        return _BRACKETS.sub(_without_asides, self.text)


def is_a_row(line: str) -> bool:
    return bool(_ROW.match(line))


def sentences_of(article: Article, written: date | None = None) -> list[Sentence]:
    lines = ((at, line) for at, section in enumerate(article.sections) for line in section.text.splitlines())
    pieces = (
        (piece, article.sections[section].heading, section, number)
        for number, (section, line) in enumerate(pair for pair in lines if pair[1].strip())
        for text in _sentences_in(line)
        for piece in _cut(text)
    )
    return [Sentence(article.title, article.library, at, *piece, written) for at, piece in enumerate(pieces)]


def _sentences_in(line: str) -> list[str]:
    """A table's row stays whole, and a clause keeps its number."""
    if is_a_row(line):
        return [line.strip()]
    first, *rest = split_sentences(line)
    if rest and _CLAUSE_NUMBER.fullmatch(first):
        return [line[: line.index(rest[0], len(first)) + len(rest[0])].strip(), *rest[1:]]
    return [first, *rest]


def size(sentences: Iterable[Sentence]) -> int:
    """In bytes, which follow tokens across scripts better than characters do. Its number may cost too."""
    return sum(len(sentence.shown.encode()) + 12 for sentence in sentences)


def _without_asides(brackets: re.Match[str]) -> str:
    kept = [
        part.strip()
        for part in brackets[1].split(";")
        if _FIGURE_OR_UNIT.search(part) or not _ASIDE.search(part)
    ]
    return f" ({'; '.join(kept)})" if kept else ""


def _cut(text: str) -> list[str]:
    pieces = []
    while len(text) > _MAX_SENTENCE:
        window = text[_MAX_SENTENCE // 2 : _MAX_SENTENCE]
        gap = next((window.rfind(mark) for mark in ("; ", ", ", " ") if mark in window), len(window) - 1)
        end = _MAX_SENTENCE // 2 + gap + 1
        pieces.append(text[:end].strip())
        text = text[end:].strip()
    return [piece for piece in (*pieces, text) if piece]
