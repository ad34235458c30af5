"""Has a newly installed model read its instructions, so that no first question must wait for that."""

from collections.abc import Callable
from contextlib import closing

from app.agent.events import finish
from app.agent.task import Prompt
from app.model_setup.loading import ModelLoader
from app.research.prompts import PROMPTS, briefing, load_prompt
from app.research.reports import prompts as reports
from app.system.progress import Progress, Report
from app.system.settings import load_settings
from models.errors import ModelError
from models.store import InstalledModel

_BRIEFINGS = ("understand", "story", "reply", "planted", "short", "calculate", "changed", "claim_of", "table")


def read_instructions(model: InstalledModel, report: Report, notify: Callable[[str], None]) -> None:
    """The model is usable whether or not this ends well."""
    try:
        with closing(ModelLoader()) as loader:
            policy = finish(loader.load(model, load_settings()))
            prefixes = list(map(policy.prefix, usual_prompts()))
            prefixes += [policy.model.prefix(briefing(name)) for name in _BRIEFINGS]
            prefixes += [policy.model.prefix(reports.briefing(name)) for name in reports.BRIEFINGS]
            unknown = {tuple(prefix) for prefix in prefixes if not policy.engine.knows(prefix)}
            done, total = 0, sum(map(len, unknown))

            def advance(tokens: int) -> None:
                report(Progress("Reading the instructions", done + tokens, total, "tokens"))

            for prefix in sorted(unknown, key=len, reverse=True):
                policy.engine.prepare(prefix, advance)
                done += len(prefix)
            for note in loader.take_notes(model):
                notify(note)
    except ModelError as error:
        notify(f"{model.name} has not read its instructions yet. {error}")


def usual_prompts() -> list[Prompt]:
    """Those of the default method. The paper's other methods read theirs when they are first used."""
    return [
        *(load_prompt(PROMPTS, kind) for kind in ("follow_up", "translation")),
        *(Prompt(reports.briefing(name).instructions) for name in reports.OPENING_A_TASK),
    ]
