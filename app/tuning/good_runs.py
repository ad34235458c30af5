"""Lessons from a finished run: a model's right one, or one that the user marked as good or corrected."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from app.agent.registry import Resources
from app.agent.runs import REWORDINGS, Result, Run, Step
from app.agent.task import Attempt
from app.errors import explain
from app.history import History
from app.libraries import open_collection
from app.research.deciding import TO_BE_CALCULATED
from app.research.inquiry import Inquiry
from app.research.results import without_marks
from app.research.understanding import Kind, Understanding
from app.system.settings import load_settings
from app.tuning.dictation import Dictation
from app.tuning.games import from_episode
from app.tuning.held_out import is_held_out_game
from app.tuning.lesson import Lesson, follow_up, search_for
from app.tuning.trajectories import Collected, Origin, Skipped, Trajectory, Unteachable
from grammars.syntax import Move

if TYPE_CHECKING:
    from knowledge_base.collection import Collection

_TASKS = ("question", "claim", "alfworld", "webshop")
_ENDINGS = ("Reply", "Finish", "NotFound")


def resources_for(collection: Callable[[], "Collection"]) -> Resources:
    return Resources(collection, lambda question: "", load_settings().max_steps)


def from_history() -> list[Collected]:
    """The runs are never copied, so a deleted run is gone."""
    with History() as history:
        runs = [run for run in history.runs_for_tuning() if run.request.task in _TASKS]
    by_task = {run.request.task: Collected(Origin("history", run.request.task)) for run in runs}
    with ExitStack() as stack:
        opened = cache(lambda names: stack.enter_context(open_collection(names)))
        for run in runs:
            by_task[run.request.task].add(_from_saved(run, opened))
    return list(by_task.values())


def from_run(id: str, run: Run, resources: Resources) -> Trajectory:
    """Its searches are made again, so that the evidence is what today's path would show."""
    if run.result.outcome == "stopped" or run.result.score not in (None, 1):
        raise Unteachable("it did not reach its goal")
    if run.result.score is not None:
        return from_episode(id, run, resources)
    if run.result.from_memory:
        raise Unteachable("it answered from memory")
    steps = [step for step in run.steps if step.action not in REWORDINGS]
    if others := {step.action for step in steps} - {"Search", "Read", "Table", "Calculate", *_ENDINGS}:
        raise Unteachable(f"its action {min(others)} is not taught")
    dictation, understanding = Dictation(), Understanding(run.as_turn().question, _kind(run.result))
    task = Inquiry(understanding, run.request, Attempt(), resources, dictation)
    lesson = Lesson(understanding, task.evidence, dictation)
    for before, step in zip([None, *steps], steps, strict=False):
        if _was_of_use(step, run.result):
            _teach_step(step, before, task, lesson, dictation)
        if step.action not in _ENDINGS:
            task.perform(Move(step.thought, step.action, step.argument))
    if run.request.task == "question":
        _teach_ending(run.result, task, lesson)
    if not dictation.exchanges:
        raise Unteachable("it needs no second search, and the checker gives the verdict")
    rewordings = [
        follow_up(run.request.text, run.request.earlier, step.action, step.argument)
        for step in run.steps
        if step.action in REWORDINGS and run.request.earlier
    ]
    return lesson.trajectory(id, "answer" if run.result.outcome == "answered" else "not found", rewordings)


def _was_of_use(step: Step, result: Result) -> bool:
    """A right run may hold a senseless calculation. The notes name those on which its reply rests."""
    if step.action in ("Calculate", "Table"):
        return any(step.argument in note for note in result.notes)
    return step.action not in _ENDINGS


def _teach_step(step: Step, before: Step | None, task: Inquiry, lesson: Lesson, dictation: Dictation) -> None:
    if step.action == "Table":
        dictation.reply = step.argument
        task.ask_for_a_query()
    elif step.action == "Calculate" and before and step.thought.startswith(TO_BE_CALCULATED):
        words = step.thought.removeprefix(TO_BE_CALCULATED).rstrip(".")
        lesson.calculate(before.argument, f"{words}: {step.argument}")
    elif step.action != "Calculate" and step.author != "task" and task.taken:
        is_reasoned = step.thought.startswith("Known: ")
        plain = replace(search_for(step.argument), action=step.action)
        lesson.look(step if is_reasoned else plain, task.messages())


def _teach_ending(result: Result, task: Inquiry, lesson: Lesson) -> None:
    if result.outcome == "not_found":
        lesson.not_enough()
        return
    read = [*task.evidence.sentences, *(one for sum in task.evidence.calculations for one in sum.inputs)]
    if not result.citations or not {one.quote for one in result.citations} <= {one.text for one in read}:
        raise Unteachable("its searches no longer show what it quotes")
    reply, headline = without_marks(result.explanation), result.answer or ""
    lesson.reply(reply, headline if headline in ("yes", "no") or headline in reply else "")


def _kind(result: Result) -> Kind:
    """A run does not record it, but the form of its reply tells."""
    if result.answer in ("yes", "no"):
        return "yesno"
    if result.answer or result.outcome == "not_found":
        return "fact"
    return "list" if result.explanation.startswith("- ") else "explanation"


def _from_saved(run: Run, opened: Callable[[Sequence[str]], "Collection"]) -> Trajectory | Skipped:
    request = run.request
    if is_held_out_game(Path(request.options.get("path", ""))) or request.options.get("split") == "test":
        return Skipped(run.id, "it is a test episode")
    try:
        return replace(
            from_run(run.id, run, resources_for(lambda: opened(request.libraries))), kind="history"
        )
    except Unteachable as reason:
        return Skipped(run.id, str(reason))
    except Exception as error:
        if (message := explain(error)) is None:
            raise
        return Skipped(run.id, message)  # its library or its game is gone
