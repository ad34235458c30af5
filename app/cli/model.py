"""`footnote model`."""

from dataclasses import asdict
from pathlib import Path

import click

from app.cli import model_checkers
from app.cli.model_test import test
from app.cli.terminal import (
    confirmer,
    json_option,
    note,
    plain,
    print_json,
    print_table,
    progress_display,
    yes_option,
)
from app.errors import FootnoteError
from app.model_setup import language_models
from app.model_setup.found_models import FoundModel
from app.system.progress import Report, format_size
from app.system.settings import change_settings
from knowledge_base.neural.search_models import CHECKING_MODELS
from models.store import InstalledModel


@click.group("model")
def model_command() -> None:
    """Download, find, add, list and remove models."""


@model_command.command("get")
@click.argument("name", required=False)
@yes_option
@json_option
def get(name: str | None, yes: bool, as_json: bool) -> None:
    """Download and prepare a model from the catalog. Without NAME, the best one for this machine.

    The name checker gets the small model that checks answers. A damaged or outdated model is fetched again.
    """
    if name in CHECKING_MODELS:
        _announce(InstalledModel(name, model_checkers.get(name, yes)), as_json)
        return
    with progress_display() as report:
        if name:
            model = language_models.get_model(name, confirmer(yes), report)
        else:
            model = language_models.get_recommended_model(confirmer(yes), report, note)
        model_checkers.offer(yes, report)
        objection = _prepare(model, report)
    _announce(model, as_json, objection)


@model_command.command("add")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--name", default="", help="What to call it. Default: the file's name.")
@yes_option
@json_option
def add(path: Path, name: str, yes: bool, as_json: bool) -> None:
    """Use your own GGUF file where it is, or convert a folder with a Llama or SmolLM3 checkpoint.

    PATH may also be a name from `footnote model find`.
    """
    if not path.expanduser().exists() and (found := language_models.found_model(str(path))):
        path, name = Path(found.path), name or found.name
    with progress_display() as report:
        model = language_models.add_model(path, name, report)
        objection = _prepare(model, report)
    _announce(model, as_json, objection)


@model_command.command("find")
@json_option
def find(as_json: bool) -> None:
    """Show the models that Ollama, LM Studio, GPT4All, Jan and Hugging Face have on this machine."""
    models = language_models.find_models()
    if as_json:
        print_json([asdict(model) for model in models])
    elif models:
        rows = [
            [one.name, one.program, format_size(one.size), _found_status(one), one.path] for one in models
        ]
        print_table(["Name", "From", "Size", "Status", "File"], rows)
        note("`footnote model use NAME` tries one and makes it the default. Its file stays where it is.")
    else:
        note(
            "No other program's models were found. `footnote model add FILE` takes a GGUF file from anywhere."
        )


@model_command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Show the installed models and those in the catalog."""
    models = language_models.list_models()
    if as_json:
        print_json([asdict(model) for model in models])
    else:
        rows = [[model.name, _status(model), format_size(model.size), model.summary] for model in models]
        print_table(["Name", "Status", "Size", "About"], rows + model_checkers.rows())
    model_checkers.advise()


@model_command.command("use")
@click.argument("name")
@click.option("--anyway", is_flag=True, help="Even if it has not passed its trial.")
@json_option
def use(name: str, anyway: bool, as_json: bool) -> None:
    """Make a model the default: an installed one, or one from `footnote model find`.

    One that Footnote has not measured must first answer a few easy questions.
    """
    model = language_models.store().find(name)
    with progress_display() as report:
        if not model and (found := language_models.found_model(name)):
            model = language_models.add_model(Path(found.path), name, report)
        if not model:
            raise FootnoteError(f"The model {name} is not installed.", "choose_model")
        if not anyway and language_models.store().objection(name) and (objection := _prepare(model, report)):
            raise FootnoteError(
                f"{name} is not made the default. {objection} Choose another, or add --anyway."
            )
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
    if language_models.store().find(name) or not model_checkers.remove(name):
        language_models.remove_model(name)
    if as_json:
        print_json({"name": name})
    else:
        click.echo(f"Removed {name}.")


model_command.add_command(test)


def _prepare(model: InstalledModel, report: Report) -> str:
    from app.model_setup.trial import prepare_model  # slow to import

    return prepare_model(model, report, note)


def _status(model: language_models.ModelInfo) -> str:
    if not model.fits:
        return "too large for the memory"
    if model.objection and not model.default and model.size:
        return "trial not passed"
    if not model.installed:
        return f"{format_size(model.download_size)} to download" + (
            ", recommended" if model.recommended else ""
        )
    return "file missing" if not model.size else "default" if model.default else "installed"


def _found_status(model: FoundModel) -> str:
    return "added" if model.installed else "can be used" if model.fits else "too large for the memory"


def _announce(model: InstalledModel, as_json: bool, objection: str = "") -> None:
    if as_json:
        print_json({"name": model.name, "path": str(model.path), "objection": objection})
    elif objection:
        click.echo(plain(f"{model.name} is installed, but will not be the default. {objection}"))
    else:
        click.echo(f"{model.name} is ready.")
