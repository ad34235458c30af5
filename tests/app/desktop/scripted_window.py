"""Stands in for the functions of the model's process. The model is a script, and all else is real."""

import re
import time
from contextlib import suppress

from app.agent.events import Writing
from app.desktop.children import research
from app.desktop.children.link import link
from app.research.reports.planning import Planning
from app.research.reports.reading import Noting
from app.system.home import home
from grammars.syntax import Move
from knowledge_base.text import split_sentences
from models.errors import Cancelled
from tests.app.scripted import Says
from tests.app.tools.scripted_model import install

# Files in the data folder.
HOLD = "hold"  # the model waits while this names its task, or an article that it has read
LOG = "log"  # the articles on which it has taken notes


class Copyist:
    """Plans two summaries, and answers anything with the first sentence that it was shown."""

    def __init__(self):
        self.model = _Pausing(self._reply, kind="list")

    def prepare(self, task):
        yield from ()
        _wait_while_held({type(task).__name__})

    def decide(self, task, steps, offer, thought=""):
        if isinstance(task, Planning):
            return Move("", "Summarise", "Frankenstein; Mary Shelley", 1.0)
        assert isinstance(task, Noting)
        if len(steps) == 1:
            return Move("", "Keep", "1", 1.0)
        first = task._piece[0]
        yield Writing(note := f"[1] {first.text}", "")
        _wait_while_held({first.title})
        with (home() / LOG).open("a") as log:
            print(first.title, file=log)
        return Move(note, "Note", "", 1.0)

    def _reply(self, messages):
        lines = messages.turns[0].partition("\n# ")[2].partition("\n\n")[0].splitlines()[1:]
        return "- " + split_sentences(next(line for line in lines if not line.startswith("#")))[0]

    def propose(self, task, steps, offer):
        yield from ()
        return [Move("I need to find more.", "Search", "Marie Curie", 1.0)]

    def draft(self, *_):
        raise AssertionError("Only an assisted model is asked this.")

    weigh = draft


class _Pausing(Says):
    def write(self, messages, *form):
        text = yield from super().write(messages, *form)
        if messages.purpose == "reply":
            _wait_while_held(re.findall(r"^# (.+?)(?: \(.*)?$", messages.turns[0], re.MULTILINE))
        return text


def _wait_while_held(names):
    with suppress(FileNotFoundError):
        while (home() / HOLD).read_text() in names:
            if link().cancelled():
                raise Cancelled
            time.sleep(0.02)


def call(name, *arguments):
    install(Copyist())
    getattr(research, name)(*arguments)
