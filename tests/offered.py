"""Describes what programs may rely on.

At a release: python -m tests.offered > tests/fixtures/offered/VERSION.json
"""

import importlib
import inspect
import json
import pkgutil
import re
from dataclasses import fields, is_dataclass

import click

MODULES = """app.researcher app.run_json app.history app.libraries app.export app.model_library app.settings
app.errors app.tasks.registry app.tasks.episodes app.tasks.webshop.task knowledge_base.collection
knowledge_base.articles grammars.actions grammars.syntax models.catalog models.engine models.store
models.convert""".split()  # noqa: SIM905
_SCALARS = (str, int, float, bool, type(None))


def parameters(function):
    """Each as its name, its kind, and its default if that is plain, "optional" if not, else "required"."""

    def default(value):
        if value is inspect.Parameter.empty:
            return "required"
        return repr(value) if isinstance(value, _SCALARS) else "optional"

    found = inspect.signature(function).parameters.values()
    return [[one.name, one.kind.name, default(one.default)] for one in found]


def python_names():
    agent = importlib.import_module("app.agent")
    names = {}
    for module in [*MODULES, *(f"app.agent.{one.name}" for one in pkgutil.iter_modules(agent.__path__))]:
        loaded = importlib.import_module(module)
        constants = re.findall(r"^[A-Z_]+\b", inspect.getsource(loaded), re.MULTILINE)
        for name, value in vars(loaded).items():
            is_own = getattr(value, "__module__", None) == module or name in constants
            if not name.startswith("_") and (is_own or name in getattr(loaded, "__all__", ())):
                names |= _described(f"{module}:{name}", value)
    return names


def _described(name, value):
    if not inspect.isclass(value):
        return {name: parameters(value) if inspect.isroutine(value) else None}
    found = {name: parameters(value) if inspect.isfunction(value.__init__) else None}
    attributes = {field.name for field in fields(value)} if is_dataclass(value) else set()
    for member, attribute in vars(value).items():
        if not member.startswith("_") and member not in attributes:
            found[f"{name}.{member}"] = parameters(attribute) if inspect.isfunction(attribute) else None
    return found


def commands(command=None, path="footnote"):
    """Each command's arguments, flags and choices."""
    from app.cli import footnote

    command = command or footnote
    found = {path: []}
    for parameter in command.params:
        spellings = [*parameter.opts, *parameter.secondary_opts]
        choices = getattr(parameter.type, "choices", ())
        found[path] += [*spellings, *(f"{spellings[0]}={choice}" for choice in choices)]
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            found |= commands(command.get_command(context, name), f"{path} {name}")
    return found


if __name__ == "__main__":
    parts = {"python": python_names(), "commands": commands()}
    blocks = (
        f'"{part}": {{\n' + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in one.items()) + "\n}"
        for part, one in parts.items()
    )
    print("{" + ",\n".join(blocks) + "}")
