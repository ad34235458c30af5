"""Several libraries, searched and read as one."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from knowledge_base.articles import Article, Hit
from knowledge_base.neural.search_models import SearchModels
from knowledge_base.retrieval.library import Library
from knowledge_base.storage.open_files import allow_many_open_files
from knowledge_base.storage.shelf import LibraryInfo, describe
from knowledge_base.tables.model import Table
from knowledge_base.text import storable
from knowledge_base.text.language import is_foreign
from knowledge_base.text.terms import title_key

_MOST_MEANINGS = 12
_LONGEST_TITLE = 500


class Collection:
    """Each call sees what imports have committed by then. For use by one thread at a time."""

    def __init__(self, folders: Sequence[Path], models: SearchModels | None = None) -> None:
        allow_many_open_files()
        self._folders = list(folders)
        self._models = models or SearchModels()
        self._open = [_open_library(folder, self._models) for folder in folders]

    @property
    def folders(self) -> tuple[Path, ...]:
        return tuple(self._folders)

    @property
    def libraries(self) -> list[LibraryInfo]:
        return [describe(folder) for folder in self._folders]

    def search(
        self, query: str, limit: int = 5, *, exclude: frozenset[str] = frozenset(), follow_links: bool = True
    ) -> list[Hit]:
        """One passage an article, best first. Excluded titles are treated as absent."""
        from knowledge_base.retrieval.search import Search

        if not query.strip():
            return []
        search = Search(storable(query), self._available(), exclude)
        return search.hits(limit, self._models.reranker(), follow_links=follow_links)

    def search_within(self, query: str, titles: Sequence[str], limit: int = 5) -> list[Hit]:
        """As `search`, in these articles alone. Each gives a hit, even with no word of the query in it."""
        from knowledge_base.retrieval.search import Search

        search = Search(storable(query), self._available())
        return search.hits_within(list(map(_clean, titles)), limit, self._models.reranker())

    def read(self, title: str, library: str = "") -> Article | None:
        """Follows redirects. Forgives case, accents, and a left-out "(qualifier)" if only one fits."""
        for exact, holder in self._holders(title, library):
            if article := holder.article(exact):
                return replace(article, library=holder.name)
        return None

    def locate(self, title: str) -> tuple[str, str] | None:
        """The title and the library of what `read` would give, without the cost of its text."""
        return next(((exact, holder.name) for exact, holder in self._holders(title, "")), None)

    def tables(self, title: str, library: str) -> tuple[Table, ...]:
        """Those of an article that `read` or `search` gave. One stored in an earlier format has none."""
        return next((one.tables(title) for one in self._available() if one.name == library), ())

    def titles_in(self, folder: str) -> list[str]:
        """The documents in or below a folder, which is named as `Article.folder` names it."""
        return [title for library in self._available() for title in library.titles_in(_clean(folder))]

    def suggest(self, title: str, limit: int = 5) -> list[str]:
        """The titles that a misspelt or partial one may have meant."""
        from knowledge_base.retrieval.names import suggestions

        names = suggestions(self._available(), _clean(title), limit)
        return list(dict.fromkeys(name.title for name in names))[:limit]

    def meanings(self, name: str) -> list[str]:
        """The articles that a name may mean; none if it has an article of its own, or just one meaning."""
        name = _clean(name)
        titles = []
        for library in self._available():
            for found in library.namesakes(name):
                if found.is_bare and not title_key(found.title).endswith("disambiguation"):
                    titles.append(found.title)
                elif article := library.article(found.title):
                    if not article.is_disambiguation:
                        return []
                    titles += _listed_in(article, name, library)
        distinct = list(dict.fromkeys(titles))
        return distinct[:_MOST_MEANINGS] if len(distinct) > 1 else []

    def relevance(self, query: str, texts: Sequence[str]) -> list[float] | None:
        """The reranker's logit for each text. None without it, or where the texts are not English."""
        reranker = self._models.reranker()
        if reranker is None or is_foreign(" ".join(texts)):
            return None
        return reranker.logits(query, texts)

    def close(self) -> None:
        for library in self._open:
            library.close()
        self._open = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _holders(self, title: str, library: str) -> list[tuple[str, Library]]:
        title = _clean(title)
        libraries = [one for one in self._available() if library in ("", one.name)]
        found = [(name, one) for one in libraries for name in one.namesakes(title)]
        full = [pair for pair in found if not pair[0].is_bare]
        if not full and len({name.title for name, _ in found}) > 1:
            return []
        ordered = sorted(full or found, key=lambda pair: (title != pair[0].title, title != pair[0].alias))
        return [(name.title, holder) for name, holder in ordered]

    def _available(self) -> list[Library]:
        for at, library in enumerate(self._open):
            if library.is_replaced:
                self._open[at] = _open_library(self._folders[at], self._models)
                library.close()
        return [library for library in self._open if library.refresh()]


def _open_library(folder: Path, models: SearchModels) -> Library:
    if describe(folder).kind != "zim":
        return Library(folder, models)
    from knowledge_base.retrieval.zim_library import ZimLibrary

    return ZimLibrary(folder, models)


def _listed_in(page: Article, name: str, library: Library) -> list[str]:
    """A disambiguation page's links that lead somewhere, those that bear the name first."""
    key = title_key(name)
    links = sorted(page.links, key=lambda link: key not in title_key(link))[: _MOST_MEANINGS * 4]
    titles = [found.title for link in links for found in library.named([link])[:1] if not found.is_bare]
    return [title for title in titles if title != page.title]


def _clean(title: str) -> str:
    return storable(title.strip()[:_LONGEST_TITLE])
