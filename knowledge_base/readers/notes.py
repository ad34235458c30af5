"""Footnotes and comments, set directly after the sentence that they belong to."""

import re

from knowledge_base.readers.text import tidy
from knowledge_base.text import split_sentences

# Unicode keeps these two for a program's own use.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_ANCHORED = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}")


def anchored(text: str, label: str = "Note") -> str:
    """A note to leave at its anchor in running text, where `place_notes` will find it."""
    text = tidy(place_notes(text))
    return f"{_OPEN}{label}: {text}{_CLOSE}" if text else ""


def is_only_notes(line: str) -> bool:
    return line.startswith(_OPEN) and not _ANCHORED.sub("", line)


def place_notes(line: str) -> str:
    """The line with each anchored note moved to the end of its sentence, so that the sentence stays whole."""
    if _OPEN not in line:
        return line
    parts = _ANCHORED.split(line)
    text = "".join(parts[::2])
    ends = []
    position = 0
    for sentence in split_sentences(text):
        position = text.index(sentence, position) + len(sentence)
        ends.append(position)
    following = iter(ends)
    pieces = []
    anchor = written = 0
    for before, note in zip(parts[::2], parts[1::2], strict=False):
        # A space may stand between a full stop and its mark.
        reach = anchor + len(before.rstrip()) if before.strip() else 0
        anchor += len(before)
        end = written
        while (end < reach or not end) and end < len(text):
            end = next(following, len(text))
        pieces += [text[written:end], f" [{note}]"]
        written = end
    return "".join([*pieces, text[written:]])
