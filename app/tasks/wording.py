"""What the wording of a request tells, with no model: its kind, its options and the names in it."""

import re

from knowledge_base.text import fold, keywords, words

_AUXILIARY = r"(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would|should)(?:n't)?"
_ASKING = r"(?:who|whom|whose|what|which|when|where|why|how)"
_OPEN = re.compile(
    rf"""^\W*(?:(?:and|so|but|please|briefly|can\ you|could\ you)\W+)*(?:
        why | how\ (?:{_AUXILIARY}|to|come)\b(?!.*\b(?:known|called|spelled|spelt)\W*$)
        | summari[sz]e | explain | describe | compare | outline | discuss | define
        | recommend | suggest | list
        | tell\ me\ (?:about|more|why|how|something) | give\ me\ an?\ (?:summary|overview) | write
        | what\ (?:happen(?:s|ed)|causes?d?|makes) | what(?:'s|\ is|\ are)\ the\ differences?
        | what\ (?:do\ you\ know|should\ i) | what\ does\ .*\ (?:mean|do|say.*)\W*$
        | warum | wieso | weshalb | erkl[aä]re? | pourquoi | explique[rz]?
        | perch[eé] | spiega(?:mi)? | riassumi
        | por\ qu[eé] | explica | למה | מדוע | הסבר | סכם
    )\b | 为什么 | 為什麼 | 解释 | 总结 | なぜ""",
    re.IGNORECASE | re.VERBOSE,
)
# "Who was Aristotle?", but not "Who was Aristotle's teacher?" or "What is the capital of Peru?"
_DEFINITION = re.compile(r"^\W*(?i:(?:who|what)(?: is| are| was| were|'s)) ((?:\S+ ?){1,4})$")
_RELATION = re.compile(
    r"['’]s\b|s['’] |\b(?:of|in|for|by|to|on|at|from|his|her|its|their|first|\w+est|\w+ed)\b|\d"
)
_ASKING_FOR_PROSE = re.compile(
    r"^\W*(?:(?:please|briefly|can you|could you)\W+)*"
    r"(?:summari[sz]e|explain|describe|outline|define|tell me (?:more )?about"
    r"|give me an? \w+ of|what do you know about|(?:who|what)(?: is| are| was| were|'s))\s+"
    r"(?:the (?:\w+ )?(?:article|page|entry|document) (?:on|about) )?"
    r"|\s+(?:(?<!this )(?<!the )(?<!my )article|for me|please|briefly|in \w+ sentences?)\W*$",
    re.IGNORECASE,
)
_PLEASANTRY = re.compile(
    r"(?:(?:thanks?|thank you|thx|cheers|ok|okay|great|good|nice|cool|perfect|got it|hi|hello|hey|bye|goodbye"
    r"|morning|evening|a lot|so much|very much|many|again|there|that helps|that s all"
    r"|danke|grazie|merci|gracias"
    r"|תודה|谢谢) ?)+"
)
_COMMAND = re.compile(
    r"Summari[sz]e|Explain|Describe|Compare|Outline|Define|Recommend|Suggest|List|Name|Tell|Give|Please"
)
_LETTER = r"[^\W\d_]"
_WORD = re.compile(rf"(?:{_LETTER}\.)+(?!{_LETTER})|\w+(?:['’&-](?!s\b)\w+)*")
_JOINERS = frozenset({"of", "the", "de", "del", "la", "le", "van", "von", "der", "du", "da", "di", "al"})
_FOREIGN = frozenset(
    fold(word)
    for word in [
        "wer",
        "wie",
        "wo",
        "wann",
        "warum",
        "welche",
        "welcher",
        "ist",
        "sind",
        "der",
        "das",
        "wurde",
        "chi",
        "che",
        "cosa",
        "dove",
        "quando",
        "quale",
        "perché",
        "è",
        "della",
        "qui",
        "quel",
        "quelle",
        "où",
        "quand",
        "pourquoi",
        "est",
        "les",
        "qué",
        "quién",
        "dónde",
        "cuándo",
        "cuál",
        "es",
        "el",
        "quem",
        "onde",
        "wat",
        "waar",
    ]
)
_ENGLISH = re.compile(rf"\b(?:{_ASKING}|{_AUXILIARY}|the|of|and|about|in)\b", re.IGNORECASE)


def is_small_talk(text: str) -> bool:
    return bool(_PLEASANTRY.fullmatch(" ".join(re.findall(r"\w+", text.casefold()))))


def is_open(question: str) -> bool:
    """Whether it asks for prose rather than for a name, a number or a yes."""
    if _OPEN.search(question):
        return True
    subject = _DEFINITION.match(question.rstrip("?. "))
    if not subject or _RELATION.search(subject[1].removeprefix("the ")):
        return False
    return not subject[1].startswith("the ") or subject[1][4:5].isupper() or len(subject[1].split()) == 2


def is_yes_or_no(question: str) -> bool:
    if offers_alternatives(question):
        return False
    if re.match(rf"\W*{_AUXILIARY}\b", question, re.IGNORECASE):
        return not re.search(
            rf"\b(?:in|by|for|of) (?:which|what|whom)\b(?! (?:he|she|it|they|the)\b)"
            rf"|\b{_ASKING}(?: \w+)?\W*$",
            question,
        )
    has_asking_word = re.search(rf"\b{_ASKING}\b", question, re.IGNORECASE)
    return not has_asking_word and bool(
        re.search(rf"(?:[,.] {_AUXILIARY}\b|\bboth\b).*\?$", question, re.IGNORECASE)
    )


def offers_alternatives(question: str) -> bool:
    """Whether the answer is one of the options that the question lists."""
    if re.search(
        r"^(?:Between|Of|Out of) .+ and .+, (?:which|who)\b"
        r"|^Wh\w+ .*\b(?:out of|(?:er|first),? between) .+ and | and .*\b(?i:which one|which of the)"
        r"| and .*\. Which (?:was|came) (?:the )?first\b",
        question,
    ):
        return True
    if re.search(r"\b(?:either|or (?:more|less|fewer|not))\b", question):
        return False
    return bool(
        re.search(
            r" [A-Z]\S*(?: \S+)? or \W?(?:the )?[A-Z\d](?!.*\b(?:what|which)\b)"
            r"|(?:, [^,]+,?|^Which [^,]+) or [^,]+$",
            question,
        )
    )


def is_foreign(text: str) -> bool:
    """Whether the text is plainly not English."""
    if _ENGLISH.search(text) and len(set(words(fold(text))) & _FOREIGN) < 2:
        return False
    letters = [character for character in text if character.isalpha()]
    return sum(ord(letter) > 0x36F for letter in letters) > len(letters) / 2 or bool(
        set(words(fold(text))) & _FOREIGN
    )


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


def subject_of(request: str) -> str:
    """Just "Peru" for "Summarise the article on Peru". The other words would only mislead a search."""
    return _ASKING_FOR_PROSE.sub("", request).strip(" ?.!") or request
