"""Fetching, adding, choosing and removing models, for the terminal and the window alike."""

import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from app.errors import FootnoteError
from app.model_setup import found_models
from app.model_setup.found_models import FoundModel
from app.system.downloads import DownloadRefused, WrongFile, download, hub_file
from app.system.home import home
from app.system.progress import Confirm, Progress, Report, format_size
from app.system.settings import change_settings, load_settings
from models.catalog import CatalogModel, catalog, recommended
from models.errors import ModelError
from models.gguf_files import check_gguf, parts_of, size_of
from models.memory import BESIDES_THE_MODEL, memory_to_spare
from models.other_programs import title_of
from models.scratch import sweep
from models.store import InstalledModel, ModelStore

_REFUSAL_SECONDS = 7 * 86400  # networks and tokens change, so a refusal is not for good
_CACHE_SHARE = 0.4  # of a model's size: about what its cache takes, where there is no file to tell
UNTRIED = "It has not finished its trial."


class _Declined(FootnoteError):
    """The user did not agree to a download."""


@dataclass(frozen=True)
class ModelInfo:
    name: str
    summary: str
    installed: bool
    size: int  # on disk, or once it is installed; 0 for a file that has gone missing
    download_size: int
    path: str
    in_place: bool
    recommended: bool
    default: bool
    fits: bool = True  # in this machine's memory; only told of one that is not installed
    objection: str = ""  # why it is not chosen as the default


def store() -> ModelStore:
    return ModelStore(home() / "models")


def state_folder() -> Path:
    return home() / "cache" / "prompts"


def list_models() -> list[ModelInfo]:
    sweep(store().folder)
    best, default = recommended_models()[0].name, default_model()
    infos = []
    for name in dict.fromkeys([*catalog(), *store().names()]):
        entry, model = catalog().get(name), store().find(name)
        size = size_of(model.path) if model else catalog()[name].size
        infos.append(
            ModelInfo(
                name=name,
                summary=entry.summary if entry else "Your own model",
                installed=model is not None,
                size=size,
                download_size=entry.download_size if entry else 0,
                path=str(model.path) if model else "",
                in_place=bool(model and model.in_place),
                recommended=name == best,
                default=name == default,
                fits=bool(model) or name == best or _would_fit(size),
                objection=store().objection(name) if model else "",
            )
        )
    return infos


def find_models() -> list[FoundModel]:
    """The models that other programs have downloaded."""
    return found_models.find_models(store())


def found_model(name: str) -> FoundModel | None:
    return next((model for model in find_models() if model.name == name), None)


def recommended_models() -> list[CatalogModel]:
    """For this machine's memory, the best first, without those that were lately refused or failed here."""
    import psutil

    suitable = recommended(psutil.virtual_memory().total)
    hopeful = [one for one in suitable if store().objection(one.name) in ("", UNTRIED)]
    return [model for model in hopeful if not _was_refused(model.name)] or suitable[-1:]


def default_model() -> str | None:
    """The model named in the settings, else the best that is installed and has no trial to pass."""
    if (chosen := load_settings().model) in store().names():
        return chosen
    installed = [name for name in store().names() if not store().objection(name)]
    own = [name for name in installed if name not in catalog()]
    preferences = [*(model.name for model in recommended_models()), *own, *catalog()]
    return next((name for name in preferences if name in installed), None)


def resolve_model(
    name: str, confirm: Confirm, report: Report, notify: Callable[[str], None]
) -> InstalledModel:
    """The model that a name or a path means, or the default. It is fetched if the user agrees."""
    sweep(store().folder)
    name = name or default_model() or _first_model(confirm, report, notify).name
    model = store().find(name)
    if model is None and name in catalog():
        model = get_model(name, confirm, report)
        if objection := try_model(model, report):
            notify(f"{name} will not be the default. {objection}")
    if model is None:
        path = Path(name).expanduser().absolute()
        if not path.exists() and path.suffix.lower() != ".gguf":
            if not (found := found_model(name)):
                raise _unknown(name)
            path = Path(found.path)
        path = parts_of(path)[0]
        model = InstalledModel(str(path), path, in_place=True)
    check_gguf(model.path)
    if store().is_tuned_for_earlier_prompts(name):
        _try_on_todays_prompts(model, report)
    return model


def _try_on_todays_prompts(model: InstalledModel, report: Report) -> None:
    objection = store().objection(model.name)
    if not objection or objection == UNTRIED:
        store().note_objection(model.name, UNTRIED)
        objection = try_model(model, report)
    if objection:
        raise FootnoteError(
            f"{model.name} was tuned for an earlier Footnote's prompts, and cannot work with today's. "
            f"{objection} Its files are kept. To tune it again, give your `footnote tune collect` commands "
            f"with --restart, then `footnote tune train {model.name} FILE... --from footnote-360m --restart` "
            f"and `footnote tune export {model.name}`. Until then, choose another model.",
            "choose_model",
        )
    store().register(model.name, is_tuned=True)


def _first_model(confirm: Confirm, report: Report, notify: Callable[[str], None]) -> InstalledModel:
    """Agreeing to everything means the download: it never picks another program's model unseen."""
    found = next((model for model in find_models() if model.fits), None)
    if found:
        notify(
            f"You have {found.name} from {found.program}, which needs no download: "
            f"`footnote model use {found.name}`. `footnote model find` lists all such models."
        )
    try:
        return get_recommended_model(confirm, report, notify)
    except _Declined:
        if not (found and confirm(f"Use {found.name} ({format_size(found.size)}) instead, where it is?")):
            raise
    model = add_model(Path(found.path), found.name, report)
    if objection := try_model(model, report):
        raise FootnoteError(f"{model.name} cannot be the default. {objection} Download another.", "get_model")
    return model


def get_recommended_model(confirm: Confirm, report: Report, notify: Callable[[str], None]) -> InstalledModel:
    """Fetch the best model for this machine, or the next one if it is refused or fails its trial."""
    candidates = recommended_models()
    for entry, following in pairwise(candidates):
        try:
            model = get_model(entry.name, confirm, report)
        except DownloadRefused:
            notify(f"The download of {entry.name} was refused, so Footnote takes {following.name} instead.")
            continue
        if not (objection := try_model(model, report)):
            return model
        notify(f"Footnote takes {following.name} in place of {entry.name}. {objection}")
    return get_model(candidates[-1].name, confirm, report)


def try_model(model: InstalledModel, report: Report) -> str:
    """Hold the trial of a model that has not passed one. Gives the reason where it fails."""
    if not store().objection(model.name):
        return ""
    from app.model_setup.trial import hold_trial  # it needs the whole agent

    return hold_trial(model, report)


def get_model(name: str, confirm: Confirm, report: Report) -> InstalledModel:
    """Fetch a catalog model, unless it is installed, whole and of today's edition."""
    from filelock import FileLock

    if name not in catalog():
        raise _unknown(name)
    entry, destination, installed = catalog()[name], store().own_path(name), store().find(name)
    is_outdated = bool(installed) and store().is_earlier_edition(name)
    if installed and not is_outdated:
        try:
            verify_model(installed)
            return installed
        except ModelError:
            if not store().is_fetched(name):
                raise
    size = format_size(entry.download_size)
    state = "out of date" if is_outdated else "damaged" if installed else "not installed"
    if entry.ready_made:
        size = f"{format_size(entry.ready_made.file.size)}, or {size} if it must be converted here"
    question = f"Download {name} ({size}, {entry.licence}) from huggingface.co?"
    before = _last_change(destination)
    if not confirm(f"The installed {name} is {state}. {question}" if installed else question):
        raise _Declined(
            f"The model {name} is {state}. Download it ({size}), or add a model of your own.",
            "agree_to_model",
            name,
        )
    with FileLock(destination.with_suffix(".lock")):
        if _last_change(destination) in (None, before):  # or another instance has just fetched it
            _install(entry, report)
    return store().find(name) or InstalledModel(name, destination)


def verify_model(model: InstalledModel) -> None:
    """Raises a ModelError with the remedy unless it loads and, where Footnote fetched it, is unchanged."""
    from models.native import check_model

    if not store().is_fetched(model.name):
        check_model(model.path)
        return
    damaged = ModelError(f"{model.path} is damaged. Fetch it again.", "get_model", model.name)
    try:
        check_model(model.path)
    except ModelError as error:
        raise damaged from error
    if store().has_changed(model.name):
        raise damaged


def add_model(path: Path, name: str, report: Report) -> InstalledModel:
    """Use a GGUF file where it is, or convert a folder that holds a Llama or SmolLM3 checkpoint."""
    from models.native import check_model

    path = path.expanduser()
    # A file's link is kept: in the Hugging Face cache only the link has its name, and its parts beside it.
    path = path.resolve() if path.is_dir() else parts_of(path.parent.resolve() / path.name)[0]
    name = name or name_for(path)
    destination, existing = store().own_path(name), store().find(name)
    if existing and existing.path.resolve() == path.resolve():
        return existing
    if existing and existing.path.exists():
        raise FootnoteError(
            f"A model named {name} exists already. Remove that one first, or give this one another name."
        )
    if path.is_dir():
        store().note_objection(name, UNTRIED)
        convert_model(path, destination, "Q8_0", report)
        store().register(name)
    else:
        check_model(path)
        store().note_objection(name, UNTRIED)
        store().register(name, path)
    return store().find(name) or InstalledModel(name, path)


def name_for(path: Path) -> str:
    if path.parent.name == "blobs":  # named by its hash
        for model in find_models():
            if Path(model.path).resolve() == path.resolve():
                return model.name
    return found_models.as_name(title_of(path))


def remove_model(name: str) -> None:
    """Also drops an unfinished download. A file that the user brought stays where it is."""
    sweep(store().folder)
    unfinished = _download_folder(name) if name in catalog() else None
    if not store().find(name) and not (unfinished and unfinished.exists()):
        raise FootnoteError(f"The model {name} is not installed.", "choose_model")
    store().remove(name)
    for folder in filter(None, [unfinished, state_folder()]):
        shutil.rmtree(folder, ignore_errors=True)
    if load_settings().model == name:
        change_settings(model="")


def fetch_files(entry: CatalogModel, folder: Path, report: Report) -> None:
    """Download a catalog model's files as they are published."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for file in entry.files:
            source = hub_file(entry.repository, file.name, entry.revision, file.size, file.sha256)
            download(source, folder / file.name, report, f"{entry.name} ({file.name})")
    except DownloadRefused:
        _refusal_mark(entry.name).touch()
        raise
    _refusal_mark(entry.name).unlink(missing_ok=True)


def _install(entry: CatalogModel, report: Report) -> None:
    folder = _download_folder(entry.name)
    store().note_objection(entry.name, "" if entry.is_measured else UNTRIED)
    store().move_in(entry.name, _fetch_ready_made(entry, folder, report) or _build(entry, folder, report))
    shutil.rmtree(folder)


def _fetch_ready_made(entry: CatalogModel, folder: Path, report: Report) -> Path | None:
    if not (ready := entry.ready_made):
        return None
    file = ready.file
    folder.mkdir(parents=True, exist_ok=True)
    source = hub_file(ready.repository, file.name, ready.revision, file.size, file.sha256)
    try:
        download(source, folder / file.name, report, entry.name)
    except (DownloadRefused, WrongFile):
        return None
    return folder / file.name


def _build(entry: CatalogModel, folder: Path, report: Report) -> Path:
    fetch_files(entry, folder, report)
    if not entry.quantization:
        return folder / entry.files[0].name
    # Built beside the download, so that what a killed conversion leaves goes with that folder.
    finished = folder / "built" / f"{entry.name}.gguf"
    shutil.rmtree(finished.parent, ignore_errors=True)
    convert_model(folder, finished, entry.quantization, report, entry.adapter)
    return finished


def convert_model(
    checkpoint: Path, destination: Path, quantization: str, report: Report, adapter: str | Path = ""
) -> None:
    """`adapter` is merged in: the name of a shipped one, or a folder's absolute path."""
    from models.adapter import SHIPPED, checkpoint_digest, read_adapter
    from models.convert import convert

    if tuning := read_adapter(SHIPPED / adapter) if adapter else None:
        tuning.check_base(checkpoint_digest(checkpoint))
    label = f"Preparing {destination.stem}"
    convert(
        checkpoint,
        destination,
        quantization,
        lambda done, total: report(Progress(label, done, total, "parts")),
        tuning,
    )


def _would_fit(size: int) -> bool:
    return size * (1 + _CACHE_SHARE) + BESIDES_THE_MODEL <= memory_to_spare()


def _download_folder(name: str) -> Path:
    return store().folder / "downloads" / name


def _refusal_mark(name: str) -> Path:
    return store().folder / f"{name}.refused"


def _was_refused(name: str) -> bool:
    return time.time() - (_last_change(_refusal_mark(name)) or 0) < _REFUSAL_SECONDS


def _last_change(path: Path) -> float | None:
    return path.stat().st_mtime if path.exists() else None


def _unknown(name: str) -> FootnoteError:
    return FootnoteError(
        f"There is no model named {name}. Choose another, or give a .gguf file.", "choose_model"
    )
