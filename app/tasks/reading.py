"""The agent's access to the libraries, and its memory of what it has read."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from app.tasks.selection import Sentence, rank_sentences, sentences_of, within_budget
from app.tasks.wording import plain_title, stems
from knowledge_base.articles import Article
from knowledge_base.text import fold

if TYPE_CHECKING:
    from knowledge_base.collection import Collection

_ARTICLES = 4
_FIRST_BUDGET = 1000  # characters
_LATER_BUDGET = 500


class Reading:
    """No sentence is shown twice. The options are those of evaluations, which withhold or switch off parts."""

    def __init__(self, collection: "Collection", question: str, options: Mapping[str, Any]) -> None:
        self.collection = collection
        self.question = question
        self.seen: list[Sentence] = []
        self.articles: dict[tuple[str, str], Article] = {}
        self.best_relevance: float | None = None
        self._sentences: dict[tuple[str, str], list[Sentence]] = {}
        self._withheld = frozenset(options.get("withheld", ()))
        self._follow_links = bool(options.get("follow_links", True))
        self._select = bool(options.get("select_sentences", True))

    def search(self, query: str, overview: bool = False) -> str:
        """With `overview`, an article that the query only names is read from its opening."""
        first = not self.seen
        hits = self.collection.search(
            query,
            _ARTICLES if first else 2,
            exclude=self._withheld,
            follow_links=self._follow_links and first,
        )
        found = [(self._unseen(self._open(hit.title, hit.library)), hit.text) for hit in hits]
        budget = _FIRST_BUDGET if first else _LATER_BUDGET
        if not self._select:
            chosen = [sentence for sentences, _ in found for sentence in sentences[:2]]
        else:
            chosen = self._choose(self.question if first else f"{query} {self.question}", found, budget)
        named = next(
            (at for at, hit in enumerate(hits) if stems(query) == stems(plain_title(hit.title))), None
        )
        if overview and named is not None:
            chosen = within_budget(found[named][0][:6], budget)
        return self._show(chosen) or ("Nothing new was found." if hits else "Nothing was found.")

    def lookup(self, keyword: str) -> str:
        """Unread sentences that hold the keyword, from the articles that the agent has read in."""
        wanted, folded = stems(keyword), fold(keyword)
        found = []
        for key in dict.fromkeys((sentence.title, sentence.library) for sentence in self.seen):
            unseen = self._unseen(self._sentences[key])
            found.append(
                ([s for s in unseen if folded in fold(s.text) or (wanted and wanted <= stems(s.text))], "")
            )
        return self._show(self._choose(self.question, found, _LATER_BUDGET)) or "No more results."

    @property
    def has_unread(self) -> bool:
        return any(self._unseen(self._sentences[sentence.title, sentence.library]) for sentence in self.seen)

    def _choose(self, query: str, found: Sequence[tuple[list[Sentence], str]], budget: int) -> list[Sentence]:
        ranked = rank_sentences(query, found, self.collection.relevance)
        scores = [candidate.relevance for candidate in ranked if candidate.relevance is not None]
        if scores and query == self.question:
            self.best_relevance = max(
                scores if self.best_relevance is None else [*scores, self.best_relevance]
            )
        return within_budget([candidate.sentence for candidate in ranked], budget)

    def _open(self, title: str, library: str) -> list[Sentence]:
        if (title, library) not in self._sentences:
            if (article := self.collection.read(title, library)) is None:
                return []
            self.articles[article.title, article.library] = article
            self._sentences[title, library] = self._sentences[article.title, article.library] = sentences_of(
                article
            )
        return self._sentences[title, library]

    def _unseen(self, sentences: list[Sentence]) -> list[Sentence]:
        seen = {sentence.text for sentence in self.seen}
        return [sentence for sentence in sentences if sentence.text not in seen]

    def _show(self, chosen: list[Sentence]) -> str:
        """One line for each article. The best comes last, where a small model attends most."""
        self.seen += chosen
        lines = []
        for title in reversed(dict.fromkeys(sentence.title for sentence in chosen)):
            own = sorted((s for s in chosen if s.title == title), key=lambda sentence: sentence.position)
            lines.append(f"{title}: {' '.join(dict.fromkeys(sentence.text for sentence in own))}")
        return "\n".join(lines)
