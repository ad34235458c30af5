"""A library whose text stays in a ZIM: searchable at once, and better as its openings are indexed."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import combinations
from pathlib import Path

from knowledge_base.articles import Article
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.neural.search_models import SearchModels
from knowledge_base.retrieval.library import Library
from knowledge_base.storage.shelf import source_of
from knowledge_base.storage.store import Name
from knowledge_base.storage.zim import Zim
from knowledge_base.tables.building import with_tables
from knowledge_base.tables.model import Table
from knowledge_base.text import keywords
from knowledge_base.text.passages import Passage, split_passages
from knowledge_base.text.terms import bare_title, terms, title_key

_SEARCH_SECONDS = 1.5  # after this no further query is tried and no further page is read
_MARKUP_BYTES = 1_200_000  # of whole articles read for one search; of the others, only the opening is
_PAGES = 24


class ZimLibrary(Library):
    def __init__(self, folder: Path, models: SearchModels) -> None:
        super().__init__(folder, models)
        self._zim = Zim(source_of(folder, self.facts))
        self._has_pdfs = self._zim.pdf_count > 0
        self._count = lru_cache(20_000)(self._zim.count)
        self._whole = lru_cache(64)(self._zim.article)
        self._opening = lru_cache(256)(self._zim.opening)
        self._split = lru_cache(64)(self._passages_with_terms)

    def refresh(self) -> bool:
        return super().refresh() and self._zim.path.exists()

    @property
    def size(self) -> int:
        return self.facts.zim_articles if self._zim.has_text_index else super().size

    def frequencies(self, spellings: dict[str, str]) -> dict[str, int]:
        if not self._zim.has_text_index:
            return super().frequencies(spellings)
        # The archive's index seldom covers its PDFs.
        own = super().frequencies(spellings) if self._has_pdfs else {}
        with self._reading():
            return {term: max(self._count(word), own.get(term, 0)) for term, word in spellings.items()}

    def matching(self, spellings: dict[str, str], frequencies: dict[str, int], limit: int) -> list[Passage]:
        found = super().matching(spellings, super().frequencies(spellings), limit)
        if self.facts.is_read and not self._zim.has_text_index:
            return found
        deadline = time.monotonic() + _SEARCH_SECONDS
        budget = _MARKUP_BYTES
        with self._reading():
            present = [term for term in spellings if frequencies[term] and self._is_in_pages(spellings[term])]
            present.sort(key=frequencies.__getitem__)
            for page in self._relaxed_search([spellings[term] for term in present], deadline):
                if found and time.monotonic() > deadline:
                    break
                budget -= self._zim.size(page)
                found += self._best_of(page, present, 3) if budget > 0 or not found else self._first_of(page)
        return found

    def named(self, phrases: Iterable[str]) -> list[Name]:
        phrases = list(phrases)
        found = super().named(phrases)
        if self.facts.is_read:
            return found
        with self._reading():
            for phrase in phrases:
                # The archive's titles are exact, so the likely ways to write the name are tried.
                for title in dict.fromkeys([phrase, phrase[:1].upper() + phrase[1:], phrase.title()]):
                    if page := self._zim.find(title):
                        found.append(Name(title_key(phrase), self._zim.title(page), alias=title))
        return found

    def namesakes(self, phrase: str) -> list[Name]:
        found, key = self.named([phrase]), title_key(phrase)
        if self.facts.is_read:
            return found
        with self._reading():
            for page in self._zim.suggest(phrase, 40):
                title = self._zim.title(page)
                if key in (title_key(title), title_key(bare_title(title))) and (
                    target := self._zim.resolve(page)
                ):
                    found.append(Name(key, self._zim.title(target), title_key(title) != key, alias=title))
        return sorted(found, key=lambda name: name.is_bare)

    def similar_keys(self, phrase: str) -> set[str]:
        found = super().similar_keys(phrase)
        if self.facts.is_read:
            return found
        pieces = [
            phrase[: len(phrase) * 3 // 4],
            phrase[: len(phrase) // 2],
            phrase[:3],
            *keywords(phrase)[:4],
        ]
        with self._reading():
            return found | {
                title_key(self._zim.title(page)) for piece in pieces for page in self._zim.suggest(piece, 40)
            }

    def passages_of(self, title: str, terms: list[str], limit: int) -> list[Passage]:
        stored = super().passages_of(title, terms, limit)
        # Parsing a whole article is dear: it is done for one that the query names, not for each link.
        if stored and (limit <= 1 or not self._zim.has_text_index):
            return stored
        with self._reading():
            if (page := self._zim.find(title)) is None:
                return stored
            return stored + (self._best_of(page, terms, limit) if limit > 1 else self._first_of(page))

    def links(self, title: str) -> tuple[str, ...]:
        article = self.article(title)
        return article.links if article else ()

    def article(self, title: str) -> Article | None:
        with self._reading():
            page = self._zim.find(title)
            return with_tables(self._whole(page)) if page else super().article(title)  # a PDF is stored whole

    def tables(self, title: str) -> tuple[Table, ...]:
        article = self.article(title)
        return (article and article.tables) or super().tables(title)

    def _is_in_pages(self, word: str) -> bool:
        return not (self._has_pdfs and self._zim.has_text_index) or self._count(word) > 0

    def _relaxed_search(self, rarest_first: list[str], deadline: float) -> list[str]:
        """The archive wants every word to match, so subsets of the rarest are tried, and each one votes."""
        rare = rarest_first[:6]
        tries = [rarest_first, *combinations(rare[:5], 3), *combinations(rare, 2), *combinations(rare[:3], 1)]
        votes: dict[str, float] = {}
        for words in dict.fromkeys(tuple(words) for words in tries if words):
            if votes and time.monotonic() > deadline - _SEARCH_SECONDS / 2:
                break
            for rank, page in enumerate(self._zim.search(list(words), 10)):
                votes[page] = votes.get(page, 0) + len(words) / (rank + 2)
        pages = map(self._zim.resolve, sorted(votes, key=votes.__getitem__, reverse=True)[:_PAGES])
        return list(dict.fromkeys(page for page in pages if page))

    def _best_of(self, page: str, wanted: list[str], limit: int) -> list[Passage]:
        split = self._split(page)
        rarity = {term: 1 / (1 + sum(term in held for _, held in split)) for term in wanted}
        scored = [
            (sum(rarity[term] for term in wanted if term in held), passage) for passage, held in split[1:]
        ]
        best = sorted((pair for pair in scored if pair[0]), key=lambda pair: -pair[0])[:limit]
        return [passage for passage, _ in split[:1]] + [passage for _, passage in best]

    def _first_of(self, page: str) -> list[Passage]:
        return _passages(self._opening(page))

    def _passages_with_terms(self, page: str) -> list[tuple[Passage, set[str]]]:
        passages = _passages(self._whole(page))
        return [
            (passage, set(terms(f"{passage.heading} {passage.text}", self.language))) for passage in passages
        ]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            raise KnowledgeBaseError(
                f"{self._zim.path} cannot be read ({error}). Check its drive, or download it again."
            ) from error


def _passages(article: Article) -> list[Passage]:
    pieces = [
        (section.heading, text.strip())
        for section in article.sections
        for text in split_passages(section.text)
    ]
    return [
        Passage(article.title, text, heading, number == 0, article.is_disambiguation)
        for number, (heading, text) in enumerate(piece for piece in pieces if piece[1])
    ]
