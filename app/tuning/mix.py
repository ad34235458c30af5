"""The order of training. Left to their natural numbers, the data teach a model to finish at once."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

# Each kind of trajectory, and its share of the training among the kinds that are present.
SHARES = {
    "answer": 20,
    "search again": 3.5,
    "not found": 2,
    "calculation": 0.8,
    "follow-up": 0.6,
    "open": 1.2,
    "open, not found": 0.2,
    "SUPPORTS": 21,
    "REFUTES": 21,
    "NOT ENOUGH INFO": 19,
    "episode": 7,
    "history": 10,
}
_MOST_REPEATS = 3  # of one trajectory in one epoch, so that a rare kind is not learnt by heart


def balanced_order(kinds: Sequence[str], epochs: int, seed: int) -> list[int]:
    """Positions in `kinds`. Every stretch of the order is balanced, so a time budget may cut it anywhere."""
    members = defaultdict(list)
    for position, kind in enumerate(kinds):
        members[kind].append(position)
    chance, placed = random.Random(seed), []
    all_shares = sum(SHARES[kind] for kind in members)
    for kind, own in sorted(members.items()):
        fair = max(1, round(len(kinds) * SHARES[kind] / all_shares))
        quota = epochs * min(fair, _MOST_REPEATS * len(own))
        turns = enumerate(islice(_shuffled_rounds(own, chance), quota))
        placed += [((turn + chance.random()) / quota, position) for turn, position in turns]
    return [position for _, position in sorted(placed)]


def _shuffled_rounds(members: list[int], chance: random.Random) -> Iterator[int]:
    while True:
        yield from chance.sample(members, len(members))
