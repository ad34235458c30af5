"""Writes text under a grammar: one greedy sequence, or many sampled ones in one batch."""

import math
from collections.abc import Iterator

import numpy as np

from grammars.constraint import Constraint
from models.engine import Engine, Logits, log_probability
from models.vocabulary import Vocabulary

TEMPERATURE = 0.7


class Generation:
    """One piece of constrained text as it grows. It always ends well formed, whatever the budget."""

    def __init__(
        self, constraint: Constraint, vocabulary: Vocabulary, budget: int, spans: tuple[str, ...] = ()
    ) -> None:
        """`spans` holds the openings, such as "Action: Finish[", after which a span is written."""
        self.tokens: list[int] = []
        self._spans = spans
        self._best_ending: tuple[float, int, float] | None = None  # total, position, the bracket's own part
        self._ended_early = False
        self._constraint = constraint
        self._vocabulary = vocabulary
        self._budget = budget
        self._choices: list[tuple[int, float]] = []  # position and log-probability
        self._advance()

    @property
    def finished(self) -> bool:
        return self._ended_early or self._constraint.finished

    @property
    def text(self) -> str:
        return self._vocabulary.detokenize(self.tokens).decode(errors="ignore")

    def probability_after(self, opening: str) -> float:
        """The probability, before any masking, of the tokens that the model chose after the opening text."""
        size = len(opening.encode())
        after = (
            value
            for at, value in self._choices
            if len(self._vocabulary.detokenize(self.tokens[: at + 1])) > size
        )
        return math.exp(sum(after))

    def choose(self, logits: Logits, noise: Logits | float = 0.0) -> None:
        token = int(np.argmax(np.nan_to_num(logits) + noise + self._constraint.mask))
        if self._constraint.mask[self._vocabulary.end] == 0 and self._is_marker(int(np.argmax(logits))):
            token = self._vocabulary.end  # some models close a turn with another marker than the text's end
        value = log_probability(logits, token)
        if self._end_span_early(logits, value):
            return
        self._choices.append((len(self.tokens), value))
        self._accept([token])
        self._advance()

    def _is_marker(self, token: int) -> bool:
        return self._vocabulary.pieces[token] is None

    def _end_span_early(self, logits: Logits, next_value: float) -> bool:
        """End a span where its ending was likeliest, once going on has become less likely than that.

        A model that wants a word that the text lacks would otherwise copy on to the end of the sentence.
        """
        if not self.text.rpartition("\n")[2].startswith(self._spans):
            return False
        so_far, bracket = sum(value for _, value in self._choices), self._constraint.closing_bracket
        if self._constraint.mask[bracket] == 0:
            own = log_probability(logits, bracket)
            self._best_ending = max(
                self._best_ending or (-math.inf, 0, 0.0), (so_far + own, len(self.tokens), own)
            )
        if self._best_ending is None or self._best_ending[0] < so_far + next_value:
            return False
        _, position, own = self._best_ending
        self.tokens = [*self.tokens[:position], bracket]
        self._choices = [*(choice for choice in self._choices if choice[0] < position), (position, own)]
        self._ended_early = True
        return True

    def _advance(self) -> None:
        """Take all the tokens that need no model: those that are forced, and those past the budget."""
        while not self.finished:
            if forced := self._constraint.forced_tokens():
                self._accept(forced)
            elif len(self.tokens) >= self._budget:
                self._accept([self._constraint.closing_token()])
            else:
                return

    def _accept(self, tokens: list[int]) -> None:
        self._constraint.accept(tokens)
        self.tokens += [token for token in tokens if token != self._vocabulary.end]


def write_greedily(
    engine: Engine, prompt: list[int], generation: Generation, bias: Logits | float = 0.0
) -> Iterator[None]:
    """Yields after each token that the model chose."""
    while not generation.finished:
        generation.choose(engine.read(prompt + generation.tokens), bias)
        yield


def write_samples(
    engine: Engine,
    prompt: list[int],
    generations: list[Generation],
    random: np.random.Generator,
) -> Iterator[None]:
    """Yields after each batch. The generations share a grammar, and so their forced opening."""
    shared = len(generations[0].tokens)
    logits = dict.fromkeys(range(len(generations)), engine.read(prompt + generations[0].tokens))
    computed = dict.fromkeys(logits, shared)
    with engine.fork(len(generations)) as append:
        while logits:
            additions = {}
            for branch, row in logits.items():
                generation = generations[branch]
                if not generation.finished:
                    # The best token after Gumbel noise is a sample from the softmax.
                    generation.choose(row, random.gumbel(scale=TEMPERATURE, size=len(row)).astype(np.float32))
                if not generation.finished:
                    additions[branch] = generation.tokens[computed[branch] :]
                    computed[branch] = len(generation.tokens)
            logits = {branch: rows[-1] for branch, rows in append(additions).items()}
            yield
