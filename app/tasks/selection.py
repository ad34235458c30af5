"""Picks the few sentences that an observation shows. Every token that the model reads costs time."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from app.tasks.wording import stems
from knowledge_base.articles import Article
from knowledge_base.text import split_sentences

Relevance = Callable[[str, list[str]], list[float] | None]

_MAX_SENTENCE = 420  # characters; a longer one is cut, and stays a substring of its source
_MAX_SCANNED = 1500  # sentences of one article
_RERANKED = 14


@dataclass(frozen=True)
class Sentence:
    title: str
    library: str
    position: int
    text: str


@dataclass(frozen=True)
class Candidate:
    sentence: Sentence
    score: float
    relevance: float | None = None


def sentences_of(article: Article) -> list[Sentence]:
    texts = (
        piece
        for section in article.sections
        for text in split_sentences(section.text)
        for piece in _cut(text)
    )
    return [Sentence(article.title, article.library, at, text) for at, text in enumerate(texts)]


def rank_sentences(
    question: str, found: Sequence[tuple[list[Sentence], str]], relevance: Relevance
) -> list[Candidate]:
    """The best first. `found` has each article's sentences and its matching passage, the best article first."""
    wanted = stems(question)
    pool = [
        (rank, sentence, stems(sentence.text) & wanted, sentence.text in passage)
        for rank, (sentences, passage) in enumerate(found)
        for sentence in sentences
        if sentence.position < _MAX_SCANNED or sentence.text in passage
    ]
    frequency = Counter(stem for _, _, shared, _ in pool for stem in shared)
    weight = {stem: math.log(1 + len(pool) / (1 + frequency[stem])) for stem in wanted}
    total = sum(weight.values()) or 1.0
    candidates = [
        Candidate(
            sentence,
            4.0 * sum(map(weight.__getitem__, shared)) / total
            + 1.0 * (sentence.position == 0)
            + 1.0 * matched
            - 0.15 * min(sentence.position, 5)
            - 0.6 * rank,
        )
        for rank, sentence, shared, matched in pool
    ]
    best = sorted(candidates, key=lambda candidate: -candidate.score)[:_RERANKED]
    scores = relevance(question, [f"{c.sentence.title}: {c.sentence.text}" for c in best]) if best else None
    if scores is None:
        return best
    rescored = [
        Candidate(c.sentence, c.score + 0.2 * score, score) for c, score in zip(best, scores, strict=True)
    ]
    return sorted(rescored, key=lambda candidate: -candidate.score)


def within_budget(sentences: Sequence[Sentence], characters: int) -> list[Sentence]:
    """As many as fit, in the order given, and always the first."""
    chosen: list[Sentence] = []
    for sentence in sentences:
        # Other scripts take more tokens for each character, about as they take more bytes.
        size = len(sentence.text.encode())
        if not chosen or size <= characters:
            chosen.append(sentence)
            characters -= size
    return chosen


def _cut(text: str) -> list[str]:
    pieces = []
    while len(text) > _MAX_SENTENCE:
        window = text[_MAX_SENTENCE // 2 : _MAX_SENTENCE]
        gap = next((window.rfind(mark) for mark in ("; ", ", ", " ") if mark in window), len(window) - 1)
        end = _MAX_SENTENCE // 2 + gap + 1
        pieces.append(text[:end].strip())
        text = text[end:].strip()
    return [piece for piece in (*pieces, text) if piece]
