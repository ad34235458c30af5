"""Where in a conversation a search found its words."""

from collections.abc import Sequence
from dataclasses import dataclass

from knowledge_base.text import fold, split_sentences

_BEFORE, _LENGTH = 14, 90  # characters


@dataclass(frozen=True)
class Match:
    run: str  # its id
    text: str  # a few words around the first that matched
    spans: tuple[tuple[int, int], ...]  # where the words of the query stand in that text


def match_in(run: str, texts: Sequence[str], words: Sequence[str]) -> Match:
    """The words are folded. The sentence that holds the most of them is shown."""
    sentences = [" ".join(one.split()) for text in texts for one in split_sentences(text)]
    best = max(sentences, key=lambda one: _held(fold(one), words), default="")
    first = min((start for start, _ in _spans(best, words)), default=0)
    start = 0 if first <= _BEFORE else (best.find(" ", first - _BEFORE, first) + 1 or first - _BEFORE // 2)
    text = "…" * bool(start) + best[start : start + _LENGTH] + "…" * (len(best) > start + _LENGTH)
    return Match(run, text, _spans(text, words))


def _held(folded: str, words: Sequence[str]) -> int:
    return sum(word in folded for word in words)


def _spans(text: str, words: Sequence[str]) -> tuple[tuple[int, int], ...]:
    """Folding changes lengths, as from ß to ss, so each folded character remembers where it came from."""
    pieces = list(map(fold, text))
    folded, origins = "".join(pieces), [at for at, piece in enumerate(pieces) for _ in piece]
    spans = set()
    for word in words:
        at = folded.find(word)
        while at >= 0:
            spans.add((origins[at], origins[at + len(word) - 1] + 1))
            at = folded.find(word, at + len(word))
    return tuple(sorted(spans))
