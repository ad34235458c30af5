"""What is installed, and the long jobs that change it. Every job resumes when it is started again."""

import os
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from app import libraries
from app.desktop.children.link import link
from app.errors import FootnoteError
from app.libraries import Contents, ImportSummary, LibraryInfo, attachments, kiwix
from app.model_setup import language_models
from app.model_setup.language_models import ModelInfo
from app.model_setup.small_models import fetch_checker, fetch_multilingual_checker
from app.system.downloads import require_online
from app.system.home import home
from app.system.progress import Confirm, Progress, Report, counted, ignore
from app.system.settings import Settings, change_settings, load_settings
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.readers import NothingToRead
from knowledge_base.storage.memory import Image
from models.errors import Cancelled
from models.store import InstalledModel

_REPORT_SECONDS = 0.1
_SKIPS_NAMED = 5


@dataclass(frozen=True)
class Installed:
    settings: Settings = field(default_factory=Settings)
    libraries: tuple[LibraryInfo, ...] = ()
    models: tuple[ModelInfo, ...] = ()
    # For each language whose search models are missing, the question that offers them with their size.
    search_offers: tuple[tuple[str, str], ...] = ()
    free_bytes: int = field(default=0, compare=False)
    checker_offer: str = ""  # the question that offers the checker, where a model lacks it
    multilingual_offer: str = ""  # the same, for the checker of other languages

    @property
    def default_model(self) -> str:
        return next((model.name for model in self.models if model.default), "")

    @property
    def only_sample(self) -> bool:
        return all(library.name == libraries.SAMPLE for library in self.libraries)


@dataclass(frozen=True)
class Order:
    """Names a job in plain text, so that it can be remembered until the next start."""

    kind: str
    subject: str  # a name, a path or a language
    target: str = ""


def list_installed() -> Installed:
    listed = libraries.list_libraries()
    languages = dict.fromkeys(library.language or "en" for library in listed)
    missing = {tuple(libraries.missing_search_models(language)): language for language in languages}
    offers = tuple((language, _offer(language)) for names, language in missing.items() if names)
    models = tuple(language_models.list_models())
    return Installed(
        load_settings(),
        tuple(listed),
        models,
        offers,
        shutil.disk_usage(home()).free,
        _checker_offer(),
        _question(lambda confirm: fetch_multilingual_checker(confirm, ignore)),
    )


def save_settings(changes: dict[str, object]) -> None:
    change_settings(**changes)


def contents_of(names: Sequence[str], limit: int, containing: str) -> dict[str, Contents]:
    return {name: libraries.library_contents(name, limit, containing) for name in names}


def out_of_step(names: Sequence[str]) -> list[str]:
    found = []
    for name in names:
        # A library may go, or a drive, while it is looked at. The next look sees what has become of it.
        with suppress(FootnoteError, KnowledgeBaseError, OSError):
            found += [name] * libraries.needs_refresh(name)
    return found


def documents_among(paths: Sequence[Path], with_folders: bool) -> list[Path]:
    from knowledge_base.readers.documents import SUFFIXES

    return [path for path in paths if (with_folders if path.is_dir() else path.suffix.lower() in SUFFIXES)]


def attach(paths: Sequence[Path], is_private: bool, earlier: Image | None) -> attachments.Attached:
    if is_private:
        return attachments.attach_privately(paths, earlier, link().ask)
    return attachments.attach(paths, link().ask)


def carry_out(order: Order) -> str:
    """Returns the line to show when the job is done."""
    if hasattr(os, "nice"):
        os.nice(5)  # answers and the window come first
    return _JOBS[order.kind](order, _reporter())


def discard(order: Order) -> None:
    """Delete what an unfinished job has left."""
    if order.kind == "get_model" and not language_models.store().find(order.subject):
        try:
            language_models.remove_model(order.subject)
        except FootnoteError:  # it had not begun
            return
    if order.kind == "get_edition":
        for path in (home() / "downloads").glob(f"{order.subject}_[0-9]*.zim*"):
            path.unlink()
    if order.kind == "export_library":
        Path(f"{order.target}.part").unlink(missing_ok=True)
    libraries.discard_unfinished_transfers()


def _offer(language: str) -> str:
    return _question(lambda confirm: libraries.ensure_search_models(confirm, ignore, language))


def _checker_offer() -> str:
    if not language_models.default_model():
        return ""
    return _question(lambda confirm: fetch_checker(confirm, ignore))


def _question(fetch: Callable[[Confirm], object]) -> str:
    """What a download would ask."""
    questions: list[str] = []

    def decline(question: str) -> bool:
        questions.append(question)
        return False

    fetch(decline)
    return "".join(questions)


def _reporter() -> Report:
    last, label = 0.0, ""

    def report(progress: Progress) -> None:
        nonlocal last, label
        if link().cancelled():
            raise Cancelled
        if progress.label != label or time.monotonic() - last >= _REPORT_SECONDS:
            last, label = time.monotonic(), progress.label
            link().send(progress)

    return report


def _get_model(order: Order, report: Report) -> str:
    return _prepared(language_models.get_model(order.subject, lambda question: True, report), report)


def _add_model(order: Order, report: Report) -> str:
    return _prepared(language_models.add_model(Path(order.subject), order.target, report), report)


def _prepared(model: InstalledModel, report: Report) -> str:
    from app.model_setup.trial import prepare_model

    lines = [f"{model.name} is ready."]
    if objection := prepare_model(model, report, lines.append):
        return f"{model.name} is installed, but will not be the default.\n{objection}"
    return "\n".join(lines)


def _get_edition(order: Order, report: Report) -> str:
    # An edition without an address is looked up in today's catalog.
    return _added(libraries.get_library(kiwix.Edition(order.subject, "", "", 0), None, report))


def _add_library(order: Order, report: Report) -> str:
    with suppress(NothingToRead):  # an error for a new folder, which adding it reports
        if (estimate := libraries.estimate_import(Path(order.subject))).is_long:
            link().send(f"A first import takes {estimate}. You can ask questions meanwhile.")
    return _added(libraries.add_library(Path(order.subject), None, report, link().ask))


def _refresh_library(order: Order, report: Report) -> str:
    return _added(libraries.refresh_library(order.subject, report))


def _unlock_documents(order: Order, report: Report) -> str:
    return _added(libraries.refresh_library(order.subject, report, link().ask))


def _forget_documents(order: Order, report: Report) -> str:
    count = libraries.forget_documents(order.subject, [Path(order.target)] if order.target else [])
    return f"Erased the text of {counted(count, 'file')} from {order.subject}."


def _index_library(order: Order, report: Report) -> str:
    return f"{libraries.index_library(order.subject, report).name} is indexed."


def _export_library(order: Order, report: Report) -> str:
    libraries.export_library(order.subject, Path(order.target), report)
    return f"Wrote {order.target}."


def _get_search_models(order: Order, report: Report) -> str:
    if not libraries.fetch_search_models(lambda question: True, report, order.subject):
        require_online()
    return "The search models are ready."


def _get_multilingual_checker(order: Order, report: Report) -> str:
    if not fetch_multilingual_checker(lambda question: True, report):
        require_online()
    return "Replies in other languages are now checked."


def _get_checker(order: Order, report: Report) -> str:
    if not fetch_checker(lambda question: True, report):
        require_online()
    return "The checker is ready."


def _added(summary: ImportSummary) -> str:
    library, skipped = summary.library, summary.skipped
    lines = [f"{library.name} is ready, with {counted(library.articles, library.noun)}."]
    lines += [f"Skipped {one.name}: {one.reason}" for one in skipped[:_SKIPS_NAMED]]
    if len(skipped) > _SKIPS_NAMED:
        lines.append(
            f"Skipped {len(skipped) - _SKIPS_NAMED:,} more. The library's list of documents has them all."
        )
    if library.unreachable_count:
        lines.append(f"The text of {counted(library.unreachable_count, 'file')} out of reach is kept.")
    return "\n".join(lines)


_JOBS: dict[str, Callable[[Order, Report], str]] = {
    "get_model": _get_model,
    "add_model": _add_model,
    "get_edition": _get_edition,
    "add_library": _add_library,
    "refresh_library": _refresh_library,
    "unlock_documents": _unlock_documents,
    "forget_documents": _forget_documents,
    "index_library": _index_library,
    "export_library": _export_library,
    "get_checker": _get_checker,
    "get_multilingual_checker": _get_multilingual_checker,
    "get_search_models": _get_search_models,
}
