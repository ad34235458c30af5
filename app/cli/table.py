"""`footnote table`."""

from typing import Any

import click

from app.cli.terminal import json_option, library_option, note, plain, print_json
from app.libraries import open_collection
from app.libraries.tables import Computed, compute_each, document_tables, table_names
from knowledge_base.tables.computing import Figure, remarks
from knowledge_base.tables.model import Table

_MOST_LISTED = 200


@click.command("table")
@click.argument("document")
@click.argument("query", nargs=-1)
@library_option
@json_option
def table_command(document: str, query: tuple[str, ...], libraries: tuple[str, ...], as_json: bool) -> None:
    """Compute over a document's tables, or list them and their columns. No model is loaded.

    DOCUMENT is a title or a file's name. A QUERY reads like: sum Amount by Payee where Date >= 2031-04-01
    """
    with open_collection(libraries) as collection:
        title, tables = document_tables(collection, document)
    named = dict(zip(table_names(title, tables), tables, strict=True))
    if not (text := " ".join(query).strip()):
        _describe(named, as_json)
    elif as_json:
        print_json(_as_json(compute_each(named, text)))
    else:
        for computed in compute_each(named, text):
            _show(computed)


def _describe(tables: dict[str, Table], as_json: bool) -> None:
    described: list[dict[str, Any]] = [
        {
            "table": name,
            "rows": len(table.rows),
            "columns": [
                {"name": one.name, "type": one.kind, "units": sorted(set(one.units) - {""})}
                for one in table.columns
            ],
        }
        for name, table in tables.items()
    ]
    if as_json:
        print_json({"tables": described})
        return
    for entry in described:
        click.secho(plain(f"{entry['table']} ({entry['rows']:,} rows)"), bold=True)
        for column in entry["columns"]:
            click.echo(plain(f"  {column['name']}: {', '.join([column['type'], *column['units'][:6]])}"))


def _as_json(found: list[Computed]) -> dict[str, Any]:
    results = [
        {
            "table": one.name,
            "group": figure.group or None,
            "value": _value(figure),
            "unit": figure.unit,
            "rows": len(figure.rows),
        }
        | ({"listed": list(map(one.table.row_text, figure.rows))} if one.query.verb == "list" else {})
        for one in found
        for figure in one.outcome.figures
    ]
    left_out = [
        {"table": one.name, "row": row + 1, "text": one.table.row_text(row), "reason": reason}
        for one in found
        for row, reason in one.outcome.left_out.items()
    ]
    notes = list(dict.fromkeys(text for one in found for text in one.table.notes))
    return {"results": results, "left_out": left_out, "notes": notes}


def _value(figure: Figure) -> int | float | str:
    value = figure.value
    return value if isinstance(value, str) else int(value) if value == int(value) else float(value)


def _show(computed: Computed) -> None:
    table, query, outcome = computed.table, computed.query, computed.outcome
    click.secho(plain(f"{computed.name}: {query.in_words(table)}"), bold=True)
    for figure in outcome.figures:
        count = "" if query.is_counting else f"  ({len(figure.rows):,} of {len(table.rows):,} rows)"
        click.echo(plain(f"{figure.group}{': ' * bool(figure.group)}{figure.written}{count}"))
        for row in figure.rows[:_MOST_LISTED] if query.verb in ("list", "max", "min") else ():
            click.echo(plain(f"  {table.row_text(row)}"))
        if query.verb == "list" and len(figure.rows) > _MOST_LISTED:
            click.echo(f"  and {len(figure.rows) - _MOST_LISTED:,} more, which --json lists")
    if not outcome.figures:
        click.echo("No row that matches has a figure." if outcome.rows else "No row matches.")
    for remark in remarks(table, outcome):
        note(plain(remark))
