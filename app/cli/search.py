"""`footnote search` and `footnote read`."""

import click

from app.cli.terminal import json_option, library_option, note, note_unavailable, plain, print_json
from app.errors import FootnoteError
from app.libraries import list_libraries, missing_search_models, open_collection
from app.remedies import quoted


@click.command("search")
@click.argument("query")
@click.option("--limit", type=click.IntRange(1, 1000), default=5, metavar="K", help="Show K documents (5).")
@library_option
@json_option
def search_command(query: str, limit: int, libraries: tuple[str, ...], as_json: bool) -> None:
    """Find the passages that best match a query, one for each document."""
    if not query.strip():
        raise FootnoteError("The query is empty. Give a question, some keywords or a title.")
    with open_collection(libraries) as collection:
        hits = collection.search(query, limit)
        searched = collection.libraries
    if not libraries:
        note_unavailable(list_libraries())
    for library in searched:
        if not library.indexed or missing_search_models(library.language or "en"):
            note(
                f"{library.name} was searched by titles and keywords alone. "
                f"To search by meaning too: footnote library index {quoted(library.name)}"
            )
    if as_json:
        print_json([{"title": hit.title, "text": hit.text, "library": hit.library} for hit in hits])
    elif not hits:
        click.echo("Nothing matches. Try other words, or add a library with `footnote library add`.")
    else:
        for number, hit in enumerate(hits, 1):
            where = f"  [{hit.library}]" if len(searched) > 1 else ""
            click.echo(click.style(f"{number}. {plain(hit.title)}", bold=True) + where)
            click.echo(plain(hit.text) + "\n")


@click.command("read")
@click.argument("title")
@library_option
@json_option
def read_command(title: str, libraries: tuple[str, ...], as_json: bool) -> None:
    """Print a document."""
    with open_collection(libraries) as collection:
        if (article := collection.read(title)) is None:
            near = collection.meanings(title) or collection.suggest(title)
            remedy = f"Did you mean: {'; '.join(near)}?" if near else "Look for it with `footnote search`."
            raise FootnoteError(plain(f"No document is titled {title[:200]!r}. {remedy}"))
        # A quote may come from any library's article of this title, so all are shown.
        versions = [collection.read(article.title, library.name) for library in collection.libraries]
    texts = [article.text] + [other.text for other in versions if other and other.title == article.title]
    text = "\n\n".join(dict.fromkeys(texts))
    is_ocr = any(section.is_ocr for section in article.sections)
    if as_json:
        facts = {"date": article.date, "folder": article.folder, "is_ocr": is_ocr}
        print_json({"title": article.title, "text": text, "library": article.library, **facts})
    else:
        click.secho(plain(article.title), bold=True)
        click.echo("\n" + plain(text))
        if is_ocr:
            note("Some or all of this was read from a picture by OCR, so single characters may be wrong.")
