"""Turns a path into the request for one episode of ALFWorld or WebShop. Light enough for the window."""

import importlib.util
import random
import sys
from pathlib import Path

from app.agent.runs import Request
from app.errors import FootnoteError
from app.games.alfworld.files import find_games, game_name
from app.games.webshop.files import find_shop

# Task name to title, for menus and help.
ENVIRONMENTS = {"alfworld": "ALFWorld", "webshop": "WebShop"}

# An episode's first step. The task makes it, and its observation is the opening text with the goal.
START = "Start"


def check_available(task: str) -> None:
    if task != "alfworld":
        return
    if sys.platform == "win32":
        raise FootnoteError("ALFWorld's engine, TextWorld, does not run on Windows. Use Footnote under WSL.")
    if not all(map(importlib.util.find_spec, ("textworld", "fast_downward"))):
        raise FootnoteError(
            "ALFWorld needs TextWorld, from the extra footnote-agent[alfworld]. "
            "In Footnote's source folder, run `./run --extra alfworld footnote`."
        )


def episode_request(task: str, path: Path, seed: int = 0) -> Request:
    """The seed picks a game among those at the path, or a shopping goal. Set the method with `replace`."""
    check_available(task)
    path = path.expanduser().absolute()
    if task == "alfworld":
        return game_request(random.Random(seed).choice(find_games(path)))
    return goal_request(find_shop(path).products, seed)


def game_request(game: Path) -> Request:
    return Request(f"ALFWorld: {game_name(game)}", "alfworld", options={"path": str(game)})


def goal_request(products: Path, seed: int, goal: int = 0, split: str = "test") -> Request:
    options = {"path": str(products), "seed": seed, "goal": goal, "split": split}
    return Request(f"WebShop: goal {goal + 1} of seed {seed}", "webshop", options=options)
