"""What every `footnote eval` benchmark shares: its options, running it, and showing the result."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from app.agent.run_json import run_to_json
from app.agent.runs import Run
from app.cli.session import Session, run_options
from app.cli.terminal import Decorator, note, plain, print_json, print_table, stacked
from app.errors import FootnoteError
from app.evaluation.items import Item, select
from app.evaluation.results import MIXED, Record, Results, open_results
from app.evaluation.summary import COSTS, FAULTS, SCORES, summarize
from app.system.home import kept_calls_path, write_atomically

allow_changes_option = click.option(
    "--allow-changes", is_flag=True, help="Mix results although the code, a library or the threads changed."
)


def evaluation_options(task: str) -> Decorator:
    """Gives a command `path`, and the keywords that it passes on to `run_evaluation`."""
    return stacked(
        click.argument("path", type=click.Path(path_type=Path)),
        click.option("--limit", type=click.IntRange(1), metavar="N", help="Use the first N items."),
        click.option("--seed", type=int, metavar="S", help="Shuffle the items first."),
        run_options(task),
        click.option(
            "--shard", default="1/1", callback=_shard, metavar="I/N", help="Run the I-th of N equal parts."
        ),
        click.option(
            "--output",
            "-o",
            type=click.Path(dir_okay=False, path_type=Path),
            help="The results file, to write or resume. Default: one in the data folder.",
        ),
        click.option("--restart", is_flag=True, help="Discard the results so far."),
        click.option("--afresh", is_flag=True, help="Neither use nor keep the calls of the model."),
        allow_changes_option,
        click.option(
            "--runs",
            type=click.Path(dir_okay=False, path_type=Path),
            help="Also add each whole run to this JSON Lines file, to read the replies.",
        ),
    )


def run_evaluation(
    benchmark: str,
    path: Path,
    items: Sequence[Item],
    *,
    limit: int | None,
    seed: int | None,
    shard: tuple[int, int],
    output: Path | None,
    restart: bool,
    afresh: bool,
    allow_changes: bool,
    as_json: bool,
    yes: bool,
    options: Mapping[str, Any] | None = None,
    runs: Path | None = None,
    **choices: Any,
) -> None:
    """`choices` are fields of every request. `options` join each one's own, and count as settings."""
    from app.evaluation.runner import evaluate
    from app.evaluation.setup import default_path, describe_setup

    if not (items := select(items, limit, seed, shard)):
        raise FootnoteError("No item is left to run. Use fewer shards or filters.")
    kept_calls = None if afresh else kept_calls_path()
    with Session(as_json=as_json, yes=yes, private=True, kept_calls=kept_calls) as session:
        if not choices.get("libraries"):
            choices.pop("libraries", None)  # so that each item may name its own
        named = tuple(sorted({name for item in items for name in item.request.libraries}))
        first = replace(items[0].request, text="any", options=options or {}, libraries=named)
        template = session.prepare(replace(first, **choices))
        choices["model"] = template.model
        items = [
            replace(
                item,
                request=replace(
                    item.request, options={**item.request.options, **template.options}, **choices
                ),
            )
            for item in items
        ]
        setup = describe_setup(benchmark, path, template)
        results = open_results(output or default_path(setup, shard), setup, restart, allow_changes)
        records = evaluate(
            items,
            lambda request: session.stoppable(session.researcher.run(request)),
            results,
            session.report,
            note,
            partial(_keep_run, runs),
        )
    show_results(results, records, as_json)


def _keep_run(path: Path | None, record: Record, run: Run) -> None:
    if path:
        with path.open("a", encoding="utf-8") as file:
            print(json.dumps({"id": record.id, "scores": record.scores, "run": run_to_json(run)}), file=file)


def show_results(results: Results, records: Sequence[Record], as_json: bool) -> None:
    """Print the figures, and write the report beside the results file."""
    from app.evaluation.report import html_report

    summary = summarize(records)
    path = results.path
    report = path.with_suffix(".html") if path.suffix == ".jsonl" else path.with_name(f"{path.name}.html")
    page = html_report(results.setup, records)
    while report.exists() and not report.read_bytes().startswith(page.partition("<title>")[0].encode()):
        report = report.with_stem(f"{report.stem}-report")  # that name belongs to a page of the user's
    write_atomically(report, page.encode())
    if mixed := [name for name, value in results.setup.conditions.items() if value == MIXED]:
        note(f"These results mix different conditions: {', '.join(mixed)}.")
    if as_json:
        print_json(summary | asdict(results.setup) | {"results": str(path), "report": str(report)})
        return
    print_table(["Score, %", f"All ({summary['count']})"], _score_rows(summary))
    if len(summary["by_type"]) > 1:
        names = list(summary["intervals"])[:2]
        rows = [
            [group, str(own["count"]), *(_with_interval(own, name) for name in names)]
            for group, own in summary["by_type"].items()
        ]
        click.echo()
        print_table(["Type", "Items", *(SCORES.get(name, name) for name in names)], rows)
    click.echo()
    print_table(
        ["Cost and faults", ""], [[label, f"{summary[name]:,}"] for name, label in (COSTS | FAULTS).items()]
    )
    if failures := summary["failures"]:
        click.echo()
        print_table(["Failure", "Items"], [[kind, str(count)] for kind, count in failures.items()])
    if lost := summary["lost_at"]:
        click.echo()
        print_table(["Lost at the stage", "Items"], [[stage, str(count)] for stage, count in lost.items()])
    click.echo(plain(f"\nIn brackets: 95% intervals.\nResults: {path}\nReport: {report}"))


def _score_rows(summary: Mapping[str, Any]) -> list[list[str]]:
    return [[SCORES.get(name, name), _with_interval(summary, name)] for name in summary["intervals"]]


def _with_interval(scores: Mapping[str, Any], name: str) -> str:
    if name not in scores:
        return ""
    low, high = scores["intervals"][name]
    return f"{scores[name]:5.1f} ({low:.1f} to {high:.1f})"


def _shard(context: click.Context, option: click.Parameter, value: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", value)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise FootnoteError(f"{value!r} is not a shard. Write it like 1/4, counting from 1.")
    return int(match[1]), int(match[2])
