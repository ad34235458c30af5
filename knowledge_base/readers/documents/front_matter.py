"""The properties at the top of a Markdown file."""

import re
import tomllib
from collections.abc import Iterator
from itertools import islice

from knowledge_base.readers.text import tidy

_FRONT_MATTER = re.compile(r"\s*+(---|\+\+\+)[ \t]*\n(.{0,20000}?)\n(?:\1|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_PROPERTY = re.compile(r"^(\w[\w -]{0,80}):(.*(?:\n[ \t-].*)*)", re.MULTILINE)
_MOST_VALUES = 1000  # YAML's aliases can multiply a few lines into billions


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The properties, each as one line, and the text after them."""
    import yaml

    if not (front := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        # The base loader leaves every value as it is written: "no" and 1.10 stay text.
        found = yaml.load(front[2], yaml.BaseLoader) if front[1] == "---" else tomllib.loads(front[2])
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError):
        found = dict(_PROPERTY.findall(front[2])) if _PROPERTY.match(front[2]) else None
    if not isinstance(found, dict):
        return {}, text
    values = {
        tidy(key): ", ".join(filter(None, islice(_values(value), _MOST_VALUES)))
        for key, value in found.items()
    }
    return {key: value for key, value in values.items() if value}, text[front.end() :]


def _values(value: object, prefix: str = "") -> Iterator[str]:
    if isinstance(value, dict | list):
        yield ""  # so that empty lists count towards the limit too
        for key, inner in value.items() if isinstance(value, dict) else (("", item) for item in value):
            yield from _values(inner, f"{prefix}{key} " if key else prefix)
    else:
        yield tidy(f"{prefix}{value}")
