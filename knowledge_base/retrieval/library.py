"""One open library: the ways to find passages in it. Ranking them is the collection's job."""

import math
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from knowledge_base.articles import Article
from knowledge_base.neural.search_models import SearchModels
from knowledge_base.retrieval.keyword_index import KeywordIndex
from knowledge_base.storage import memory
from knowledge_base.storage.cells import stored_tables
from knowledge_base.storage.database import DATABASE
from knowledge_base.storage.store import Name, Store
from knowledge_base.tables.model import Table
from knowledge_base.text.passages import Passage
from knowledge_base.text.terms import title_key

if TYPE_CHECKING:
    from knowledge_base.retrieval.vector_search import VectorSearch

_MOST_REDIRECTS = 5


class Library:
    def __init__(self, folder: Path, models: SearchModels) -> None:
        self.name = folder.name
        self._models = models
        self._store = Store(folder)
        self._keywords = KeywordIndex(self._store)
        self._vector_search: VectorSearch | None = None
        self._frequency = lru_cache(20_000)(self._keywords.frequency)
        self.facts = self._store.facts
        self._file = _identity(folder)

    @property
    def is_replaced(self) -> bool:
        """It was removed, and another of its name added. An open database outlives its file's deletion."""
        return _identity(self._store.folder) not in (self._file, None)

    def refresh(self) -> bool:
        """Take in what an import has committed since. False if the library cannot be searched now."""
        if (facts := self._store.facts) != self.facts:
            self.facts = facts
            self._frequency.cache_clear()
        return self._store.folder.is_dir() or memory.held(self._store.folder) is not None

    def close(self) -> None:
        self._vector_search = None
        self._store.close()

    @property
    def language(self) -> str:
        return self.facts.language or "en"

    @property
    def size(self) -> int:
        """The number of texts that `frequencies` counts in."""
        return self.facts.passages

    @property
    def vectors(self) -> "VectorSearch | None":
        if not self.facts.vectors or not self._models.find(self.facts.embedder):
            return None
        if self._vector_search is None or self._vector_search.embedder_name != self.facts.embedder:
            from knowledge_base.retrieval.vector_search import VectorSearch

            self._vector_search = VectorSearch(self._store, self._models)
        return self._vector_search

    def frequencies(self, spellings: dict[str, str]) -> dict[str, int]:
        """How many texts hold each term, given with the word that it came from."""
        return {term: self._frequency(term) for term in spellings}

    def has_phrase(self, terms: list[str]) -> bool:
        """Whether a stored passage has these terms side by side."""
        return self._keywords.has_phrase(terms)

    def rarity(self, term: str) -> float:
        """From 0 for a term in every tenth text to 1 for one in every ten thousandth."""
        count = self.frequencies({term: term})[term]
        return min(max(math.log10((self.size + 1000) / (count + 1)) - 1, 0) / 3, 1)

    def matching(self, spellings: dict[str, str], frequencies: dict[str, int], limit: int) -> list[Passage]:
        """Roughly best first."""
        ranks = {id_: rank for rank, id_ in enumerate(self._keywords.search(frequencies, limit))}
        return sorted(self._store.passages(ranks), key=lambda passage: ranks[passage.id or 0])

    def named(self, phrases: Iterable[str]) -> list[Name]:
        """The articles that go by these names, with redirects followed. Full titles come first."""
        found = map(self._follow, self._store.names(set(map(title_key, phrases))))
        return list(dict.fromkeys(name for name in found if name))

    def namesakes(self, phrase: str) -> list[Name]:
        """Like `named`, for one name and at any cost."""
        return self.named([phrase])

    def similar_keys(self, phrase: str) -> set[str]:
        """Title keys among which to look for a misspelt one."""
        return self._store.keys_near(title_key(phrase))

    def passages_of(self, title: str, terms: list[str], limit: int) -> list[Passage]:
        """An article's opening, and up to `limit` passages of it that hold the terms."""
        if (article_id := self._article_id(title)) is None:
            return []
        ids = self._store.passage_range(article_id)
        rest = ids[1:] if len(ids) <= limit + 1 else self._keywords.search_between(terms, ids[1:], limit)
        return self._store.passages([*ids[:1], *rest])

    def titles_in(self, folder: str) -> list[str]:
        return self._store.titles_in(folder) if self.facts.kind == "documents" else []

    def links(self, title: str) -> tuple[str, ...]:
        article_id = self._article_id(title)
        return () if article_id is None else self._store.links(article_id)

    def article(self, title: str) -> Article | None:
        """By its exact title."""
        article_id = self._article_id(title)
        return None if article_id is None else self._store.article(article_id)

    def tables(self, title: str) -> tuple[Table, ...]:
        article_id = self._article_id(title)
        return () if article_id is None else stored_tables(self._store.connection, article_id)

    def _article_id(self, title: str) -> int | None:
        names = self._store.names([title_key(title)])
        return next((name.article for name in names if name.title == title and name.article), None)

    def _follow(self, name: Name) -> Name | None:
        current = name
        for _ in range(_MOST_REDIRECTS):
            if current.target is None:
                alias = name.title if name is not current else ""
                return Name(name.key, current.title, name.is_bare, current.article, alias=alias)
            target = current.target.partition("#")[0]
            found = [other for other in self._store.names([title_key(target)]) if not other.is_bare]
            if not found:
                return None
            current = next((other for other in found if other.title == target), found[0])
        return None


def _identity(folder: Path) -> int | None:
    try:
        return (folder / DATABASE).stat().st_ino
    except OSError:
        return None
