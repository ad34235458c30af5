"""Turns a trajectory into tokens, through the same code that lays them out at run time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from app.agent.messages import Briefing
from app.agent.plain_model import opening_tokens, turn_tokens
from app.agent.task import Observation, Prompt, Task
from app.agent.transcript import Transcript, step_text
from app.tuning.trajectories import Dialogue, Exchange, Trajectory
from grammars.actions import Action
from grammars.syntax import Move
from models.tokenizer import Tokenizer
from models.tuning.samples import Sample

Opening = tuple[int, ...]  # the tokens of the instructions and examples


@dataclass(frozen=True)
class Encoded:
    sample: Sample
    opening: Opening
    matter: str  # what the sample is about. Those on the same evidence have the same


class Encoder:
    def __init__(self, tokenizer: Tokenizer, context_size: int) -> None:
        self._tokenizer, self._transcript = tokenizer, Transcript(tokenizer, context_size)
        self._opening = cache(lambda briefing: tuple(opening_tokens(tokenizer, briefing)))

    def samples(self, trajectory: Trajectory) -> Iterator[Encoded]:
        yield from map(self._of_exchange, trajectory.exchanges)
        for dialogue in trajectory.dialogues:
            yield from self._of_dialogue(dialogue)

    def _of_exchange(self, exchange: Exchange) -> Encoded:
        opening, sample = self._opening(Briefing(exchange.instructions, exchange.examples)), Sample()
        vocabulary = self._tokenizer.vocabulary
        sample.extend([*opening, *turn_tokens(self._tokenizer, exchange.turns)])
        sample.extend([*vocabulary.tokenize(exchange.reply), vocabulary.end], is_learnt=True)
        return Encoded(sample, opening, exchange.turns[0].partition("\nRequest: ")[0])

    def _of_dialogue(self, dialogue: Dialogue) -> list[Encoded]:
        """One sample, and one more each time that the context filled and the prompt was rebuilt."""
        task, samples = _Recorded(dialogue), list[Sample]()
        for at, step in enumerate(dialogue.steps):
            if step.author == "task":
                continue
            prompt = self._transcript.prompt(task, dialogue.steps[:at])
            if not samples or prompt[: len(samples[-1].tokens)] != samples[-1].tokens:
                samples.append(Sample())
            samples[-1].extend(prompt[len(samples[-1].tokens) :])
            samples[-1].extend(self._transcript.tokenize(step_text(step)), is_learnt=True)
        opening = tuple(self._transcript.prefix(task.prompt))
        return [Encoded(sample, opening, str(dialogue.steps)) for sample in samples]


class _Recorded(Task):
    """A task that is over, and so has only its texts."""

    def __init__(self, dialogue: Dialogue) -> None:
        self.prompt = Prompt(dialogue.instructions, dialogue.examples)
        self.goal, self.reminder = dialogue.goal, dialogue.reminder

    def actions(self, last: bool) -> Sequence[Action]:
        return []

    def perform(self, move: Move) -> Observation:
        raise TypeError("A recorded task takes no moves.")
