"""What a search shows a model that leads: the best sentences, with the context that each needs."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from app.research.check.amendments import replaced_value
from app.research.selection import Found, Relevance, Sentence, best_sentences
from app.research.terms import plain_title, stems
from knowledge_base.text import split_sentences

_SHORT_ARTICLE = 15  # sentences; these are ranked as the assisted strategy ranks them
_LEAD = 14  # sentences
_RERANKED = (20, 10, 5)  # by shared words, of the first, the second and each further article
_MARGIN = 4.5  # of the reranker's logit, below the best
_SHORT_LINE, _SHORT_SECTION, _SHORT_DOCUMENT, _LONGEST_LIST = 260, 360, 560, 1300  # bytes
_ITEM = re.compile(r"[-•*–☐☑☒] |\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)] ")


@dataclass(frozen=True)
class Source(Found):
    is_document: bool = False  # one of the user's own


def size(sentences: Sequence[Sentence]) -> int:
    """In bytes, which follow tokens across scripts better than characters do. A number costs too."""
    return sum(len(sentence.shown.encode()) + 12 for sentence in sentences)


def is_item(sentence: Sentence) -> bool:
    return bool(_ITEM.match(sentence.text))


def are_brief(sources: Sequence[Source]) -> bool:
    """Whether the best are short articles, whose sentences stand alone."""
    return not any(one.is_document or len(one.sentences) > _SHORT_ARTICLE for one in sources[:2])


def excerpts(
    query: str, sources: Sequence[Source], relevance: Relevance, seen: set[Sentence], budget: int
) -> list[Sentence]:
    """Unseen sentences, the best first."""
    sources = [source for source in sources if source.sentences]
    by_article = {source.sentences[0].article: source for source in sources}
    ranked = _ranked(query, sources, relevance, seen)
    chosen: list[Sentence] = []

    def take(group: Sequence[Sentence], room: int) -> bool:
        new = [
            sentence for sentence in dict.fromkeys(group) if sentence not in seen and sentence not in chosen
        ]
        if fits := not chosen or size(chosen) + size(new) <= room:
            chosen.extend(new)
        return fits

    for rank, sentence in enumerate(ranked):
        source = by_article[sentence.article]
        take([sentence, *_with_context(sentence, source, rank)], budget) or take([sentence], budget)
        if rank < 2:
            for other in revisions(sentence, sources):
                take(_with_context(other, by_article[other.article], rank), budget + _SHORT_DOCUMENT)
    if (
        ranked
        and size(chosen) < budget * 2 // 3
        and (best := by_article[ranked[0].article]).sentences[_SHORT_ARTICLE:]
    ):
        # An explanation goes on after the sentence that names its subject.
        for sentence in best.sentences:
            if (
                sentence.section == ranked[0].section
                and -1 <= sentence.position - ranked[0].position <= 4
                and (best.is_document or sentence.line == ranked[0].line)
            ):
                take([sentence], budget)
    return chosen


def _ranked(
    query: str, sources: Sequence[Source], relevance: Relevance, seen: set[Sentence]
) -> list[Sentence]:
    if not are_brief(sources):
        # Each question of several gets its own best sentences.
        parts = [part for part in split_sentences(query) if part.endswith("?") and stems(part)]
        rankings = [
            _reranked(part, sources, relevance, seen) for part in (parts if len(parts) > 1 else [query])
        ]
        if any(rankings):
            places = {sentence: at for ranking in rankings for at, sentence in enumerate(ranking)}
            return sorted(places, key=places.__getitem__)
    unseen = [Found([s for s in one.sentences if s not in seen], one.passage, one.chance) for one in sources]
    return best_sentences(query, unseen, relevance)[:12]


def _reranked(
    query: str, sources: Sequence[Source], relevance: Relevance, seen: set[Sentence]
) -> list[Sentence]:
    asked = stems(query)
    named = [one for one in sources if stems(plain_title(one.sentences[0].title)) <= asked]
    priors = {
        sentence: 0.4 * math.log(max(source.chance, 0.001)) + _prior(sentence, source, source in named)
        for rank, source in enumerate(sources)
        for sentence in _shortlist(asked, source, 0 if source in named else min(rank, 2))
        if sentence not in seen
    }
    if not priors or not (logits := relevance(query, [sentence.in_place for sentence in priors])):
        return []
    scores = {sentence: logit + priors[sentence] for sentence, logit in zip(priors, logits, strict=True)}
    ranked = sorted(scores, key=lambda sentence: -scores[sentence])
    # In a comparison the reranker favours one side, so each named subject gets its say.
    subjects = [one for one in named if len(named) > 1 or one.sentences[0] in ranked[:8]]
    own = [
        [s for s in ranked if s.article == one.sentences[0].article][: 2 if len(named) > 1 else 0]
        for one in subjects
    ]
    openings = [one.sentences[0] for one in subjects if one.sentences[0] not in seen]
    best = [s for at, s in enumerate(ranked) if at < 3 or scores[s] > scores[ranked[0]] - _MARGIN]
    return list(
        dict.fromkeys([*best[:1], *openings, *(s for pair in zip(*own, strict=False) for s in pair), *best])
    )


def _prior(sentence: Sentence, source: Source, is_named: bool) -> float:
    """Where no sentence stands out, as for a summary, an article is best told by its lead."""
    in_lead = not source.is_document and sentence.position < 2 * _LEAD
    return is_named * (1.5 + in_lead * (2.0 - sentence.position / _LEAD))


def _shortlist(asked: set[str], source: Source, rank: int) -> list[Sentence]:
    sentences = source.sentences
    if source.is_document and len(sentences) <= 2 * _RERANKED[rank]:
        return list(sentences)
    # All of an article is about its title, so those words tell nothing. "Die" must find "died".
    wanted = asked - stems(sentences[0].title)
    held = {s: {w for w in wanted if any(own.startswith(w) for own in s.stems)} for s in sentences}
    frequency = Counter(stem for own in held.values() for stem in own)
    weights = {s: sum(math.log(1 + len(held) / frequency[stem]) for stem in own) for s, own in held.items()}
    pointed = sorted(filter(weights.__getitem__, sentences), key=lambda sentence: -weights[sentence])
    matching = [sentence for sentence in sentences if sentence.text in source.passage][: _RERANKED[rank] // 2]
    lead = sentences[: _LEAD if rank == 0 else 2]
    return list(dict.fromkeys([*matching, *lead, *pointed[: _RERANKED[rank]]]))


def _with_context(sentence: Sentence, source: Source, rank: int) -> list[Sentence]:
    everything = source.sentences
    if source.is_document and size(everything[:40]) <= _SHORT_DOCUMENT * (
        2 if rank == 0 else 1 if rank < 3 else 0.5
    ):
        return list(everything)
    section = [other for other in everything if other.section == sentence.section]
    line = [other for other in section if other.line == sentence.line]
    if (source.is_document or sentence.heading) and size(section[:40]) <= _SHORT_SECTION:
        context = section
    elif listed := list_around(sentence, section):
        context = listed
    elif size(line) <= _SHORT_LINE and len(everything) > _SHORT_ARTICLE:
        context = line
    else:
        follows = rank < 2 and len(everything) > _SHORT_ARTICLE
        context = [other for other in line if 0 <= other.position - sentence.position <= follows]
    # A document's first lines say whose it is, and which version.
    opening = [other for other in everything[:8] if other.section == 0] if source.is_document else []
    return [*context, *(opening if size(opening) <= _SHORT_LINE and rank < 3 else [])]


def list_around(sentence: Sentence, section: Sequence[Sentence]) -> list[Sentence]:
    """The list that a sentence opens or belongs to, with its lead-in and the short line after it."""
    lines: dict[int, list[Sentence]] = {}
    for other in section:
        lines.setdefault(other.line, []).append(other)

    def is_listed(number: int) -> bool:
        return number in lines and is_item(lines[number][0])

    first = last = sentence.line
    while is_listed(first) and first - 1 in lines:
        first -= 1
    while is_listed(last + 1):
        last += 1
    if first == last:
        return []
    items = [other for number in range(first + 1, last + 1) for other in lines[number]]
    after = lines.get(last + 1, [])
    whole = [lines[first][-1], *items, *(after if size(after) <= _SHORT_LINE // 2 else [])]
    return whole if size(whole) <= _LONGEST_LIST else []


def revisions(sentence: Sentence, sources: Sequence[Source]) -> list[Sentence]:
    """Sentences of other documents that amend this one, or that it amends."""
    others = (other for one in sources if one.is_document for other in one.sentences[:300])
    return [other for other in others if replaced_value(sentence, other) or replaced_value(other, sentence)][
        :2
    ]
