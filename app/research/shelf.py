"""An agent's access to the libraries: searches within the chosen documents, and the sentences read."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from app.agent.runs import Citation
from app.research.actions.tables import Table, tables_of
from app.research.dates import first_date
from app.research.documents import exact_titles
from app.research.excerpts import Excerpt, excerpts_of
from app.research.sentences import Sentence, is_a_row, sentences_of
from knowledge_base.articles import Article, Hit
from knowledge_base.text.language import is_foreign

if TYPE_CHECKING:
    from knowledge_base.collection import Collection
    from knowledge_base.storage.shelf import LibraryInfo

_FEW_DOCUMENTS = 50  # up to here each is searched by itself; a mailbox may hold thousands
_OPENING = 400  # characters, in which a document gives its date


class Shelf:
    """The options serve evaluations, which withhold articles or switch parts off."""

    def __init__(
        self, collection: "Collection", options: Mapping[str, Any], documents: Sequence[str] = ()
    ) -> None:
        self.collection = collection
        self.articles: dict[tuple[str, str], Article] = {}
        self.planted: set[Sentence] = set()  # found to speak to the model
        self.later: dict[Excerpt, list[Excerpt]] = {}  # what later documents say on the same matter
        self.selects = bool(options.get("select_sentences", True))
        self._sentences: dict[tuple[str, str], list[Sentence]] = {}
        self._excerpts: dict[tuple[str, str], list[Excerpt]] = {}
        self._tables: dict[tuple[str, str], list[Table]] = {}
        self._withheld = frozenset(options.get("withheld", ()))
        self._follows_links = bool(options.get("follow_links", True))
        self._documents = documents

    def hits(self, query: str, limit: int, follow_links: bool) -> list[Hit]:
        if self._documents:
            if len(self._documents) > _FEW_DOCUMENTS:
                chosen = set(self._documents)
                return [hit for hit in self.collection.search(query, 20 * limit) if hit.title in chosen][
                    :limit
                ]
            return self.collection.search_within(query, exact_titles(self.collection, self._documents), limit)
        follow_links &= self._follows_links
        return self.collection.search(query, limit, exclude=self._withheld, follow_links=follow_links)

    def sentences(self, title: str, library: str) -> list[Sentence]:
        if (title, library) not in self._sentences:
            if (article := self.collection.read(title, library)) is None:
                return []
            # The date in a table's first row is not the table's own.
            prose = (line for line in article.text[:_OPENING].splitlines() if not is_a_row(line))
            opening = " ".join([article.title, article.date, *prose])
            own = sentences_of(article, first_date(opening) if self.is_document(article.library) else None)
            self.articles[article.title, article.library] = article
            self._sentences[title, library] = self._sentences[article.title, article.library] = own
        return self._sentences[title, library]

    def add(self, article: Article, sentences: Sequence[Sentence]) -> None:
        """An article that is in no library, such as a tool's results, with its new sentences."""
        self.articles[key := (article.title, article.library)] = article
        self._sentences[key] = [*self._sentences.get(key, ()), *sentences]
        self._excerpts[key] = []  # it has nothing unread

    def excerpts(self, title: str, library: str) -> list[Excerpt]:
        if (title, library) not in self._excerpts:
            self._excerpts[title, library] = excerpts_of(self.sentences(title, library))
        return self._excerpts[title, library]

    def unplanted(self, excerpts: Iterable[Excerpt]) -> list[Excerpt]:
        kept = (tuple(s for s in one.sentences if s not in self.planted) for one in excerpts)
        return [Excerpt(sentences) for sentences in dict.fromkeys(kept) if sentences]

    def table_of(self, sentence: Sentence) -> Table | None:
        if sentence.article not in self.articles or sentence.library not in self._libraries:
            return None
        if sentence.article not in self._tables:
            stored = self.collection.tables(*sentence.article)
            self._tables[sentence.article] = tables_of(
                stored, self.sentences(*sentence.article) if stored else ()
            )
        return next((table for table in self._tables[sentence.article] if table.holds(sentence)), None)

    def relevance(self, query: str, texts: Sequence[str]) -> list[float] | None:
        """The reranker's logits, where there is one and it can read the query."""
        return None if is_foreign(query) else self.collection.relevance(query, texts)

    def is_document(self, library: str) -> bool:
        return library in self._libraries and self._libraries[library].kind == "documents"

    def is_encyclopedia(self, library: str) -> bool:
        return library in self._libraries and not self.is_document(library)

    def citation(self, sentence: Sentence) -> Citation | None:
        """None unless the library's article holds the sentence word for word."""
        article = self.articles[sentence.article]
        if sentence.text not in (section := article.sections[sentence.section]).text:
            return None
        if not (library := self._libraries.get(article.library)):
            return Citation(article.title, sentence.text, article.library, section.heading)
        place = (library.name, section.heading, section.page)
        return Citation(
            article.title,
            sentence.text,
            *place,
            article.date or library.date,
            library.licence,
            article.url,
            section.is_ocr,
        )

    @cached_property
    def _libraries(self) -> dict[str, "LibraryInfo"]:
        return {info.name: info for info in self.collection.libraries}
