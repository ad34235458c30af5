"""Cuts supporting sentences down to thoughts. Code picks the citations from a thought, and shows it."""

import re
from collections.abc import Sequence

from app.research.sentences import Sentence
from app.research.terms import plain_title, stems

ROOM = 240  # characters of a thought

_LONGEST = 150  # characters of one statement
_TAIL = 45  # of a clause, after the words that matter
_BRACKETS = re.compile(r"(?: |(?<=[a-z]))\([^()]*\)")
_PRONOUN = re.compile(r"^(?:(He|She|It|They)|His|Her|Its|Their)(?= )")
_VERB = re.compile(r" (?:is|was|are|were|has|had) (?:an? |the )?\S+")
_BREAK = re.compile(
    r"(?<!\d), |, (?!\d)|; |\.?$"
    r"| (?=(?:who|whose|which|that|but|where|and (?:is|was|has|had|s?he|it|they|[a-z]+ed)) )"
)
_PHRASE = re.compile(r" (?=(?:in|on|at|by|for|with|from|as|to|[a-z]+ed) )")
_ABOUT_DATES = re.compile(r"\b(?:born|birth|died?|death|older|younger|first|earlier|later|lived?)\b")


def recount(sentences: Sequence[Sentence], keys: Sequence[str], request: str) -> str:
    """The sentences, as short as will fit a thought. Each keeps the first of the `keys` that it holds."""
    limits = [_LONGEST] * len(sentences)
    while True:
        parts = [_shortened(own, keys, request, limit) for own, limit in zip(sentences, limits, strict=True)]
        thought = " ".join(dict.fromkeys(parts))
        longest = max(range(len(parts)), key=lambda at: min(len(parts[at]), limits[at]))
        if len(thought) <= ROOM or limits[longest] < _TAIL:
            return thought
        limits[longest] = min(len(parts[longest]), limits[longest]) - 10


def with_subject(sentence: Sentence) -> str:
    """With its article's name for an opening pronoun, so that it can stand alone."""
    name = plain_title(sentence.title)
    return _PRONOUN.sub(lambda found: name if found[1] else f"{name}'s", " ".join(sentence.shown.split()))


def without_brackets(text: str) -> str:
    return _BRACKETS.sub("", _BRACKETS.sub("", text))


def find_phrase(phrase: str, text: str) -> re.Match[str] | None:
    """Whatever its case and punctuation."""
    words = re.findall(r"\w+", phrase)
    pattern = r"\W+".join(map(re.escape, words))
    return re.search(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE) if words else None


def _shortened(sentence: Sentence, keys: Sequence[str], request: str, limit: int) -> str:
    """From the sentence's start where that fits: it reads best, and is the easiest to learn."""
    name, whole = plain_title(sentence.title), with_subject(sentence)
    key = next((key for key in keys if key != name and find_phrase(key, whole)), "")
    dates = re.search(r"\([^()]*\d{4}[^()]*\)", whole)
    if not key and dates and _ABOUT_DATES.search(request.lower()):
        key = dates[0]
    text = without_brackets(whole)
    if key and not find_phrase(key, text):
        text = whole
    found = find_phrase(key, text)
    start, stop = found.span() if found else _last_shared_word(text[:limit], request, name)
    if (verb := _VERB.search(text)) and verb.end() < limit:
        stop = max(stop, verb.end())
    if not keys:
        # Any part may be what refutes a claim.
        stop = max([stop, *(at.start() for at in _BREAK.finditer(text) if at.start() <= limit)])
    end = next(_BREAK.finditer(text, stop)).start()
    if end > min(limit, stop + _TAIL) and (phrase := _PHRASE.search(text, stop + 1, end)):
        end = phrase.start()
    begin = 0
    if end > limit:
        cuts = (
            cut.end() for kind in (_BREAK, _PHRASE) for cut in kind.finditer(text, end - limit + len(name))
        )
        begin = next((cut for cut in cuts if cut <= start), start)
    kept = text[begin:end].rstrip(" ,;:")
    if begin or not stems(kept) & stems(name):
        kept = f"{name}: {kept}"
    if kept.count('"') % 2:
        kept = kept.replace('"', "")
    kept += ")" * (kept.count("(") > kept.count(")"))
    return kept if kept.endswith(".") else f"{kept}."


def _last_shared_word(text: str, request: str, name: str) -> tuple[int, int]:
    """Where the text last says something of the request that it has not said before."""
    wanted, span = stems(request) - stems(name), (0, 0)
    for word in re.finditer(r"\w+", text):
        if shared := stems(word[0]) & wanted:
            wanted, span = wanted - shared, word.span()
    return span
