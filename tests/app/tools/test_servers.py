"""Tools of a real MCP server, which each test starts."""

import json
import os
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from app.cli.consent import terminal_approver
from app.system.settings import change_settings
from app.tools import ToolCall, ToolFailed
from app.tools.registered import registered_tools
from app.tools.schemas import schema_problem
from app.tools.toolbox import Toolbox
from tests.app.cli.scripted import invoke, invoke_json
from tests.app.tools.scripted_model import SHOP, Shopper, install

STORED = Path(__file__).parents[2] / "fixtures" / "tools-1.json"
PLAIN = Path(__file__).with_name("plain_server.py")
HINGES = '{"item": "brass hinge"}'


@pytest.fixture
def stored(footnote_home):
    footnote_home.mkdir()
    (footnote_home / "tools.json").write_bytes(STORED.read_bytes())


def test_adding_listing_allowing_and_removing(tmp_path):
    options = ["--only", "stock", "--env", "TOKEN=secret"]
    assert (
        "shop.stock  asks first  How many"
        in invoke("tool", "add", "shop", *options, "--", sys.executable, SHOP).stdout
    )
    assert "already" in invoke("tool", "add", "Shop", "--", sys.executable, SHOP, status=1).stderr
    invoke("tool", "allow", "shop.stock")
    [server] = invoke_json("tool", "list")
    assert [(tool["name"], tool["is_allowed"]) for tool in server["tools"]] == [("stock", True)]
    assert "secret" not in json.dumps(server)
    invoke("tool", "allow", "shop.stock", "--revoke")
    assert not registered_tools()[0].is_allowed
    assert "Choose from: shop.stock" in invoke("tool", "allow", "shop.till", status=1).stderr
    assert "Choose from: shop" in invoke("tool", "remove", "till", status=1).stderr
    invoke("tool", "remove", "shop")
    assert invoke_json("tool", "list") == []


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (["no-such-program-here"], "There is no program"),
        ([sys.executable, "-c", "import lost"], "ended without an answer"),
        ([sys.executable, "-c", "while True: print(end='x' * 99999)"], "sent more than 8 MB"),
    ],
)
def test_what_is_no_server_is_not_added(command, said):
    assert said in invoke("tool", "add", "shop", "--", *command, status=1).stderr
    assert not registered_tools()


def test_a_server_that_hangs_crashes_or_floods_costs_one_call(tmp_path):
    log = tmp_path / "log"
    invoke("tool", "add", "shop", "--env", f"SHOP_LOG={log}", "--", sys.executable, SHOP)
    with closing(Toolbox(registered_tools(), lambda call: True)) as toolbox:
        assert json.loads(toolbox.call("shop.stock", HINGES))["in stock"] == 42
        with pytest.raises(ToolFailed, match="sells no tea"):
            toolbox.call("shop.stock", '{"item": "tea"}')
        patient = toolbox.tools["shop.misbehave"]
        for how, said in [
            ("hang", "no answer in 1 s"),
            ("crash", "ended without"),
            ("flood", "more than 8 MB"),
        ]:
            toolbox.tools["shop.misbehave"] = replace(patient, timeout=1) if how == "hang" else patient
            with pytest.raises(ToolFailed, match=said):
                toolbox.call("shop.misbehave", json.dumps({"how": how}))
        assert "42" in toolbox.call("shop.stock", HINGES)
    pids = [int(line.split()[0]) for line in log.read_text().splitlines()]
    assert (len(pids), len(set(pids))) == (6, 4)  # a server serves until it fails
    while any(map(psutil.pid_exists, pids)):
        time.sleep(0.1)


@pytest.mark.parametrize(("reply", "agreed", "kept"), [("y", 1, 0), ("A", 1, 1), ("", 0, 0), (None, 0, 0)])
def test_consent_at_the_terminal(stored, monkeypatch, capsys, reply, agreed, kept):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    call = ToolCall("shop.stock", json.loads(HINGES))
    assert terminal_approver(lambda prompt: reply)(call) == agreed
    assert HINGES in capsys.readouterr().err
    assert terminal_approver(lambda prompt: "n")(call) == kept


def test_neither_a_pipe_nor_yes_can_consent(stored, monkeypatch):
    change_settings(offline=True)  # --yes does agree to downloads
    install(Shopper(), monkeypatch)
    result = invoke("ask", "How many brass hinges are in stock?", "--yes", input="y\n")
    assert "shop.stock was not allowed" in result.stdout
    assert "footnote tool allow shop.stock" in result.stderr


@pytest.mark.parametrize(
    ("text", "said"), [("{", "damaged"), ("[]", "damaged"), ('{"format_version": 2}', "newer")]
)
def test_an_unreadable_file_is_named_and_left_alone(stored, footnote_home, text, said):
    (footnote_home / "tools.json").write_text(text)
    assert said in invoke("tool", "remove", "shop", status=1).stderr
    assert (footnote_home / "tools.json").read_text() == text


@pytest.mark.parametrize("field", [{"$ref": "other.json"}, {"type": "text"}, {"enum": []}])
def test_a_schema_that_no_grammar_holds_is_noticed(field):
    assert schema_problem({"type": "object", "properties": {"a": field}, "required": ["a"]})


def test_a_server_that_exits_at_the_newer_greeting_serves_with_the_path_it_was_added_with(monkeypatch):
    invoke("tool", "add", "plain", "--", sys.executable, PLAIN, "strict")
    shells = os.environ["PATH"]
    monkeypatch.setenv("PATH", "the desktop's")
    with closing(Toolbox(registered_tools(), lambda call: True)) as toolbox:
        assert toolbox.call("plain.path", "{}") == shells


def test_what_a_crashed_server_started_is_ended(tmp_path):
    invoke("tool", "add", "plain", "--", sys.executable, PLAIN, "crash", tmp_path / "child")
    with closing(Toolbox(registered_tools(), lambda call: True)) as toolbox, pytest.raises(ToolFailed):
        toolbox.call("plain.path", "{}")
    with suppress(psutil.NoSuchProcess):
        child = psutil.Process(int((tmp_path / "child").read_text()))
        while child.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.05)
