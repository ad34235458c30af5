"""One search: gather candidates by keywords, titles, vectors and links, then rerank the best few."""

from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, pairwise

from knowledge_base.articles import Hit
from knowledge_base.neural.reranker import Reranker
from knowledge_base.retrieval import ranking
from knowledge_base.retrieval.candidates import Candidate
from knowledge_base.retrieval.identifiers import respaced
from knowledge_base.retrieval.library import Library
from knowledge_base.retrieval.names import correction, mentions
from knowledge_base.retrieval.query import Query
from knowledge_base.text import fold, keywords, words
from knowledge_base.text.language import is_foreign
from knowledge_base.text.passages import Passage
from knowledge_base.text.terms import bare_title, title_key

_BY_KEYWORDS = 50
_BY_VECTORS = 20
_NAMED_ARTICLES = 20
_NAMED_IN_DEPTH = 3
_LINKS_A_PASSAGE = 16
_LINKS_IN_DEPTH = 3
_RERANKED = 12
_RERANKED_AN_ARTICLE = 3
_RERANKED_FOR_MEANING = 2
_RERANKED_TOKENS = 128
_LONGEST_QUERY = 2000
_LONGEST_TITLE_WORDS = 6
_MOST_SLIPS = 4
# Vectors always have nearest neighbours. Below this, one that shares no word with the query is noise.
_LEAST_SIMILARITY = 0.2


class Search:
    def __init__(
        self, text: str, libraries: Sequence[Library], exclude: frozenset[str] = frozenset()
    ) -> None:
        self._libraries, self._exclude = libraries, exclude
        self._query = Query(respaced(text[:_LONGEST_QUERY], libraries), libraries)
        self._pool: dict[tuple[Library, str, str], Candidate] = {}
        self._named: dict[str, str] = {}
        self._by_meaning: list[Candidate] = []
        self._asked_for: list[Candidate] = []
        self._perhaps_meant: list[str] = []
        self._forgive_slips()

    def hits(self, limit: int, reranker: Reranker | None, *, follow_links: bool) -> list[Hit]:
        return self._best(self.gather(limit, follow_links=follow_links), limit, reranker, follow_links)

    def hits_within(self, titles: Sequence[str], limit: int, reranker: Reranker | None) -> list[Hit]:
        for library in self._libraries:
            terms = list(self._query.terms_for(library).weights)
            for title in titles:
                self._add(library, library.passages_of(title, terms, _RERANKED))
        return self._best(list(self._pool.values()), limit, reranker, follow_links=False)

    def _best(
        self, candidates: list[Candidate], limit: int, reranker: Reranker | None, follow_links: bool
    ) -> list[Hit]:
        ranked = ranking.rank(candidates, ranking.BEFORE_RERANKING, follow_links=follow_links)
        # The reranker reads English only, and a passage may be in another language than its library.
        if reranker and ranked and not is_foreign(next(iter(ranked)).passage.text):
            best = ranking.rank(
                self.rerank(ranked, reranker), ranking.AFTER_RERANKING, follow_links=follow_links
            )
            floor = min(best.values())
            ranked = best | {other: floor * chance for other, chance in ranked.items() if other not in best}
        # Who searches for a title wants the opening of that article.
        asked_for = dict.fromkeys(self._asked_for[:1], 1.0)
        ranked = asked_for | {other: chance for other, chance in ranked.items() if other not in asked_for}
        return [
            Hit(found.title, found.passage.text, found.library.name, min(ranked[found], 1.0))
            for found in ranking.best_of_each(ranked)[:limit]
        ]

    def gather(self, limit: int, *, follow_links: bool) -> list[Candidate]:
        text = self._query.text
        vectors = {one: one.vectors for one in self._libraries if one.vectors and words(text)}
        with ThreadPoolExecutor(1) as other_core:
            for index in vectors.values():
                other_core.submit(index.embed, text)
            matching = {library: self._matching(library, limit) for library in self._libraries}
        for library in self._libraries:
            self._add_named(library)
        for library in self._libraries:
            self._add(library, matching[library])
            if library in vectors:
                self._by_meaning += self._add(library, vectors[library].nearest(text, _BY_VECTORS))
        if follow_links:
            chances = ranking.direct_chances(self._plausible(), ranking.BEFORE_RERANKING)
            for first in ranking.first_hops(chances):
                self._follow_links(first)
        return self._plausible()

    def rerank(self, ranked: dict[Candidate, float], reranker: Reranker) -> list[Candidate]:
        """The best few, with their logits set."""
        taken: Counter[str] = Counter()
        varied = []
        for candidate in ranked:
            taken[candidate.title] += 1
            if taken[candidate.title] <= _RERANKED_AN_ARTICLE:
                varied.append(candidate)
        # A paraphrase shares few words with its source, so the nearest vectors always get a hearing.
        nearest = sorted(
            (one for one in self._by_meaning if one in ranked), key=lambda one: -(one.similarity or 0)
        )
        shortlist = list(dict.fromkeys(nearest[:_RERANKED_FOR_MEANING] + varied))[:_RERANKED]
        excerpts = [candidate.excerpt() for candidate in shortlist]
        logits = reranker.logits(self._query.text, excerpts, _RERANKED_TOKENS)
        for candidate, logit in zip(shortlist, logits, strict=True):
            candidate.logit = logit
        for first in ranking.first_hops(ranking.direct_chances(shortlist, ranking.AFTER_RERANKING)):
            self.note_links(first)
        return shortlist

    def note_links(self, first: Candidate) -> None:
        first.linked = first.linked or set(self._linked_titles(first, first.library))

    def _matching(self, library: Library, limit: int) -> list[Passage]:
        spellings, frequencies = self._query.terms_for(library).spellings, self._query.frequencies[library]
        wanted = max(_BY_KEYWORDS, limit * 4) + min(len(self._exclude) * 5, 200)
        found = library.matching(spellings, frequencies, wanted)
        titles = {passage.title for passage in found}
        if len(found) < wanted or len(titles - self._exclude) >= limit:
            return found
        # One long article has filled the list.
        others: dict[str, Passage] = {}
        for passage in library.matching(spellings, frequencies, wanted * 10):
            if passage.title not in titles:
                others.setdefault(passage.title, passage)
        return found + list(others.values())[: limit * 2]

    def _plausible(self) -> list[Candidate]:
        linked = {title for candidate in self._pool.values() for title in candidate.linked}
        return [
            one
            for one in self._pool.values()
            if one.held or one.named_as or one.title in linked or (one.similarity or 0) >= _LEAST_SIMILARITY
        ]

    def _add(self, library: Library, passages: Iterable[Passage]) -> list[Candidate]:
        terms = self._query.terms_for(library)
        added = [
            self._pool.setdefault(
                (library, passage.title, passage.text),
                Candidate(library, passage, terms, self._named.get(passage.title, "")),
            )
            for passage in passages
            if passage.text and passage.title not in self._exclude
        ]
        new = [candidate for candidate in added if candidate.similarity is None]
        if new and library.vectors:
            similarities = library.vectors.similarities(self._query.text, [one.passage for one in new])
            for candidate, similarity in zip(new, similarities, strict=True):
                candidate.similarity = similarity
        return added

    def _add_named(self, library: Library) -> None:
        text, weights = self._query.text, self._query.terms_for(library).weights
        whole = library.namesakes(text) if len(words(text)) <= 2 * _LONGEST_TITLE_WORDS else []
        whole.sort(key=lambda name: text.strip() not in (name.title, name.alias))
        careless = text[1:] == text[1:].lower()
        inside = [name for name, stands_alone in mentions(library, text, any_case=careless) if stands_alone]
        names = whole + sorted(inside + library.named(self._perhaps_meant), key=lambda name: -len(name.key))
        for number, name in enumerate(names[:_NAMED_ARTICLES]):
            self._named.setdefault(name.title, name.key)
            depth = 3 if number < _NAMED_IN_DEPTH else 1
            found = self._add(library, library.passages_of(name.title, list(weights), depth))
            if name in whole and (not name.is_bare or len(whole) == 1):
                self._asked_for += found[:1]

    def _follow_links(self, first: Candidate) -> None:
        for library in self._libraries:
            titles = self._linked_titles(first, library)
            first.linked.update(titles)
            missing = [term for term in self._query.terms_for(library).weights if term not in first.held]
            found = [
                library.passages_of(title, missing if number < _LINKS_IN_DEPTH else [], 1)
                for number, title in enumerate(titles[:_LINKS_A_PASSAGE])
            ]
            self._add(library, [passage for passages in found for passage in passages])

    def _linked_titles(self, first: Candidate, library: Library) -> list[str]:
        """The article's links that this passage speaks of, and the titles that it mentions."""
        text = first.passage.text
        present = set(words(fold(text)))
        links = [
            link
            for link in first.library.links(first.title)
            if present.issuperset(title_key(bare_title(link)).split())
        ]
        linked = [name for name in library.named(links) if not name.is_bare]
        # Where a link says which namesake is meant, the others are not.
        settled = {title_key(bare_title(name.title)) for name in linked}
        mentioned = [name for name, alone in mentions(library, text) if alone and name.key not in settled]
        names = sorted(linked + mentioned, key=lambda name: (name not in linked, -len(name.key)))
        return [title for title in dict.fromkeys(name.title for name in names) if title != first.title]

    def _forgive_slips(self) -> None:
        """Look for titles that a name with a very rare word in it nearly spells."""
        rare = self._query.words_rarer_than(4 + sum(library.size for library in self._libraries) // 50_000)
        unknown = self._query.words_rarer_than(1)
        written = words(self._query.text)
        runs = [list(run) for is_name, run in groupby(written, lambda word: word[0].isupper()) if is_name]
        phrases = [written] * (len(written) <= _LONGEST_TITLE_WORDS) + runs + [run[1:] for run in runs]
        # Typed without capitals, a name may be any two neighbours.
        phrases += [
            list(pair) for pair in pairwise(written) if not runs and len(keywords(" ".join(pair))) == 2
        ]
        doubtful = [run for run in phrases if (rare if len(run) > 1 else unknown) & set(map(fold, run))]
        text = " ".join(written)
        for phrase in list(dict.fromkeys(map(" ".join, doubtful)))[:_MOST_SLIPS]:
            if any(library.named([phrase]) for library in self._libraries):
                continue
            if meant := correction(self._libraries, phrase):
                if unknown & set(fold(phrase).split()):
                    self._query = Query(text := text.replace(phrase, meant.title()), self._libraries)
                else:
                    # The name as written exists somewhere, and may be right after all.
                    self._perhaps_meant.append(meant)
