"""`footnote tune`."""

from collections import Counter
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.cli.session import Session
from app.cli.terminal import (
    confirmer,
    json_option,
    library_option,
    note,
    plain,
    print_json,
    print_table,
    progress_display,
    yes_option,
)
from app.errors import FootnoteError

if TYPE_CHECKING:
    from app.evaluation.items import Item

_FILE = click.Path(dir_okay=False, path_type=Path)
_DEFAULT_BASE = "smollm2-360m"
# Each kind of data set, under the name that `footnote eval` has for it, and its task.
_TASKS = {"hotpotqa": "question", "questions": "question", "fever": "claim", "alfworld": "alfworld"}

_kind_argument = click.argument("kind", type=click.Choice(list(_TASKS)))
_path_argument = click.argument("path", type=click.Path(path_type=Path))
_limit_option = click.option("--limit", type=click.IntRange(1), metavar="N", help="Use the first N items.")


class _Stages(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group("tune", cls=_Stages)
def tune_command() -> None:
    """Fine-tune a small model on the agent's own steps.

    There are four stages. Each resumes when its command is given again.
    """


@tune_command.command("collect")
@click.argument("kind", type=click.Choice([*_TASKS, "drills"]))
@click.argument("path", type=click.Path(path_type=Path), required=False)
@click.option("--output", "-o", type=_FILE, required=True, help="The file to write or resume.")
@library_option
@_limit_option
@click.option(
    "--model",
    default="",
    metavar="NAME|FILE",
    help="Keep this model's right and checked runs. Default: follow the labels.",
)
@click.option(
    "--samples",
    type=click.IntRange(0, 100),
    default=0,
    metavar="N",
    help="With --model, sample up to N more runs of an item that fails.",
)
@click.option(
    "--writer",
    default="",
    metavar="NAME|FILE",
    help="Have this model word each marked answer as a reply. Default: quote its sentence.",
)
@click.option("--type", "types", multiple=True, metavar="TYPE", help="Take only questions of this type.")
@click.option("--rounds", type=click.IntRange(1, 100), default=3, metavar="N", help="Of drills. Default: 3.")
@click.option("--restart", is_flag=True, help="Discard the trajectories so far.")
@yes_option
@json_option
def collect(
    kind: str,
    path: Path | None,
    output: Path,
    libraries: tuple[str, ...],
    limit: int | None,
    model: str,
    samples: int,
    writer: str,
    types: tuple[str, ...],
    rounds: int,
    restart: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Make trajectories from labelled questions, claims or games, or from Footnote's own drills."""
    from app.agent.runs import Request
    from app.model_setup.small_models import search_models
    from app.research.check.support import Checker
    from app.tuning.collecting import Collector, Player
    from app.tuning.restating import Writer

    if kind == "alfworld" and (model or libraries):
        raise FootnoteError("A scripted expert plays the games. Leave out --model and --library.")
    if kind == "drills" and (path or model or libraries):
        raise FootnoteError("The drills come with Footnote. Leave out PATH, --model and --library.")
    if kind != "drills" and not path:
        raise click.UsageError("Missing argument 'PATH'.")
    if samples and not model:
        raise FootnoteError("--samples needs a model to sample from. Add --model NAME.")
    if writer and (model or _TASKS.get(kind) != "question"):
        raise FootnoteError("A writer words the answers of marked questions only. Leave out --writer.")
    with Session(as_json=as_json, yes=yes, private=True) as session:
        collector, player = Collector(output, limit, restart, session.report, note, types), None
        if writer:
            writer = session.prepare(Request("any", model=writer, libraries=libraries)).model
            solve = partial(session.researcher.solve, model=writer)
            collector = replace(collector, writer=Writer(solve, Checker(search_models().entailment)))
        if model:
            model = session.prepare(Request("any", model=model, libraries=libraries)).model
            player = Player(
                model, lambda request: session.stoppable(session.researcher.run(request)), samples
            )
        if not path:
            collected = collector.drills(rounds)
        elif kind == "alfworld":
            collected = collector.games(path)
        else:
            collected = collector.research(_TASKS[kind], path, libraries, player)
    kinds = dict(Counter(trajectory.kind for trajectory in collected.trajectories).most_common())
    reasons = dict(Counter(skipped.reason for skipped in collected.skipped).most_common())
    if as_json:
        print_json(
            {"count": len(collected.trajectories), "kinds": kinds, "skipped": reasons, "path": str(output)}
        )
        return
    rows = kinds | {f"skipped: {reason}": count for reason, count in reasons.items()}
    print_table(["Kind", "Trajectories"], [[name, f"{count:,}"] for name, count in rows.items()])


@tune_command.command("train")
@click.argument("name")
@click.argument("files", nargs=-1, type=_FILE)
@click.option("--history", is_flag=True, help="Learn from the runs that you marked as good or corrected.")
@click.option(
    "--base", metavar="NAME|FOLDER", help=f"A catalog model or a Llama checkpoint. Default: {_DEFAULT_BASE}."
)
@click.option("--from", "start", metavar="NAME|FOLDER", help="Go on from an earlier adapter.")
@click.option("--minutes", type=click.FloatRange(0, 1e6, min_open=True), metavar="M", help="The time budget.")
@click.option("--epochs", type=click.IntRange(1, 1000), metavar="N", help="Passes over the data. Default: 1.")
@click.option("--seed", type=click.IntRange(0, 2**32), metavar="S", help="Default: 0.")
@click.option("--rank", type=click.IntRange(1, 256), metavar="R", help="LoRA's rank. Default: 16.")
@click.option(
    "--learning-rate", type=click.FloatRange(0, 1, min_open=True), metavar="X", help="Default: 0.0005."
)
@click.option(
    "--checkpoint-every", type=click.IntRange(1), metavar="N", help="In trajectories. Default: 200."
)
@click.option("--restart", is_flag=True, help="Discard the training so far.")
@yes_option
@json_option
def train(
    name: str,
    files: tuple[Path, ...],
    history: bool,
    base: str | None,
    start: str | None,
    restart: bool,
    yes: bool,
    as_json: bool,
    **choices: Any,
) -> None:
    """Train an adapter named NAME on files of trajectories."""
    from app.tuning import training
    from app.tuning.base import find_base
    from app.tuning.good_runs import from_history
    from app.tuning.trajectories import read_trajectories
    from app.tuning.workspace import Recipe, Workspace, find_start

    training.check_available()
    workspace, data = Workspace(name), list(map(read_trajectories, files))
    for collected in from_history() if history else ():
        data.append(collected)
        for skipped in collected.skipped:
            note(f"Run {skipped.id} is left out: {skipped.reason.rstrip('.')}.")
    training.check_data(data)
    recipe = Recipe(**{option: value for option, value in choices.items() if value is not None})
    folder, its_base = find_start(start, workspace) if start else (None, _DEFAULT_BASE)
    with progress_display() as report:
        found = find_base(base or its_base, confirmer(yes), report)
        adapter = training.Training(workspace, found, data, recipe, folder).run(restart, report, note)
    if as_json:
        print_json({"name": name, "adapter": str(workspace.adapter), **asdict(adapter.provenance)})
    else:
        click.echo(f"The adapter is in {workspace.adapter}. `footnote tune export {name}` makes it a model.")


@tune_command.command("export")
@click.argument("name")
@click.option("--allow-changes", is_flag=True, help="Export although the prompt format has changed.")
@yes_option
@json_option
def export(name: str, allow_changes: bool, yes: bool, as_json: bool) -> None:
    """Merge the adapter into its base, and install the model."""
    from app.model_setup.language_models import try_model
    from app.tuning import exporting
    from app.tuning.workspace import Workspace

    with progress_display() as report:
        model = exporting.export(Workspace(name), allow_changes, confirmer(yes), report)
        objection = try_model(model, report)
    if as_json:
        print_json({"name": model.name, "path": str(model.path), "objection": objection})
    elif objection:
        click.echo(plain(f"{name} can be used with --model {name}, but will not be the default. {objection}"))
    else:
        click.echo(f"{name} is ready. Use it with --model {name}, or `footnote model use {name}`.")


@tune_command.command("compare")
@click.argument("name")
@_kind_argument
@_path_argument
@library_option
@_limit_option
@click.option(
    "--checkpoints",
    type=click.IntRange(0),
    default=2,
    metavar="N",
    help="Score N checkpoints too. Default: 2.",
)
@yes_option
@json_option
def compare(
    name: str,
    kind: str,
    path: Path,
    libraries: tuple[str, ...],
    limit: int | None,
    checkpoints: int,
    yes: bool,
    as_json: bool,
) -> None:
    """Score the model before and after, and draw the learning curve."""
    from app.evaluation.summary import SCORES
    from app.system.home import write_atomically
    from app.tuning.card import add_scores
    from app.tuning.chart import learning_curve
    from app.tuning.collecting import source_name
    from app.tuning.comparing import Comparer, check_exported, held_apart
    from app.tuning.workspace import Workspace

    workspace = Workspace(name)
    check_exported(workspace)
    items, data, options = _items(kind, path.absolute())
    kept = held_apart(workspace, items)
    if len(kept) < len(items):
        note(f"Left out {len(items) - len(kept):,} items that {name} was trained on.")
    with Session(as_json=as_json, yes=yes, private=True) as session:
        request = replace(kept[0].request, text="any", model=name, libraries=libraries, options=options)
        comparison = Comparer(
            workspace,
            kind,
            data,
            kept[:limit],
            session.prepare(request),
            lambda request: session.stoppable(session.researcher.run(request)),
            session.researcher.close,
            session.report,
            note,
        ).run(checkpoints)
    chart, measure = workspace.folder / f"{kind}.svg", SCORES.get(comparison.measure, comparison.measure)
    write_atomically(chart, learning_curve(comparison, f"{name} on {source_name(path)}"))
    rows = [
        [
            point.model,
            f"{point.trajectories:,}",
            _with_interval(point.score, point.interval),
            f"{point.seconds:.1f}",
        ]
        for point in comparison.points
    ]
    add_scores(workspace, source_name(path), [[f"{comparison.count:,}", measure, *row] for row in rows])
    if as_json:
        print_json(asdict(comparison) | {"chart": str(chart)})
        return
    print_table(["Model", "Trajectories", f"{measure}, %", "Seconds an item"], rows)
    gain = _with_interval(comparison.gain["difference"], comparison.gain["interval"])
    click.echo(
        plain(f"\nGain on {comparison.count:,} items: {gain}. In brackets: 95% intervals.\nChart: {chart}")
    )


def _items(kind: str, path: Path) -> tuple[list["Item"], Path, dict[str, Any]]:
    """With the data and options that `footnote eval` records, so that the two share their results."""
    from app.evaluation.datasets import load_claims, load_questions

    if kind != "alfworld":
        return (load_claims if _TASKS[kind] == "claim" else load_questions)(path), path, {}
    from app.evaluation.episodes import game_set

    return game_set(path, seed=0)


def _with_interval(value: float, interval: list[float]) -> str:
    return f"{value:.1f} ({interval[0]:.1f} to {interval[1]:.1f})"
