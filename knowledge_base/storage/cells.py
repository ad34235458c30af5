"""An article's tables in the database. Each is one value, since every query reads whole columns."""

import json
import sqlite3
import zlib
from dataclasses import fields
from typing import Any

from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.tables.model import Column, Doubt, Table


def packed(table: Table) -> bytes:
    def members(record: Any) -> dict[str, Any]:
        return {field.name: getattr(record, field.name) for field in fields(record)}

    text = json.dumps(table, default=members, ensure_ascii=False, separators=(",", ":"))
    return zlib.compress(text.encode(errors="replace"), 1)


def stored_tables(connection: sqlite3.Connection, article_id: int) -> tuple[Table, ...]:
    rows = connection.execute("SELECT cells FROM tables WHERE article = ? ORDER BY rowid", [article_id])
    try:
        return tuple(_table(json.loads(zlib.decompress(cells))) for (cells,) in rows)
    except (zlib.error, ValueError, KeyError, TypeError) as error:
        raise KnowledgeBaseError(
            "A stored table is damaged. Remove its library, then add it again."
        ) from error


def _table(data: dict[str, Any]) -> Table:
    doubts = [
        Doubt(**doubt | {"column": doubt["column"] and _column(doubt["column"])}) for doubt in data["doubts"]
    ]
    columns = list(map(_column, data["columns"]))
    return Table(data["caption"], columns, data["lines"], _by_row(data["asides"]), doubts, data["notes"])


def _column(data: dict[str, Any]) -> Column:
    data["merged"] = _by_row(data["merged"])
    return Column(**data)


def _by_row(data: dict[str, Any]) -> dict[int, Any]:
    return {int(row): value for row, value in data.items()}
