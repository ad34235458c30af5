"""ALFWorld's games and WebShop's goals as items to evaluate."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from app.agent.runs import Run
from app.evaluation.items import Item, Marks
from app.games.alfworld.files import archive_around, find_games, game_type, sample_games
from app.games.episodes import check_available, game_request, goal_request
from app.games.webshop.goals import Goal
from app.games.webshop.shop import Shop
from app.games.webshop.task import buy_first_result

_REFUSED = "Nothing happens."  # the engine's reply to an impossible command


def game_items(root: Path, games: list[Path], seed: int, types: Sequence[str] = ()) -> list[Item]:
    """The types take turns. A broken file stays in the list, to be counted when it fails."""
    items = (
        Item(_game_id(root, game), game_type(game), game_request(game), _mark_game)
        for game in sample_games(games, seed)
    )
    return [item for item in items if not types or item.group in types]


def game_set(path: Path, seed: int, types: Sequence[str] = ()) -> tuple[list[Item], Path, dict[str, Any]]:
    """The games below a path, with the data and the options by which their results are known."""
    check_available("alfworld")
    archive = archive_around(path)
    folder = {"folder": path.relative_to(archive).as_posix()} if archive else {}
    return game_items(path, find_games(path), seed, types), archive or path, {"seed": seed, **folder}


def goal_items(shop: Shop, seed: int, split: str, types: Sequence[str] = ()) -> list[Item]:
    return [
        Item(
            f"{goal.product.asin}-{seed}",
            goal.type,
            goal_request(shop.path, seed, number, split),
            partial(_mark_purchase, shop, goal),
        )
        for number, goal in enumerate(shop.goals(seed, split))
        if not types or goal.type in types
    ]


def _game_id(root: Path, game: Path) -> str:
    return game.name if game == root else game.relative_to(root).as_posix()


def _mark_game(run: Run) -> Marks:
    won = run.result.score == 1
    scores = {"success": float(won)}
    if run.request.method == "reflexion":
        scores["first_trial"] = float(won and all(step.action != "Reflect" for step in run.steps))
    if any(step.observation == _REFUSED for step in run.steps):
        return Marks(scores, "impossible action")
    return Marks(scores, "" if won else "step limit")


def _mark_purchase(shop: Shop, goal: Goal, run: Run) -> Marks:
    score = run.result.score or 0.0
    scores = {"score": score, "success": float(score == 1), "first_result": buy_first_result(shop, goal)}
    return Marks(scores, "" if score == 1 else "partial match" if score else "no match")
