"""A model that follows a script, beneath the real researcher."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from app.model_setup import language_models
from app.model_setup.loading import ModelLoader
from app.tools.tool import is_tool_action
from grammars.syntax import Move
from models.store import InstalledModel
from tests.app.scripted import NO, YES, Says, yes_on

SHOP = Path(__file__).with_name("shop_server.py")


class Moves:
    """Makes its moves in order, each of which must be on offer. It wants a tool if it will call one."""

    def __init__(self, *moves, **answers):
        self.moves, self.offered = [Move(*move) for move in moves], []
        self.model = Says(**{"tool": self._wants_a_tool, "enough": NO, **answers})

    def prepare(self, task):
        self.task = task
        yield from ()

    def decide(self, task, steps, offer, thought=""):
        """With no move left, it searches in vain."""
        yield from ()
        move = self.moves.pop(0) if self.moves else Move("", "Search", f"zebra {len(steps)}")
        self.offered.append([action.name for action in offer.actions])
        assert move.action in self.offered[-1]
        return move

    def draft(self, *_):
        raise AssertionError("Only a game asks for a draft.")

    def _wants_a_tool(self, messages):
        return YES if self.moves and is_tool_action(self.moves[0].action) else NO


class Shopper(Moves):
    """Calls shop.stock, and answers with what it says."""

    def __init__(self):
        super().__init__(reply="42 brass hinges are in stock.", short="42", tool=YES, enough=yes_on("42"))

    def decide(self, task, steps, offer, thought=""):
        if "shop.stock" not in [step.action for step in steps]:
            self.moves = [Move("I need the tool shop.stock.", "shop.stock", '{"item": "brass hinge"}')]
        return super().decide(task, steps, offer)


def install(policy, patch=None):
    def load(self, model, settings):
        yield from ()
        return policy

    patch = patch or pytest.MonkeyPatch()
    policy.engine = SimpleNamespace()
    patch.setattr(ModelLoader, "load", load)
    patch.setattr(
        language_models, "resolve_model", lambda *_: InstalledModel("scripted", Path("scripted.gguf"))
    )


def run_in_the_window(request):
    from app.desktop.children import research

    install(Shopper())
    research.run(request)


if __name__ == "__main__":
    from app.cli import main

    install(Shopper())
    main()
