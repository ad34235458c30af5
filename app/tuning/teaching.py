"""The four ways to a trajectory: from labels, from a finished run, from the history, and from a game."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from app.agent.events import finish
from app.agent.registry import Resources
from app.agent.runs import Edit, Request, Run, Step
from app.errors import FootnoteError, explain
from app.evaluation.scoring import exact_match
from app.history import History
from app.libraries import open_collection
from app.research.assists.follow_up import FollowUp
from app.research.sentences import Sentence
from app.system.settings import load_settings
from app.tuning.lessons import Lesson, is_held_out_game
from app.tuning.oracle import Oracle
from app.tuning.prompt_format import TUNABLE_TASKS, prompt_format
from app.tuning.recording import Recorder, Unteachable
from app.tuning.thoughts import recount
from app.tuning.trajectories import Collected, Origin, Skipped, Trajectory
from knowledge_base.articles import Hit
from knowledge_base.text import fold
from models.catalog import Traits

if TYPE_CHECKING:
    from knowledge_base.collection import Collection


def tuned_resources(collection: Callable[[], "Collection"]) -> Resources:
    return Resources(collection, Traits(tuned=True), lambda question: "", load_settings().max_steps)


def from_lesson(lesson: Lesson, resources: Resources) -> Trajectory:
    recorder = Recorder(Oracle(lesson), Run(lesson.request))
    if lesson.request.earlier:
        finish(recorder.solve(FollowUp(lesson.request.text, lesson.request.earlier)))
        return Trajectory(lesson.id, "follow-up", recorder.dialogues)
    if lesson.missed:
        collection = cast("Collection", _MissingAtFirst(resources.collection(), lesson.missed))
        resources = replace(resources, collection=lambda: collection)
    run = recorder.complete(resources)
    result = run.result
    if lesson.withheld:
        is_right = result.outcome == "not_found"
    elif result.answer is None:
        is_right = bool(result.citations)
    else:
        is_right = any(exact_match(result.answer, answer) for answer in lesson.answers)
    if not is_right:
        raise Unteachable("the task does not accept the answer")
    is_open = lesson.withheld and not lesson.answers
    return Trajectory(lesson.id, "open, not found" if is_open else _kind(run), recorder.dialogues)


class _MissingAtFirst:
    """A collection whose first search misses one article, as real searches do on harder questions."""

    def __init__(self, collection: "Collection", title: str) -> None:
        self._collection, self._missed = collection, frozenset([title])

    def search(self, *query: Any, exclude: frozenset[str] = frozenset(), **options: Any) -> list[Hit]:
        missed, self._missed = self._missed, frozenset()
        return self._collection.search(*query, exclude=exclude | missed, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._collection, name)


def from_run(id: str, run: Run, resources: Resources) -> Trajectory:
    """Takes the run's moves again, so that the observations are those of today's tasks."""
    if run.request.method != "react":
        raise Unteachable("its method is not react")
    if run.result.outcome == "stopped" or run.result.score not in (None, 1):
        raise Unteachable("it did not reach its goal")
    if is_led := run.strategy not in ("", "assisted") and run.result.score is None:
        run = replace(run, steps=_searches_and_ending(run))
    steps = tuple(_as_tuned(step, run) for step in run.steps)
    edit = Edit(replace(run, steps=steps), len(steps))
    # With no labels, the oracle refuses any step beyond the recorded ones.
    recorder = Recorder(Oracle(Lesson(id, run.request)), Run(run.request), edit)
    again = recorder.complete(resources)
    before, now = ((r.outcome, r.answer, {c.title for c in r.citations}) for r in (run.result, again.result))
    if before[:2] != now[:2] or (before[2] and not before[2] & now[2]):
        raise Unteachable("its steps now lead elsewhere")
    if is_led and run.request.task == "question" and not _shows_its_answer(again):
        raise Unteachable("a tuned model would not have read its answer")
    return Trajectory(id, _kind(again), recorder.dialogues)


def from_game(id: str, request: Request) -> Trajectory:
    from app.tuning.alfworld_expert import Expert

    recorder = Recorder(Expert(), Run(request))
    try:
        run = recorder.complete(tuned_resources(open_collection))
    except FootnoteError as error:
        raise Unteachable("the expert cannot play it") from error
    if not run.result.succeeded:
        raise Unteachable("the expert ran out of steps")
    return Trajectory(id, "episode", recorder.dialogues)


def from_history() -> list[Collected]:
    """The runs that were marked good or corrected. They are never copied, so a deleted run is gone."""
    with History() as history:
        runs = [run for run in history.runs_for_tuning() if run.request.task in TUNABLE_TASKS]
    tasks = dict.fromkeys(run.request.task for run in runs)
    by_task = {task: Collected(Origin("history", task, prompt_format(task))) for task in tasks}
    with ExitStack() as stack:
        opened = cache(lambda names: stack.enter_context(open_collection(names)))
        for run in runs:
            by_task[run.request.task].add(_from_saved(run, opened))
    return list(by_task.values())


def _from_saved(run: Run, opened: Callable[[Sequence[str]], "Collection"]) -> Trajectory | Skipped:
    request = run.request
    if is_held_out_game(Path(request.options.get("path", ""))) or request.options.get("split") == "test":
        return Skipped(run.id, "it is a test episode")
    try:
        return replace(
            from_run(run.id, run, tuned_resources(lambda: opened(request.libraries))), kind="history"
        )
    except Unteachable as reason:
        return Skipped(run.id, str(reason))
    except Exception as error:
        if (message := explain(error)) is None:
            raise
        return Skipped(run.id, message)  # its library or its game is gone


def _searches_and_ending(run: Run) -> tuple[Step, ...]:
    """What a tuned model can learn from one that leads the loop: it writes no drafts and calls no tools."""
    if others := {step.action for step in run.steps} - {"Search", "Read", "Reply", "Finish", "NotFound"}:
        raise Unteachable(f"a tuned model does not learn its action {min(others)}")
    searches = [replace(step, thought="") for step in run.steps if step.action == "Search"]
    if run.result.outcome == "not_found" and run.request.task == "question":
        return (*searches, Step("", "NotFound"))
    if not run.result.answer:
        raise Unteachable("it has no short answer")
    return (*searches, Step("", "Finish", run.result.answer))


def _shows_its_answer(run: Run) -> bool:
    answer = fold(run.result.answer or "")
    return answer in ("", "yes", "no") or any(answer in fold(step.observation) for step in run.steps[:-1])


def _as_tuned(step: Step, run: Run) -> Step:
    """A tuned model never makes the first search, and has a thought before every later step of research."""
    if step.action == "Search" and step is next(other for other in run.steps if other.action == "Search"):
        return replace(step, author="task") if run.request.task != "webshop" else step
    if step.thought or step.author == "task" or run.result.score is not None:
        return step
    cited = [Sentence(citation.title, "", 0, citation.quote) for citation in run.result.citations[:2]]
    thoughts = {
        "Search": f"I need to read about {step.argument}.",
        "Lookup": f"I need to look up {step.argument}.",
        "NotFound": "I found nothing that answers this.",
        "Finish": recount(cited, [step.argument], run.request.text) if cited else "",
    }
    return replace(step, thought=thoughts.get(step.action, ""))


def _kind(run: Run) -> str:
    actions = [step.action for step in run.steps]
    if run.result.score is not None:
        return "episode"
    if run.request.task == "claim":
        return str(run.result.answer)
    if run.result.outcome == "not_found":
        return "not found"
    if run.result.answer is None:
        return "open"
    if "Calculate" in actions:
        return "calculation"
    return "search again" if actions.count("Search") + actions.count("Lookup") > 1 else "answer"
