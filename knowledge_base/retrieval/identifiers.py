"""Finds a telephone number, an account or a number plate, however the query spaces it."""

import re
from collections.abc import Sequence

from knowledge_base.retrieval.library import Library
from knowledge_base.text.terms import terms

# A group has a digit or is in capitals, as in "GB63 TEST 3875" and "AK37 YZT".
_GROUP = r"(?:[A-Za-z]*+[0-9][A-Za-z0-9]*+|[A-Z]{1,5}\b)"
_IDENTIFIER = re.compile(rf"\b{_GROUP}(?:[ ./-]{_GROUP}){{0,11}}\b")
_SHORTEST, _LONGEST = 5, 40
_MOST_LOOKUPS = 500  # for one identifier in one library


def respaced(query: str, libraries: Sequence[Library]) -> str:
    """The query with each identifier grouped as the user's documents have it."""
    own = [library for library in libraries if library.facts.kind == "documents"]

    def as_written(found: re.Match[str]) -> str:
        characters = "".join(filter(str.isalnum, found[0]))
        if not _SHORTEST <= len(characters) <= _LONGEST or characters.isalpha():
            return found[0]
        if any(library.has_phrase(terms(found[0], library.language)) for library in own):
            return found[0]
        if groups := next(filter(None, (_groups(characters, library) for library in own)), None):
            return " ".join(groups)
        # Its neighbours may be no part of it, as in "IBAN GB63TEST3875".
        return " ".join(respaced(word, own) for word in found[0].split()) if " " in found[0] else found[0]

    return _IDENTIFIER.sub(as_written, query) if own else query


def _groups(characters: str, library: Library) -> list[str]:
    """A way to cut the characters into words that stand side by side in the library."""
    begun: list[list[str]] = [[]]
    lookups = 0
    while begun and lookups < _MOST_LOOKUPS:
        groups = begun.pop()
        if not (rest := characters[sum(map(len, groups)) :]):
            return groups
        for length in range(1, len(rest) + 1):
            longer = [*groups, rest[:length]]
            phrase = terms(" ".join(longer), library.language)
            lookups += 1
            # Letters that spell a word such as "AT" are not in the index.
            if not phrase or library.has_phrase(phrase):
                begun.append(longer)
    return []
