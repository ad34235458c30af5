"""A library's FAISS index: immutable, memory-mapped shard files, listed in its database.

A shard counts once its row is committed, and its file is on disk before that, so the two always agree.
Transformer vectors are kept whole. Static ones keep one bit a dimension, 48 bytes a passage.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.neural.network import Floats
from knowledge_base.neural.search_models import STATIC
from knowledge_base.storage import memory
from knowledge_base.storage.database import change_facts
from knowledge_base.storage.store import Store

Ids = NDArray[np.int64]
Rows = NDArray[Any]  # packed bits, or floats

_SHARD_BYTES = 12_000_000  # the last shard is rewritten as it grows, up to this size
_MAPPED_FROM_BYTES = 1_000_000  # a mapped file stays open, and open files are limited
_RESCORED = 8  # times as many neighbours by Hamming distance as are wanted


@dataclass(frozen=True)
class _Shard:
    id: int
    first: int
    last: int
    listed_ids: Ids | None
    index: Any
    mapping: Rows  # the index reads from it in place

    def ids(self, places: Ids) -> Ids:
        return places + self.first if self.listed_ids is None else self.listed_ids[places]

    def place(self, passage_id: int) -> int:
        if self.listed_ids is None:
            return passage_id - self.first
        return int(self.listed_ids.searchsorted(passage_id))

    def content(self) -> tuple[Ids, Rows]:
        return self.ids(np.arange(self.index.ntotal)), self.index.reconstruct_n(0, self.index.ntotal)


class Vectors:
    def __init__(self, store: Store) -> None:
        self._store, self._db = store, store.db
        self._open: dict[int, _Shard] = {}

    def nearest(self, query: Floats, limit: int) -> list[int]:
        # For one query OpenMP's threads would only spin, against the language model's.
        faiss.omp_set_num_threads(1)
        found: list[tuple[float, _Shard, int]] = []
        for shard in self._shards():
            if isinstance(shard.index, faiss.IndexBinary):
                distances, places = shard.index.search(np.packbits(query > 0)[None], limit * _RESCORED)
            else:
                likeness, places = shard.index.search(query[None], limit)
                distances = -likeness
            pairs = zip(distances[0].tolist(), places[0].tolist(), strict=True)
            found += [(distance, shard, place) for distance, place in pairs if place >= 0]
        closest = sorted(found, key=lambda near: near[0])[: limit * _RESCORED]
        scores = _cosines(query, [shard.index.reconstruct(place) for _, shard, place in closest])
        best = sorted(zip(scores, closest, strict=True), key=lambda pair: -pair[0])[:limit]
        return [int(shard.ids(np.array([place]))[0]) for _, (_, shard, place) in best]

    def similarities(self, query: Floats, passage_ids: Sequence[int]) -> dict[int, float]:
        """The cosine to each of the passages that has a vector."""
        rows = {
            id_: shard.index.reconstruct(shard.place(id_))
            for shard in self._shards()
            for id_ in passage_ids
            if shard.first <= id_ <= shard.last
        }
        return dict(zip(rows, _cosines(query, list(rows.values())), strict=True))

    def last_passage_id(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(last_passage), 0) FROM shards").fetchone()[0])

    def append(self, passage_ids: Sequence[int], batches: Sequence[Floats]) -> None:
        ids, vectors = np.array(passage_ids, np.int64), np.concatenate(batches)
        rows: Rows = (
            np.packbits(vectors > 0, axis=1) if self._store.facts.embedder.endswith(STATIC) else vectors
        )
        growing = [shard.id for shard in self._shards()[-1:] if len(shard.mapping) < _SHARD_BYTES]
        for shard_id in growing:
            old_ids, old_rows = self._open[shard_id].content()
            ids, rows = np.concatenate([old_ids, ids]), np.concatenate([old_rows, rows])
        self._replace(growing, ids, rows)

    def drop_stale(self) -> None:
        """Remove the vectors of deleted passages."""
        query = "SELECT id FROM passages WHERE id BETWEEN ? AND ?"
        for shard in self._shards():
            ids, rows = shard.content()
            alive = np.isin(ids, [id_ for (id_,) in self._db.execute(query, [shard.first, shard.last])])
            if not alive.all():
                self._replace([shard.id], ids[alive], rows[alive])
        change_facts(self._db.conn, has_stale_vectors=False)

    def start_over(self, embedder: str, fit: bytes | None) -> None:
        with self._db.atomic():
            self._db.table("shards").delete_where()
            self._db.execute("UPDATE facts SET embedder_fit = ?", [fit])
            change_facts(self._db.conn, embedder=embedder, vectors=0)
        self._sweep()

    def embedder_fit(self) -> bytes:
        return bytes(self._db.execute("SELECT embedder_fit FROM facts").fetchone()[0])

    def is_whole(self) -> bool:
        try:
            self._shards()
        except KnowledgeBaseError:
            return False
        return True

    def close(self) -> None:
        self._open = {}

    def _replace(self, old_shards: list[int], ids: Ids, rows: Rows) -> None:
        with self._db.atomic():
            shards = self._db.table("shards")
            for shard_id in old_shards:
                shards.delete(shard_id)
            if len(ids):
                first, last = int(ids[0]), int(ids[-1])
                listed = None if last - first + 1 == len(ids) else ids.astype("<i8").tobytes()
                row = {"first_passage": first, "last_passage": last, "size": len(ids), "passage_ids": listed}
                self._write(self._path(shards.insert(row).last_rowid or 0), _serialized(rows))
            total = self._db.execute("SELECT coalesce(sum(size), 0) FROM shards").fetchone()[0]
            change_facts(self._db.conn, vectors=total)
        self._sweep()

    def _sweep(self) -> None:
        listed = {self._path(shard.id) for shard in self._shards()}
        if held := memory.held(self._store.folder):
            held.files = {path.name: held.files[path.name] for path in listed}
        for path in set(self._store.folder.glob("*.faiss")) - listed:
            # Windows keeps a file that a search has mapped; a later sweep gets it.
            with suppress(OSError):
                path.unlink()

    def _shards(self, *, may_retry: bool = True) -> list[_Shard]:
        listed = [id_ for (id_,) in self._db.execute("SELECT id FROM shards ORDER BY first_passage")]
        try:
            self._open = {id_: self._open.get(id_) or self._load(id_) for id_ in listed}
        except (FileNotFoundError, LookupError, RuntimeError, ValueError) as error:
            # An import in another process may just have replaced a shard.
            if may_retry:
                return self._shards(may_retry=False)
            name = self._store.folder.name
            raise KnowledgeBaseError(
                f"The vector index of {name} is damaged. Have it rebuilt.", "index_library", name
            ) from error
        return list(self._open.values())

    def _load(self, shard_id: int) -> _Shard:
        query = "SELECT first_passage, last_passage, size, passage_ids FROM shards WHERE id = ?"
        first, last, size, listed = self._db.execute(query, [shard_id]).fetchall()[0]
        # Python opens the file: FAISS cannot open a path with non-ASCII characters on Windows.
        mapping = _content(self._path(shard_id))
        reader = faiss.ZeroCopyIOReader(faiss.swig_ptr(mapping), len(mapping))  # type: ignore[attr-defined, unused-ignore]
        kind = bytes(mapping[:4])
        if kind not in (b"IBxF", b"IxFI"):
            raise ValueError("not a flat index")
        index: Any = (faiss.read_index_binary if kind == b"IBxF" else faiss.read_index)(reader)
        if index.ntotal != size or len(mapping) < size * index.code_size:
            raise ValueError("the file does not match its row")
        return _Shard(shard_id, first, last, np.frombuffer(listed, "<i8") if listed else None, index, mapping)

    def _write(self, path: Path, content: Rows) -> None:
        if held := memory.held(path.parent):
            held.files[path.name] = content.tobytes()
            return
        with path.open("wb") as file:
            file.write(content.data)
            file.flush()
            os.fsync(file.fileno())

    def _path(self, shard_id: int) -> Path:
        return self._store.folder / f"{shard_id}.faiss"


def _content(path: Path) -> Rows:
    if held := memory.held(path.parent):
        return np.frombuffer(held.files[path.name], np.uint8)
    is_small = path.stat().st_size < _MAPPED_FROM_BYTES
    return np.frombuffer(path.read_bytes(), np.uint8) if is_small else np.memmap(path, np.uint8, "r")


def _serialized(rows: Rows) -> Rows:
    is_binary = rows.dtype == np.uint8
    index: Any = faiss.IndexBinaryFlat(rows.shape[1] * 8) if is_binary else faiss.IndexFlatIP(rows.shape[1])
    index.add(rows)
    content: Rows = (faiss.serialize_index_binary if is_binary else faiss.serialize_index)(index)
    return content


def _cosines(query: Floats, rows: list[Rows]) -> list[float]:
    if not rows:
        return []
    matrix = np.array(rows)
    if matrix.dtype == np.uint8:
        # The whole query against the signs. For evenly spread vectors this factor makes it the cosine.
        matrix = (np.unpackbits(matrix, axis=1).astype(np.float32) * 2 - 1) * np.sqrt(np.pi / 2 / len(query))
    return [float(score) for score in (matrix * query).sum(axis=1)]
