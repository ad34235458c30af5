"""A short trial of a model that Footnote has not measured, before it may become the default."""

from collections.abc import Callable
from contextlib import closing

from app.agent.events import Finished
from app.agent.runs import Request, Result
from app.errors import problem_of
from app.libraries import SAMPLE
from app.model_setup.instructions import read_instructions
from app.model_setup.language_models import store
from app.researcher import Researcher
from app.system.progress import Progress, Report, format_size
from app.system.settings import load_settings
from models.memory import memory_needed, memory_to_spare
from models.store import InstalledModel

# One sentence of the sample library answers each, so any model that is fit for the work gets them right.
_QUESTIONS = {
    "Who wrote Frankenstein?": "Shelley",
    "Where was Marie Curie born?": "Warsaw",
    "How tall is the Eiffel Tower?": "330",
}
_NEEDED = 2
_MOST_STEPS = 3
_LONGEST_REPLY = 80  # characters of a wrong reply that are shown


def prepare_model(model: InstalledModel, report: Report, notify: Callable[[str], None]) -> str:
    """All that follows an installation. Gives the reason where the model must not be the default."""
    if not _too_large(model):
        read_instructions(model, report, notify)
    return hold_trial(model, report)


def hold_trial(model: InstalledModel, report: Report) -> str:
    """Why it must not be the default, or nothing. The outcome is kept, and a model passes only once."""
    if store().objection(model.name):
        try:
            objection = _too_large(model) or _wrong_answers(model, report)
        except Exception as error:
            if (problem := problem_of(error)) is None:
                raise
            objection = f"Its trial ended in an error. {problem.text}"
        store().note_objection(model.name, objection)
    return store().objection(model.name)


def _too_large(model: InstalledModel) -> str:
    needed, spare = memory_needed(model.path, load_settings().context), memory_to_spare()
    if needed <= spare:
        return ""
    return f"It needs {format_size(needed)} of memory, and this machine can spare {format_size(spare)}."


def _wrong_answers(model: InstalledModel, report: Report) -> str:
    right, wrong = 0, list[str]()
    with closing(Researcher()) as researcher:
        for done, (question, fact) in enumerate(_QUESTIONS.items()):
            # By its file, since asking for it by name may be what began this trial.
            request = Request(question, model=str(model.path), libraries=(SAMPLE,), max_steps=_MOST_STEPS)
            for event in researcher.run(request):
                # At every event, since reporting is what lets the user cancel.
                report(Progress(f"Trying {model.name}", done, len(_QUESTIONS), "questions"))
                if isinstance(event, Finished):
                    reply = _reply(event.run.result)
            if fact in reply:
                right += 1
            else:
                wrong.append(f"Asked “{question}”, it gave {_shown(reply)}.")
            if right == _NEEDED or len(wrong) > len(_QUESTIONS) - _NEEDED:
                break
    if right == _NEEDED:
        return ""
    return " ".join([f"It failed {len(wrong)} easy questions on the sample library.", *wrong])


def _reply(result: Result) -> str:
    return (result.answer or result.explanation) if result.outcome == "answered" else ""


def _shown(reply: str) -> str:
    return f"“{' '.join(reply.split())[:_LONGEST_REPLY]}”" if reply else "no answer"
