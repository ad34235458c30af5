"""What the wording of a request tells, with no model: its kind and its subject."""

import re

from knowledge_base.text.language import is_foreign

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
_ASKS_FOR_A_SUM = re.compile(
    r"how (?:many|much) (?:\w+ ){0,3}(?:more|fewer|less|older|younger|longer|taller|higher|earlier|later"
    r"|after|before|between|apart|passed)\b|how old (?:was|were) .* when|how long did .* (?:live|last)"
    r"|the (?:age )?difference in|\b(?:sum|product) of|\b(?:combined|altogether|in total)\b"
    r"|\d\s*(?:[+*×÷]|plus|minus|times|divided by| [-/] )\s*\d",
    re.IGNORECASE,
)
_POLITE = re.compile(
    r"\W*(?:(?:can|could|would|will) you|do you (?:happen to )?know)\b(?!.*\b(?:if|whether)\b)", re.IGNORECASE
)
_PLEASANTRY = re.compile(
    r"(?:(?:thanks?|thank you|thx|cheers|ok|okay|great|good|nice|cool|perfect|got it|hi|hello|hey|bye|goodbye"
    r"|morning|evening|a lot|so much|very much|many|again|there|that helps|that s all"
    r"|danke|grazie|merci|gracias"
    r"|תודה|谢谢) ?)+"
)


def is_small_talk(text: str) -> bool:
    return bool(_PLEASANTRY.fullmatch(" ".join(re.findall(r"\w+", text.casefold()))))


def needs_calculation(question: str) -> bool:
    return bool(_ASKS_FOR_A_SUM.search(question))


def is_open(question: str) -> bool:
    """Whether it asks for prose rather than for a name, a number or a yes."""
    if _OPEN.search(question):
        return True
    subject = _DEFINITION.match(question.rstrip("?. "))
    if not subject or _RELATION.search(subject[1].removeprefix("the ")):
        return False
    return not subject[1].startswith("the ") or subject[1][4:5].isupper() or len(subject[1].split()) == 2


def is_yes_or_no(question: str) -> bool:
    if offers_alternatives(question) or is_foreign(question) or _POLITE.match(question):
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


def subject_of(request: str) -> str:
    """Just "Peru" for "Summarise the article on Peru". The other words would only mislead a search."""
    return _ASKING_FOR_PROSE.sub("", request).strip(" ?.!") or request
