"""The model as a policy: offers in, well-formed moves out."""

from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import replace

import numpy as np

from app.agent.answers import normalize_answer
from app.agent.decoding import Generation, write_greedily, write_samples
from app.agent.events import Event, Status, Writing, finish
from app.agent.plain_model import PlainModel
from app.agent.runs import Step
from app.agent.task import Offer, Prompt, Task
from app.agent.transcript import Transcript
from grammars.actions import Action, Span
from grammars.constraint import Constrainer
from grammars.step_grammar import step_grammar, thought_grammar
from grammars.syntax import ACTION_LABEL, THOUGHT_LABEL, Move, format_action, format_thought, parse_move
from models.engine import MAX_FORKS, Engine

_SAMPLE_BUDGET = 90
_ACTION_BUDGET = 100


class ModelPolicy:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._vocabulary = vocabulary = engine.tokenizer.vocabulary
        self._constrainer = Constrainer(vocabulary.pieces, vocabulary.end, vocabulary.tokenize)
        self._transcript = Transcript(engine.tokenizer, engine.context_size)
        self.model = PlainModel(engine, self._constrainer)

    def prefix(self, prompt: Prompt) -> list[int]:
        return self._transcript.prefix(prompt)

    def prepare(self, task: Task) -> Generator[Event, None, None]:
        # Refuses an oversized goal before any time is spent.
        self._transcript.prompt(task, [])
        prefix = self.prefix(task.prompt)
        if not self.engine.knows(prefix):
            yield Status("Reading the instructions. This happens once for each model and kind of request.")
        self.engine.prepare(prefix)

    def decide(
        self, task: Task, steps: Sequence[Step], offer: Offer, thought: str = ""
    ) -> Generator[Event, None, Move]:
        """With a `thought`, the model writes only the action that follows it."""
        if offer.samples > 1:
            return (yield from self._vote(task, steps, offer))
        prompt = self._prompt(task, steps)
        room = task.step_budget - _ACTION_BUDGET
        given = self._vocabulary.tokenize(format_thought(thought))[:room]
        if offer.thought_pattern and not thought:
            thought, given = yield from self._think(prompt, offer.thought_pattern, room)
        generation = self._start(
            replace(offer, thought_length=0) if thought else offer, task.step_budget - len(given)
        )
        for _ in write_greedily(self.engine, prompt + given, generation):
            yield _writing(format_thought(thought) + generation.text)
        self._transcript.remember(format_thought(thought) + generation.text, given + generation.tokens)
        move = self._finish(generation)
        return replace(move, thought=thought or move.thought)

    def propose(self, task: Task, steps: Sequence[Step], offer: Offer) -> Generator[Event, None, list[Move]]:
        """`offer.samples` moves, sampled side by side over one cache."""
        prompt = self._prompt(task, steps)
        random = np.random.default_rng(prompt)  # the same prompt always gives the same samples
        together = max(1, min(MAX_FORKS, (self.engine.context_size - len(prompt)) // _SAMPLE_BUDGET))
        moves: list[Move] = []
        while count := min(together, offer.samples - len(moves)):
            generations = [self._start(offer, _SAMPLE_BUDGET) for _ in range(count)]
            for _ in write_samples(self.engine, prompt, generations, random):
                yield _writing(generations[0].text)
            moves += map(self._finish, generations)
        return moves

    def draft(self, task: Task, steps: Sequence[Step], actions: Sequence[Action]) -> Move:
        return finish(self.decide(task, steps, Offer(actions, thought_length=0)))

    def tokens(self, task: Task, steps: Sequence[Step]) -> list[int]:
        """All that the model sees before it writes the next step."""
        messages = task.messages()
        return self.model.tokens(messages) if messages else self._transcript.prompt(task, steps)

    def _think(
        self, prompt: list[int], pattern: str, budget: int
    ) -> Generator[Event, None, tuple[str, list[int]]]:
        """A thought on its own, and its tokens. The budget cuts it off."""
        constraint = self._constrainer.constrain(thought_grammar(pattern))
        generation = Generation(constraint, self._vocabulary, 2 * budget)
        for _ in write_greedily(self.engine, prompt, generation):
            yield _writing(generation.text)
            if len(generation.tokens) >= budget:
                break
        self.engine.meter.generated_tokens += len(generation.tokens)
        thought = _writing(generation.text).thought
        # The cache holds the model's own spelling of it.
        wanted, tokens = format_thought(thought).encode(), list(generation.tokens)
        while not wanted.startswith(kept := self._vocabulary.detokenize(tokens)):
            tokens.pop()
        return thought, tokens + self._vocabulary.tokenize(wanted[len(kept) :].decode(errors="ignore"))

    def _prompt(self, task: Task, steps: Sequence[Step]) -> list[int]:
        if messages := task.messages():
            return self.model.prepared(messages)
        self.engine.prepare(self.prefix(task.prompt))  # a plain question may have come in between
        prompt = self._transcript.prompt(task, steps)
        self.engine.meter.prompt_tokens += self.engine.unread(prompt)
        return prompt

    def _vote(self, task: Task, steps: Sequence[Step], offer: Offer) -> Generator[Event, None, Move]:
        moves = yield from self.propose(task, steps, offer)
        ballots = [(move.action, normalize_answer(move.argument)) for move in moves]
        winner, votes = Counter(ballots).most_common(1)[0]
        return replace(moves[ballots.index(winner)], confidence=votes / len(moves))

    def _start(self, offer: Offer, budget: int) -> Generation:
        grammar = step_grammar(offer.actions, offer.thought_length, offer.thought_opening)
        spans = (format_action(a.name, "")[:-1] for a in offer.actions if isinstance(a.argument, Span))
        return Generation(self._constrainer.constrain(grammar), self._vocabulary, budget, tuple(spans))

    def _finish(self, generation: Generation) -> Move:
        self.engine.meter.generated_tokens += len(generation.tokens)
        move = parse_move(generation.text)
        before_argument = generation.text.removesuffix(f"{move.argument}]")
        return replace(move, confidence=generation.probability_after(before_argument))


def _writing(text: str) -> Writing:
    thought, _, action = f"\n{text}".partition(f"\n{ACTION_LABEL}")
    return Writing(thought.strip().removeprefix(THOUGHT_LABEL).strip(), action.strip())
