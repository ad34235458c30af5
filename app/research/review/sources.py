"""The libraries without the draft itself, which would confirm whatever it says."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from app.agent.runs import Request
from app.export.wording import REVIEW_CAVEAT
from app.research.review.draft import UserDraft
from app.research.shelf import Shelf
from knowledge_base.articles import Article, Hit
from knowledge_base.text import fold, split_sentences, words

if TYPE_CHECKING:
    from knowledge_base.collection import Collection

# Shares of a text's words, counting those of the sentences that stand in both word for word.
_NEARLY_ALL, _MOST, _MUCH = 0.9, 1 / 2, 1 / 3
_LONGEST_QUOTATION = 50  # words


class Sources(Shelf):
    """A copy is known when a search first brings it, so no library has to be read through."""

    def __init__(self, collection: "Collection", request: Request, draft: UserDraft) -> None:
        super().__init__(collection, request.options, request.documents)
        self._url = draft.url
        self._wording = [_wording(sentence) for sentence in split_sentences(draft.text)]
        self._is_copy: dict[tuple[str, str], bool] = {}

    @property
    def copies(self) -> list[str]:
        """The titles of those that were met."""
        return [title for (title, _), is_copy in self._is_copy.items() if is_copy]

    def hits(self, query: str, limit: int, follow_links: bool) -> list[Hit]:
        while True:
            found = super().hits(query, limit, follow_links)
            sound = [hit for hit in found if not self._holds_the_draft(hit)]
            if self._withheld.issuperset(self.copies):
                return sound
            self._withheld |= set(self.copies)  # and search again, since a copy crowds the sources out

    def _holds_the_draft(self, hit: Hit) -> bool:
        key = hit.title, hit.library
        if key not in self._is_copy:
            article = self.collection.read(*key)
            self._is_copy[key] = article is not None and (
                bool(self._url and article.url == self._url)
                or _is_copy(article, self._wording, self.is_document(hit.library))
            )
        return self._is_copy[key]


def _is_copy(article: Article, sentences: Sequence[str], is_document: bool) -> bool:
    """Another version of the draft, a document that holds it whole, or the export of any review."""
    text = _wording(f"{article.title}\n{article.text}")
    shared = sum(_length(sentence) for sentence in sentences if sentence in text)
    of_draft, of_article = shared / max(1, sum(map(_length, sentences))), shared / max(1, _length(text))
    if min(of_draft, of_article) >= _MOST:
        return True
    # A few sentences that stand in a long document are a quotation from it.
    is_held = of_draft >= _NEARLY_ALL and (of_article >= _MUCH or shared > _LONGEST_QUOTATION)
    return is_document and (is_held or _wording(REVIEW_CAVEAT) in text)


def _wording(text: str) -> str:
    """Without what another format would change: case, punctuation and line breaks."""
    return f" {' '.join(words(fold(text)))} "


def _length(wording: str) -> int:
    return len(wording.split())
