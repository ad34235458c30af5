"""Works through a report's plan, job by job. Each job is a run of the one loop, in a fresh context."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace

from app.agent.events import Advanced
from app.agent.loop import Agent
from app.agent.methods import Solving
from app.agent.registry import Resources
from app.agent.runs import Outline
from app.errors import FootnoteError
from app.research.reports.assembling import assemble
from app.research.reports.findings import Job
from app.research.reports.jobs import Jobs
from app.research.reports.plan import REVISE, parse_plan
from app.research.reports.planning import Planning, Revision
from app.research.reports.sections import sections_for
from grammars.actions import one_line

_TOO_SMALL = (
    "This model is too small to write reports. Choose a capable one, such as smollm3-3b, "
    "on the Models page or with `footnote model use smollm3-3b`."
)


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


def solve_request(agent: Agent, resources: Resources) -> Solving:
    """The options are `minutes`, after which it stops, and `plan_only`, which stops it once it has a plan."""
    if resources.traits.strategy == "assisted":
        raise FootnoteError(_TOO_SMALL)
    request, work = agent.run.request, Jobs(agent, resources)
    pace = _Pace(float(request.options.get("minutes") or 0))
    planning = Planning(one_line(request.text), work.shelf, request.documents)
    planned = yield from agent.solve(Revision() if agent.coming_action == REVISE else planning)
    while planned.answer:
        plan = parse_plan(planned.answer)
        parts = sections_for(plan, work)
        sections = [section for own in parts for section in own]
        jobs = list({job.key: job for section in sections for job in section.jobs}.values())
        while agent.coming_action != REVISE:
            waiting = [job for job in jobs if job.key not in work.done]
            if not agent.is_replaying or not waiting:
                is_done = [all(section.is_finished for section in own) for own in parts]
                outline = Outline(
                    tuple(map(str, plan)),
                    [*is_done, False].index(False),
                    round(1 - sum(job.cost for job in waiting) / max(1, sum(job.cost for job in jobs)), 3),
                    pace.seconds_for(waiting),
                    len(agent.run.steps),
                )
                result = assemble(sections, work)
                agent.run = replace(agent.run, outline=outline, result=replace(result, outcome="stopped"))
                yield Advanced(agent.run)
                if request.options.get("plan_only"):
                    return agent.run.result
                if not waiting:
                    return result
                if pace.is_over:
                    return replace(result, notes=(*result.notes, _out_of_time(outline)))
            began, is_replayed = time.monotonic(), agent.is_replaying
            work.done[waiting[0].key] = yield from waiting[0].do()
            pace.note(waiting[0], 0 if is_replayed else time.monotonic() - began)
        planned = yield from agent.solve(Revision())
    return planned


def _out_of_time(outline: Outline) -> str:
    rest = f" The rest needs about {-(-outline.seconds_left // 60)} min." if outline.seconds_left else ""
    return (
        f"The time that you allowed ran out at {outline.share:.0%} of the reading.{rest} Resume to finish it."
    )
