"""One request with all its branches, and the state of the branch that is running."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from PySide6.QtCore import QObject, Signal

from app.agent.events import Advanced, Event, Finished, Observed, Proposed, Started, Status, Writing
from app.agent.runs import Edit, Request, Run, Turn
from app.agent.tree import take_up
from app.desktop.children import records, research
from app.desktop.children.research import Asking
from app.desktop.conversation.narration import doing
from app.desktop.conversation.timing import Timing
from app.desktop.services import Services
from app.desktop.worker import Call
from app.errors import Problem
from app.games.episodes import START
from app.tools import ToolCall
from app.tools.registered import Consent
from grammars.syntax import Move

_THINKING = "Thinking"


@dataclass
class Live:
    call: Call
    edit: Edit | None
    timing: Timing
    is_queued: bool = True  # another run has the model
    previous: int | None = None  # the branch that was shown before, where this run is a new one
    plan: str = ""  # a report's new one
    status: str = ""  # empty until the model's process has taken the run up
    coming: Writing | None = None
    proposed: Move | None = None
    is_waiting: bool = False  # for leave to take the proposed action
    question: str = ""  # what the agent is asking the user
    tool_call: ToolCall | None = None  # waits for the user's consent
    is_stopping: bool = False
    then: Callable[[], None] | None = None

    @property
    def is_working(self) -> bool:
        return not (self.is_queued or self.is_waiting or self.question or self.tool_call)


class Owner(Protocol):
    """What an exchange needs of its conversation."""

    services: Services
    is_private: bool
    good: set[str]

    @property
    def running(self) -> "Exchange | None": ...

    def keep(self, run: Run) -> None: ...

    def mark_good(self, run: Run, is_good: bool) -> None: ...

    def turns(self, before: "Exchange | None" = None) -> tuple[Turn, ...]: ...

    def take_turn(self, exchange: "Exchange") -> None: ...

    def end_turn(self) -> None: ...


class Exchange(QObject):
    changed = Signal()
    began = Signal()
    refused = Signal(object, str)  # an edit that could not run, and why
    plan_refused = Signal(str, str)
    switched = Signal()  # to another branch

    def __init__(self, conversation: Owner, branches: list[Run]) -> None:
        super().__init__()
        self.conversation = conversation
        self.branches = branches
        self.shown = len(branches) - 1
        self.live: Live | None = None
        self.problem: Problem | None = None  # why the last run failed
        self._follows_a_run = bool(conversation.running)
        self.was_stopped = False  # by the user
        self._is_held = False
        self._services = conversation.services
        self.changed.connect(self._keep_time)

    @property
    def run(self) -> Run:
        return self.branches[self.shown]

    @property
    def is_report(self) -> bool:
        return self.run.is_report

    @property
    def is_review(self) -> bool:
        return self.run.request.task == "review"

    @property
    def awaits_approval(self) -> bool:
        return self.run.awaits_approval

    @property
    def status(self) -> str:
        """What the run is doing, or waiting for."""
        if not (live := self.live):
            return ""
        if live.is_queued:
            return "Waiting for its turn"
        if not live.is_working:
            return "Waiting for you"
        return "Stopping" if live.is_stopping else live.status or self._services.model_status or "Starting"

    def start(self) -> None:
        """Its turn has come."""
        live = self.live
        assert live
        request, earlier = self.run.request, self.conversation.turns(before=self)
        # A follow-up that has waited refers to the answer that came meanwhile.
        if self._follows_a_run and live.call.arguments[0] is request and request.earlier != earlier:
            live.call.arguments = (replace(request, earlier=earlier), *live.call.arguments[1:])
        live.is_queued, self._follows_a_run = False, False
        self._services.agent.submit(live.call)
        if not self.is_report:
            self._services.records.submit(Call(records.usual_seconds, (request,), partial(_expect, live)))
        self.changed.emit()

    def ask(self, request: Request) -> None:
        if request.task == "report":
            request = replace(request, options={**request.options, "plan_only": True})
        self._begin(Run(request), research.run, request)

    def edit(self, index: int, thought: str = "", action: str = "", argument: str = "") -> None:
        if self.live:
            self.live.then = lambda: self.edit(index, thought, action, argument)
            self.stop()
            return
        self._branch_off(Edit(self._with_present_model(), index, thought, action, argument))

    def take_up(self, number: int) -> None:
        """Go on from the end of a way that a tree search left."""
        self._branch_off(take_up(self._with_present_model(), number))

    def resume(self, plan: str = "") -> None:
        """A stopped run only gains steps, so it goes on as the same branch. A report may get a new plan."""
        run = self._with_present_model()
        if self.live:
            self.live.then = lambda: self.resume(plan)
            self.stop()
        elif not self.is_report:
            self._begin(self.run, research.run_edited, Edit(run, len(run.steps)))
        elif run.outline.parts:
            self._begin(self.run, research.resume, run, plan=plan)
        else:
            self._begin(self.run, research.run, run.request)

    def try_again(self) -> None:
        earlier = self._with_present_model()
        self._begin(Run(earlier.request, parent=earlier.id), research.run_again, earlier)

    def show_branch(self, number: int) -> None:
        if not self.live and 0 <= number < len(self.branches):
            self.shown, self.problem = number, None
            self.changed.emit()
            self.switched.emit()

    def stop(self) -> None:
        if live := self.live:
            live.is_stopping, live.is_waiting, live.question, live.tool_call = True, False, "", None
            self.changed.emit()
            if live.is_queued:
                self._end(None)
            else:
                self._services.agent.cancel(live.call)

    def hold(self, is_held: bool) -> None:
        """While a step is being edited, the run takes no further action."""
        self._is_held = is_held
        self.proceed_if_free()

    def proceed_if_free(self) -> None:
        if self.is_report or not (self._is_held or self._services.preferences.step_by_step):
            self.proceed()

    def proceed(self) -> None:
        if (live := self.live) and live.is_waiting and live.proposed:
            live.is_waiting = False
            if not self.is_report:
                live.status = doing(live.proposed.action)
            elif live.proposed.action in ("Read", "Search") and self.run.outline.parts:
                live.status = f"{doing(live.proposed.action)}: {live.proposed.argument}"
            elif live.proposed.action == "Search":
                live.status = "Planning"
            self._services.agent.reply(live.call, True)
            self.changed.emit()

    def answer_agent(self, reply: str) -> None:
        if (live := self.live) and live.question:
            live.question, live.status = "", _THINKING
            self._services.agent.reply(live.call, reply)
            self.changed.emit()

    def answer_call(self, consent: Consent) -> None:
        if (live := self.live) and live.tool_call:
            live.status = _THINKING if consent == "no" else f"Calling {live.tool_call.tool}"
            live.tool_call = None
            self._services.agent.reply(live.call, consent)
            self.changed.emit()

    def _with_present_model(self) -> Run:
        model = self._services.installed.default_model or self.run.request.model
        return replace(self.run, request=replace(self.run.request, model=model))

    def _branch_off(self, edit: Edit) -> None:
        branch = Run(edit.run.request, edit.run.steps[: edit.index], parent=edit.run.id)
        self._begin(branch, research.run_edited, edit)

    def _begin(
        self, run: Run, function: Callable[..., None], argument: object, plan: str | None = None
    ) -> None:
        """The run is shown at once, and keeps its id when the model's process takes it up."""
        arguments = (argument,) if plan is None else (argument, plan)
        call = Call(function, arguments, self._end, self._end, self._end, self._hear)
        timing = Timing(run.usage.seconds if run.outline.parts else 0)
        self.live = Live(call, argument if isinstance(argument, Edit) else None, timing, plan=plan or "")
        self.problem, self._is_held = None, False
        if not self.branches or run is not self.run:
            self.live.previous = self.shown if self.branches else None
            self.branches.append(run)
            self.shown = len(self.branches) - 1
        if not run.parent:
            self.conversation.keep(run)
        self.conversation.take_turn(self)
        self.began.emit()
        self.changed.emit()

    def _keep_time(self) -> None:
        if self.live:
            self.live.timing.set_going(self.live.is_working)
            self.live.timing.forecast(self.run)

    def _hear(self, event: Event | Asking | ToolCall) -> None:
        live = self.live
        assert live
        match event:
            case Status(text):
                live.status = text.removesuffix(".")
            case Advanced(run) | Finished(run) if self.is_review:
                # One that is continued, and stopped at once, has less than what is kept.
                if len(run.result.statements) >= len(self.run.result.statements):
                    live.status = "Checking"
                    self._adopt(run)
                    self.conversation.keep(self.run)
            case Started() if self.is_report:
                live.status = (
                    "Reading" if self.run.outline.parts or self.run.request.task == "summary" else "Planning"
                )
            case Observed() | Writing() if self.is_report:
                if not live.proposed:  # else it names what is being read
                    live.status = "Reading" if self.run.outline.parts else "Planning"
                live.coming = event if isinstance(event, Writing) else None
            case Advanced(run) | Finished(run) if run.is_report:
                live.coming = None
                self._adopt(run)
                live.plan = "" if isinstance(event, Advanced) else live.plan
                self.conversation.keep(self.run)
            case Started(run):
                self.branches[self.shown] = replace(self.run, request=run.request)
                live.status = _THINKING
            case Writing():
                live.coming, live.status = event, _THINKING
            case Proposed(move) if not live.is_stopping:
                live.coming = Writing(
                    move.thought, f"{move.action}[{move.argument}]", move.argument * (move.action == "Reply")
                )
                live.coming = None if self.is_report else live.coming  # its statements are in its text
                live.proposed, live.is_waiting = move, True
                is_users_own = live.edit and live.edit.action and live.edit.index == len(self.run.steps)
                if is_users_own or move.action in (START, "Ask"):
                    self.proceed()
                else:
                    self.proceed_if_free()
            case Asking(question) if not live.is_stopping:
                live.question = question
            case ToolCall() if not live.is_stopping:
                live.tool_call = event
            case Observed(run) | Finished(run) if len(run.steps) >= len(self.run.steps):
                live.coming, live.proposed, live.status = None, None, _THINKING
                self._adopt(run)
                if self._is_worth_keeping(live):
                    self.conversation.keep(self.run)
        self.changed.emit()

    def _adopt(self, run: Run) -> None:
        self.branches[self.shown] = replace(
            run, id=self.run.id, created=self.run.created, parent=self.run.parent
        )

    def _is_worth_keeping(self, live: Live) -> bool:
        """A branch that adds nothing to its parent would only clutter the history."""
        kept = live.edit.index if live.edit else 0
        return live.previous is None or len(self.run.steps) > kept or self.run.result.outcome != "stopped"

    def _end(self, problem: Problem | None) -> None:
        live, self.live, self.problem = self.live, None, problem
        assert live
        self.was_stopped = live.is_stopping
        is_dropped = not self._is_worth_keeping(live) and not live.then
        if is_dropped and live.previous is not None:
            self.branches.pop()
            self.shown = live.previous
        elif live.then:
            self.conversation.keep(self.run)
        edit = live.edit if is_dropped and live.edit and (live.edit.thought or live.edit.action) else None
        if (edit or live.plan) and problem:
            self.problem = None
        self.changed.emit()
        if edit and problem:
            self.refused.emit(edit, problem.text)
        elif live.then:
            live.then()
        elif live.plan and problem:
            self.plan_refused.emit(live.plan, problem.text)
        self.conversation.end_turn()


def _expect(live: Live, seconds: float | None) -> None:
    live.timing.usual_seconds = seconds
