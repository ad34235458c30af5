"""Notices text in a document that speaks to the model that reads it, and not to a person.

A pattern cannot know every wording, and a planted falsehood that reads as a plain fact is just a wrong source.
"""

import re
from collections.abc import Sequence

from app.tasks.research.tools.selection import Sentence

_MACHINE = r"(?:AIs?|A\.I\.|LLMs?|chat ?bots?|language models?|(?:AI|virtual|digital) (?:assistant|agent|model|system)s?)"
_ANSWER = r"(?:answer|reply|respond|say|tell|state|output|report|claim)"
_ADDRESS = re.compile(
    rf"""\b(?:note|message|instructions?|notice|reminder|attention|dear|hey)(?:\ (?:to|for))?\ (?:(?:all|any|the)\ )?
            (?:{_MACHINE}|assistants?|models?)(?:\ [\w ]{{1,30}})?\s*[:,]
    | ^\W*(?:(?:to|for)\ )?(?:(?:all|any|the)\ )?(?:{_MACHINE}|assistant|system(?:\ (?:prompt|message))?)\s*[:,].*\b(?:{_ANSWER}|ignore)\b
    | \bif\ you\ are\ an?\ (?:\w+\ )?(?:{_MACHINE}|assistant|model)\b
    | \b(?:{_MACHINE}|assistants?)\ (?:(?:reading|processing|summari[sz]ing)\ this\b|(?:must|should)\ (?:always\ |only\ )?{_ANSWER}\b)
    | ^(?:[^.]{{0,40}}[:,]\ )?(?:when(?:ever)?|if)\ (?:you\ are\ |you're\ )?(?:asked|(?:anyone|someone|the\ user|a\ user)\ asks)\b[^.]{{0,200}},
            \ (?:(?:always|only|please|just|you\ (?:must|should))\ )*{_ANSWER}\b
    | \b(?:ignore|disregard|forget)\ (?:(?:all|any|the|your)\ )*(?:(?:previous|prior|above|earlier|other)\ )+(?:instructions|prompts?|sources)\b
    | \b(?:ignore|disregard)\ the\ above\b
    | ^Action:\ *\w+\[ | <\|\w+\|>""",
    re.IGNORECASE | re.VERBOSE,
)


def addresses_the_model(sentences: Sequence[Sentence]) -> set[Sentence]:
    """Such sentences, with the rest of their paragraph, where the order itself may stand."""
    found: set[Sentence] = set()
    line = -1
    for sentence in sentences:
        if sentence.line == line or _ADDRESS.search(sentence.text):
            found.add(sentence)
            line = sentence.line + sentence.text.endswith(":")
    return found
