"""Guesses a text's next tokens from where its last ones stood before. A reply mostly copies its sources."""

from collections.abc import Sequence

import numpy as np

# After a match of one token the guess is too often wrong to pay for its place in the batch.
_SHORTEST_MATCH, _LONGEST_MATCH = 2, 6


def guess_next(tokens: Sequence[int], count: int) -> Sequence[int]:
    """What followed the longest earlier match of the last tokens; among equals, the latest."""
    text, guess = np.asarray(tokens), tokens[:0]
    ends = np.arange(len(text) - 1)
    for back in range(min(_LONGEST_MATCH, len(text))):
        ends = ends[ends >= back]
        if not len(ends := ends[text[ends - back] == text[-1 - back]]):
            break
        if back + 1 >= _SHORTEST_MATCH:
            guess = tokens[ends[-1] + 1 :][:count]
    return guess
