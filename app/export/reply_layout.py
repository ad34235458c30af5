"""The headings, paragraphs, lists and tables of an explanation, for the terminal, window and exports."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import Literal

Kind = Literal["paragraph", "bullets", "steps", "table", "heading"]

_STARTS: dict[Kind, re.Pattern[str]] = {
    "bullets": re.compile(r"- "),
    "steps": re.compile(r"\d{1,3}\. "),
    "heading": re.compile(r"###? "),
    "table": re.compile(r"\|(?=.*\|$)"),
}
_RULE = re.compile(r"[-|: ]+")
_MARKED_ROW = re.compile(r"(\s*\|.*)\|((?:\s*\[(?:\d{1,5}|\?)\])+)\s*")
MARK = re.compile(r"\[(\d{1,5})\]")
DOUBT = "[?]"  # in a draft, it follows a statement that failed the check


@dataclass(frozen=True)
class Block:
    kind: Kind
    # A paragraph has one text, a heading or an item its marker and its text, and a table's row its cells.
    rows: tuple[tuple[str, ...], ...]


def blocks(explanation: str) -> list[Block]:
    """No other markup counts, so the text of a document stays text."""
    found = []
    for kind, group in groupby(filter(None, _with_outer_bars(explanation.splitlines())), _kind):
        lines = list(group)
        if kind == "paragraph":
            found += [Block(kind, ((line,),)) for line in lines]
        elif kind == "heading":
            found += [Block(kind, (tuple(line.split(" ", 1)),)) for line in lines]
        elif kind == "table":
            rows = [line[1:-1].split("|") for line in lines if not _RULE.fullmatch(line)]
            width = max(map(len, rows), default=0)
            padded = ((*map(str.strip, row), *[""] * (width - len(row))) for row in rows)
            found.append(Block(kind, tuple(padded)))
        else:
            found.append(Block(kind, tuple(tuple(line.split(" ", 1)) for line in lines)))
    return [block for block in found if block.rows]


def stanzas(draft: str) -> list[str]:
    """The parts between blank lines. Inside one, as in an address, the lines stand close together."""
    return [part for part in re.split(r"\n\s*\n", draft) if part.strip()]


def rows_closed(line: str) -> str:
    """Marks that follow a table's row go into its last cell."""
    found = _MARKED_ROW.fullmatch(line)
    return f"{found[1].rstrip()} {found[2].strip()} |" if found else line


def unbroken_steps(block: Block) -> Iterator[tuple[int, list[str]]]:
    """Each row of steps with its first number. A step that failed the check leaves a gap, which must show."""
    for _, pairs in groupby(enumerate(block.rows), lambda pair: int(pair[1][0][:-1]) - pair[0]):
        steps = [row for _, row in pairs]
        yield int(steps[0][0][:-1]), [text for _, text in steps]


def as_html(explanation: str, link: Callable[[int], str | None]) -> str:
    """`link` gives the attributes of the link for a citation's number, or None where there is none."""

    def inline(text: str) -> str:
        return MARK.sub(
            lambda mark: f"<a {target}>{mark[0]}</a>" if (target := link(int(mark[1]))) else mark[0],
            escape(text),
        )

    parts = []
    for block in blocks(explanation):
        if block.kind == "paragraph":
            parts.append(f'<p dir="auto">{inline(block.rows[0][0])}</p>')
        elif block.kind == "heading":
            marker, text = block.rows[0]
            parts.append(f'<h{len(marker)} dir="auto">{escape(text)}</h{len(marker)}>')
        elif block.kind == "table":
            tags = ["th", *["td"] * len(block.rows)]
            rows = (
                "".join(f"<{tag}>{inline(cell)}</{tag}>" for cell in row)
                for tag, row in zip(tags, block.rows, strict=False)
            )
            parts.append(f'<table cellpadding="4"><tr>{"</tr><tr>".join(rows)}</tr></table>')
        elif block.kind == "bullets":
            parts.append(
                f'<ul dir="auto">{"".join(f"<li>{inline(text)}</li>" for _, text in block.rows)}</ul>'
            )
        else:
            for start, texts in unbroken_steps(block):
                items = "".join(f"<li>{inline(text)}</li>" for text in texts)
                parts.append(f'<ol dir="auto" start="{start}">{items}</ol>')
    return "".join(parts)


def _with_outer_bars(lines: list[str]) -> Iterator[str]:
    """A table may be written without them, and is then known by the rule below its header."""
    for has_bars, group in groupby(map(str.strip, lines), lambda line: "|" in line):
        rows = list(map(rows_closed, group))
        is_table = has_bars and len(rows) > 1 and _RULE.fullmatch(rows[1]) and "--" in rows[1]
        yield from (f"|{row.removeprefix('|').removesuffix('|')}|" for row in rows) if is_table else rows


def _kind(line: str) -> Kind:
    return next((kind for kind, start in _STARTS.items() if start.match(line)), "paragraph")
