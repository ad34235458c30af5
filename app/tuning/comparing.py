"""The fourth stage: the base model, some checkpoints and the tuned model, on the same held-apart items."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from app.agent.events import Event
from app.agent.runs import Request
from app.errors import FootnoteError
from app.evaluation.items import Item
from app.evaluation.results import Results, open_results
from app.evaluation.runner import evaluate
from app.evaluation.setup import default_path, describe_setup
from app.evaluation.summary import compare, summarize
from app.model_setup import language_models
from app.system.progress import Report
from app.tuning.base import Base
from app.tuning.exporting import base_of, install
from app.tuning.held_out import game_id
from app.tuning.training import request_digest
from app.tuning.workspace import Workspace
from models.adapter import FILE_NAME, read_adapter


@dataclass(frozen=True)
class Point:
    model: str
    trajectories: int
    score: float  # in percent
    interval: list[float]
    seconds: float
    results: str  # the file, which `footnote eval compare` can set against any other


@dataclass(frozen=True)
class Comparison:
    measure: str  # the name of the main score
    count: int
    points: list[Point]  # from the base to the tuned model
    gain: dict[str, Any]  # of the last over the first, item by item


def check_exported(workspace: Workspace) -> None:
    workspace.finished_plan()
    model = language_models.store().own_path(workspace.name)
    if not model.exists() or model.stat().st_mtime < (workspace.adapter / FILE_NAME).stat().st_mtime:
        raise FootnoteError(
            f"The latest training is not exported. Run `footnote tune export {workspace.name}`."
        )


def held_apart(workspace: Workspace, items: Sequence[Item]) -> list[Item]:
    trained = set(workspace.finished_plan().requests)
    texts = (
        game_id(item.request) if item.request.task == "alfworld" else item.request.text for item in items
    )
    kept = [item for item, text in zip(items, texts, strict=True) if request_digest(text) not in trained]
    if not kept:
        raise FootnoteError(f"{workspace.name} was trained on all of these items. Compare on a dev file.")
    return kept


@dataclass(frozen=True)
class Comparer:
    workspace: Workspace
    benchmark: str
    data: Path
    items: Sequence[Item]
    template: Request  # what all the requests share, but for the model
    start: Callable[[Request], Iterator[Event]]
    unload: Callable[[], None]
    report: Report
    notify: Callable[[str], None]

    def run(self, checkpoints: int) -> Comparison:
        """With that many checkpoints between the two ends, evenly spaced. Results are kept and resumed."""
        workspace, base = self.workspace, base_of(self.workspace)
        stages = [(base.name, 0, self._evaluate(base.untuned(self.report), base.name))]
        for folder in _spaced(workspace.checkpoints(), checkpoints):
            seen = read_adapter(folder).provenance.count
            with self._installed(base, folder) as name:
                stages.append(("checkpoint", seen, self._evaluate(name, f"the checkpoint at {seen:,}")))
        seen = read_adapter(workspace.adapter).provenance.count
        stages.append((workspace.name, seen, self._evaluate(workspace.name, workspace.name)))
        points = []
        for model, trajectories, results in stages:
            summary = summarize(list(results.records.values()))
            measure, interval = next(iter(summary["intervals"].items()))
            points.append(
                Point(model, trajectories, summary[measure], interval, summary["seconds"], str(results.path))
            )
        gain = compare(stages[-1][2], stages[0][2])["scores"][measure]
        return Comparison(measure, len(self.items), points, gain)

    def _evaluate(self, model: str, label: str) -> Results:
        self.notify(f"Scoring {label}.")
        setup = describe_setup(self.benchmark, self.data, replace(self.template, model=model))
        results = open_results(default_path(setup, (1, 1)), setup)
        shared: dict[str, Any] = {"model": model, "libraries": self.template.libraries}
        items = [replace(item, request=replace(item.request, **shared)) for item in self.items]
        records = evaluate(items, self.start, results, self.report, self.notify)
        return replace(results, records={record.id: record for record in records})

    @contextmanager
    def _installed(self, base: Base, adapter: Path) -> Iterator[str]:
        """A checkpoint is a model in the store while it is scored."""
        name = f"{self.workspace.name[:80]}.checkpoint"
        with self.workspace.locked():
            try:
                yield install(name, base, adapter, self.report).name
            finally:
                self.unload()
                language_models.store().remove(name)


def _spaced(folders: list[Path], count: int) -> list[Path]:
    places = {(len(folders) + 1) * (step + 1) // (count + 1) - 1 for step in range(count)}
    return [folder for at, folder in enumerate(folders) if at in places]
