"""The first stage: a data set in, a file of trajectories out. The same call, made again, resumes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from app import libraries
from app.agent.events import Event, Finished
from app.agent.registry import Resources, check_request
from app.agent.runs import Request
from app.errors import FootnoteError
from app.evaluation.datasets import load_claims, load_questions
from app.evaluation.items import Item
from app.system.progress import Progress, Report
from app.tuning import teaching
from app.tuning.lessons import game_id, is_held_out_game, lesson_of, training_items
from app.tuning.prompt_format import prompt_format
from app.tuning.recording import Unteachable
from app.tuning.siblings import Siblings
from app.tuning.trajectories import Collected, Origin, Skipped, Trajectory, append_entry, open_trajectories
from app.tuning.variants import variants

# The id of a trajectory, and what makes it.
_Job = tuple[str, Callable[[], Trajectory]]


@dataclass(frozen=True)
class Player:
    """A model that tries the items itself, as in the paper. Its right runs are kept."""

    name: str
    start: Callable[[Request], Iterator[Event]]


@dataclass(frozen=True)
class Collector:
    output: Path
    limit: int | None
    restart: bool
    report: Report
    notify: Callable[[str], None]

    def research(self, task: str, path: Path, names: tuple[str, ...], player: Player | None) -> Collected:
        items, left_out = training_items(path, load_claims if task == "claim" else load_questions)
        if left_out:
            self.notify(f"Left out {left_out} items that are also in a dev or test file beside {path.name}.")
        lessons = [lesson_of(item) for item in items]
        if not player and not any(lesson.facts for lesson in lessons):
            raise FootnoteError(
                f"{path.name} names no supporting facts or sources. Add them, or give --model."
            )
        with libraries.open_collection(names) as collection:
            resources = teaching.tuned_resources(lambda: collection)
            searched = sorted(library.name for library in collection.libraries)
            model = Path(player.name).name if player else ""
            origin = Origin(source_name(path), task, prompt_format(task), model, searched)
            collected = open_trajectories(self.output, origin, self.restart)
            siblings = Siblings(lessons, collected.trajectories)

            def jobs(at: int) -> Iterator[_Job]:
                own = lessons[at]
                if player:
                    yield own.id, partial(_attempt, items[at], names, player, resources)
                elif task == "question":
                    for lesson in variants(own, lessons, collection):
                        yield lesson.id, partial(teaching.from_lesson, lesson, resources)
                elif not siblings.is_taught(own):
                    yield own.id, lambda: siblings.join(teaching.from_lesson(own, resources))

            return self._run(collected, len(items), jobs)

    def games(self, path: Path) -> Collected:
        from app.evaluation.episodes import game_items
        from app.games.alfworld.files import find_games
        from app.games.episodes import check_available

        check_available("alfworld")
        path = path.absolute()
        if not (games := [game for game in find_games(path) if not is_held_out_game(game)]):
            raise FootnoteError(f"{path} holds only games that scores are reported on. Give training games.")
        items = [replace(item, id=game_id(item.request)) for item in game_items(path, games, seed=0)]
        origin = Origin(source_name(path), "alfworld", prompt_format("alfworld"))
        return self._run(
            open_trajectories(self.output, origin, self.restart),
            len(items),
            lambda at: [(items[at].id, partial(teaching.from_game, items[at].id, items[at].request))],
        )

    def _run(self, collected: Collected, count: int, jobs: Callable[[int], Iterable[_Job]]) -> Collected:
        done = {entry.id for entry in collected.trajectories} | {entry.id for entry in collected.skipped}
        count = min(count, self.limit or count)
        for at in range(count):
            self.report(Progress("Collecting", at, count, "items"))
            for id, make in jobs(at):
                if id not in done:
                    entry = _outcome(id, make)
                    append_entry(self.output, entry)
                    collected.add(entry)
                    done.add(id)
        self.report(Progress("Collecting", count, count, "items"))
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


def _attempt(item: Item, names: tuple[str, ...], player: Player, resources: Resources) -> Trajectory:
    request = replace(item.request, model=player.name, libraries=names)
    try:
        check_request(request)
    except FootnoteError as error:
        raise Unteachable("its text is empty or too long") from error
    run = next(event.run for event in list(player.start(request)) if isinstance(event, Finished))
    if run.result.outcome == "stopped":
        raise KeyboardInterrupt
    if item.score(run).failure:
        raise Unteachable("the model's answer is wrong")
    return teaching.from_run(item.id, run, resources)


def source_name(path: Path) -> str:
    """As "hotpotqa/train.jsonl.gz": a file's own name seldom tells the data set."""
    return "/".join(path.resolve().parts[-2:]).lstrip("/")
