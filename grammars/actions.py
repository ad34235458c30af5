"""The actions that a step may take, and the form of their arguments."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Text:
    """Any one line without square brackets."""

    max_length: int = 80
    excluded: tuple[str, ...] = ()  # whatever their case


@dataclass(frozen=True)
class Choice:
    options: tuple[str, ...]


@dataclass(frozen=True)
class Span:
    """A few consecutive whole words from one of the texts, or one of the options."""

    texts: tuple[str, ...]
    options: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()  # whatever their case
    max_words: int = 16


@dataclass(frozen=True)
class Pattern:
    """Whatever matches a regular expression. All its repeats must be bounded, so that every step ends."""

    regex: str
    excluded: tuple[str, ...] = ()  # whatever their case


@dataclass(frozen=True)
class Json:
    """A JSON object on one line, under a JSON schema. The token budget may cut it short."""

    schema: Mapping[str, Any] = field(hash=False)


Form = Text | Choice | Span | Pattern
Argument = Form | Json


@dataclass(frozen=True)
class Action:
    """Written as `name[argument]`, or as `name[]` where it takes none."""

    name: str
    argument: Argument | None = None

    def accepts(self, typed: str) -> bool:
        """Whether a person may give this argument. People are not held to spans or lengths."""
        match self.argument:
            case None:
                return True
            case Choice(options):
                return typed in map(one_line, options)
            case Json() | Pattern() | Span() | Text():
                return bool(typed.strip())


def one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())
