"""`footnote eval retrieval`."""

from dataclasses import asdict
from pathlib import Path

import click

from app.cli.terminal import (
    confirmer,
    json_option,
    library_option,
    note,
    print_json,
    progress_display,
    yes_option,
)
from app.libraries import ensure_search_models, library_info, list_libraries, open_collection


@click.command("retrieval")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Use the first N questions.")
@click.option("--seed", type=int, metavar="S", help="Shuffle the questions first.")
@library_option
@yes_option
@json_option
def retrieval(
    path: Path, limit: int | None, seed: int | None, libraries: tuple[str, ...], yes: bool, as_json: bool
) -> None:
    """Score search alone, with no language model, on questions in HotpotQA's layout."""
    from app.evaluation.retrieval import TOP, load_questions, score_retrieval

    questions = load_questions(path, limit, seed)
    infos = list(map(library_info, libraries)) or list_libraries()
    with progress_display() as report:
        for language in dict.fromkeys(info.language or "en" for info in infos):
            if not ensure_search_models(confirmer(yes), report, language):
                note("The search models are missing, so this scores titles and keywords alone.")
    with open_collection(libraries) as collection, progress_display() as report:
        for library in collection.libraries:
            if library.indexed < 1:
                note(
                    f"{library.name} is {int(library.indexed * 100)}% indexed; see `footnote library index`."
                )
        scores = score_retrieval(collection, questions, report)
    if as_json:
        print_json(asdict(scores))
        return
    click.echo(f"Questions: {scores.count}")
    click.echo(f"All supporting articles in the top {TOP}: {scores.success}%")
    click.echo(f"Supporting articles found: {scores.recall}%")
    click.echo(f"Answer in a passage: {scores.answer_found}%")
    click.echo(f"Median search: {scores.median_seconds * 1000:.0f} ms")
