"""Tells a hyphen that only breaks a word at the end of a line from one that belongs to it."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from knowledge_base.text import UNSPACED
from knowledge_base.text.filler_words import word_set

# Stands for a line's last hyphen until the whole document is known. It is for private use.
UNDECIDED = "\U0010fffd"
_BROKEN = re.compile(f"(?<![\\w-])([\\w-]+){UNDECIDED}(?=(\\w+)(-?))")
_WORD = re.compile(f"[\\w{UNDECIDED}-]+")
_UNSPACED = re.compile(f"[{UNSPACED}\u3000-\u303f\uff00-\uffef]")
_HANGUL = re.compile("[\uac00-\ud7a3]")
_CONJUNCTIONS = word_set("and or und oder bzw en och og")
_FIRST_HALVES = word_set(
    """self non well ill half third twenty thirty forty fifty sixty seventy eighty ninety two three five six
    eight nine twelve full long short high low cross"""
)
_SECOND_HALVES = word_set("based free known related specific owned term time party year month old up off")
_ENDINGS = word_set("er est ly ing ed ness ten teen teenth ty")
_MANY_LINES = 100


def join_lines(lines: list[str]) -> str:
    pieces = []
    for line, after in pairwise(lines):
        if line[-1] == "\xad":
            pieces.append(line[:-1])
        elif line[-1] in "-‐" and line[-2:-1].isalnum():
            pieces.append(line[:-1] + UNDECIDED)
        else:
            is_unspaced = _UNSPACED.match(line[-1]) and _UNSPACED.match(after) and not _HANGUL.match(after)
            is_dashed = line[-1] in "–—/" and line[-2:-1].isalnum()
            pieces.append(line if is_unspaced or is_dashed else f"{line} ")
    return "".join([*pieces, lines[-1]])


class Spelling:
    """How a document spells its words where no line ends in them."""

    def __init__(self, texts: Iterable[str], lines: int) -> None:
        self._words: Counter[str] = Counter()
        for text in texts:
            self._words.update(_WORD.findall(text.lower()))
        broken = [word for word in self._words if UNDECIDED in word]
        # A program that breaks words does so often, and then some of them are found whole elsewhere.
        self._breaks_words = (
            lines < _MANY_LINES
            or len(broken) * 50 > lines
            or any(word.replace(UNDECIDED, "") in self._words for word in broken)
        )

    def settle(self, text: str) -> str:
        if UNDECIDED not in text:
            return text
        settled = _BROKEN.sub(lambda found: found[1] + self._joint(found[1], found[2], bool(found[3])), text)
        return settled.replace(UNDECIDED, "-")

    def _joint(self, before: str, after: str, goes_on: bool) -> str:
        first, second = before.lower().rpartition("-")[2], after.lower()
        whole, hyphenated = self._words[first + second], self._words[f"{first}-{second}"]
        if not (before[-1].isalpha() and after[0].isalpha()) or hyphenated > whole:
            return "-"
        if whole:
            return ""
        if after in _CONJUNCTIONS and not goes_on:
            return "- "
        if before[-1].isupper() != after[0].isupper() or len(first) == 1 or not self._breaks_words:
            return "-"
        if second in _ENDINGS:
            return ""
        are_words = all(len(half) > 3 and half in self._words for half in (first, second))
        is_compound = goes_on or first in _FIRST_HALVES or second in _SECOND_HALVES or are_words
        return "-" if is_compound else ""
