"""A text's language. The reranker and the entailment model read English only."""

from functools import lru_cache

from knowledge_base.text import fold, words
from knowledge_base.text.filler_words import FILLER_WORDS

_ONLY_ENGLISH = FILLER_WORDS["en"].difference(
    *(listed for language, listed in FILLER_WORDS.items() if language != "en"),
    ["be", "by", "do", "for", "had", "has", "her", "is", "me", "my", "of", "on", "so", "t", "to", "we"],
)
# A model that has just read English goes on in English, unless its reply already begins in another language.
CUES = {
    "de": "Auf Deutsch: ",
    "es": "En español: ",
    "fr": "En français : ",
    "it": "In italiano: ",
    "pt": "Em português: ",
    "nl": "In het Nederlands: ",
    "pl": "Po polsku: ",
    "ru": "По-русски: ",
    "zh": "中文回答：",
    "ja": "日本語で：",
    "ar": "بالعربية: ",
    "he": "בעברית: ",
}
_SURE_FROM = 11  # in log-odds. Names alone tilt a few words towards any language
_LONGEST_READ = 600


def is_foreign(text: str) -> bool:
    """Whether the text is plainly not English."""
    return _is_in_another_script(text) or _language(text[:_LONGEST_READ]) != "en"


def cue_for(text: str) -> str:
    """Empty for English, and for a language that is not listed."""
    return CUES.get(_language(text[:_LONGEST_READ]), "")


def _is_in_another_script(text: str) -> bool:
    letters = [character for character in text[:_LONGEST_READ] if character.isalpha()]
    return sum(ord(letter) > 0x36F for letter in letters) > len(letters) / 2


@lru_cache(256)
def _language(text: str) -> str:
    own = words(text)
    is_plain = 12 * sum(fold(word) in _ONLY_ENGLISH for word in own) >= len(own) or not any(
        map(str.islower, own)
    )
    if is_plain and not _is_in_another_script(text):
        return "en"
    import py3langid  # takes a second, which plain English is spared

    scores: dict[str, float] = dict(py3langid.rank(text))
    best = max(scores, key=scores.__getitem__)
    # Nigerian Pidgin, "pcm", often wins on terse English.
    return best if scores[best] - max(scores["en"], scores["pcm"]) >= _SURE_FROM else "en"
