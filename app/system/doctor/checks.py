"""What `footnote doctor` checks: the machine, and the health of all that is stored."""

import platform
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from app import __version__, libraries
from app.errors import FootnoteError
from app.history import History, locking
from app.history.file import default_path
from app.model_setup import gpu_choice, language_models
from app.remedies import Remedy, quoted
from app.system.doctor import finding, small_models
from app.system.doctor.finding import Check, guarded
from app.system.home import home
from app.system.processor import check_processor, processor_name
from app.system.progress import counted, format_size
from app.system.settings import Settings, load_settings
from knowledge_base.storage.database import DATABASE
from models.gguf_files import size_of
from models.memory import BESIDES_THE_MODEL, memory_needed, memory_to_spare
from models.prefix_store import is_whole

_LOW_DISK_BYTES = 2e9
_LARGEST_DATABASE_READ = 1e9  # a whole Wikipedia would take many minutes
_GPU_MAKERS = {"0x10de": "NVIDIA", "0x1002": "AMD", "0x8086": "Intel"}


def examine() -> Iterator[Check]:
    """A check that fails, or even crashes, stops none of the others. Nothing is repaired."""
    origin = "installer" if _is_frozen() else f"Python {platform.python_version()}"
    yield Check("Footnote", "ok", f"{__version__} ({origin}) on {platform.system()} {platform.release()}")
    yield from guarded("Processor", _processor)
    yield from guarded("Memory", _memory)
    yield from guarded("Backend", lambda: finding.apart(_backend))
    yield from guarded("Data folder", _data_folder)
    yield from guarded("Settings", _settings)
    yield from guarded("Models", _models)
    yield from guarded("Prompt cache", _prompt_cache)
    yield from guarded("Search models", small_models.for_searching)
    yield from guarded("Checker", small_models.for_checking)
    yield from guarded("Libraries", _libraries)
    yield from guarded("History", _history)


def _processor() -> list[Check]:
    import psutil

    if _is_frozen():
        check_processor()
    cores = psutil.cpu_count(logical=False) or psutil.cpu_count()
    return [Check("Processor", "ok", f"{processor_name()}, {cores} {'core' if cores == 1 else 'cores'}")]


def _memory() -> list[Check]:
    import psutil

    memory = psutil.virtual_memory()
    detail = f"{format_size(memory.total)}, of which {format_size(memory.available)} is free"
    if memory.available < BESIDES_THE_MODEL:
        return [Check("Memory", "warning", detail, "Close other programs.")]
    return [Check("Memory", "ok", detail)]


def _backend() -> list[Check]:
    from models.native import describe_build

    features = describe_build().replace(" = 1", "").replace(" | ", " ").replace(" : ", ": ")
    return [_gpu(), Check("Backend", "ok", features)]


def _gpu() -> Check:
    from models.native import may_have_gpu

    if not may_have_gpu():
        vendors = Path("/sys/class/drm").glob("card?/device/vendor")
        makers = " and ".join(
            sorted({_GPU_MAKERS.get(one.read_text().strip(), "") for one in vendors} - {""})
        )
        remedy = "To use a GPU, install its driver and a Vulkan, CUDA or Metal build of Footnote."
        found = f"{makers}, not in use" if makers else "None in use"
        return Check("GPU", "ok", f"{found}: the processor runs the model", remedy if makers else "")
    if (layers := load_settings().gpu_layers) >= 0:
        return Check("GPU", "ok", f"The setting gpu_layers gives a GPU {counted(layers, 'layer')}")
    model = language_models.store().find(language_models.default_model() or "")
    if not (choice := model and gpu_choice.recorded(model.path)):
        return Check("GPU", "ok", "It is tried when a model is first loaded")
    again = "`footnote model test` tries it again." * choice.has_failed
    return Check("GPU", "warning" if choice.has_failed else "ok", choice.reason, again)


def _data_folder() -> list[Check]:
    folder = home()
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise FootnoteError(
            f"{folder} cannot be written ({error.strerror}). Mend its permissions, or set FOOTNOTE_HOME."
        ) from error
    free = shutil.disk_usage(folder).free
    detail = f"{folder}, with {format_size(free)} free"
    if free < _LOW_DISK_BYTES:
        return [
            Check("Data folder", "warning", detail, "Free some space, or set FOOTNOTE_HOME to another drive.")
        ]
    return [Check("Data folder", "ok", detail)]


def _settings() -> list[Check]:
    downloads = "forbidden" if load_settings().offline else "made only when you ask"
    return [Check("Settings", "ok", f"Downloads are {downloads}")]


def _models() -> list[Check]:
    if not (names := language_models.store().names()):
        remedy = "Run `footnote model get`, `footnote model find` or `footnote model add FILE`."
        return [Check("Models", "warning", "None is installed", remedy)]
    return [check for name in names for check in guarded(f"Model {name}", finding.apart, _model, name)]


def _model(name: str) -> list[Check]:
    model = language_models.store().find(name)
    assert model is not None
    language_models.verify_model(model)
    size = size_of(model.path)
    if (needed := memory_needed(model.path, _context())) > memory_to_spare():
        detail = f"It needs {format_size(needed)}, which is too much for this machine's memory"
        return [Check(f"Model {name}", "warning", detail, "Choose a smaller one from `footnote model list`.")]
    if objection := language_models.store().objection(name):
        return [Check(f"Model {name}", "warning", objection, f"`footnote model use {name}` tries it again.")]
    return [Check(f"Model {name}", "ok", f"{format_size(size)}, loads")]


def _context() -> int:
    try:
        return load_settings().context
    except FootnoteError:  # damaged settings, which have a finding of their own
        return Settings.context


def _prompt_cache() -> list[Check]:
    folder = language_models.state_folder()
    states = list(folder.glob("*.state"))
    if damaged := sum(not is_whole(state) for state in states):
        detail = f"{damaged} of {counted(len(states), 'saved prompt')} cannot be used: damaged or outdated"
        return [
            Check(
                "Prompt cache", "warning", detail, f"Each is rebuilt when it is needed, or delete {folder}."
            )
        ]
    return [Check("Prompt cache", "ok", counted(len(states), "saved prompt"))]


def _libraries() -> list[Check]:
    found = libraries.list_libraries()
    return [check for one in found for check in guarded(f"Library {one.name}", finding.apart, _library, one)]


def _library(info: libraries.LibraryInfo) -> list[Check]:
    from knowledge_base.storage.store import Store
    from knowledge_base.storage.vectors import Vectors

    name, folder = f"Library {info.name}", home() / "libraries" / info.name
    index = Remedy("index_library", info.name).command
    if not info.available:
        raise FootnoteError(info.problem, info.remedy, info.name)
    if not _is_sound(folder / DATABASE):
        raise FootnoteError(
            "Its database is damaged. Remove it, then add it again.", "remove_library", info.name
        )
    libraries.open_collection([info.name]).close()
    with closing(Store(folder)) as store:
        if not Vectors(store).is_whole():
            return [Check(name, "problem", "Its vector index is damaged.", index)]
    info = libraries.library_info(info.name)  # opening the sample indexes it
    size = counted(info.articles, info.noun)
    if not info.complete:
        again = f"Run `footnote library add {quoted(info.source)}` to go on."
        return [Check(name, "warning", f"{size} so far: its import has not finished", again)]
    if libraries.missing_search_models(info.language or "en"):
        return [Check(name, "warning", f"{size}, but its search models are not installed", index)]
    if info.indexed < 1:
        return [Check(name, "warning", f"{size}, {int(info.indexed * 100)}% searchable by meaning", index)]
    return [Check(name, "ok", f"{size}, fully indexed")]


def _history() -> list[Check]:
    path = default_path()
    if not path.exists():
        return [Check("History", "ok", "Empty")]
    if locking.is_locked():
        return [Check("History", "ok", "Locked, so nothing is saved", "`footnote history unlock` opens it.")]
    with History() as history:
        if not _is_sound(path):
            raise FootnoteError(f"{path} is damaged. Move that file away to begin a new history.")
        count = len(history.conversations())
    return [Check("History", "ok", counted(count, "conversation"))]


def _is_sound(database: Path) -> bool:
    if database.stat().st_size > _LARGEST_DATABASE_READ:
        return True
    with closing(sqlite3.connect(database)) as connection:
        try:
            return connection.execute("PRAGMA quick_check(1)").fetchall() == [("ok",)]
        except sqlite3.OperationalError:  # locked or unreadable, which is not damage
            raise
        except sqlite3.DatabaseError:
            return False


def _is_frozen() -> bool:
    return bool(getattr(sys, "frozen", False))
