"""Puts plain messages to the engine, in the model's own chat format."""

from collections.abc import Generator

import numpy as np

from app.agent.decoding import TEMPERATURE, Generation, write_greedily, write_samples
from app.agent.messages import Briefing, Messages
from grammars.actions import Form
from grammars.constraint import Constrainer
from grammars.step_grammar import reply_grammar
from models.engine import Engine, log_probability
from models.tokenizer import Tokenizer


class PlainModel:
    def __init__(self, engine: Engine, constrainer: Constrainer) -> None:
        self._engine, self._constrainer = engine, constrainer
        self._tokenizer, self._vocabulary = engine.tokenizer, engine.tokenizer.vocabulary
        self.seed: int | None = None  # with one it samples, so that a tuning gets several tries at an item

    @property
    def context_size(self) -> int:
        return self._engine.context_size

    def count(self, text: str) -> int:
        return len(self._vocabulary.tokenize(text))

    def lean(self, messages: Messages) -> float:
        logits = self._engine.read(prompt := self.prepared(messages))
        yes, no = (log_probability(logits, self._first_token(word)) for word in ("Yes", "No"))
        random = self._random(prompt)
        return yes - no + (random.logistic(scale=TEMPERATURE) if random else 0.0)

    def write(
        self, messages: Messages, form: Form, budget: int, barred: tuple[str, ...] = ()
    ) -> Generator[str, None, str]:
        prompt = self.prepared(messages)
        generation = Generation(self._constrainer.constrain(reply_grammar(form)), self._vocabulary, budget)
        if barred and not generation.tokens:
            # No grammar can bar the word "No" and admit the word "November", so its token is barred.
            bar = np.zeros(self._vocabulary.size, np.float32)
            bar[list(map(self._first_token, barred))] = -np.inf
            generation.choose(self._engine.read(prompt), bar)
        bias = np.zeros(self._vocabulary.size, np.float32)
        for word, handicap in messages.briefing.handicaps:
            bias[self._first_token(f" {word}")] = -handicap
        if random := self._random(prompt):
            writing = write_samples(self._engine, prompt, [generation], random)
        else:
            writing = write_greedily(self._engine, prompt, generation, bias)
        for _ in writing:
            yield generation.text
        self._engine.meter.generated_tokens += len(generation.tokens)
        return generation.text.strip()

    def prefix(self, briefing: Briefing) -> list[int]:
        return opening_tokens(self._tokenizer, briefing)

    def tokens(self, messages: Messages) -> list[int]:
        return self.prefix(messages.briefing) + turn_tokens(self._tokenizer, messages.turns)

    def prepared(self, messages: Messages) -> list[int]:
        """Its tokens, of which the briefing's are now in the cache."""
        self._engine.prepare(self.prefix(messages.briefing))
        tokens = self.tokens(messages)
        self._engine.meter.prompt_tokens += self._engine.unread(tokens)
        return tokens

    def _random(self, prompt: list[int]) -> np.random.Generator | None:
        return None if self.seed is None else np.random.default_rng([self.seed, *prompt])

    def _first_token(self, word: str) -> int:
        return self._vocabulary.tokenize(word)[0]


def opening_tokens(tokenizer: Tokenizer, briefing: Briefing) -> list[int]:
    instructions = tokenizer.vocabulary.tokenize(briefing.instructions)
    examples = turn_tokens(tokenizer, tuple(text for example in briefing.examples for text in example))
    return tokenizer.opening + instructions + tokenizer.after_instructions + examples


def turn_tokens(tokenizer: Tokenizer, turns: tuple[str, ...]) -> list[int]:
    closings = (tokenizer.after_user, tokenizer.after_assistant)
    return [
        token
        for at, text in enumerate(turns)
        for token in tokenizer.vocabulary.tokenize(text) + closings[at % 2]
    ]
