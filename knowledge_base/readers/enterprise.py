"""Wikimedia Enterprise snapshots: JSON Lines with each article's rendered HTML."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from knowledge_base.articles import Redirect
from knowledge_base.readers import jsonl
from knowledge_base.readers.base import Batch, Item, Skipped, SourceInfo
from knowledge_base.readers.html import article_from_html
from knowledge_base.readers.streams import Block, blocks, head
from knowledge_base.readers.text import tidy
from knowledge_base.readers.workers import WorkerFailed, Workers, in_order

# Fields that come before the HTML, which may be too long to see the end of.
MARKS = re.compile(rb'"(?:article_body|in_language|is_part_of)"\s*:\s*\{')
BLOCK_SECONDS = 120


def info(path: Path) -> SourceInfo:
    """A snapshot states no date of its own, and an article's last edit would mislead."""
    first = jsonl.parse_record(head(path, 8 << 20).lstrip().partition(b"\n")[0])
    language = _text(first, "in_language", "identifier")
    return SourceInfo("enterprise", language, licence=_text(first, "license", 0, "identifier"))


def read(path: Path, position: str, workers: Workers) -> Iterator[Batch]:
    def parse(block: Block) -> Batch:
        try:
            return workers.call(BLOCK_SECONDS, jsonl.parse_block, path, block, _items)
        except WorkerFailed as error:
            last = block.records_before + len(block.data.splitlines())
            name = f"{path.name}, lines {block.records_before + 1} to {last}"
            return Batch((Skipped(name, str(error)),), block.position, block.done)

    return in_order(parse, blocks(path, b"\n", position))


def _items(record: jsonl.Record, name: str) -> list[Item]:
    if _field(record, "namespace", "identifier"):
        return []
    title, html = _text(record, "name"), _field(record, "article_body", "html")
    if not title or not isinstance(html, str):
        return [Skipped(title or name, "it has no name or no HTML")]
    article = replace(article_from_html(html, title), url=_text(record, "url"), revision=_revision(record))
    if not article.sections:
        return [Skipped(title, "it has no text")]
    redirects = record.get("redirects")
    names = [_text(redirect, "name") for redirect in redirects] if isinstance(redirects, list) else []
    return [article, *(Redirect(name, title) for name in names if name)]


def _revision(record: jsonl.Record) -> int:
    """A snapshot may hold several revisions of an article, in any order."""
    number = _field(record, "version", "identifier")
    return number if type(number) is int and 0 < number < 1 << 63 else 0


def _text(value: Any, *keys: str | int) -> str:
    found = _field(value, *keys)
    return tidy(found) if isinstance(found, str) else ""


def _field(value: Any, *keys: str | int) -> Any:
    try:
        for key in keys:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value
