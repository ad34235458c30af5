"""Lays a task and its steps out as tokens. Each step's prompt extends the one before."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from app.agent.runs import Step
from app.agent.task import Prompt, Task
from app.errors import FootnoteError
from grammars.syntax import format_action, format_thought

if TYPE_CHECKING:
    from models.tokenizer import Tokenizer

_MOST_FOR_THE_PREFIX = 0.7
_MIN_ROOM = 300  # tokens that the steps need, however long the goal
_MAX_REMEMBERED = 2000


class Transcript:
    def __init__(self, tokenizer: "Tokenizer", context_size: int) -> None:
        self._tokenizer = tokenizer
        self._context_size = context_size
        self._known: dict[str, list[int]] = {}

    def tokenize(self, text: str) -> list[int]:
        if text not in self._known:
            self.remember(text, self._tokenizer.vocabulary.tokenize(text))
        return self._known[text]

    def remember(self, text: str, tokens: list[int]) -> None:
        """A model may spell a text with other tokens than the tokenizer would, and its cache holds those."""
        self._known[text] = tokens
        if len(self._known) > _MAX_REMEMBERED:
            del self._known[next(iter(self._known))]

    def prefix(self, prompt: Prompt) -> list[int]:
        """The instructions and examples, up to the opening of the user's first message."""
        # Never through `remember`: the prefix must be the same in every run.
        fresh = Transcript(self._tokenizer, self._context_size)
        tokens = (
            self._tokenizer.opening + fresh.tokenize(prompt.instructions) + self._tokenizer.after_instructions
        )
        for example in prompt.examples:
            turns = [
                token
                for message, step in _exchanges(example.goal, example.steps)
                if step
                for token in fresh._user(message, example.reminder) + fresh._assistant(step)
            ]
            # A model with a short context, or with short tokens, gets only the first examples.
            if len(tokens) + len(turns) > _MOST_FOR_THE_PREFIX * self._context_size:
                break
            tokens += turns
        return tokens

    def prompt(self, task: Task, steps: Sequence[Step]) -> list[int]:
        """All that the model sees before it writes the next step."""
        prefix = self.prefix(task.prompt)
        room = self._context_size - len(prefix) - task.step_budget - len(self._user(task.goal, task.reminder))
        if room < _MIN_ROOM + len(self.tokenize(task.reminder)):
            raise FootnoteError(
                "The text is too long for the model's context. Shorten it, or raise that setting.",
                "change_context",
            )
        tokens: list[int] = []
        turns: list[list[int]] = []
        before: Step | None = None
        # The first message is never dropped where it holds the goal, so it may take only a part of the room.
        message_limit = room // 2 - len(self.tokenize(task.reminder))
        for message, step in _exchanges(task.goal, steps):
            if before is None:
                tokens = self._user(
                    message, task.reminder, len(self.tokenize(task.goal)) + message_limit // 2
                )
            else:
                turns.append(
                    self._assistant(before, task.step_budget)
                    + self._user(message, task.reminder, message_limit)
                )
            before = step
            free = self._context_size - task.step_budget - len(prefix) - len(tokens)
            if sum(map(len, turns)) > free:
                # Dropping half at once means one rereading now, rather than one at every step.
                while len(turns) > 1 and sum(map(len, turns)) > free // 2:
                    del turns[0]
                turns[0] = turns[0][-free:]
        return prefix + tokens + [token for turn in turns for token in turn]

    def _user(self, message: str, reminder: str, limit: int | None = None) -> list[int]:
        closing = self.tokenize(f"\n{reminder}" if message else reminder) if reminder else []
        return self.tokenize(message)[:limit] + closing + self._tokenizer.after_user

    def _assistant(self, step: Step, limit: int | None = None) -> list[int]:
        return self.tokenize(step_text(step))[:limit] + self._tokenizer.after_assistant


def step_text(step: Step) -> str:
    return format_thought(step.thought) + format_action(step.action, step.argument)


def _exchanges(goal: str, steps: Sequence[Step]) -> Iterator[tuple[str, Step | None]]:
    """Each user message with the step that replied to it, and at the end the one that awaits a reply.

    A move that the task made costs no tokens: only its observation is shown.
    """
    lines = [goal] if goal else []
    for step in steps:
        if step.author != "task":
            yield "\n".join(lines), step
            lines = []
        lines.append(f"Observation: {step.observation}")
    yield "\n".join(lines), None
