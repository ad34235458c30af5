"""The spans of a text that may serve as a short answer, as one regular expression.

They are spelled out: llguidance runs out of fuel when its own substring rule is intersected with a shape.
"""

import re
import unicodedata
from collections.abc import Iterable

_IDEOGRAPH = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# A number with its separators, a word, or any one character. Scripts without spaces go by the character.
_CHUNK = re.compile(rf"\d+(?:[.,:]\d+)+|[^\W{_IDEOGRAPH}]+|.")
_OPENERS = frozenset('"“([−-$£€¥#')
_NEVER_LAST = frozenset(
    [" ", *",;:([-", "The", "the", "a", "an", "and", "or", "of", "in", "by", "on", "to", "is", "was"]
)


def span_regex(texts: Iterable[str], max_words: int, excluded: Iterable[str] = ()) -> str:
    """Matches runs of whole words. Empty if the texts hold none."""
    banned = {text.casefold() for text in excluded}
    alternatives: dict[str, None] = {}
    for chunks in map(_chunks, texts):
        for start, chunk in enumerate(chunks):
            if chunk[0].isalnum() or chunk in _OPENERS:
                alternatives[_spans_from(chunks[start:], max_words, banned)] = None
    return "|".join(filter(None, alternatives))


def escape(text: str) -> str:
    return (
        text
        if text.isalnum()
        else "".join(c if c.isalnum() or c == " " else rf"\x{{{ord(c):x}}}" for c in text)
    )


def any_of(texts: Iterable[str]) -> str:
    return f"({'|'.join(map(escape, dict.fromkeys(texts)))})"


def _spans_from(chunks: list[str], max_words: int, banned: set[str]) -> str:
    """`a( b( c)?)?` for the words a, b and c."""
    parts: list[str] = []
    span, pending, words = "", "", 0
    for chunk in chunks:
        words += chunk[0].isalnum()
        if words > max_words or len(parts) > 2 * max_words:
            break
        span, pending = span + chunk, pending + escape(chunk)
        if words and chunk not in _NEVER_LAST and span.casefold() not in banned:
            parts.append(pending)
            pending = ""
    return "(".join(parts) + ")?" * (len(parts) - 1)


def _chunks(text: str) -> list[str]:
    chunks: list[str] = []
    for chunk in _CHUNK.findall(text):
        if chunks and unicodedata.category(chunk[0]).startswith("M"):
            chunks[-1] += chunk
        else:
            chunks.append(chunk)
    return chunks
