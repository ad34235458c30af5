"""What a tool returns, as numbered sentences that are checked and cited like a document's."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from app.agent.runs import Citation
from app.research.planted import addresses_the_model
from app.research.selection import Sentence, sentences_of
from app.research.sources import Sources
from app.tools.tool import LIBRARY_PREFIX
from grammars.actions import one_line
from knowledge_base.articles import Article, Section
from knowledge_base.text import storable

_TITLE = "Result of "
_BUDGET = 2400  # bytes
_MOST_SENTENCES = 40
_LONGEST_PARSED = 200_000  # characters
_LONGEST_ROW = 400
_NUMBERED = re.compile(r"\[\d+\] (.*)")
_CUT = "The rest of the result is too long to show."
_WITHHELD = "Some of the result speaks to the model, and is withheld."


class SourcesWithResults(Sources):
    def show_result(self, tool: str, arguments: str, result: str) -> str:
        text = "\n".join(map(inert, _lines(result[:_LONGEST_PARSED]))).strip()
        own = sentences_of(Article(tool, (Section(text[: 4 * _BUDGET] or "Done, with no text."),)))
        planted = addresses_the_model(own)
        texts = [sentence.text for sentence in own if sentence not in planted]
        count = min(len(texts), _MOST_SENTENCES)
        while len("".join(texts[:count]).encode()) > _BUDGET:
            count -= 1
        remarks = [_CUT] * (count < len(texts) or len(text) > 4 * _BUDGET) + [_WITHHELD] * bool(planted)
        return self._show_texts(tool, arguments, texts[:count], remarks)

    def show_again(self, tool: str, arguments: str, observation: str) -> str:
        """An earlier call's observation, under the numbers that come next here."""
        lines = observation.split("\n")
        if not (texts := [found[1] for line in lines if (found := _NUMBERED.fullmatch(line))]):
            return observation
        return self._show_texts(tool, arguments, texts, [one for one in (_CUT, _WITHHELD) if one in lines])

    def recall(self, citations: Sequence[Citation]) -> list[Sentence]:
        results = (one for one in citations if one.library.startswith(LIBRARY_PREFIX))
        quoted = [self._add(one.title, one.library, one.section, [one.quote])[0] for one in results]
        return [*super().recall(citations), *quoted]

    def sentences(self, title: str, library: str) -> list[Sentence]:
        """A result has nothing unread: what was not shown is not in the run, and so could not be replayed."""
        return [] if library.startswith(LIBRARY_PREFIX) else super().sentences(title, library)

    def citation(self, sentence: Sentence) -> Citation | None:
        if not sentence.library.startswith(LIBRARY_PREFIX):
            return super().citation(sentence)
        return Citation(sentence.title, sentence.text, sentence.library, sentence.heading)

    def _show_texts(self, tool: str, arguments: str, texts: Sequence[str], remarks: Sequence[str]) -> str:
        heading = inert("; ".join(_lines(arguments)))[:_LONGEST_ROW]
        sentences = self._add(_TITLE + tool, LIBRARY_PREFIX + tool.partition(".")[0], heading, texts)
        return "\n".join(filter(None, [self.show(sentences), *remarks]))

    def _add(self, title: str, library: str, heading: str, texts: Sequence[str]) -> list[Sentence]:
        """All that one tool returns is one article, with a section for each call."""
        before = self.articles.get((title, library), Article(title, ())).sections
        sections = (*before, Section("\n".join(texts), heading))
        self.articles[title, library] = Article(title, sections, library=library)
        first = sum(section.text.count("\n") + 1 for section in before)
        return [
            _Verbatim(title, library, at, text, heading, len(before), at)
            for at, text in enumerate(texts, first)
        ]


class _Verbatim(Sentence):
    """Shown without any cut, so that the observation is enough to replay it."""

    @cached_property
    def shown(self) -> str:
        return self.text


def inert(text: str) -> str:
    """One line, of which no part can pass for a sentence's number or an action."""
    return one_line(storable(text)).replace("[", "(").replace("]", ")")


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
