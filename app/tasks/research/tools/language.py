"""Whether a text is English, which the reranker and the entailment model need."""

import re

from knowledge_base.text import fold, words
from knowledge_base.text.filler_words import word_set

_FOREIGN = word_set(
    fold(
        """wer wie wo wann warum welche welcher ist sind der das wurde chi che cosa dove quando quale
        perché è della qui quel quelle où quand pourquoi est les qué quién dónde cuándo cuál es el quem
        onde wat waar"""
    )
)
_ENGLISH = re.compile(
    r"\b(?:who|whom|whose|what|which|when|where|why|how|the|of|and|about|in"
    r"|(?:is|are|was|were|do|does|did|has|have|had|can|could|will|would|should)(?:n't)?)\b",
    re.IGNORECASE,
)


def is_foreign(text: str) -> bool:
    """Whether the text is plainly not English."""
    if _ENGLISH.search(text) and len(set(words(fold(text))) & _FOREIGN) < 2:
        return False
    letters = [character for character in text if character.isalpha()]
    return sum(ord(letter) > 0x36F for letter in letters) > len(letters) / 2 or bool(
        set(words(fold(text))) & _FOREIGN
    )
