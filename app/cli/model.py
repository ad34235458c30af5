"""`footnote model`."""

from dataclasses import asdict
from pathlib import Path

import click

from app import model_library
from app.cli.terminal import (
    confirmer,
    json_option,
    note,
    print_json,
    print_table,
    progress_display,
    yes_option,
)
from app.errors import FootnoteError
from app.progress import format_size
from app.settings import change_settings
from models.store import InstalledModel


@click.group("model")
def model_command() -> None:
    """Download, add, list and remove models."""


@model_command.command("get")
@click.argument("name", required=False)
@yes_option
@json_option
def get(name: str | None, yes: bool, as_json: bool) -> None:
    """Download and prepare a model from the catalog. Without NAME, the best one for this machine."""
    with progress_display() as report:
        if name:
            model = model_library.get_model(name, confirmer(yes), report)
        else:
            model = model_library.get_recommended_model(confirmer(yes), report, note)
    _announce(model, as_json)


@model_command.command("add")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--name", default="", help="What to call it. Default: the file's name.")
@yes_option
@json_option
def add(path: Path, name: str, yes: bool, as_json: bool) -> None:
    """Use your own GGUF file where it is, or convert a folder with a Llama-architecture checkpoint."""
    with progress_display() as report:
        model = model_library.add_model(path, name, report)
    _announce(model, as_json)


@model_command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Show the installed models and those in the catalog."""
    models = model_library.list_models()
    if as_json:
        print_json([asdict(model) for model in models])
        return
    rows = [[model.name, _status(model), format_size(model.size), model.summary] for model in models]
    print_table(["Name", "Status", "Size", "About"], rows)


@model_command.command("use")
@click.argument("name")
@json_option
def use(name: str, as_json: bool) -> None:
    """Make an installed model the default."""
    if not (model := model_library.store().find(name)):
        raise FootnoteError(f"The model {name} is not installed. `footnote model list` shows those that are.")
    change_settings(model=name)
    _announce(model, as_json)


@model_command.command("remove")
@click.argument("name")
@yes_option
@json_option
def remove(name: str, yes: bool, as_json: bool) -> None:
    """Remove a model. A file that you brought is never deleted."""
    if not confirmer(yes)(f"Remove the model {name}?"):
        raise FootnoteError(f"The model {name} was not removed. Add --yes to remove it.")
    model_library.remove_model(name)
    if as_json:
        print_json({"name": name})
    else:
        click.echo(f"Removed {name}.")


def _status(model: model_library.ModelInfo) -> str:
    if not model.installed:
        return f"{format_size(model.download_size)} to download" + (
            ", recommended" if model.recommended else ""
        )
    return "file missing" if not model.size else "default" if model.default else "installed"


def _announce(model: InstalledModel, as_json: bool) -> None:
    if as_json:
        print_json({"name": model.name, "path": str(model.path)})
    else:
        click.echo(f"{model.name} is ready.")
