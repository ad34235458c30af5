"""A model-led model that follows a script, beneath the real researcher."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from app.model_setup import language_models
from app.model_setup.loading import ModelLoader
from grammars.syntax import Move
from models.catalog import Traits
from models.store import InstalledModel

SHOP = Path(__file__).with_name("shop_server.py")


class Moves:
    """Makes its moves in order, each of which must be on offer."""

    def __init__(self, *moves):
        self.moves, self.offered = [Move(*move) for move in moves], []

    def prepare(self, task):
        self.task = task
        yield from ()

    def decide(self, task, steps, offer, thought=""):
        yield from ()
        move = self.moves.pop(0)
        actions = offer.actions_after(move.thought) if offer.actions_after else offer.actions
        self.offered.append([action.name for action in actions])
        assert move.action in self.offered[-1]
        return move

    def draft(self, *_):
        raise AssertionError("Only an assisted model is asked this.")

    weigh = draft


class Shopper(Moves):
    """Calls shop.stock, and answers with what it says."""

    def decide(self, task, steps, offer, thought=""):
        if steps[-1].action == "Search":
            self.moves = [Move("I need the tool shop.stock.", "shop.stock", '{"item": "brass hinge"}')]
        elif "42" in steps[-1].observation:
            self.moves = [Move(f"42 brass hinges are in stock [{len(task.sources.shown)}].", "Finish", "42")]
        else:
            self.moves = [Move("I need more.", "NotFound")]
        return super().decide(task, steps, offer)


def install(policy, patch=None):
    def load(self, model, settings):
        yield from ()
        self.traits = Traits(strategy="model-led")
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
