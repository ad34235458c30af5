"""`footnote eval alfworld` and `footnote eval webshop`."""

from pathlib import Path
from typing import Any

import click

from app.agent.methods import DEFAULT_TRIALS
from app.cli.eval_run import evaluation_options, run_evaluation
from app.cli.terminal import note
from app.tasks.alfworld.chores import TYPES

_trials_option = click.option(
    "--trials", type=click.IntRange(1), metavar="N", help=f"For reflexion. Default: {DEFAULT_TRIALS}."
)
# Accepted so that one script can pass the same options to every benchmark.
_unused_library_option = click.option("--library", multiple=True, hidden=True, expose_value=False)


@click.command("alfworld")
@evaluation_options("alfworld")
@click.option(
    "--type", "types", multiple=True, type=click.Choice(list(TYPES)), help="Only this type; repeatable."
)
@_trials_option
@_unused_library_option
def alfworld(path: Path, seed: int | None, types: tuple[str, ...], trials: int | None, **rest: Any) -> None:
    """Play the games in a folder tree or archive. --limit takes the six types evenly."""
    from app.evaluation.episodes import game_items
    from app.tasks.alfworld.files import archive_around, find_games
    from app.tasks.episodes import check_available

    check_available("alfworld")
    path = path.absolute()
    games = find_games(path)
    splits = {part for game in games for part in game.relative_to(path).parts if part.startswith("valid_")}
    if len(splits) > 1:
        note(f"This mixes the splits {', '.join(sorted(splits))}. The paper's is the folder valid_unseen.")
    options = _settings(seed, trials)
    if archive := archive_around(path):
        options["folder"] = path.relative_to(archive).as_posix()
    items = game_items(path, games, seed or 0, types)
    run_evaluation("alfworld", archive or path, items, seed=None, options=options, **rest)


@click.command("webshop")
@evaluation_options("webshop")
@click.option(
    "--type", "types", multiple=True, type=click.Choice(["options", "plain"]), help="Only goals of this type."
)
@click.option(
    "--split", type=click.Choice(["test", "train"]), default="test", help="Whose goals. Default: test."
)
@_trials_option
@_unused_library_option
def webshop(
    path: Path, seed: int | None, types: tuple[str, ...], split: str, trials: int | None, **rest: Any
) -> None:
    """Shop for one goal for each product, beside the baseline of buying the first result."""
    from app.evaluation.episodes import goal_items
    from app.tasks.webshop.shop import open_shop

    shop = open_shop(path.absolute())
    if shop.damaged:
        note(f"Damaged product records, left out: {shop.damaged:,}.")
    options = _settings(seed, trials) | {"split": split}
    items = goal_items(shop, seed or 0, split, types)
    run_evaluation("webshop", shop.path, items, seed=None, options=options, **rest)


def _settings(seed: int | None, trials: int | None) -> dict[str, Any]:
    """The items come shuffled by this seed, so the runner must not shuffle them again."""
    return {"seed": seed or 0} | ({"trials": trials} if trials else {})
