"""JSON Lines with a title and a text in each record."""

import codecs
import html
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from knowledge_base.articles import Article, Section
from knowledge_base.readers.base import Batch, Item, Skipped
from knowledge_base.readers.encoding import decode
from knowledge_base.readers.errors import cut_short
from knowledge_base.readers.headings import unmarked_table_lines
from knowledge_base.readers.streams import Block, blocks
from knowledge_base.readers.tables import Cell, section_of
from knowledge_base.readers.text import tidy, tidy_lines

Record = dict[str, Any]

# html.unescape alone would also rewrite "R&notes", which has no semicolon.
_ENTITY = re.compile(r"&#?\w+;")
_HEADING = re.compile(r"^#{2,6} (.+)$", re.MULTILINE)
_TABLE = re.compile(r"^(\|.*\|)\n\|[-:| ]+\|((?:\n\|.*\|$)+)", re.MULTILINE)


def read(path: Path, position: str) -> Iterator[Batch]:
    for block in blocks(path, b"\n", position):
        yield parse_block(path, block, _items)


def parse_block(path: Path, block: Block, convert: Callable[[Record, str], list[Item]]) -> Batch:
    """Convert each line of a block, given the record and the name by which to report it."""
    items: list[Item] = []
    lines = block.data.removeprefix(codecs.BOM_UTF8).splitlines()
    for number, line in enumerate(lines, block.records_before + 1):
        if not line.strip(b" \t\x1a"):
            continue
        name = f"{path.name}, line {number}"
        if (record := parse_record(line)) is not None:
            items += convert(record, name)
        elif block.is_tail and line.lstrip().startswith(b"{") and not line.rstrip().endswith(b"}"):
            raise cut_short(path)
        else:
            items.append(Skipped(name, "it is not a JSON object"))
    return Batch(tuple(items), block.position, block.done)


def parse_record(line: bytes) -> Record | None:
    try:
        record = json.loads(line, strict=False)
    except UnicodeDecodeError:  # JSON is UTF-8 by definition, but not every script that writes it knows
        return None if (mended := decode(line).encode(errors="replace")) == line else parse_record(mended)
    except (ValueError, RecursionError):
        return None
    return {key.strip().lower(): value for key, value in record.items()} if isinstance(record, dict) else None


def _items(record: Record, name: str) -> list[Item]:
    title, text, url = record.get("title"), record.get("text"), record.get("url")
    if type(title) in (int, float):
        title = str(title)
    if isinstance(text, list) and all(isinstance(paragraph, str) for paragraph in text):
        text = "\n".join(text)
    if not isinstance(title, str) or not (title := tidy(_ENTITY.sub(lambda m: html.unescape(m[0]), title))):
        return [Skipped(name, 'it has no "title"')]
    if not isinstance(text, str) or not (text := tidy_lines(text)):
        return [Skipped(f"{name} ({title})", 'it has no "text"')]
    return [Article(title, _sections(text), url=tidy(url) if isinstance(url, str) else "")]


def _sections(text: str) -> tuple[Section, ...]:
    """A line such as "## History" starts a section."""
    pieces = ["", *_HEADING.split(text)] if "## " in text else ["", text]
    pairs = zip(pieces[::2], pieces[1::2], strict=True)
    return tuple(_section(body.strip(), heading) for heading, body in pairs if body.strip()) or (
        Section(text),
    )


def _section(text: str, heading: str) -> Section:
    if "-|" not in text and "- |" not in text:
        return Section(text, heading)
    before, *pieces = _TABLE.split(text)
    lines = before.split("\n")
    for header, body, after in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        lines += [*_labelled_rows(header + body), *after.split("\n")]
    return section_of(list(filter(None, lines)), heading)


def _labelled_rows(table: str) -> list[str]:
    """Of a table in Markdown. Converters leave the further rows of a header below its rule."""
    rows = [[Cell(cell.strip()) for cell in re.split(r"(?<!\\)\|", line[1:-1])] for line in table.split("\n")]
    return unmarked_table_lines(rows, is_data=True)
