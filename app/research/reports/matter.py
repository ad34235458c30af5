"""The paragraphs of some documents that belong to one matter.

Asked to pick them, a small model keeps all of a text or none. The reranker tells them apart.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby

from app.research.actions.search import BEARS_FROM, bearings
from app.research.excerpts import Excerpt
from app.research.sentences import Sentence
from app.research.shelf import Shelf
from app.research.terms import stems

_TOUCHES_FROM = -8.0  # in the reranker's logits, which are about -11 for another matter
_FOLLOWED = 3  # of the latest paragraphs


def on_the_matter(shelf: Shelf, topic: str, texts: Iterable[Sequence[Sentence]]) -> list[list[Sentence]]:
    """Of each text, the earliest first. A later one may go on from there without naming the topic."""
    found: list[Excerpt] = []
    kept = []
    for text in filter(None, texts):
        paragraphs = [Excerpt(tuple(line)) for _, line in groupby(text, lambda sentence: sentence.line)]
        if not stems(topic) <= stems(f"{shelf.articles[text[0].article].folder} {text[0].title}"):
            bounds = {topic: _TOUCHES_FROM} | {one.text: BEARS_FROM for one in found[-_FOLLOWED:]}
            bearing = {
                paragraph
                for query, least in bounds.items()
                for paragraph, score in zip(paragraphs, bearings(shelf, query, paragraphs), strict=True)
                if score >= least
            }
            paragraphs = [one for one in paragraphs if one in bearing]
        found += paragraphs
        kept.append([sentence for one in paragraphs for sentence in one.sentences])
    return kept
