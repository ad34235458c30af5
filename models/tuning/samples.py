"""What the trainer learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class Sample:
    tokens: list[int] = field(default_factory=list)
    is_learnt: list[bool] = field(default_factory=list)  # for each token; the others are only read

    def extend(self, tokens: list[int], is_learnt: bool = False) -> None:
        self.tokens += tokens
        self.is_learnt += [is_learnt] * len(tokens)


@dataclass
class Tree:
    """Samples as one sequence, in which what they begin with in common stands once."""

    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)  # of each token in its own samples
    ends: list[int] = field(default_factory=list)  # each token is seen by those from itself up to here
    lessons: list[tuple[int, int]] = field(default_factory=list)  # a place, and the token that should follow
    weights: list[float] = field(default_factory=list)  # of each lesson


def as_tree(samples: Sequence[Sample]) -> Tree:
    tree, path = Tree(), list[int]()
    for sample in sorted(samples, key=lambda one: one.tokens[:-1]):
        read = sample.tokens[:-1]
        shared = shared_length(read, [tree.tokens[place] for place in path])
        path[shared:] = range(len(tree.tokens), len(tree.tokens) + len(read) - shared)
        tree.tokens += read[shared:]
        tree.positions += range(shared, len(read))
        tree.ends += [0] * (len(read) - shared)
        weight = sum(sample.is_learnt) ** -0.5  # or a Yes would count for nothing beside a long reply
        for place, following, is_learnt in zip(path, sample.tokens[1:], sample.is_learnt[1:], strict=True):
            tree.ends[place] = len(tree.tokens)
            if is_learnt:
                tree.lessons.append((place, following))
                tree.weights.append(weight)
    return tree


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    differing = (at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differing, min(len(first), len(second)))
