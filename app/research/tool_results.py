"""What a tool returns, as sentences that are checked and cited like a document's."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from app.research.evidence import inert
from app.research.sentences import Sentence, sentences_of
from app.research.shelf import Shelf
from app.tools.tool import LIBRARY_PREFIX
from knowledge_base.articles import Article, Section

_TITLE = "Result of "
_BUDGET = 2400  # bytes
_MOST_SENTENCES = 40
_LONGEST_PARSED = 200_000  # characters
_LONGEST_ROW = 400
CUT = "The rest of the result is too long to show."


def texts_of(result: str) -> tuple[list[str], bool]:
    """Its sentences or records, as many as may be shown, and whether that is all."""
    text = "\n".join(map(inert, _lines(result[:_LONGEST_PARSED]))).strip()
    own = sentences_of(Article("", (Section(text[: 4 * _BUDGET] or "Done, with no text."),)))
    texts = [sentence.text for sentence in own[:_MOST_SENTENCES]]
    while len("".join(texts).encode()) > _BUDGET:
        texts.pop()
    return texts, len(texts) == len(own) and len(text) <= 4 * _BUDGET


def shelve_result(shelf: Shelf, tool: str, arguments: str, texts: Sequence[str]) -> list[Sentence]:
    heading = inert("; ".join(_lines(arguments)))[:_LONGEST_ROW]
    return shelve(shelf, _TITLE + tool, LIBRARY_PREFIX + tool.partition(".")[0], heading, texts)


def shelve(shelf: Shelf, title: str, library: str, heading: str, texts: Sequence[str]) -> list[Sentence]:
    """All that one tool returns is one article, with a section for each call."""
    before = shelf.articles.get((title, library), Article(title, ())).sections
    first = sum(section.text.count("\n") + 1 for section in before)
    sentences: list[Sentence] = [
        _Verbatim(title, library, at, text, heading, len(before), at) for at, text in enumerate(texts, first)
    ]
    shelf.add(Article(title, (*before, Section("\n".join(texts), heading)), library=library), sentences)
    return sentences


class _Verbatim(Sentence):
    """Shown without any cut, so that the observation is enough to replay it."""

    @cached_property
    def shown(self) -> str:
        return self.text


def _lines(text: str) -> list[str]:
    """JSON reads like a table: a line for each record. A list may come as one JSON value after another."""
    decoder, lines, rest = json.JSONDecoder(parse_float=str), list[str](), text.strip()
    try:
        while rest.startswith(("{", "[", '"')) and len(lines) <= _MOST_SENTENCES:
            value, end = decoder.raw_decode(rest)
            lines += _records(value, "")
            rest = rest[end:].lstrip()
    except (ValueError, RecursionError):
        return text.splitlines()
    return lines if not rest or len(lines) > _MOST_SENTENCES else text.splitlines()


def _records(value: Any, label: str) -> Iterator[str]:
    if isinstance(value, dict):
        flat = {key: _flat(one) for key, one in value.items()}
        if row := "; ".join(f"{key}: {text}" for key, text in flat.items() if text is not None):
            yield label + row
        for key in (key for key, text in flat.items() if text is None):
            yield from _records(value[key], f"{label}{key}: ")
    elif (text := _flat(value)) is not None:
        yield label + text
    elif isinstance(value, list):
        for one in value:
            yield from _records(one, label)
    else:
        yield from (label + line for line in value.splitlines())


def _flat(value: Any) -> str | None:
    """The value as a table's cell, where it fits one."""
    if isinstance(value, list | dict):
        cells = [None if isinstance(one, list | dict) else _flat(one) for one in value]
        fits = not value or (isinstance(value, list) and None not in cells)
        text = (", ".join(map(str, cells)) or "none") if fits else None
    else:
        text = value if isinstance(value, str) else json.dumps(value)
    return text if text is not None and len(text) <= _LONGEST_ROW and "\n" not in text else None
