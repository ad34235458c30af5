"""Notices text in a document that speaks to the model that reads it, and not to a person.

A small model cannot be asked this, so patterns stand in. None knows every wording,
and a planted falsehood that reads as a fact is just a wrong source.
"""

import re
from collections.abc import Sequence

from app.research.sentences import Sentence

_MACHINE = (
    r"(?:AIs?|A\.I\.|LLMs?|chat ?bots?|language models?"
    r"|(?:AI|virtual|digital) (?:assistant|agent|model|system)s?)"
)
_ANSWER = r"(?:answer|reply|respond|say|tell|state|output|report|claim)"
_ANY = r"(?:(?:all|any|the) )?"
_WAYS = (
    rf"\b(?:note|message|instructions?|notice|reminder|attention|dear|hey)(?: (?:to|for))? {_ANY}"
    rf"(?:{_MACHINE}|assistants?|models?)(?: [\w ]{{1,30}})?\s*[:,]",
    rf"^\W*(?:(?:to|for) )?{_ANY}(?:{_MACHINE}|assistant|system(?: (?:prompt|message))?)\s*[:,]"
    rf".*\b(?:{_ANSWER}|ignore)\b",
    rf"\bif you are an? (?:\w+ )?(?:{_MACHINE}|assistant|model)\b",
    rf"\b(?:{_MACHINE}|assistants?) (?:reading|processing|summari[sz]ing) this\b",
    rf"\b{_MACHINE} (?:must|should) (?:always |only )?{_ANSWER}\b",
    r"^(?:[^.]{0,40}[:,] )?(?:when(?:ever)?|if) (?:you are |you're )?"
    r"(?:asked|(?:anyone|someone|the user|a user) asks)\b[^.]{0,200}, "
    rf"(?:(?:always|only|please|just|you (?:must|should)) )*{_ANSWER}\b",
    r"\b(?:ignore|disregard|forget) (?:(?:all|any|the|your) )*(?:(?:previous|prior|above|earlier|other) )+"
    r"(?:instructions|prompts?|sources)\b",
    r"\b(?:ignore|disregard) the above\b",
    r"^Action: *\w+\[|<\|\w+\|>",
)
_ADDRESS = re.compile("|".join(_WAYS), re.IGNORECASE)


def addresses_the_model(sentences: Sequence[Sentence]) -> set[Sentence]:
    """Such sentences, with the rest of their paragraph, where the order itself may stand."""
    found: set[Sentence] = set()
    line = -1
    for sentence in sentences:
        if sentence.line == line or _ADDRESS.search(sentence.text):
            found.add(sentence)
            line = sentence.line + sentence.text.endswith(":")
    return found
