"""What the trainer learns from."""

from dataclasses import dataclass, field


@dataclass
class Sample:
    tokens: list[int] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)  # of each token in the loss; 0 where it is only read

    def extend(self, tokens: list[int], weight: float = 0.0) -> None:
        self.tokens += tokens
        self.weights += [weight] * len(tokens)
