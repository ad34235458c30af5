"""Picks the few sentences that an observation shows. Every token that the model reads costs time."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from app.research.sentences import Sentence
from app.research.terms import plain_title, stems
from knowledge_base.text import fold

Relevance = Callable[[str, Sequence[str]], list[float] | None]

_MAX_SCANNED = 600  # sentences of one article, beside its matching passage
_LEAST_SCORE = -1.6
_ALWAYS_SHOWN = 2
_LONG_ARTICLE = 15  # sentences; in shorter ones reranking finds no more than shared words do
_RERANKED = 24
_RERANKED_RANGE = 7.0


@dataclass(frozen=True)
class Found:
    """An article that a search returned."""

    sentences: Sequence[Sentence]  # those that may be shown
    passage: str = ""  # the part that matched
    chance: float = 1.0  # that the article is one of those wanted


def best_sentences(question: str, articles: Sequence[Found], relevance: Relevance) -> list[Sentence]:
    """Those worth reading, the best first.

    The weights are a logistic fit to the supporting facts of HotpotQA's hard training questions.
    """
    wanted = stems(question)
    shared = {
        sentence: stems(sentence.text) & wanted
        for found in articles
        for sentence in found.sentences
        if sentence.position < _MAX_SCANNED or sentence.text in found.passage
    }
    frequency = Counter(stem for own in shared.values() for stem in own)
    weight = {stem: math.log(1 + len(shared) / (1 + frequency[stem])) for stem in wanted}
    total = sum(weight.values()) or 1.0
    titles = {s.title: fold(plain_title(s.title)) for found in articles[:3] for s in found.sentences[:1]}
    scores = {}
    for rank, found in enumerate(articles):
        opening = {
            stem for s in found.sentences[:1] if s.position == 0 for stem in stems(f"{s.title} {s.text}")
        }
        start = next((s.position for s in found.sentences if s.text in found.passage), 0)
        for sentence in filter(shared.__contains__, found.sentences):
            matched = sentence.text in found.passage
            names_another = any(
                name in fold(sentence.text) for title, name in titles.items() if title != sentence.title
            )
            scores[sentence] = (
                1.9 * sum(weight[stem] for stem in shared[sentence]) / total
                + 7.0 * sum(weight[stem] for stem in shared[sentence] - opening) / total
                + 1.5 * (sentence.position == 0)
                - 0.4 * min(abs(sentence.position - start * matched), 5)
                - 1.0 * (not matched)
                + 1.4 * math.log(max(found.chance, 0.001))
                - 0.5 * (rank >= 2)
                + 0.5 * names_another
            )
    ranked = sorted(scores, key=lambda sentence: -scores[sentence])
    if any(len(found.sentences) > _LONG_ARTICLE for found in articles[:2]):
        shortlist = _shortlist(wanted, articles, ranked)
        if reranked := _rerank(question, {sentence: scores[sentence] for sentence in shortlist}, relevance):
            return _above(reranked, max(reranked.values()) - _RERANKED_RANGE)
    return _above(scores, _LEAST_SCORE)


def _shortlist(wanted: set[str], articles: Sequence[Found], ranked: list[Sentence]) -> list[Sentence]:
    """The matching passages, the best article's opening, and its sentences with what is asked about it."""
    matching = [s for s in ranked if any(s.text in found.passage for found in articles[:2])]
    own = [s for s in articles[0].sentences if s.position < _MAX_SCANNED]
    # All of an article is about its title, so those words tell nothing. "Die" must find "died".
    asked = tuple(wanted - stems(own[0].title)) if own else ()
    words = ((sentence, stems(sentence.text)) for sentence in own)
    counts = {s: sum(any(word.startswith(stem) for word in held) for stem in asked) for s, held in words}
    pointed = sorted(filter(counts.__getitem__, own), key=lambda sentence: -counts[sentence])
    return list(dict.fromkeys([*matching[:8], *own[:4], *pointed[:6], *ranked]))[:_RERANKED]


def _rerank(question: str, scores: dict[Sentence, float], relevance: Relevance) -> dict[Sentence, float]:
    """Among hundreds of sentences some share a word by chance, so there meaning must decide."""
    if not scores or not (logits := relevance(question, [f"{s.title}: {s.shown}" for s in scores])):
        return {}
    asked = stems(question)
    subjects = {s.title for s in scores if (own := stems(plain_title(s.title))) and own <= asked}
    about_them = fold(" ".join(sentence.text for sentence in scores if sentence.title in subjects))

    def strays(sentence: Sentence) -> bool:
        """The reranker takes an aardwolf for an aardvark."""
        mentions_one = any(stems(plain_title(title)) <= stems(sentence.text) for title in subjects)
        is_linked = mentions_one or fold(plain_title(sentence.title)) in about_them
        return bool(subjects) and sentence.title not in subjects and not is_linked

    return {
        s: logit + 0.5 * scores[s] - _RERANKED_RANGE * strays(s)
        for s, logit in zip(scores, logits, strict=True)
    }


def _above(scores: dict[Sentence, float], least: float) -> list[Sentence]:
    ranked = sorted(scores, key=lambda sentence: -scores[sentence])
    return [sentence for at, sentence in enumerate(ranked) if at < _ALWAYS_SHOWN or scores[sentence] > least]


def within_budget(sentences: Sequence[Sentence], size: int) -> list[Sentence]:
    """As many as fit in `size` bytes, which follow tokens across scripts better than characters do."""
    chosen: list[Sentence] = []
    for sentence in sentences[:20]:
        if not chosen or len(sentence.shown.encode()) <= size:
            chosen.append(sentence)
            size -= len(sentence.shown.encode())
    return chosen
