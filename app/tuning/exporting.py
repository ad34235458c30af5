"""The third stage: an adapter merged into its base, as a model that Footnote can run."""

from pathlib import Path

from app.errors import FootnoteError
from app.model_setup import language_models
from app.system.progress import Confirm, Report, ignore
from app.tuning.base import Base, find_base
from app.tuning.trajectories import changed_formats
from app.tuning.workspace import Workspace
from models.adapter import read_adapter
from models.store import InstalledModel


def export(workspace: Workspace, allow_changes: bool, confirm: Confirm, report: Report) -> InstalledModel:
    base, name = base_of(workspace), workspace.name
    if not allow_changes and (
        changed := changed_formats(read_adapter(workspace.adapter).provenance.prompt_formats)
    ):
        raise FootnoteError(
            f"The prompt format of the task {changed[0]} has changed since {name} was trained. "
            "Collect and train again, or add --allow-changes."
        )
    if existing := language_models.store().find(name):
        if existing.in_place or not language_models.store().is_tuned(name):
            raise FootnoteError(
                f"Another model is named {name}. Remove it first with `footnote model remove`."
            )
        if not confirm(f"Replace the model {name}?"):
            raise FootnoteError(f"The model {name} exists already. Add --yes to replace it.")
    with workspace.locked():
        model = install(name, base, workspace.adapter, report)
    language_models.store().note_objection(name, language_models.UNTRIED)
    return model


def install(name: str, base: Base, adapter: Path, report: Report) -> InstalledModel:
    """A model of that name is replaced only by a complete one."""
    store = language_models.store()
    language_models.convert_model(base.checkpoint, store.own_path(name), base.quantization, report, adapter)
    store.register(name, is_tuned=True)
    return store.find(name) or InstalledModel(name, store.own_path(name))


def base_of(workspace: Workspace) -> Base:
    checkpoint = workspace.finished_plan().checkpoint
    if not Path(checkpoint).is_dir():
        raise FootnoteError(f"The base of {workspace.name} is no longer at {checkpoint}. Put it back there.")
    return find_base(checkpoint, lambda question: False, ignore)
