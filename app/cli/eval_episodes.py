"""`footnote eval alfworld` and `footnote eval webshop`."""

from pathlib import Path
from typing import Any

import click

from app.agent.methods import DEFAULT_TRIALS
from app.cli.eval_run import evaluation_options, run_evaluation
from app.cli.terminal import note
from app.games.alfworld.chores import TYPES

_trials_option = click.option(
    "--trials", type=click.IntRange(1), metavar="N", help=f"For reflexion. Default: {DEFAULT_TRIALS}."
)


@click.command("alfworld")
@evaluation_options("alfworld")
@click.option(
    "--type", "types", multiple=True, type=click.Choice(list(TYPES)), help="Only this type; repeatable."
)
@_trials_option
def alfworld(path: Path, seed: int | None, types: tuple[str, ...], trials: int | None, **rest: Any) -> None:
    """Play the games in a folder tree or archive. --limit takes the six types evenly."""
    from app.evaluation.episodes import game_set

    items, data, options = game_set(path.absolute(), seed or 0, types)
    splits = {part for item in items for part in item.id.split("/") if part.startswith("valid_")}
    if len(splits) > 1:
        note(f"This mixes the splits {', '.join(sorted(splits))}. The paper's is the folder valid_unseen.")
    run_evaluation("alfworld", data, items, seed=None, options=options | _settings(seed, trials), **rest)


@click.command("webshop")
@evaluation_options("webshop")
@click.option(
    "--type", "types", multiple=True, type=click.Choice(["options", "plain"]), help="Only goals of this type."
)
@click.option(
    "--split", type=click.Choice(["test", "train"]), default="test", help="Whose goals. Default: test."
)
@_trials_option
def webshop(
    path: Path, seed: int | None, types: tuple[str, ...], split: str, trials: int | None, **rest: Any
) -> None:
    """Shop for one goal for each product, beside the baseline of buying the first result."""
    from app.evaluation.episodes import goal_items
    from app.games.webshop.shop import open_shop

    shop = open_shop(path.absolute())
    if shop.damaged:
        note(f"Damaged product records, left out: {shop.damaged:,}.")
    options = _settings(seed, trials) | {"split": split}
    items = goal_items(shop, seed or 0, split, types)
    run_evaluation("webshop", shop.path, items, seed=None, options=options, **rest)


def _settings(seed: int | None, trials: int | None) -> dict[str, Any]:
    """The items come shuffled by this seed, so the runner must not shuffle them again."""
    return {"seed": seed or 0} | ({"trials": trials} if trials else {})
