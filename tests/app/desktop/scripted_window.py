"""Stands in for the functions of the model's process. The model is a script, and all else is real."""

import time
from contextlib import suppress

from app.agent.events import Writing
from app.desktop.children import research
from app.desktop.children.link import link
from app.research.reports.planning import Planning
from app.research.reports.reading import Noting
from app.system.home import home
from grammars.syntax import Move
from models.errors import Cancelled
from tests.app.tools.scripted_model import install

# Files in the data folder.
HOLD = "hold"  # the model waits while this names its task, or an article that it has read
LOG = "log"  # the articles on which it has taken notes


class Copyist:
    """Plans two summaries, and answers anything with the first sentences that it was shown."""

    def prepare(self, task):
        yield from ()
        _wait_while_held({type(task).__name__})

    def decide(self, task, steps, offer, thought=""):
        if isinstance(task, Planning):
            return Move("", "Summarise", "Frankenstein; Mary Shelley", 1.0)
        shown = task._sources.shown if isinstance(task, Noting) else task.sources.shown
        if isinstance(task, Noting) and len(steps) == 1:
            return Move("", "Keep", "1", 1.0)
        count = 1 if isinstance(task, Noting) else 3
        draft = "\n".join(f"- {one.text[:-1]} [{at}]." for at, one in enumerate(shown[:count], 1))
        yield Writing(draft, "")
        _wait_while_held({one.title for one in shown})
        if not isinstance(task, Noting):
            return Move(thought or draft, "Reply", "", 1.0)
        with (home() / LOG).open("a") as log:
            print(shown[0].title, file=log)
        return Move(draft, "Note", "", 1.0)

    def propose(self, task, steps, offer):
        yield from ()
        return [Move("I need to find more.", "Search", "Marie Curie", 1.0)]

    def draft(self, *_):
        raise AssertionError("Only an assisted model is asked this.")

    weigh = draft


def _wait_while_held(names):
    with suppress(FileNotFoundError):
        while (home() / HOLD).read_text() in names:
            if link().cancelled():
                raise Cancelled
            time.sleep(0.02)


def call(name, *arguments):
    install(Copyist())
    getattr(research, name)(*arguments)
