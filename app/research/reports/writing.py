"""Works through a plan, job by job. Each job is a run of the one loop, in a fresh context."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from app.agent.events import Advanced
from app.agent.loop import Agent
from app.agent.methods import Solving
from app.agent.registry import Resources
from app.agent.runs import Outline, Result
from app.errors import FootnoteError
from app.research.reports.assembling import assemble
from app.research.reports.jobs import Job, Jobs, Written
from app.research.reports.plan import REVISE, Document, Part, as_name, parse_plan
from app.research.reports.planning import Planning, Revision
from app.research.reports.sections import sections_for
from app.research.translating import for_the_library
from grammars.actions import one_line
from knowledge_base.text.language import language_of


def solve_request(agent: Agent, resources: Resources) -> Solving:
    """A report, or for the task "summary" a summary of the request's documents.

    The options are `minutes`, after which it stops; `edit_plan`, which stops it once it has a plan; and
    `plan_only`, which does so unless the plan is a summary.
    """
    request = agent.run.request
    if request.task == "summary":
        return (yield from summarise(agent, resources, [(title, "") for title in request.documents]))
    text, language = one_line(request.text), language_of(request.text)
    if not (has_own_plan := agent.coming_action == REVISE):
        text, language = yield from for_the_library(agent, text, resources.collection())
    work = Jobs(agent, resources, language)
    planning = Planning(text, work.shelf, agent.policy.model, bool(request.documents))
    planned = yield from agent.solve(Revision() if has_own_plan else planning)
    return (yield from _carry_out(agent, work, parse_plan(planned.answer))) if planned.answer else planned


def summarise(
    agent: Agent, resources: Resources, documents: Sequence[Document], language: str = ""
) -> Solving:
    """With no plan to approve. `language` is a code such as "de"; without it each document's own is used.

    A document's library may be empty, for the first that holds its title.
    """
    if not documents:
        raise FootnoteError("No document was chosen. Choose one to summarise.", "list_documents", "NAME")
    work = Jobs(agent, resources, language, documents)
    plan = [Part("Summarise", names=(as_name(title),)) for title, _ in dict.fromkeys(documents)]
    return (yield from _carry_out(agent, work, plan))


def _carry_out(agent: Agent, work: Jobs, plan: Sequence[Part]) -> Solving:
    options = agent.run.request.options
    pace = _Pace(float(options.get("minutes") or 0))
    progress = _Progress(agent, work, plan, pace)
    while True:
        if agent.coming_action == REVISE:
            revised = yield from agent.solve(Revision())
            progress = _Progress(agent, work, parse_plan(revised.answer or ""), pace)
            continue
        waiting = progress.waiting()
        if not agent.is_replaying or not waiting:
            yield progress.between_jobs()
            if options.get("edit_plan") or agent.run.awaits_approval:
                return agent.run.result
            if not waiting:
                return progress.result()
            if pace.is_over:
                result = agent.run.result
                return replace(result, notes=(*result.notes, _out_of_time(agent.run.outline)))
        job, began, is_replayed = waiting[0], time.monotonic(), agent.is_replaying
        work.done[job.key] = yield from job.do(partial(progress.within_job, job))
        pace.note(job, 0 if is_replayed else time.monotonic() - began)


class _Pace:
    """Times the jobs of this sitting. Those that are replayed take no time, and do not count."""

    def __init__(self, minutes: float) -> None:
        self._allowed = 60 * minutes or math.inf
        self._rates: list[float] = []
        self._spent = 0.0

    def note(self, job: Job, seconds: float) -> None:
        self._spent += seconds
        if seconds > 1 and job.cost:
            self._rates.append(seconds / job.cost)

    def seconds_for(self, jobs: Sequence[Job]) -> int | None:
        """By the median, since the first job may also have to read the instructions."""
        rates = sorted(self._rates)
        return round(rates[(len(rates) - 1) // 2] * sum(job.cost for job in jobs)) if rates else None

    @property
    def is_over(self) -> bool:
        return self._spent >= self._allowed


class _Progress:
    """Keeps the text so far in the run, where Stop and a crash find it."""

    def __init__(self, agent: Agent, work: Jobs, plan: Sequence[Part], pace: _Pace) -> None:
        self._agent, self._work, self._plan, self._pace = agent, work, plan, pace
        self._parts = sections_for(plan, work)
        self._sections = [section for own in self._parts for section in own]
        self._jobs = list({job.key: job for section in self._sections for job in section.jobs}.values())

    def waiting(self) -> list[Job]:
        return [job for job in self._jobs if job.key not in self._work.done]

    def result(self) -> Result:
        return assemble(self._sections, self._work)

    def between_jobs(self) -> Advanced:
        waiting, is_done = self.waiting(), [all(one.is_finished for one in own) for own in self._parts]
        outline = Outline(
            tuple(map(str, self._plan)),
            [*is_done, False].index(False),
            round(1 - sum(job.cost for job in waiting) / max(1, sum(job.cost for job in self._jobs)), 3),
            self._pace.seconds_for(waiting),
            len(self._agent.run.steps),
        )
        return self._advanced(outline)

    def within_job(self, job: Job, written: Written) -> Advanced:
        """The outline stays as it is, since a stopped job begins again."""
        self._work.under_way = {job.key: written}
        return self._advanced(self._agent.run.outline)

    def _advanced(self, outline: Outline) -> Advanced:
        result = replace(self.result(), outcome="stopped")
        self._agent.run = replace(self._agent.run, outline=outline, result=result)
        return Advanced(self._agent.run)


def _out_of_time(outline: Outline) -> str:
    rest = f" The rest needs about {-(-outline.seconds_left // 60)} min." if outline.seconds_left else ""
    return (
        f"The time that you allowed ran out at {outline.share:.0%} of the reading.{rest} Resume to finish it."
    )
