"""Counts what the engine computes."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class Meter:
    tokens: int = 0
    reread_tokens: int = 0  # computed before, after the very same tokens
    seconds: float = 0.0  # inside llama.cpp
    preparing_seconds: float = 0.0  # on fixed prefixes, which count as loading
    prompt_tokens: int = 0
    generated_tokens: int = 0
    spared_seconds: float = 0.0  # the part of `seconds` that an evaluation's kept calls once took
    _seen: set[int] = field(default_factory=set, repr=False)

    def book_kept_call(self, seconds: float, prompt_tokens: int, generated_tokens: int) -> None:
        self.seconds += seconds
        self.spared_seconds += seconds
        self.prompt_tokens += prompt_tokens
        self.generated_tokens += generated_tokens

    def note_reading(self, sequence: Sequence[int], start: int) -> None:
        """Record that `sequence` has been computed from position `start` on."""
        state = 0
        for position, token in enumerate(sequence):
            state = hash((state, token))
            if position >= start:
                self.reread_tokens += state in self._seen
                self._seen.add(state)
