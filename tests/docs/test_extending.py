import re
import runpy
import sys
from datetime import date
from pathlib import Path

import pytest

from app.tools.registered import add_server, registered_tools

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLE = DOCS / "examples" / "weekday.py"


@pytest.mark.slow
def test_the_example_calls_its_function_and_answers_with_the_reply(tiny_model, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [str(EXAMPLE), "What day was 20 July 1969?"])
    runpy.run_path(str(EXAMPLE))
    printed = capsys.readouterr().out
    calls = re.findall(r"Weekday\[(.+)\] -> (.+)", printed)
    assert calls
    assert all(date.fromisoformat(day).strftime("%A") == reply for day, reply in calls)
    assert printed.splitlines()[-1].removeprefix("Answer: ") in [reply for _, reply in calls]


def test_the_example_server_can_be_added_and_called():
    add_server("calendar", [sys.executable, str(DOCS / "examples" / "weekday_server.py")])
    [tool] = registered_tools()
    try:
        assert tool.start({"day": "1969-07-20"}).result(tool.timeout) == "20 July 1969 was a Sunday."
    finally:
        tool.release()


def test_the_page_shows_the_example_as_it_is():
    assert EXAMPLE.read_text(encoding="utf-8") in (DOCS / "extending.md").read_text(encoding="utf-8")
