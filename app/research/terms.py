"""The names, numbers and content words of a text."""

import re

from knowledge_base.text import keywords

_COMMAND = re.compile(
    r"Summari[sz]e|Explain|Describe|Compare|Outline|Define|Recommend|Suggest|List|Name|Tell|Give|Please"
)
_LETTER = r"[^\W\d_]"
_WORD = re.compile(rf"(?:{_LETTER}\.)+(?!{_LETTER})|\w+(?:['’&-](?!s\b)\w+)*")
_JOINERS = frozenset({"of", "the", "de", "del", "la", "le", "van", "von", "der", "du", "da", "di", "al"})


def names(text: str) -> list[str]:
    """Runs of capitalised words, such as "Mary Shelley" or "Bank of England", in order, each once."""
    found: list[str] = []
    start = end = cursor = -1
    for word in _WORD.finditer(text):
        adjacent = start >= 0 and text[cursor : word.start()] == " "
        capital = word[0][0].isupper()
        if adjacent and (capital or word[0] in _JOINERS):
            end = word.end() if capital else end
        else:
            if start >= 0:
                found.append(text[start:end])
            opens_sentence = not text[: word.start()].strip() or text[: word.start()].rstrip()[-1] in ".?!:"
            is_name = capital and (
                not opens_sentence or (keywords(word[0]) and not _COMMAND.fullmatch(word[0]))
            )
            start, end = word.span() if is_name else (-1, -1)
        cursor = word.end()
    if start >= 0:
        found.append(text[start:end])
    return [name for name in dict.fromkeys(found) if keywords(name)]


def numbers(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"\d+(?:[.,]\d+)*", text)))


def stems(text: str) -> set[str]:
    """The content words, cut short enough for "directed" to meet "director"."""
    return {
        word if word[0].isdigit() else re.sub(r"(?<=...)(?:ing|ed|es|s|e)$", "", word)[:6]
        for word in keywords(text)
    }


def plain_title(title: str) -> str:
    """A title without its qualifier, as "Mercury" for "Mercury (planet)"."""
    return re.sub(r"\s*\([^()]*\)$", "", title) or title
