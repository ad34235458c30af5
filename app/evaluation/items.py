"""What the runner evaluates: any request, with a way to mark its run."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from app.agent.runs import Request, Run

LIBRARY_TASKS = ("question", "claim", "report", "summary", "review")


@dataclass(frozen=True)
class Marks:
    scores: Mapping[str, float]  # from 0 to 1, the main one first; one that does not apply is left out
    failure: str = ""  # the kind, where the run failed


@dataclass(frozen=True)
class Item:
    id: str
    group: str  # scores are also given for each group
    request: Request  # the command line fills in model, method, libraries and step limit
    score: Callable[[Run], Marks]  # also gets the stopped run of an item that raised an error
    earlier: tuple[str, ...] = ()  # messages that are answered first, as the same conversation
    holds_the_answer: Callable[[str], bool] | None = None  # tells at which stage a request was lost


def select(items: Sequence[Item], limit: int | None, seed: int | None, shard: tuple[int, int]) -> list[Item]:
    """The first items, or a seeded sample; then shard i of n. A larger limit extends a smaller one."""
    chosen = list(items)
    if seed is not None:
        random.Random(seed).shuffle(chosen)
    return chosen[:limit][shard[0] - 1 :: shard[1]]
