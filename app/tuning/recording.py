"""Takes a request through the real loop and its real task, and keeps what a tuned model would see."""

from collections.abc import Generator
from dataclasses import replace

from app.agent.events import Event, finish
from app.agent.loop import Agent, Policy
from app.agent.registry import Resources, task_module
from app.agent.runs import Edit, Result, Run
from app.agent.task import Task
from app.tuning.trajectories import Dialogue


class Unteachable(Exception):
    """An item gives no trajectory worth learning. The message is the reason, in a few words."""


class Recorder(Agent):
    def __init__(self, policy: Policy, run: Run, edit: Edit | None = None) -> None:
        super().__init__(policy, run, edit)
        self.dialogues: tuple[Dialogue, ...] = ()

    def solve(self, task: Task, max_steps: int = 0) -> Generator[Event, None, Result]:
        before = len(self.run.steps)
        result = yield from super().solve(task, max_steps)
        steps = tuple(replace(step, confidence=None) for step in self.run.steps[before:])
        if any(step.author != "task" for step in steps):
            self.dialogues += (
                Dialogue(task.prompt.cue or task.prompt.instructions, task.goal, task.reminder, steps),
            )
        return result

    def complete(self, resources: Resources) -> Run:
        result = finish(task_module(self.run.request).solve_request(self, resources))
        if not self.dialogues:
            raise Unteachable("the model has no step to take")
        return replace(self.run, result=result)
