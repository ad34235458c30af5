"""Whether a text is English, which the reranker and the entailment model need."""

from functools import lru_cache

from knowledge_base.text import fold, words
from knowledge_base.text.filler_words import FILLER_WORDS

_ONLY_ENGLISH = FILLER_WORDS["en"].difference(
    *(listed for language, listed in FILLER_WORDS.items() if language != "en"),
    ["be", "by", "do", "for", "had", "has", "her", "is", "me", "my", "of", "on", "so", "t", "to", "we"],
)
_SURE_FROM = 11  # in log-odds. Names alone tilt a few words towards any language
_LONGEST_READ = 600


@lru_cache(256)
def is_foreign(text: str) -> bool:
    """Whether the text is plainly not English."""
    own = words(fold(text := text[:_LONGEST_READ]))
    letters = [character for character in text if character.isalpha()]
    if sum(ord(letter) > 0x36F for letter in letters) > len(letters) / 2:
        return True
    if 12 * sum(word in _ONLY_ENGLISH for word in own) >= len(own) or not any(map(str.islower, words(text))):
        return False
    import py3langid  # takes a second, which plain English is spared

    scores = dict(py3langid.rank(text))
    # Nigerian Pidgin, "pcm", often wins on terse English.
    return bool(max(scores.values()) - max(scores["en"], scores.get("pcm", scores["en"])) >= _SURE_FROM)
