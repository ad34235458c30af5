"""Which of a statement's names a text lacks."""

from rapidfuzz import fuzz, process

from app.research.dates import spelt_out
from app.research.terms import names
from knowledge_base.text import fold, keywords, words

_SAME_SPELLING = 84
_STEM = 5  # letters


def missing_names(text: str, backing: str) -> list[str]:
    """The names of which the backing lacks a word. A slip, another ending or initials are forgiven."""
    # A sentence's first word has its capital whether it is a name or not.
    found = [name.partition(" ")[2] if text.startswith(name) else name for name in names(text)]
    present = set(words(fold(spelt_out(backing))))
    initials = "".join(word[0] for word in words(backing) if word[0].isupper())

    def is_there(word: str) -> bool:
        if word in present or word.removesuffix("s") in present or (word[1:] and word.upper() in initials):
            return True
        return word.isalpha() and len(word) >= _STEM and _is_near(word, present)

    return [name for name in found if not all(map(is_there, keywords(name)))]


def _is_near(word: str, present: set[str]) -> bool:
    alike = [other for other in present if other[:3] == word[:3]]
    return any(other[:_STEM] == word[:_STEM] for other in alike) or bool(
        process.extractOne(word, alike, scorer=fuzz.ratio, score_cutoff=_SAME_SPELLING)
    )
