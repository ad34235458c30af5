"""Text as the keyword index and the title index see it. A change here needs a new library format."""

import html
import re
from functools import cache, lru_cache

import Stemmer

from knowledge_base.text import fold, keywords, words

_QUALIFIER = re.compile(r"(, [A-Z][^,()]*)?(\s*\([^()]*\))?$")
_HEBREW_PREFIX = re.compile(r"^ו?(?:ש?[בלכ]|ש?מ?ה|[שמ])?(?=[א-ת]{3})")
_MOST_CACHED_STEMS = 200_000


def terms(text: str, language: str) -> list[str]:
    """The stems of the content words."""
    found = keywords(text, language)
    if language == "he":
        # A first letter may be a particle or part of the word, so both readings are kept.
        return found + [bare for word in found for bare in _without_particles(word)]
    stems = _stems(language)
    return [stems[word] for word in found]


@lru_cache(4096)
def title_key(title: str) -> str:
    """Equal for titles that differ only in case, accents and punctuation."""
    if title.isascii() and title.replace(" ", "").isalnum():  # most are, and a search asks for thousands
        return " ".join(title.lower().split())
    folded = fold(html.unescape(title))
    return " ".join(words(folded)) or folded.strip()


def bare_title(title: str) -> str:
    """What running text calls "Mercury (planet)" or "Stockton, California"."""
    return _QUALIFIER.sub("", title) or title


def _without_particles(word: str) -> list[str]:
    prefix = _HEBREW_PREFIX.match(word)
    return [word[length:] for length in range(1, prefix.end() + 1)] if prefix else []


class _Stems(dict[str, str]):
    def __init__(self, language: str) -> None:
        try:
            self._stemmer = Stemmer.Stemmer(language, 0)
        except KeyError:
            # Harmless to other languages, and it serves the English words among them.
            self._stemmer = Stemmer.Stemmer("en", 0)

    def __missing__(self, word: str) -> str:
        if len(self) > _MOST_CACHED_STEMS:
            self.clear()
        stem = self[word] = self._stemmer.stemWord(word) or word
        return stem


_stems = cache(_Stems)
