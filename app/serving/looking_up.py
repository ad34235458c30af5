"""Searching and reading for a client. They need no language model, and never wait for one."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from app.errors import FootnoteError
from app.libraries import open_collection
from app.serving.exposed import Exposed

if TYPE_CHECKING:
    from knowledge_base.collection import Collection

PART = 20_000  # characters of an article in one reply


class Lookups:
    def __init__(self, exposed: Exposed) -> None:
        self._exposed = exposed
        self._thread = ThreadPoolExecutor(1)  # a collection serves one thread
        self._collections: dict[tuple[str, ...], Collection] = {}
        self._shelf: object = None

    async def search(self, query: str, limit: int, library: str) -> list[dict[str, str]]:
        return await asyncio.wrap_future(self._thread.submit(self._search, query, limit, library))

    async def read(self, title: str, library: str, offset: int) -> dict[str, Any]:
        return await asyncio.wrap_future(self._thread.submit(self._read, title, library, offset))

    def close(self) -> None:
        self._thread.submit(self._close_collections)
        self._thread.shutdown()

    def _search(self, query: str, limit: int, library: str) -> list[dict[str, str]]:
        if not query.strip():
            raise FootnoteError("The query is empty. Give a question, some keywords or a title.")
        hits = self._collection(library).search(query, limit)
        return [{"title": hit.title, "text": hit.text, "library": hit.library} for hit in hits]

    def _read(self, title: str, library: str, offset: int) -> dict[str, Any]:
        collection = self._collection(library)
        if (article := collection.read(title)) is None:
            near = collection.meanings(title) or collection.suggest(title)
            remedy = f"Did you mean: {'; '.join(near)}?" if near else "Look for it with `search`."
            raise FootnoteError(f"No article is titled {title[:200]!r}. {remedy}")
        text, end = article.text, offset + PART
        if offset and offset >= len(text):
            raise FootnoteError(f"The article has only {len(text)} characters. Give a smaller offset.")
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

    def _collection(self, library: str) -> "Collection":
        if (now := self._exposed.state()) != self._shelf:
            self._close_collections()
            self._shelf = now
        if (names := self._exposed.chosen(library)) not in self._collections:
            self._collections[names] = open_collection(names)
        return self._collections[names]

    def _close_collections(self) -> None:
        while self._collections:
            self._collections.popitem()[1].close()
