"""The Search action: the excerpts that bear most on a query, and later ones that change them."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from app.research.excerpts import Excerpt
from app.research.sentences import Sentence
from app.research.shelf import Shelf
from app.research.terms import stems
from grammars.actions import Action, Pattern
from knowledge_base.articles import Hit

_QUERY = r"[^\s?\[\]\x00-\x1f][^?\[\]\x00-\x1f]{0,110}\??"  # one question, and nothing after it
_ARTICLES = 5
_RERANKED = (24, 7, 4)  # excerpts of the first, the second and each further article
# Chosen on training data with tests/benchmarks/evidence.py. The scores are the reranker's logits.
LIKELY_FROM, ARTICLE_WEIGHT = 0.3, 2.0
MARGIN = 9.0  # below the best, from which an excerpt is not worth a short look's time
NEIGHBOUR_COST = 3.0
BEARS_FROM = -4.0
_UNRELATED_BELOW = -11.0
_SAME_MATTER_FROM = 0.0


@dataclass(frozen=True)
class Match:
    excerpt: Excerpt
    bearing: float  # on the query
    chance: float  # that its article is one of those wanted
    beside: float = -math.inf  # what it gets from the bearing of a neighbour

    @property
    def score(self) -> float:
        return max(self.bearing, self.beside) + ARTICLE_WEIGHT * math.log(max(self.chance, 0.001))


def search_action(done: Sequence[str]) -> Action:
    return Action("Search", Pattern(_QUERY, tuple(done)))


def search(
    shelf: Shelf, query: str, seen: Collection[Sentence], follow_links: bool = True, is_wide: bool = False
) -> list[Match]:
    """Unseen excerpts, the most useful first. A list or a rule needs a wide choice."""
    shortlist = [
        (excerpt, hit.score)
        for rank, hit in enumerate(shelf.hits(query, _ARTICLES, follow_links))
        for excerpt in _shortlist(shelf, query, hit, seen, _RERANKED[min(rank, 2)])
    ]
    scores = bearings(shelf, query, [excerpt for excerpt, _ in shortlist])
    matches = [Match(one, score, chance) for (one, chance), score in zip(shortlist, scores, strict=True)]
    if not shelf.selects:
        return matches
    matches = sorted(_with_neighbours(shelf, matches, seen), key=lambda match: -match.score)
    # The reranker cannot see that an article is a question's second hop. The search can, by its links.
    best_of_each = {match.excerpt.first.article: match for match in reversed(matches)}.values()
    linked = (one for one in best_of_each if not shelf.is_document(one.excerpt.first.library))
    likely = sorted((one for one in linked if one.chance >= LIKELY_FROM), key=matches.index)
    least = matches[0].score - MARGIN if matches and not is_wide else -math.inf
    near = [one for one in matches if one.score > least and max(one.bearing, one.beside) > _UNRELATED_BELOW]
    return list(dict.fromkeys([*matches[:1], *likely, *near]))


def bearings(shelf: Shelf, query: str, excerpts: Sequence[Excerpt]) -> list[float]:
    """The reranker's logits. Without it, the share of the query's words stands in, on the same scale."""
    if not excerpts:
        return []
    wanted = stems(query)
    shares = (len(wanted & (one.stems | stems(one.first.title))) / (len(wanted) or 1) for one in excerpts)
    return shelf.relevance(query, [one.in_place for one in excerpts]) or [12 * share - 8 for share in shares]


def later_words(shelf: Shelf, excerpt: Excerpt) -> list[Excerpt]:
    """What later documents say on the same matter: an amendment, a new edition or the next meeting."""
    if excerpt not in shelf.later:
        shelf.later[excerpt] = _later_words(shelf, excerpt)
    return shelf.unplanted(shelf.later[excerpt])


def _later_words(shelf: Shelf, excerpt: Excerpt) -> list[Excerpt]:
    """Such a text seldom has the words of the request, so it is sought with those of the excerpt."""
    own = excerpt.first
    if not shelf.is_document(own.library) or own.is_row or not own.written:
        return []
    query, candidates = excerpt.in_place, []
    for hit in shelf.hits(query, _ARTICLES, follow_links=False):
        sentences = shelf.sentences(hit.title, hit.library)
        if sentences and (written := sentences[0].written) and written > own.written:
            candidates += _shortlist(shelf, query, hit, (), _RERANKED[-1])
    candidates = [one for one in candidates if not one.first.is_row]
    scored = sorted(
        zip(bearings(shelf, query, candidates), range(len(candidates)), strict=True), reverse=True
    )
    best_of_each = {
        candidates[at].first.article: at for score, at in scored[::-1] if score >= _SAME_MATTER_FROM
    }
    return [candidates[at] for _, at in scored if at in best_of_each.values()][:2]


def _with_neighbours(shelf: Shelf, matches: Sequence[Match], seen: Collection[Sentence]) -> list[Match]:
    """A rule's exception or a procedure's next step stands beside it, and seldom has the query's words."""
    found = {match.excerpt: match for match in matches}
    for match in (one for one in matches if not one.excerpt.first.is_row):
        own = shelf.excerpts(*match.excerpt.first.article)
        at = own.index(match.excerpt)
        for other in own[max(at - 1, 0) : at + 2]:
            if other.first.section == match.excerpt.first.section and not set(other.sentences) <= set(seen):
                known = found.get(other) or Match(other, -math.inf, match.chance)
                found[other] = replace(known, beside=max(known.beside, match.bearing - NEIGHBOUR_COST))
    return list(found.values())


def _shortlist(shelf: Shelf, query: str, hit: Hit, seen: Collection[Sentence], most: int) -> list[Excerpt]:
    """The passage that the search matched, the opening, and the excerpts with the query's rarest words."""
    unseen = [one for one in shelf.excerpts(hit.title, hit.library) if not set(one.sentences) <= set(seen)]
    if len(unseen) <= most:
        return unseen
    # All of an article is about its title, so those words tell nothing. "Die" must find "died".
    wanted = stems(query) - stems(hit.title)
    held = [{word for word in wanted if any(own.startswith(word) for own in one.stems)} for one in unseen]
    frequency = Counter(word for own in held for word in own)
    weights = [sum(math.log(1 + len(unseen) / frequency[word]) for word in own) for own in held]
    pointed = [unseen[at] for at in sorted(range(len(unseen)), key=lambda at: -weights[at])]
    matched = [one for one in pointed if any(sentence.text in hit.text for sentence in one.sentences)]
    return list(dict.fromkeys([*matched[: most // 3], *unseen[: 1 + most // 6], *pointed]))[:most]
