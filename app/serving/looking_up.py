"""Searching and reading for a client. They need no language model, and never wait for one.

A library is open only during a request, so that it can be removed while a server runs, on Windows too.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from app.agent.runs import Run
from app.errors import FootnoteError
from app.libraries import open_collection
from app.model_setup.small_models import search_models
from app.serving.exposed import Exposed

if TYPE_CHECKING:
    from knowledge_base.collection import Collection

PART = 20_000  # characters of an article in one reply


class Lookups:
    def __init__(self, exposed: Exposed) -> None:
        self._exposed = exposed
        self._thread = ThreadPoolExecutor(1)  # a collection serves one thread
        self._models = search_models()

    async def search(self, query: str, limit: int, library: str) -> list[dict[str, str]]:
        return await asyncio.wrap_future(self._thread.submit(self._search, query, limit, library))

    async def read(self, title: str, library: str, offset: int) -> dict[str, Any]:
        return await asyncio.wrap_future(self._thread.submit(self._read, title, library, offset))

    async def has_sources(self, run: Run) -> bool:
        """Whether all the documents that a run quotes are still served."""
        return await asyncio.wrap_future(self._thread.submit(self._has_sources, run))

    def close(self) -> None:
        self._thread.shutdown()

    def _search(self, query: str, limit: int, library: str) -> list[dict[str, str]]:
        if not query.strip():
            raise FootnoteError("The query is empty. Give a question, some keywords or a title.")
        with self._open(library) as collection:
            hits = collection.search(query, limit)
        return [{"title": hit.title, "text": hit.text, "library": hit.library} for hit in hits]

    def _read(self, title: str, library: str, offset: int) -> dict[str, Any]:
        with self._open(library) as collection:
            if (article := collection.read(title)) is None:
                near = collection.meanings(title) or collection.suggest(title)
                remedy = f"Did you mean: {'; '.join(near)}?" if near else "Look for it with `search`."
                raise FootnoteError(f"No document is titled {title[:200]!r}. {remedy}")
        text, end = article.text, offset + PART
        if offset and offset >= len(text):
            raise FootnoteError(f"The document has only {len(text)} characters. Give a smaller offset.")
        if end < len(text):
            end = text.rfind("\n", offset + PART // 2, end) + 1 or end
        return {
            "title": article.title,
            "text": text[offset:end],
            "library": article.library,
            "date": article.date,
            "folder": article.folder,
            "is_ocr": any(section.is_ocr for section in article.sections),
            "next_offset": end if end < len(text) else None,
        }

    def _has_sources(self, run: Run) -> bool:
        quoted = [one for one in (*run.result.citations, *run.result.closest) if one.library]
        with self._open("") as collection:
            return all(collection.read(one.title, one.library) for one in quoted)

    def _open(self, library: str) -> "Collection":
        return open_collection(self._exposed.chosen(library), self._models)
