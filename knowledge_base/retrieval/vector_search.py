"""Searches a library by meaning, with the embedder that its index was built with."""

from collections.abc import Sequence

from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.neural.embedders import StaticEmbedder
from knowledge_base.neural.network import Floats
from knowledge_base.neural.search_models import SearchModels
from knowledge_base.storage.store import Store
from knowledge_base.storage.vectors import Vectors
from knowledge_base.text.passages import Passage


class VectorSearch:
    def __init__(self, store: Store, models: SearchModels) -> None:
        self._store = store
        self._vectors = Vectors(store)
        self.embedder_name = store.facts.embedder
        embedder = models.embedder(self.embedder_name)
        if embedder is None:
            raise KnowledgeBaseError("A search model is gone. Download it again.", "get_search_models")
        if isinstance(embedder, StaticEmbedder):
            embedder.restore(self._vectors.embedder_fit())
        self._embedder = embedder
        self._latest: tuple[str, Floats] | None = None

    def nearest(self, query: str, limit: int) -> list[Passage]:
        """Best first."""
        ids = self._vectors.nearest(self.embed(query), limit)
        return sorted(self._store.passages(ids), key=lambda passage: ids.index(passage.id or 0))

    def similarities(self, query: str, passages: Sequence[Passage]) -> list[float | None]:
        """None for a passage that has no vector yet."""
        known = self._vectors.similarities(
            self.embed(query), [passage.id for passage in passages if passage.id]
        )
        return [known.get(passage.id or 0) for passage in passages]

    def embed(self, query: str) -> Floats:
        """Keeps the latest result. It uses no database, so another thread may call it ahead of time."""
        if self._latest is None or self._latest[0] != query:
            self._latest = query, self._embedder.embed_query(query)
        return self._latest[1]
