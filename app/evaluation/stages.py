"""How far a request got through the stages of the answer path, and at which one it was lost."""

from collections.abc import Callable
from dataclasses import dataclass

from app.agent.runs import Run

_ENDINGS = ("Reply", "Finish", "NotFound")


@dataclass(frozen=True)
class Stages:
    evidence_shown: bool | None = None  # None where that cannot be told, as for a yes or a no
    raw_reply: str = ""  # "right" or "wrong", before the check; empty where there is none, or no telling
    verdict: str = ""  # "checked", "unchecked", "refused" or "no reply"
    lost_at: str = ""


def stages_of(run: Run, holds_the_answer: Callable[[str], bool] | None, is_right: bool) -> Stages:
    result = run.result
    replies = [step.argument for step in run.steps if step.action in ("Reply", "Finish")]
    if result.outcome == "answered":
        verdict = "checked" if result.checked else "unchecked"
    else:
        verdict = "refused" if replies else "no reply"
    if holds_the_answer is None:
        return Stages(verdict=verdict, lost_at="" if is_right else "unknown")
    was_shown = holds_the_answer("\n".join(s.observation for s in run.steps if s.action not in _ENDINGS))
    was_written = any(map(holds_the_answer, replies))
    raw_reply = ("right" if was_written else "wrong") if replies else ""
    if is_right:
        lost_at = ""
    elif was_written:
        lost_at = "short answer" if holds_the_answer(result.explanation) and result.answer else "check"
    else:
        lost_at = "search" if not was_shown else "writing" if replies else "judging the evidence"
    return Stages(was_shown, raw_reply, verdict, lost_at)
