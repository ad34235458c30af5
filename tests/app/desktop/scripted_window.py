"""Stands in for the functions of the model's process. The model is a script, and all else is real."""

import re
import time
from contextlib import suppress

from app.desktop.children import research
from app.desktop.children.link import link
from app.system.home import home
from grammars.syntax import Move
from knowledge_base.text import split_sentences
from models.errors import Cancelled
from tests.app.scripted import Says
from tests.app.tools.scripted_model import install

# Files in the data folder.
HOLD = "hold"  # the model waits while this names its task, or an article that it has read
LOG = "log"  # the articles on which it has written for a report


class Copyist:
    """Plans a report on two articles, and answers anything with the first sentence that it was shown."""

    def __init__(self):
        self.model = _Pausing(
            self._reply,
            kind="list",
            report=lambda messages: "list" if messages.turns[0].startswith("List") else "summary",
            sources="Frankenstein; Mary Shelley",
            topic="facts",
            summary=self._point,
            list=self._point,
        )

    def prepare(self, task):
        yield from ()
        _wait_while_held({type(task).__name__})

    def _point(self, messages):
        lines = messages.turns[0].splitlines()
        return "- " + split_sentences(next(line for line in lines if not line.startswith("#")))[0]

    def _reply(self, messages):
        lines = messages.turns[0].partition("\n# ")[2].partition("\n\n")[0].splitlines()[1:]
        return "- " + split_sentences(next(line for line in lines if not line.startswith("#")))[0]

    def propose(self, task, steps, offer):
        yield from ()
        return [Move("I need to find more.", "Search", "Marie Curie", 1.0)]

    def draft(self, *_):
        raise AssertionError("Only a game asks for a draft.")


class _Pausing(Says):
    def write(self, messages, *form):
        text = yield from super().write(messages, *form)
        titles = re.findall(r"^# (.+?)(?: \(.*)?$", messages.turns[0], re.MULTILINE)
        if messages.purpose == "reply":
            _wait_while_held(titles)
        if messages.purpose in ("summary", "list"):
            yield f"{text}\n- And then"
            _wait_while_held(titles)
            with (home() / LOG).open("a") as log:
                print(titles[0], file=log)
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
