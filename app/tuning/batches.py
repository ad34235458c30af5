"""The order of training. Samples that open alike share a batch, in which their opening is computed once."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from app.tuning.encoding import Encoder, Opening
from app.tuning.trajectories import Trajectory
from models.tuning.samples import Sample, shared_length

_BATCH_TOKENS = 1500  # beside the opening. Memory grows with it
_REPEATS = {"history": 3}  # in an epoch, since a user marks only a few runs


@dataclass
class Batch:
    samples: list[Sample] = field(default_factory=list)
    tokens: int = 0  # that are computed
    # For each source, how many trajectories the samples amount to. A trajectory is spread over batches.
    shares: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))


@dataclass(frozen=True)
class _Part:
    sample: Sample
    matter: tuple[str, int]  # with how often the sample came before, since a repeat needs a batch of its own
    source: str
    share: float  # of its trajectory


class Curriculum:
    def __init__(
        self, entries: Sequence[tuple[str, Trajectory]], encoder: Encoder, context_size: int
    ) -> None:
        """Each trajectory comes with the name of its source."""
        self.too_long = Counter[str]()  # samples that no model could be shown, by source
        self._parts: dict[Opening, list[_Part]] = defaultdict(list)
        uses = Counter[int]()
        for source, trajectory in entries:
            samples = list(encoder.samples(trajectory))
            fitting = [one for one in samples if len(one.sample.tokens) <= context_size]
            self.too_long += Counter({source: len(samples) - len(fitting)})
            for one in fitting * _REPEATS.get(trajectory.kind, 1):
                uses[key := hash(tuple(one.sample.tokens))] += 1
                part = _Part(one.sample, (one.matter, uses[key]), source, 1 / len(fitting))
                self._parts[one.opening].append(part)

    def batches(self, epochs: int, seed: int) -> list[Batch]:
        """Each opening is spread evenly, so that a time budget may cut the order anywhere."""
        chance, placed = random.Random(seed), []
        for opening, parts in self._parts.items():
            own = [batch for _ in range(epochs) for batch in _packed(parts, len(opening), chance)]
            placed += [((at + chance.random()) / len(own), batch) for at, batch in enumerate(own)]
        return [batch for _, batch in sorted(placed, key=lambda pair: pair[0])]


def _packed(parts: Sequence[_Part], opening: int, chance: random.Random) -> Iterator[Batch]:
    groups = defaultdict(list)
    for part in parts:
        groups[part.matter].append(part)
    batch, last = Batch(), list[int]()
    shuffled = chance.sample(list(groups), len(groups))
    for group in (groups[matter] for matter in sorted(shuffled, key=lambda matter: matter[1])):
        for at, part in enumerate(sorted(group, key=lambda one: one.sample.tokens)):
            # A group is cut only where it is far too large, since its evidence must then be computed again.
            if batch.tokens - opening >= _BATCH_TOKENS * (1.5 if at else 0.8):
                yield batch
                batch, last = Batch(), []
            batch.samples.append(part.sample)
            batch.tokens += len(part.sample.tokens) - shared_length(part.sample.tokens, last)
            batch.shares[part.source] += part.share
            last = part.sample.tokens
    yield batch
