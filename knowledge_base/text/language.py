"""The language of a request, a quote or a library. The reranker and the checker read English only."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from knowledge_base.text import fold, words
from knowledge_base.text.filler_words import FILLER_WORDS

_ONLY_ENGLISH = FILLER_WORDS["en"].difference(
    *(listed for language, listed in FILLER_WORDS.items() if language != "en"),
    ["be", "by", "do", "for", "had", "has", "her", "is", "me", "my", "of", "on", "so", "t", "to", "we"],
)
_LISTED = """ar Arabic bg Bulgarian bn Bengali cs Czech da Danish de German el Greek en English es Spanish
    fa Persian fi Finnish fr French he Hebrew hi Hindi hu Hungarian id Indonesian it Italian ja Japanese
    ko Korean nl Dutch no Norwegian pl Polish pt Portuguese ro Romanian ru Russian sv Swedish th Thai
    tr Turkish uk Ukrainian vi Vietnamese zh Chinese""".split()  # noqa: SIM905
NAMES = dict(zip(_LISTED[::2], _LISTED[1::2], strict=True))
# Wikipedia names its languages mostly by two letters, and Kiwix by three.
THREE_LETTER_CODES: dict[str, str] = dict(
    re.findall(
        r"(\w+):(\w+)",
        """af:afr am:amh ar:ara az:aze be:bel bg:bul bn:ben bs:bos ca:cat cs:ces cy:cym da:dan de:deu el:ell
        en:eng eo:epo es:spa et:est eu:eus fa:fas fi:fin fr:fra ga:gle gl:glg gu:guj ha:hau he:heb hi:hin
        hr:hrv ht:hat hu:hun hy:hye id:ind ig:ibo is:isl it:ita ja:jpn ka:kat kk:kaz km:khm kn:kan ko:kor
        ku:kur la:lat lt:lit lv:lav mk:mkd ml:mal mn:mon mr:mar ms:msa my:mya ne:nep nl:nld nn:nno
        nb:nob no:nob
        pa:pan pl:pol ps:pus pt:por ro:ron ru:rus si:sin sk:slk sl:slv so:som sq:sqi sr:srp sv:swe sw:swa
        ta:tam te:tel th:tha tl:tgl tr:tur uk:ukr ur:urd uz:uzb vi:vie yo:yor zh:zho zu:zul""",
    )
)

_SURE_FROM = 11  # in log-odds. Names alone tilt a few words towards any language
_LONGEST_READ = 600


def is_foreign(text: str) -> bool:
    """Whether the text is plainly not English."""
    return _is_in_another_script(text) or language_of(text) != "en"


def language_of(text: str) -> str:
    """A key of NAMES: the nearest for a language that is not among them, and English in doubt."""
    return _language(text[:_LONGEST_READ])


def main_language(texts: Iterable[str], so_far: str = "") -> str:
    """The language of most of their prose. Names and figures tell nothing, so a bare table has no say.

    The language `so_far` yields only to a clear majority, since a change costs a library its indexes.
    """
    votes = Counter({so_far or "en": 0})
    for text in texts:
        if prose := sum(map(_is_prose, words(text[:_LONGEST_READ]))):
            votes[language_of(text)] += prose
    return max(votes, key=lambda language: votes[language] * (1.5 if language == so_far else 1))


def _is_prose(word: str) -> bool:
    return word == word.lower() and not any(map(str.isdigit, word))


def _is_in_another_script(text: str) -> bool:
    letters = [character for character in text[:_LONGEST_READ] if character.isalpha()]
    return sum(ord(letter) > 0x36F for letter in letters) > len(letters) / 2


@lru_cache(256)
def _language(text: str) -> str:
    own = words(text)
    has_english = 12 * sum(fold(word) in _ONLY_ENGLISH for word in own) >= len(own)
    is_bare = text.isascii() and (len(own) < 3 or not any(map(str.islower, own)))
    if (has_english or is_bare) and not _is_in_another_script(text):
        return "en"
    import py3langid  # takes a second, which plain English is spared

    scores: dict[str, float] = dict(py3langid.rank(text))
    best = max(NAMES, key=scores.__getitem__)
    # Nigerian Pidgin, "pcm", often wins on terse English.
    return best if scores[best] - max(scores["en"], scores["pcm"]) >= _SURE_FROM else "en"
