"""Guesses a text's next tokens from where its last ones stood before. A reply mostly copies its sources."""

from collections.abc import Sequence

import numpy as np

_LONGEST_MATCH = 6


def guess_next(tokens: Sequence[int], count: int) -> Sequence[int]:
    """What followed the longest earlier match of the last tokens; among equals, the latest."""
    text = np.asarray(tokens)
    ends = np.flatnonzero(text[:-1] == text[-1])
    for back in range(1, _LONGEST_MATCH):
        longer = ends[
            (ends >= back) & (text.take(ends - back, mode="clip") == text.take(-1 - back, mode="wrap"))
        ]
        if not len(longer):
            break
        ends = longer
    return tokens[ends[-1] + 1 :][:count] if len(ends) else ()
