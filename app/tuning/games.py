"""Lessons from a game: it is played through the real loop, which keeps what a model would have seen."""

from collections.abc import Generator
from dataclasses import replace

from app.agent.events import Event, finish
from app.agent.loop import Agent
from app.agent.registry import Resources, task_module
from app.agent.runs import Edit, Request, Result, Run
from app.agent.task import Task
from app.errors import FootnoteError
from app.tuning.trajectories import Dialogue, Trajectory, Unteachable


def from_game(id: str, request: Request, resources: Resources) -> Trajectory:
    return _played(id, request, resources, None)


def from_episode(id: str, run: Run, resources: Resources) -> Trajectory:
    """Takes the run's moves again, so that the observations are those of today's game."""
    if run.request.method != "react":
        raise Unteachable("its method is not react")
    return _played(id, run.request, resources, Edit(run, len(run.steps)))


def _played(id: str, request: Request, resources: Resources, edit: Edit | None) -> Trajectory:
    from app.tuning.alfworld_expert import Expert

    recorder = _Recorder(Expert(), Run(request), edit)
    try:
        result = finish(task_module(request).solve_request(recorder, resources))
    except FootnoteError as error:
        raise Unteachable("it cannot be played") from error
    if not result.succeeded:
        raise Unteachable("it did not reach its goal")
    return Trajectory(id, "episode", (recorder.dialogue,))


class _Recorder(Agent):
    dialogue: Dialogue

    def solve(self, task: Task, max_steps: int = 0) -> Generator[Event, None, Result]:
        result = yield from super().solve(task, max_steps)
        self.dialogue = Dialogue.of(task, [replace(step, confidence=None) for step in self.run.steps])
        return result
