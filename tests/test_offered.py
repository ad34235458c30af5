"""A program written against a release keeps working."""

import json
import pkgutil
from pathlib import Path

import pytest

from app.run_json import run_from_json, run_to_json
from tests.offered import commands, parameters

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.fixture(params=sorted(FIXTURES.glob("offered/*.json")), ids=lambda path: path.stem)
def offered(request):
    return json.loads(request.param.read_text())


def takes_the_same_calls(old, new):
    positional = [one for one in old if one[1] != "KEYWORD_ONLY"]
    in_place = [one[:2] for one in new[: len(positional)]] == [one[:2] for one in positional]
    defaults = {name: default for name, _, default in new}
    kept = all(name in defaults and default in ("required", defaults[name]) for name, _, default in old)
    added = [one for one in new if one[0] not in {name for name, *_ in old}]
    return in_place and kept and all(default != "required" or "VAR" in kind for _, kind, default in added)


def test_every_name_is_there_and_takes_the_same_calls(offered):
    found = {name: pkgutil.resolve_name(name) for name in offered["python"]}
    signed = {name: old for name, old in offered["python"].items() if old is not None}
    assert [name for name in signed if not takes_the_same_calls(signed[name], parameters(found[name]))] == []


def test_a_renamed_a_moved_and_a_newly_required_parameter_are_noticed():
    old = parameters(lambda a, b=1: None)
    assert takes_the_same_calls(old, parameters(lambda a, b=1, c=2: None))
    for changed in (lambda a, c=1: 0, lambda a, c=2, b=1: 0, lambda a, b=1, *, c: 0, lambda a, b=2: 0):
        assert not takes_the_same_calls(old, parameters(changed))


def test_every_command_keeps_its_flags_and_choices(offered):
    now = commands()
    lost = {name: set(flags) - set(now[name]) for name, flags in offered["commands"].items()}
    assert {name: flags for name, flags in lost.items() if flags} == {}


def test_a_run_keeps_its_json_keys_and_values():
    def holds(new, old):
        if isinstance(old, dict):
            return all(key in new and holds(new[key], value) for key, value in old.items())
        if isinstance(old, list):
            return len(new) == len(old) and all(map(holds, new, old))
        return new == old

    runs = json.loads((FIXTURES / "0.1.0" / "conversation.json").read_text(encoding="utf-8"))["runs"]
    assert runs and all(holds(run_to_json(run_from_json(run)), run) for run in runs)
