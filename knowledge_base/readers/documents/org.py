"""Org files, as Emacs shows them."""

import re
from dataclasses import replace
from itertools import groupby

from knowledge_base.articles import Article
from knowledge_base.readers.builder import ArticleBuilder
from knowledge_base.readers.documents.dates import stated_date
from knowledge_base.readers.documents.plain import text_of
from knowledge_base.readers.formulas import from_latex, subscript, superscript
from knowledge_base.readers.headings import unmarked_table_lines
from knowledge_base.readers.lists import BULLET, TICKS
from knowledge_base.readers.notes import anchored
from knowledge_base.readers.tables import Cell, one_line

_HEADING = re.compile(r"(\*+) +(.*)")
_TAGS = re.compile(r"(?<=\s):((?>(?:[\w@#%]++:)+))$")
_KEYWORD = re.compile(r"#\+(\w+):(.*)")
_BLOCK = re.compile(r"#\+(begin|end)_(\w+)", re.IGNORECASE)
_PROPERTY = re.compile(r":([\w-]+):(?:\s+(.*))?")
_ITEM = re.compile(r"(?:[-+*]|(\d{1,9}[.)]))\s+(?:\[([ xX-])\]\s+)?(.*)")
_ALONE = re.compile(r"(?:SCHEDULED|DEADLINE|CLOSED|CLOCK):|: ")
_NOTE = re.compile(r"^\[fn:([\w-]+)\] *(.*(?:\n(?!\[fn:|\*+ |#\+).+)*)", re.MULTILINE)
_CALL = re.compile(r"\[fn:([\w-]*+)(?::([^\[\]]*+))?\]")
_LINK = re.compile(r"\[\[([^\[\]]++)\](?:\[([^\[\]]++)\])?\]")
_EMPHASIS = re.compile(r"""(?<![^\s("'{-])([*/_=~+])(\S(?:.{0,300}?\S)??)\1(?![^\s.,;:!?"')}\[-])""")
_SCRIPT = re.compile(r"(?<=\S)([_^])\{([^{}]{1,30})\}")
_FORMULA = re.compile(r"\\\((.{1,500}?)\\\)|(\\(?:mu|alpha|beta|gamma|delta|pi|pm|times))\b(?:\{\})?")
_LITERAL_BLOCKS = ("src", "example", "verse")
_UNSEEN_BLOCKS = ("comment", "export")


def read(data: bytes) -> Article:
    return _Reader(text_of(data)).read()


class _Reader:
    def __init__(self, text: str) -> None:
        called = {call[1] for call in _CALL.finditer(_NOTE.sub("", text))}
        self._notes = {name: note for name, note in _NOTE.findall(text) if name in called}
        self._lines = _NOTE.sub(lambda note: "" if note[1] in called else note[0], text).split("\n")
        self._builder = ArticleBuilder(is_wiki=False)
        self._paragraph: list[str] = []
        self._keywords: dict[str, str] = {}
        self._block = ""

    def read(self) -> Article:
        lines = (line if _HEADING.match(line) else f" {line.strip()}" for line in self._lines)
        for is_table, run in groupby(lines, lambda line: line.startswith(" |")):
            self._flush()
            if is_table and not self._block:
                self._table(list(run))
            else:
                for line in run:
                    self._line(line)
        self._flush()
        article = self._builder.article(self._inline(self._keywords.get("title", "")))
        return replace(article, date=stated_date(self._keywords.get("date", "")))

    def _line(self, line: str) -> None:
        heading, line = _HEADING.match(line), line.strip()
        if heading:
            self._flush()
            self._block = ""
            text = _TAGS.sub(lambda tags: f"({tags[1][:-1].replace(':', ', ')})", heading[2].rstrip())
            if text != "Footnotes":
                self._builder.heading(self._inline(text), len(heading[1]))
        elif block := _BLOCK.match(line):
            self._flush()
            is_raw = block[1].lower() == "begin" and block[2].lower() in _LITERAL_BLOCKS + _UNSEEN_BLOCKS
            self._block = block[2].lower() if is_raw else ""
        elif self._block:
            self._builder.line(line if self._block in _LITERAL_BLOCKS else "")
        elif keyword := _KEYWORD.match(line):
            self._flush()
            self._keywords.setdefault(name := keyword[1].lower(), keyword[2].strip())
            if name in ("author", "date", "subtitle", "filetags", "caption", "description"):
                self._builder.line(f"{name.capitalize()}: {self._inline(keyword[2])}")
        elif found := _PROPERTY.fullmatch(line):
            self._flush()
            if found[2] and found[1] not in ("ID", "CUSTOM_ID"):
                self._builder.line(f"{found[1]}: {self._inline(found[2])}")
        elif item := _ITEM.match(line):
            self._flush()
            tick = TICKS[item[2] in "xX"] if item[2] else ""
            self._paragraph = [item[1] or ("" if tick else BULLET), tick, item[3].replace(" :: ", ": ", 1)]
        elif not line or _ALONE.match(line):
            self._flush()
            self._builder.line(line.removeprefix(": "))
        elif not f"{line} ".startswith("# "):
            self._paragraph.append(line)

    def _flush(self) -> None:
        self._builder.line(self._inline(" ".join(self._paragraph)))
        self._paragraph = []

    def _table(self, lines: list[str]) -> None:
        rows = [
            [Cell(one_line([self._inline(text.strip())])) for text in line[2:].removesuffix("|").split("|")]
            for line in lines
            if not line.startswith(" |-")
        ]
        is_ruled = any(line.startswith(" |-") for line in lines[1:3])
        self._builder.table(unmarked_table_lines(rows, is_data=is_ruled))

    def _inline(self, text: str, is_in_note: bool = False) -> str:
        text = _LINK.sub(lambda link: link[2] or link[1].removeprefix("file:").lstrip("*#"), text)
        text = _FORMULA.sub(lambda formula: from_latex(formula[1] or formula[2]), text)
        text = _EMPHASIS.sub(lambda marked: "" if marked[1] == "+" else marked[2], text)
        text = _SCRIPT.sub(lambda script: (superscript if script[1] == "^" else subscript)(script[2]), text)
        return text if is_in_note else _CALL.sub(self._note, text)

    def _note(self, call: re.Match[str]) -> str:
        return anchored(self._inline(call[2] or self._notes.get(call[1], ""), is_in_note=True)) or call[0]
