"""One finding of `footnote doctor`, and how a check that fails becomes one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from app.errors import FootnoteError, explain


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
        if (message := explain(error)) is None:
            raise
        cause, stop, remedy = message.rpartition(". ")
        return [Check(name, "problem", f"{cause}.", remedy) if stop else Check(name, "problem", message)]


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
