"""An agent's access to the libraries: searches within the chosen documents, and the sentences read."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from app.agent.runs import Citation
from app.research.actions.tables import Table, tables_of
from app.research.check.amendments import replaced_value, updates
from app.research.dates import first_date
from app.research.documents import exact_titles
from app.research.planted import addresses_the_model
from app.research.selection import Sentence, sentences_of
from app.research.terms import names
from knowledge_base.articles import Article, Hit
from knowledge_base.text import words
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
        self.shown: list[Sentence] = []  # in the order in which the model got them
        self.operands: dict[Sentence, list[Sentence]] = {}  # the sources of each calculation
        self.remarks: dict[Sentence, str] = {}  # what the user should know of a calculation
        self.planted: set[Sentence] = set()  # kept from the model, since they speak to it
        self.selects = bool(options.get("select_sentences", True))
        self._sentences: dict[tuple[str, str], list[Sentence]] = {}
        self._tables: dict[tuple[str, str], list[Table]] = {}
        self._withheld = frozenset(options.get("withheld", ()))
        self._follows_links = bool(options.get("follow_links", True))
        self._documents = documents
        self.confines = bool(documents)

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
            opening = f"{article.title} {article.date} {article.text[:_OPENING]}"
            own = sentences_of(article, first_date(opening) if self.is_document(article.library) else None)
            self.planted.update(planted := addresses_the_model(own))
            self.articles[article.title, article.library] = article
            kept = [sentence for sentence in own if sentence not in planted]
            self._sentences[title, library] = self._sentences[article.title, article.library] = kept
        return self._sentences[title, library]

    def table_of(self, sentence: Sentence) -> Table | None:
        if sentence in self.operands or sentence.article not in self.articles:
            return None
        if sentence.article not in self._tables:
            stored = self.collection.tables(*sentence.article)
            self._tables[sentence.article] = tables_of(
                stored, self.sentences(*sentence.article) if stored else ()
            )
        return next((table for table in self._tables[sentence.article] if table.holds(sentence)), None)

    def unread_rows(self, table: Table) -> int:
        return len(table.rows) - len({one.line for one in self.shown if table.holds(one)})

    def relevance(self, query: str, texts: Sequence[str]) -> list[float] | None:
        """The reranker's logits, where there is one and it can read the query."""
        return None if is_foreign(query) else self.collection.relevance(query, texts)

    def is_document(self, library: str) -> bool:
        return library in self._libraries and self._libraries[library].kind == "documents"

    def current(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Without those that a later document among them overrules."""
        return [one for one in sentences if not any(self._overrules(other, one) for other in sentences)]

    def open_to(self, statement: str, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Without documents that never mention its subject: one contract proves nothing of another."""
        documents = {key: one for key, one in self.articles.items() if self.is_document(one.library)}
        subjects = [
            word
            for word in words(" ".join(names(statement)))
            for one in documents.values()
            # A capital in mid-sentence tells a name from a title such as "Parking".
            if word.istitle() and word in words(one.title) and re.search(rf"[a-z,] {word}\b", one.text)
        ]
        others = {
            key
            for key, one in documents.items()
            if subjects and not any(word in f"{one.title} {one.folder} {one.text}" for word in subjects)
        }
        return [sentence for sentence in sentences if sentence.article not in others]

    def _overrules(self, later: Sentence, earlier: Sentence) -> bool:
        if not self.is_document(later.library):
            return False
        return bool(replaced_value(earlier, later)) or updates(later, earlier)

    def numbered(self, sentence: Sentence) -> str:
        return f"{sentence.shown} [{self.shown.index(sentence) + 1}]"

    def quotable(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """With each calculation replaced by the sentences that gave its numbers."""
        found = (self.quotable(self.operands[s]) if s in self.operands else [s] for s in sentences)
        return list(dict.fromkeys(sentence for own in found for sentence in own))

    def citation(self, sentence: Sentence) -> Citation | None:
        """None unless the library's article holds the sentence word for word."""
        article = self.articles[sentence.article]
        if sentence.text not in (section := article.sections[sentence.section]).text:
            return None
        library = self._libraries[article.library]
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
