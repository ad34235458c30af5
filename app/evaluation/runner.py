"""Runs items one by one, and records each as soon as it ends."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import cache
from typing import TYPE_CHECKING

from app.agent.events import Event, Finished, Observed
from app.agent.runs import Request, Run
from app.errors import FootnoteError, explain
from app.evaluation import audit
from app.evaluation.items import LIBRARY_TASKS, Item
from app.evaluation.results import Record, Results
from app.evaluation.stages import Stages, stages_of
from app.libraries import open_collection
from app.system.progress import Progress, Report, ignore
from grammars.syntax import MalformedStep

if TYPE_CHECKING:
    from knowledge_base.collection import Collection


def evaluate(
    items: Sequence[Item],
    start: Callable[[Request], Iterator[Event]],
    results: Results,
    report: Report = ignore,
    notify: Callable[[str], None] = ignore,
    keep: Callable[[Record, Run], None] = lambda record, run: None,
) -> list[Record]:
    """Run the items that `results` lacks or has an error for, and return the records of all.

    `start` is a Researcher's `run`. A run that was stopped raises KeyboardInterrupt, and is not recorded.
    """
    finished = {id for id, record in results.records.items() if record.outcome != "error"}
    waiting = [item for item in items if item.id not in finished]
    if already := len(items) - len(waiting):
        notify(f"{already} of {len(items)} are already done in {results.path}.")
    problem = ""
    with ExitStack() as resources:
        collection = cache(lambda names: resources.enter_context(open_collection(names)))
        for done, item in enumerate(waiting, already):
            report(Progress("Evaluating", done, len(items), "items"))
            run, error = _attempt(item, start)
            if error:
                problem = explain(error) or f"{type(error).__name__}: {error}"
                notify(f"Item {item.id} failed. {problem}")
            elif run.result.outcome == "stopped":
                raise KeyboardInterrupt
            results.add(record := _record(item, run, error, collection))
            keep(record, run)
    if waiting:
        report(Progress("Evaluating", len(items), len(items), "items"))
    records = [results.records[item.id] for item in items]
    if all(record.outcome == "error" for record in records):
        raise FootnoteError(f"Every item failed. {problem}")
    return records


def _attempt(item: Item, start: Callable[[Request], Iterator[Event]]) -> tuple[Run, Exception | None]:
    turns = item.request.earlier
    try:
        for text in (*item.earlier, item.request.text):
            run = Run(item.request)  # or after an error, the turn before would be scored
            for event in start(replace(item.request, text=text, earlier=turns)):
                if isinstance(event, Observed | Finished):
                    run = event.run
            if run.result.outcome == "stopped":
                break
            turns += (run.as_turn(),)
    except Exception as error:
        return run, error
    return run, None


def _record(
    item: Item, run: Run, error: Exception | None, collection: Callable[[tuple[str, ...]], "Collection"]
) -> Record:
    marks = item.score(run)
    is_right = max(marks.scores.get(name, 0) for name in ("right", "f1", "accuracy")) >= 0.5
    is_research = run.request.task in LIBRARY_TASKS and not error
    stages = stages_of(run, item.holds_the_answer, is_right) if is_research else Stages()
    # Text that does not parse never becomes a step. It shows only as this error.
    unparsed = isinstance(error, MalformedStep)
    return Record(
        id=item.id,
        group=item.group,
        outcome="error" if error else run.result.outcome,
        scores={name: round(float(value), 4) for name, value in marks.scores.items()},
        failure="error" if error else marks.failure,
        steps=len(run.steps),
        malformed_steps=audit.malformed_steps(run) + unparsed,
        repeated_actions=audit.repeated_actions(run),
        false_quotes=audit.false_quotes(run, collection(run.request.libraries))
        if run.result.citations
        else 0,
        **asdict(run.usage),
        **asdict(stages),
    )
