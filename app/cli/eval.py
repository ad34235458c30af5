"""`footnote eval`."""

from pathlib import Path
from typing import Any

import click

from app.cli.eval_episodes import alfworld, webshop
from app.cli.eval_retrieval import retrieval
from app.cli.eval_run import allow_changes_option, evaluation_options, run_evaluation, show_results
from app.cli.terminal import Decorator, json_option, library_option, plain, print_json, print_table, stacked
from app.evaluation.results import merge_results, read_results
from app.evaluation.summary import SCORES, compare

# What --without names, and the option of a request that switches it off.
_PARTS = {"links": "follow_links", "selection": "select_sentences", "grammar": "constrain_answers"}
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.group("eval")
def eval_command() -> None:
    """Score the agent on a benchmark or on your own questions.

    The same command, run again, resumes. Nothing goes into the history.
    """


def _research_options(task: str) -> Decorator:
    return stacked(
        evaluation_options(task),
        library_option,
        click.option("--type", "types", multiple=True, help="Only items of this type or label; repeatable."),
        click.option(
            "--without", multiple=True, type=click.Choice(list(_PARTS)), help="Switch a part off; repeatable."
        ),
        click.option("--samples", type=click.IntRange(1), metavar="N", help="For cot-sc. Default: 21."),
    )


def _questions_command(name: str, help: str) -> click.Command:
    @click.command(name, help=help)
    @_research_options("question")
    @click.option("--level", "levels", multiple=True, help="Only questions of this level; repeatable.")
    @click.option(
        "--withhold-answer", is_flag=True, help="Only bridge questions, each without its answer's article."
    )
    def command(
        path: Path,
        levels: tuple[str, ...],
        types: tuple[str, ...],
        withhold_answer: bool,
        without: tuple[str, ...],
        samples: int | None,
        **rest: Any,
    ) -> None:
        from app.evaluation.datasets import load_questions

        items = load_questions(path, levels, types, withhold_answer)
        benchmark = f"{name}-withheld" if withhold_answer else name
        run_evaluation(benchmark, path, items, options=_request_options(without, samples), **rest)

    return command


@eval_command.command("fever")
@_research_options("claim")
def fever(
    path: Path, types: tuple[str, ...], without: tuple[str, ...], samples: int | None, **rest: Any
) -> None:
    """Check FEVER's claims, or those of a CSV file with the columns claim and label."""
    from app.evaluation.datasets import load_claims

    run_evaluation(
        "fever", path, load_claims(path, types), options=_request_options(without, samples), **rest
    )


@eval_command.command("requests")
@_research_options("question")
@click.option("--report", "as_report", is_flag=True, help="Write a report for each, in place of a reply.")
def requests(
    path: Path,
    types: tuple[str, ...],
    without: tuple[str, ...],
    samples: int | None,
    as_report: bool,
    **rest: Any,
) -> None:
    """Grade replies of any form: a CSV or JSON Lines file with the columns request and expect."""
    from app.evaluation.requests import load_requests

    benchmark, task = ("reports", "report") if as_report else ("requests", "question")
    items, options = load_requests(path, types), _request_options(without, samples)
    run_evaluation(benchmark, path, items, options=options, task=task, **rest)


@eval_command.command("cases")
@_research_options("question")
def cases(
    path: Path, types: tuple[str, ...], without: tuple[str, ...], samples: int | None, **rest: Any
) -> None:
    """Answer people's own situations: a file with the columns question, answer and evidence."""
    from app.evaluation.cases import load_cases

    run_evaluation("cases", path, load_cases(path, types), options=_request_options(without, samples), **rest)


@eval_command.command("merge")
@click.argument("files", nargs=-1, required=True, type=_FILE)
@click.option("--output", "-o", type=_FILE, required=True, help="The results file to write or add to.")
@allow_changes_option
@json_option
def merge(files: tuple[Path, ...], output: Path, allow_changes: bool, as_json: bool) -> None:
    """Join the results of shards, and report on them."""
    results = merge_results(files, output, allow_changes)
    show_results(results, list(results.records.values()), as_json)


@eval_command.command("compare")
@click.argument("a", type=_FILE)
@click.argument("b", type=_FILE)
@json_option
def compare_(a: Path, b: Path, as_json: bool) -> None:
    """Give A less B, with intervals, on the items that two results files share."""
    comparison = compare(read_results(a), read_results(b))
    if as_json:
        print_json(comparison)
        return
    rows = [_gain_row("all", comparison, name) for name in comparison["scores"]]
    if len(comparison["by_type"]) > 1:
        main = next(iter(comparison["scores"]), "")
        rows += [_gain_row(name, own, main) for name, own in comparison["by_type"].items() if main]
    print_table(["Score, %", "Items", "A", "B", "A - B (95% interval)", "Wins", "Losses"], rows)
    click.echo()
    for name, sides in ({"seconds per item": comparison["seconds"]} | comparison["changed"]).items():
        click.echo(plain(f"{name}: {sides['a']} in A, {sides['b']} in B"))


def _gain_row(group: str, gains: dict[str, Any], name: str) -> list[str]:
    gain = gains["scores"][name]
    low, high = gain["interval"]
    difference = f"{gain['difference']:+.1f} ({low:+.1f} to {high:+.1f})"
    cells = [gain["a"], gain["b"], difference, gain["wins"], gain["losses"]]
    return [SCORES.get(name, name), f"{group} ({gains['count']})", *map(str, cells)]


def _request_options(without: tuple[str, ...], samples: int | None) -> dict[str, Any]:
    return {_PARTS[part]: False for part in without} | ({"samples": samples} if samples else {})


eval_command.add_command(
    _questions_command("hotpotqa", "Answer HotpotQA's questions, or a set in its layout.")
)
eval_command.add_command(
    _questions_command(
        "questions", "Answer your own questions: a CSV file with the columns question and answer."
    )
)
eval_command.add_command(retrieval)
eval_command.add_command(alfworld)
eval_command.add_command(webshop)
