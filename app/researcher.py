"""Runs requests. It keeps a model and libraries open between them, for the terminal and the window alike."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from app.agent.events import Advanced, Event, Finished, Observed, Started, Status, Writing
from app.agent.loop import Agent
from app.agent.registry import Resources, check_request, task_module
from app.agent.runs import STRATEGY, Edit, Request, Result, Run, Usage
from app.agent.task import Task
from app.errors import FootnoteError
from app.libraries import open_collection
from app.model_setup import language_models
from app.model_setup.loading import ModelLoader
from app.model_setup.small_models import ensure_multilingual_checker, search_models
from app.system.progress import Confirm, Report, ignore
from app.system.settings import load_settings
from app.tools import Approve, Tool, function_tool
from app.tools.toolbox import Toolbox, with_calls
from models.errors import Cancelled, ModelError
from models.meter import Meter

if TYPE_CHECKING:
    from app.agent.policy import ModelPolicy
    from knowledge_base.collection import Collection
    from knowledge_base.neural.entailment import Entailment

_REHEARSAL = "Who was the author of the first book?"

_Question = TypeVar("_Question")
_Reply = TypeVar("_Reply")


class Researcher:
    def __init__(
        self,
        confirm: Confirm = lambda question: False,
        report: Report = ignore,
        notify: Callable[[str], None] = ignore,
        cancelled: Callable[[], bool] = bool,
        ask_user: Callable[[str], str] = lambda question: "",
        tools: Sequence[Tool | Callable[..., Any]] = (),
        approve: Approve = lambda call: False,
        kept_calls: Path | None = None,
    ) -> None:
        """`confirm`, `report` and `notify` serve a model's download.

        `cancelled` is polled often, also from inside llama.cpp; once it is true the run ends as stopped.
        `ask_user` blocks until the person replies, and may raise Cancelled.
        The agent may call `tools`. A plain function is allowed; `approve` is asked about one that is not.
        An evaluation gives `kept_calls`, a file in which each call of the model is kept for the next time.
        """
        self.tools = [one if isinstance(one, Tool) else function_tool(one) for one in tools]
        self._approve = approve
        self._confirm, self._report, self._notify = confirm, report, notify
        self._cancelled, self._ask_user = cancelled, ask_user
        self._model = ModelLoader(cancelled, kept_calls)
        self._collections: dict[tuple[str, ...], Collection] = {}
        self._seconds = 0.0
        self._aids = search_models()
        self._has_offered_checker = False

    def run(self, request: Request) -> Iterator[Event]:
        """Events from Started to Finished. Nothing is saved: that is the listener's choice."""
        return self._run(Run(request), None)

    def run_edited(self, edit: Edit) -> Iterator[Event]:
        """A new branch of a run. The step after the last may be edited too, to go on with a stopped run."""
        if edit.run.is_report:
            raise FootnoteError(
                "A report is changed through its plan: `footnote report --resume ID --edit-plan`."
            )
        if edit.index and _is_retired(edit.run):
            raise FootnoteError(
                "An earlier Footnote took these steps in another way, so they cannot be edited. "
                "Try the request again, and edit the new run.",
                "try_again",
                edit.run.id,
            )
        last = len(edit.run.steps) + (edit.run.result.outcome == "stopped")
        if not 0 <= edit.index < last:
            remedy = f"Choose one from 1 to {last}." if last else "It took none, so ask again instead."
            raise FootnoteError(f"That run has no step {edit.index + 1}. {remedy}")
        return self._run(Run(with_calls(edit.run.request, edit.run.steps), parent=edit.run.id), edit)

    def run_again(self, run: Run) -> Iterator[Event]:
        """The user's "try again": write a lesson from the run, and retry with it."""
        if run.is_report:
            options = {**run.request.options, "edit_plan": False}
            return self._run(Run(replace(run.request, options=options), parent=run.id), None)
        if _is_retired(run):  # a retry would shun its searches, which were never at fault
            return self._run(Run(with_calls(run.request, run.steps), parent=run.id), None)
        request = replace(run.request, method="reflexion", rejected=run.request.rejected + run.steps)
        return self._run(Run(with_calls(request, run.steps), parent=run.id), None)

    def resume(self, run: Run, plan: str = "", minutes: float = 0) -> Iterator[Event]:
        """Go on with a report, under its own id. A new `plan`, a part a line, keeps the work that it can use.

        With `minutes` it stops again after about that time.
        """
        from app.research.reports.plan import REVISE, as_argument, parse_plan

        if not run.is_report:
            raise FootnoteError("That run is no report. `footnote history edit` carries on any other.")
        if run.result.outcome != "stopped" and not plan:
            raise FootnoteError("That report is finished. Change its plan to have more written.")
        if run.steps and _is_retired(run):
            raise FootnoteError(
                "An earlier Footnote wrote this report in another way, so it cannot go on. "
                "What it wrote is kept. Have it written afresh.",
                "try_again",
                run.id,
            )
        change = ("", REVISE, as_argument(parse_plan(plan))) if plan else ("", "", "")
        options = {**run.request.options, "minutes": minutes, "plan_only": False, "edit_plan": False}
        request = replace(run.request, options=options)
        fresh = Run(request, parent=run.parent, id=run.id, created=run.created)
        events = self._run(fresh, Edit(run, run.outline.steps, *change, is_exact=True))
        return _carrying_on(run, events)

    def warm_up(self, request: Request) -> Iterator[Status]:
        """Load all that such a request will need, and have the model read its instructions.

        It rehearses the start of a run on a text of its own, and so needs no knowledge of tasks or prompts.
        """
        with closing(self._run(Run(replace(request, text=_REHEARSAL, can_ask=False)), None)) as events:
            for event in events:
                if isinstance(event, Writing | Observed):
                    return
                if isinstance(event, Status):
                    yield event

    def complete(self, request: Request) -> Run:
        """Run a request to its end, for callers that show no steps."""
        return next(event.run for event in self.run(request) if isinstance(event, Finished))

    def solve(self, task: Task, model: str = "") -> Run:
        """Run a task of your own to its end. docs/extending.md has an example."""
        events = self._run(Run(Request(task.goal, type(task).__name__, model=model)), None, task)
        return next(event.run for event in events if isinstance(event, Finished))

    def forget_libraries(self) -> None:
        """Close the open libraries, so that the next run sees those that were added or removed."""
        while self._collections:
            self._collections.popitem()[1].close()

    def close(self) -> None:
        self.forget_libraries()
        self._model.close()

    def _run(self, run: Run, edit: Edit | None, own_task: Task | None = None) -> Generator[Event, None, None]:
        request = run.request
        if not own_task:
            check_request(request)
        if request.libraries:
            self._collection(request.libraries)  # a wrong name should not wait for a model to load
        model = language_models.resolve_model(request.model, self._confirm, self._report, self._notify)
        run = replace(run, request=replace(request, model=model.name), strategy=STRATEGY)
        yield Started(run)
        settings = load_settings()
        try:
            policy = yield from self._model.load(model, settings)
        except Cancelled:
            yield Finished(run)
            return
        except ModelError:
            if language_models.store().is_fetched(model.name):
                language_models.verify_model(model)  # whose error offers to fetch it again
            raise
        policy.model.seed = request.options.get("sample")
        resources = Resources(
            lambda: self._collection(request.libraries),
            self._untimed(self._ask_user),
            settings.max_steps,
            self._entailment,
            Toolbox(self.tools, self._untimed(self._approve), self._cancelled),
        )
        agent = Agent(policy, run, edit)
        policy.engine.meter, self._seconds = Meter(), 0.0
        solving = agent.solve(own_task) if own_task else task_module(request).solve_request(agent, resources)
        with closing(resources.toolbox):
            result = (yield from self._timed(solving, policy)) or agent.run.result
        result = replace(result, notes=(*result.notes, *self._model.take_notes(model)))
        yield Finished(replace(agent.run, result=result, usage=self._usage(policy)))

    def _entailment(self, is_multilingual: bool) -> "Entailment | None":
        """The checker for other languages is offered when a reply first needs it."""
        if is_multilingual and not self._has_offered_checker:
            self._has_offered_checker = True
            self._untimed(partial(ensure_multilingual_checker, self._confirm))(self._report)
        return self._aids.entailment(is_multilingual)

    def _timed(
        self, events: Generator[Event, None, Result], policy: "ModelPolicy"
    ) -> Generator[Event, None, Result | None]:
        """Pass the events on, until it is stopped. The clock stands while the listener has them."""
        while not self._cancelled():
            began = time.perf_counter()
            try:
                event = next(events)
            except StopIteration as end:
                result: Result = end.value
                return result
            except Cancelled:
                break
            finally:
                self._seconds += time.perf_counter() - began
            if isinstance(event, Observed | Advanced):
                event = replace(event, run=replace(event.run, usage=self._usage(policy)))
            yield event
        events.close()
        return None

    def _usage(self, policy: "ModelPolicy") -> Usage:
        meter = policy.engine.meter
        return Usage(
            round(self._seconds + meter.spared_seconds - meter.preparing_seconds, 3),
            meter.prompt_tokens,
            meter.generated_tokens,
            round(meter.seconds, 3),
            meter.reread_tokens,
        )

    def _untimed(self, ask: Callable[[_Question], _Reply]) -> Callable[[_Question], _Reply]:
        """The clock stands while a person makes up their mind."""

        def asking(question: _Question) -> _Reply:
            began = time.perf_counter()
            try:
                return ask(question)
            finally:
                self._seconds -= time.perf_counter() - began

        return asking

    def _collection(self, names: tuple[str, ...]) -> "Collection":
        if names not in self._collections:
            began = time.perf_counter()
            self._collections[names] = open_collection(names, self._aids)
            self._seconds -= time.perf_counter() - began
        return self._collections[names]


def _is_retired(run: Run) -> bool:
    """Its steps were taken in a way that an earlier release had. Games are played as they were."""
    return run.strategy != STRATEGY and run.request.task in ("question", "claim", "report")


def _extent(report: Run) -> tuple[int, int]:
    """Its finished work, and then its text, which may reach into unfinished work."""
    return report.outline.steps, len(report.result.citations)


def _carrying_on(saved: Run, events: Iterator[Event]) -> Iterator[Event]:
    """A listener saves what it is given, so it never gets a run that has less than the saved one."""
    for event in events:
        if isinstance(event, Started | Observed | Advanced | Finished):
            if _extent(event.run) < _extent(saved):
                if isinstance(event, Started | Finished):
                    yield replace(event, run=saved)
                continue
            spent = (sum(pair) for pair in zip(astuple(saved.usage), astuple(event.run.usage), strict=True))
            event = replace(event, run=replace(event.run, usage=Usage(*spent)))
        yield event
