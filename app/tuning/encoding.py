"""Turns a dialogue into tokens, through the same transcript that lays it out at run time."""

from collections.abc import Sequence

from app.agent.task import STEP_BUDGET, Observation, Prompt, Task
from app.agent.transcript import Transcript, step_text
from app.tuning.trajectories import Dialogue
from grammars.actions import Action
from grammars.syntax import Move, format_thought
from models.tuning.samples import Sample

# An action is a few tokens beside dozens of thought, yet it alone decides whether the run is right.
_ACTION_WEIGHT = 3.0
_LONGEST_WEIGHTED = 24  # tokens; a reply in prose counts as a thought does


def encode(dialogue: Dialogue, transcript: Transcript) -> list[Sample]:
    """One sample, and one more each time that the context filled and the prompt was rebuilt."""
    task, samples = _Recorded(dialogue), list[Sample]()
    for at, step in enumerate(dialogue.steps):
        written = transcript.tokenize(step_text(step))
        if step.author == "task" or len(written) > STEP_BUDGET:
            continue
        prompt = transcript.prompt(task, dialogue.steps[:at])
        if not samples or prompt[: len(samples[-1].tokens)] != samples[-1].tokens:
            samples.append(Sample())
        sample, split = samples[-1], len(transcript.tokenize(format_thought(step.thought)))
        thought, action = written[:split], written[split:]
        sample.extend(prompt[len(sample.tokens) :])
        sample.extend(thought, 1.0)
        sample.extend(action, _ACTION_WEIGHT if len(action) <= _LONGEST_WEIGHTED else 1.0)
    return samples


class _Recorded(Task):
    """A task that is over, and so has only its texts."""

    def __init__(self, dialogue: Dialogue) -> None:
        self.prompt, self.goal, self.reminder = (
            Prompt(dialogue.instructions),
            dialogue.goal,
            dialogue.reminder,
        )

    def actions(self, last: bool) -> Sequence[Action]:
        return []

    def perform(self, move: Move) -> Observation:
        raise TypeError("A recorded task takes no moves.")
