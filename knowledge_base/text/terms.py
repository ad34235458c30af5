"""Text as the keyword index and the title index see it. A change here needs a new library format."""

import html
import re
from collections import Counter
from functools import cache, lru_cache

import Stemmer

from knowledge_base.text import UNSPACED, fold, keywords, words
from knowledge_base.text.filler_words import FILLER_WORDS

_QUALIFIER = re.compile(r"(, [A-Z][^,()]*)?(\s*\([^()]*\))?$")
_HEBREW_PREFIX = re.compile(r"^ו?(?:ש?[בלכ]|ש?מ?ה|[שמ])?(?=[א-ת]{3})")
_SCRIPTS = {
    "ja": "\u3041-\u30ff",
    "ko": "\uac00-\ud7a3",
    "zh": UNSPACED,
    "he": "א-ת",
    "ar": "\u0620-\u064a",
    "el": "α-ω",
    "ru": "а-я",
    "hi": "\u0900-\u097f",
}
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


def guess_language(text: str) -> str:
    """By script, else by filler words; English where there is too little to tell."""
    folded = fold(text)
    letters = sum(map(str.isalpha, folded))
    for language, script in _SCRIPTS.items():
        if len(re.findall(f"[{script}]", folded)) > letters / 5:
            return language
    counts = Counter(words(folded))
    votes = {language: sum(counts[word] for word in filler) for language, filler in FILLER_WORDS.items()}
    best = max(votes, key=votes.__getitem__)
    return best if votes[best] > 1.5 * votes["en"] + 2 else "en"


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
