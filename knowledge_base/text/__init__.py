"""Sentences and words, in any script."""

import re
import unicodedata

from knowledge_base.text.filler_words import FILLER_WORDS, word_set

# Kana, Han and Hangul, whose words are not told apart by spaces.
UNSPACED = "\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0002ffff"
_UNSPACED_RUN = re.compile(f"([{UNSPACED}]+)")
# Accents, Hebrew and Arabic vowel points, and soft hyphens. Other marks, as in Hindi or kana, are spelling.
_ACCENTS = re.compile("[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u064b-\u065f]")
_STROKED_LETTERS = {
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ð": "d",
    "ı": "i",
    "æ": "ae",
    "œ": "oe",
    "þ": "th",
    "’": "'",
}
_STROKED = re.compile(f"[{''.join(_STROKED_LETTERS)}]")
# Indic and Thai vowel signs are marks, which \w leaves out.
_WORD = re.compile(r"[\w\u0900-\u0963\u0966-\u0e7f]+")
_SURROGATES = re.compile("[\ud800-\udfff]")
_ASCII_WORD = re.compile(r"[a-zA-Z0-9]+")

_SENTENCE_END = re.compile(r"""[.!?…।؟]+["'”’»“)\]]*(?=\s)|[。！？]+[」』”’）]*""")
_LAST_WORD = re.compile(r"[^\s(\[\"“‘—–/-]*$")
_NEXT_WORD = re.compile(r"""\s*["'“‘«„(\[¿¡]*(\w*)""")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]|[^\W\d]")
_BEFORE_A_NAME = word_set(
    """mr mrs ms messrs dr prof st ste mt ft gen col lt maj capt cpt sgt adm brig cmdr gov sen rep rev hon
    fr pres vs v cf e.g i.e viz lit approx ca feat bzw vgl z.b sog sig dott"""
)
_BEFORE_A_NUMBER = word_set(
    """no nos nr op vol vols pp fig ch art sec pt est pop rs jan feb mar apr jun jul aug sep sept oct nov
    dec"""
)
_AFTER_A_NAME = word_set("""jr sr inc ltd co corp bros etc al dept univ ave blvd""")
_OPENERS = word_set(
    """The A An It Its He His She Her They Their This These That There In On At As By For From After Before
    During However Although When While With Since Today But We"""
)
_GERMAN_AFTER_ORDINAL = word_set(
    """Januar Februar März April Mai Juni Juli August September Oktober November Dezember Jahrhundert
    Jahrhunderts"""
)


def split_sentences(text: str) -> list[str]:
    """Each sentence is a stripped substring of the text. A line break always ends one."""
    sentences = []
    for line in text.splitlines():
        start = 0
        for end in _SENTENCE_END.finditer(line):
            if _ends_sentence(line, start, end):
                sentences.append(line[start : end.end()].strip())
                start = end.end()
        sentences.append(line[start:].strip())
    return [sentence for sentence in sentences if sentence]


def fold(text: str) -> str:
    """The text without case and accents, for comparing."""
    if text.isascii():
        return text.lower()
    bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()))
    return _STROKED.sub(lambda letter: _STROKED_LETTERS[letter[0]], bare)


def storable(text: str) -> str:
    """JSON escapes and undecodable file names can leave halves of characters, which SQLite refuses."""
    return text if text.isascii() else _SURROGATES.sub("\ufffd", text)


def words(text: str) -> list[str]:
    """The words as written, without punctuation. In Chinese, Japanese and Korean each character is one."""
    if text.isascii():
        return _ASCII_WORD.findall(text)
    spaced = _UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} ", text)
    return _WORD.findall(_ACCENTS.sub("", unicodedata.normalize("NFC", spaced)).replace("_", " "))


def keywords(text: str, language: str = "en") -> list[str]:
    """The folded content words, in order. Chinese, Japanese and Korean give pairs of characters."""
    folded = fold(text)
    if folded.isascii():
        found = _ASCII_WORD.findall(folded)
    else:
        found = _WORD.findall(_UNSPACED_RUN.sub(_pairs, folded).replace("_", " "))
    filler = FILLER_WORDS.get(language, FILLER_WORDS["en"])
    return [word for word in found if word not in filler]


def _pairs(match: re.Match[str]) -> str:
    run = match[0]
    return f" {' '.join(run[i : i + 2] for i in range(max(len(run) - 1, 1)))} "


def _ends_sentence(line: str, start: int, end: re.Match[str]) -> bool:
    if end[0][0] in "。！？":
        return True
    after = _NEXT_WORD.match(line, end.end())
    following = after[1] if after else ""
    if following[:1].islower():
        return False
    nearby = line[max(start, end.start() - 80) : end.end()]
    if nearby.rfind("(") > nearby.rfind(")") and ")" in line[end.end() : end.end() + 80]:
        return False
    if end[0] != ".":
        return True
    before = _LAST_WORD.search(line, max(start, end.start() - 12), end.start())
    word = before[0] if before else ""
    lowered = word.lower()
    if lowered in _BEFORE_A_NAME and word != "V":
        return False
    if lowered in _BEFORE_A_NUMBER:
        return not following[:1].isdigit()
    if word.isdigit():
        numbers_an_item = line[start : end.start()].strip() == word
        return len(word) > 2 or not (numbers_an_item or following in _GERMAN_AFTER_ORDINAL)
    if lowered in _AFTER_A_NAME or ((word != word.upper() or word != lowered) and _INITIALS.fullmatch(word)):
        is_initial = after is not None and line[after.end() : after.end() + 1] == "."
        return following in _OPENERS and not is_initial
    return True
