"""Finds the titles that a text mentions, and the ones that a misspelt name was meant to be."""

from collections.abc import Iterable

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from knowledge_base.retrieval.library import Library
from knowledge_base.storage.store import Name
from knowledge_base.text import fold, keywords, words
from knowledge_base.text.terms import title_key

_LONGEST_NAME = 9
_LEAST_LIKENESS = 70


def mentions(library: Library, text: str, *, any_case: bool = False) -> list[tuple[Name, bool]]:
    """Each name in the text, and whether it stands alone rather than inside a longer one."""
    written = words(text)
    content = set(keywords(" ".join(written), library.language))
    carries_content = [fold(word) in content for word in written]
    spans: dict[str, list[tuple[int, int]]] = {}
    for start, first in enumerate(written):
        if first[0].islower() and not any_case:
            continue
        for end in range(start + 1, min(start + _LONGEST_NAME, len(written)) + 1):
            # "The Who" is a name; "Who" at the start of a question is not.
            if any(carries_content[start:end]) or (
                start and written[end - 1][0].isupper() and end > start + 1
            ):
                spans.setdefault(" ".join(written[start:end]), []).append((start, end))
    names = library.named(spans)
    keys = {name.key for name in names}
    places: dict[str, list[tuple[int, int]]] = {}
    for phrase, found in spans.items():
        if (key := title_key(phrase)) in keys:
            places.setdefault(key, []).extend(found)
    everywhere = [span for found in places.values() for span in found]
    return [(name, any(_stands_alone(span, everywhere) for span in places[name.key])) for name in names]


def suggestions(libraries: Iterable[Library], phrase: str, limit: int) -> list[Name]:
    """The names most like the phrase, best first."""
    key = title_key(phrase)
    scored = [
        (likeness, near, library)
        for library in libraries
        for near in library.similar_keys(phrase)
        if (likeness := _likeness(key, near)) >= _LEAST_LIKENESS
    ]
    best = sorted(scored, key=lambda found: (-found[0], found[1]))[: limit * 2]
    return [name for _, near, library in best for name in library.namesakes(near)]


def correction(libraries: Iterable[Library], phrase: str) -> str | None:
    """The name that the phrase is a slip of one letter from, or of two where it is long."""
    key = title_key(phrase)
    allowed = 2 if len(key) >= 11 else 1 if len(key) >= 5 else 0
    keys = sorted({near for library in libraries for near in library.similar_keys(phrase)})
    matches = process.extract(key, keys, scorer=OSA.distance, score_cutoff=allowed)
    digits = list(filter(str.isdigit, key))
    return next((near for near, *_ in matches if list(filter(str.isdigit, near)) == digits), None)


def _likeness(key: str, other: str) -> float:
    begins_it = other.startswith(f"{key} ") or other.endswith(f" {key}")
    return max(fuzz.ratio(key, other), fuzz.token_sort_ratio(key, other) - 5, _LEAST_LIKENESS * begins_it)


def _stands_alone(span: tuple[int, int], others: list[tuple[int, int]]) -> bool:
    return not any(other != span and other[0] <= span[0] and span[1] <= other[1] for other in others)
