"""One finding of `footnote doctor`, and how a check that fails becomes one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from app.errors import FootnoteError, problem_of


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "warning", "problem"]
    detail: str
    remedy: str = ""


def guarded(name: str, checks: Callable[..., list[Check]], *arguments: object) -> list[Check]:
    try:
        return checks(*arguments)
    except Exception as error:
        if (problem := problem_of(error)) is None:
            raise
        if problem.remedy:
            return [Check(name, "problem", problem.text, problem.remedy.command)]
        cause, stop, advice = problem.text.rpartition(". ")  # a message ends with what to do
        return [Check(name, "problem", f"{cause}.", advice) if stop else Check(name, "problem", advice)]


def apart(checks: Callable[..., list[Check]], *arguments: object) -> list[Check]:
    """In a child process: native code may crash on a damaged file or an unsuitable processor."""
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(1, get_context("spawn")) as child:
        try:
            return child.submit(checks, *arguments).result()
        except (BrokenProcessPool, ImportError, RuntimeError) as error:
            cause = "crashed" if isinstance(error, BrokenProcessPool) else f"failed ({error})"
            raise FootnoteError(
                f"Loading it {cause}. Fetch it again, or install Footnote again on this machine."
            ) from error
