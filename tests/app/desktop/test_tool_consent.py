"""The window asks before a tool is called. The model is a script, and all else is real."""

import sys

# PySide's import hook inspects each new module, and breaks pydantic unless this one comes first.
import pydantic.errors  # noqa: F401

from app.desktop.children import research
from app.tools.registered import add_server, registered_tools
from tests.app.tools.scripted_model import SHOP, run_in_the_window

QUESTION = "How many brass hinges are in stock?"


def test_refusing_stopping_allowing_once_and_allowing_always(asker, monkeypatch, tmp_path):
    user, log = asker, tmp_path / "log"
    add_server("shop", [sys.executable, str(SHOP)], {"SHOP_LOG": str(log)}, only=["stock"])
    monkeypatch.setattr(research, "run", run_in_the_window)

    def ask():
        user.press("Ctrl+N")
        user.ask(QUESTION)

    ask()
    assert user.find("Arguments").toPlainText() == '{"item": "brass hinge"}'
    user.click("Don't allow")
    assert user.finish().result.outcome == "not_found"
    ask()
    user.find("Allow once")
    user.exchange.stop()
    assert user.finish().result.outcome == "stopped"
    assert not user.named("Allow once") and not log.exists()

    ask()
    user.click("Allow once")
    assert user.finish().result.answer == "42"
    assert not registered_tools()[0].is_allowed
    user.click("Source 1: Result of shop.stock")
    assert user.find("Show observation 2").isChecked()
    user.exchange.edit(2)
    assert user.finish().result.answer == "42"
    assert len(log.read_text().splitlines()) == 1

    ask()
    user.click("Always allow this tool")
    user.finish()
    ask()
    assert user.finish().result.answer == "42"
    assert len(log.read_text().splitlines()) == 3
