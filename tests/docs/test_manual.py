"""A program that follows the manual keeps working."""

import json
import pkgutil
import re
from pathlib import Path

import click
import pytest

from app.agent.run_json import run_from_json, run_to_json
from app.cli import footnote

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
NAMES = {
    "app.researcher": "Researcher",
    "app.agent.runs": "Request Result Run Step",
    "app.agent.task": "Example Observation Prompt Task",
    "app.tools": "Tool ToolCall function_tool",
    "app.tools.registered": "registered_tools",
    "grammars.actions": "Action Choice Pattern Span Text",
}


@pytest.mark.parametrize("module", NAMES)
def test_the_python_names_are_where_the_manual_shows_them(module):
    assert all(callable(pkgutil.resolve_name(f"{module}:{name}")) for name in NAMES[module].split())


def unknown_parts(line):
    command, words = footnote, line.split(" -- ")[0].split()
    while isinstance(command, click.Group) and words and re.fullmatch("[a-z-]+", words[0]):
        if words[0].startswith("-"):
            break
        if not (command := command.get_command(click.Context(command), word := words.pop(0))):
            return [word]
    flags = {"--help", *(flag for one in command.params for flag in (*one.opts, *one.secondary_opts))}
    return [word for word in words if re.fullmatch("--[a-z-]+", word) and word not in flags]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_flag_that_a_page_shows_exists(page):
    text = page.read_text(encoding="utf-8")
    lines = re.findall(r"(?:^|^\$ |^\./run |`)footnote ([^`#|\n]+)", text, re.MULTILINE)
    assert {line: unknown for line in lines if (unknown := unknown_parts(line))} == {}


def test_an_unknown_command_or_flag_would_be_noticed():
    assert (unknown_parts("library fetch x"), unknown_parts("ask Why --loud")) == (["fetch"], ["--loud"])


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_run_keeps_its_json_keys_and_values(release):
    def holds(new, old):
        if isinstance(old, dict):
            return all(key in new and holds(new[key], value) for key, value in old.items())
        if isinstance(old, list):
            return len(new) == len(old) and all(map(holds, new, old))
        return new == old

    saved = ROOT / "tests" / "fixtures" / release / "conversation.json"
    runs = json.loads(saved.read_text(encoding="utf-8"))["runs"]
    assert runs and all(holds(run_to_json(run_from_json(run)), run) for run in runs)
