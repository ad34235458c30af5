"""The first stage: a data set in, a file of trajectories out. The same call, made again, resumes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from app import libraries
from app.agent.events import Event, Finished
from app.agent.registry import Resources, check_request
from app.agent.runs import Request
from app.errors import FootnoteError
from app.evaluation.datasets import load_claims, load_questions, read_rows
from app.evaluation.items import Item
from app.system.progress import Progress, Report
from app.tuning.drills import drills
from app.tuning.games import from_game
from app.tuning.good_runs import from_run, resources_for
from app.tuning.held_out import game_id, is_held_out_game, training_items
from app.tuning.labelled import Labelled, from_labels, in_teaching_order
from app.tuning.restating import Writer
from app.tuning.trajectories import (
    Collected,
    Origin,
    Skipped,
    Trajectory,
    Unteachable,
    append_entry,
    open_trajectories,
)

# The id of a trajectory, and what makes it.
_Job = tuple[str, Callable[[], Trajectory]]


@dataclass(frozen=True)
class Player:
    """A model that tries the items itself, as in the paper. Its right and checked runs are kept."""

    name: str
    start: Callable[[Request], Iterator[Event]]
    samples: int = 0  # further tries at an item that its likeliest run gets wrong


@dataclass(frozen=True)
class Collector:
    output: Path
    limit: int | None
    restart: bool
    report: Report
    notify: Callable[[str], None]
    types: tuple[str, ...] = ()  # of the questions or claims to take; none: all
    writer: Writer | None = None

    def research(self, task: str, path: Path, names: tuple[str, ...], player: Player | None) -> Collected:
        load, text = (load_claims, "claim") if task == "claim" else (load_questions, "question")
        items, left_out = training_items(path, load)
        if left_out:
            self.notify(f"Left out {left_out} items that are also in a dev or test file beside {path.name}.")
        if self.types and not (items := [item for item in items if item.group in self.types]):
            raise FootnoteError(f"No entry of {path.name} has the type {self.types[0]}. Leave --type out.")
        all_rows = (row for _, row in read_rows(path, (text, "label" if task == "claim" else "answer")))
        rows = {item.id: row for item, row in zip(load(path), all_rows, strict=True)}
        labelled = in_teaching_order([Labelled.of(item, rows[item.id], self.writer) for item in items])
        if not player and not any(one.is_marked for one in labelled):
            raise FootnoteError(
                f"{path.name} names no supporting facts or sources. Add them, or give --model."
            )
        with libraries.open_collection(names) as collection:
            resources = resources_for(lambda: collection)
            searched = sorted(library.name for library in collection.libraries)
            origin = Origin(
                source_name(path), task, player=Path(player.name).name if player else "", libraries=searched
            )
            if player:
                return self._run(
                    origin, [(one.id, partial(_tries, one, names, player, resources)) for one in items]
                )
            return self._run(origin, [(one.id, partial(from_labels, one, resources)) for one in labelled])

    def drills(self, rounds: int) -> Collected:
        return self._run(Origin("Footnote's drills", "question"), list(drills(rounds)))

    def games(self, path: Path) -> Collected:
        from app.evaluation.episodes import game_items
        from app.games.alfworld.files import find_games
        from app.games.episodes import check_available

        check_available("alfworld")
        path = path.absolute()
        if not (games := [game for game in find_games(path) if not is_held_out_game(game)]):
            raise FootnoteError(f"{path} holds only games that scores are reported on. Give training games.")
        items = [replace(item, id=game_id(item.request)) for item in game_items(path, games, seed=0)]
        resources = resources_for(libraries.open_collection)
        jobs = [(item.id, partial(from_game, item.id, item.request, resources)) for item in items]
        return self._run(Origin(source_name(path), "alfworld"), jobs)

    def _run(self, origin: Origin, jobs: Sequence[_Job]) -> Collected:
        collected, jobs = open_trajectories(self.output, origin, self.restart), jobs[: self.limit]
        done = {entry.id for entry in collected.trajectories} | {entry.id for entry in collected.skipped}
        for at, (id, make) in enumerate(jobs):
            self.report(Progress("Collecting", at, len(jobs), "items"))
            if id not in done:
                entry = _outcome(id, make)
                append_entry(self.output, entry)
                collected.add(entry)
        self.report(Progress("Collecting", len(jobs), len(jobs), "items"))
        if not collected.trajectories:
            raise FootnoteError(
                f"No item gave a trajectory: {collected.skipped[0].reason}. "
                "Check that the library holds the articles, or collect more items."
            )
        return collected


def _outcome(id: str, make: Callable[[], Trajectory]) -> Trajectory | Skipped:
    try:
        return make()
    except Unteachable as reason:
        return Skipped(id, str(reason))


def _tries(item: Item, names: tuple[str, ...], player: Player, resources: Resources) -> Trajectory:
    request = replace(item.request, model=player.name, libraries=names)
    try:
        check_request(request)
    except FootnoteError as error:
        raise Unteachable("its text is empty or too long") from error
    for seed in (None, *range(player.samples)):
        events = list(player.start(replace(request, options={**request.options, "sample": seed})))
        run = next(event.run for event in events if isinstance(event, Finished))
        if run.result.outcome == "stopped":
            raise KeyboardInterrupt
        is_right = item.score(run).failure in ("", "near_miss")
        if is_right and (run.result.checked or run.result.outcome == "not_found"):
            trajectory = from_run(item.id, run, resources)
            return trajectory if seed is None else replace(trajectory, kind=f"{trajectory.kind}, sampled")
    raise Unteachable("the model gave no answer that was right and checked")


def source_name(path: Path) -> str:
    """As "hotpotqa/train.jsonl.gz": a file's own name seldom tells the data set."""
    return "/".join(path.resolve().parts[-2:]).lstrip("/")
