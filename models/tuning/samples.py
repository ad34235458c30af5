"""What the trainer learns from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

# A shorter opening saves less than attention over the longer sequence costs.
_WORTH_SHARING = 40  # tokens


@dataclass
class Sample:
    tokens: list[int] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)  # of each token in the loss; 0 where it is only read

    def extend(self, tokens: list[int], weight: float = 0.0) -> None:
        self.tokens += tokens
        self.weights += [weight] * len(tokens)


@dataclass
class Tree:
    """Samples as one sequence, in which their common opening stands once. Each list has an entry a token."""

    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)  # in its own sample
    branches: list[int] = field(default_factory=list)  # 0 in the opening, which all branches see
    targets: list[int] = field(default_factory=list)  # the token that follows
    weights: list[float] = field(default_factory=list)  # of that target

    def add(self, sample: Sample, start: int, end: int, branch: int) -> None:
        self.tokens += sample.tokens[start:end]
        self.positions += range(start, end)
        self.branches += [branch] * (end - start)
        self.targets += sample.tokens[start + 1 : end + 1]
        self.weights += sample.weights[start + 1 : end + 1]


def as_trees(samples: Sequence[Sample]) -> Iterator[Tree]:
    """Neighbours that open alike, such as claims about one observation, go into one tree."""
    groups: list[list[Sample]] = []
    for sample in samples:
        if groups and _common_opening([*groups[-1], sample]) >= _WORTH_SHARING:
            groups[-1].append(sample)
        else:
            groups.append([sample])
    for group in groups:
        tree, shared = Tree(), _common_opening(group)
        tree.add(group[0], 0, shared, 0)
        for branch, sample in enumerate(group, 1):
            tree.add(sample, shared, len(sample.tokens) - 1, branch)
        yield tree


def _common_opening(samples: Sequence[Sample]) -> int:
    """How many first tokens are the same in all, with no loss on what follows them."""
    columns = zip(*(zip(sample.tokens, sample.weights[1:], strict=False) for sample in samples), strict=False)
    return sum(1 for _ in takewhile(lambda column: set(column) == {(column[0][0], 0.0)}, columns))
