"""Fills a library: first the text, which is searchable at once, then the vectors. Both resume."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from knowledge_base.neural.embedders import StaticEmbedder, TransformerEmbedder
from knowledge_base.neural.search_models import STATIC, SearchModels, embedder_for
from knowledge_base.readers import Part, Source
from knowledge_base.storage.database import Facts, change_facts, part_sources
from knowledge_base.storage.store import Store
from knowledge_base.storage.vectors import Vectors
from knowledge_base.storage.writer import Writer
from knowledge_base.storage.zim import Zim
from knowledge_base.text import storable
from knowledge_base.text.passages import Passage

# Done and total. It may raise to interrupt the job.
Advance = Callable[[int, int], None]

# The transformer embeds some 50 passages a second. Its better vectors are worth a few minutes for a person's
# own documents, but nobody should wait that long for a dump.
_MOST_TRANSFORMER_PASSAGES = {"documents": 10_000, "": 500}
_FILES_FOR_THE_LANGUAGE = 7
_FITTING_SAMPLE = 8000
_SECONDS_BETWEEN_SHARDS = 3
_ZIM_ENTRIES_BETWEEN_VECTORS = 20_000


@dataclass(frozen=True)
class Changes:
    """Counts of files."""

    read: int = 0
    unchanged: int = 0
    dropped: int = 0


def import_text(store: Store, source: Source, path: Path, advance: Advance) -> Changes:
    """Read what is new or changed in a source, and drop what has left it."""
    writer = Writer(store)
    _note_source(store, writer, source, path)
    parts = {storable(part.key): part for part in source.parts()}
    stored = writer.parts(str(path))
    dropped = len(stored.keys() - parts.keys())
    for key in [
        key for key in stored if key not in parts or parts[key].fingerprint != stored[key].fingerprint
    ]:
        writer.drop_part(stored.pop(key).id)
    waiting = {key: part for key, part in parts.items() if key not in stored or not stored[key].is_finished}
    if not store.facts.articles and source.info.kind == "documents" and len(waiting) > 2:
        # One foreign file that sorts first must not set a folder's language for good.
        sample = list(waiting.values())[:: math.ceil(len(waiting) / _FILES_FOR_THE_LANGUAGE)]
        batches = (batch for part in sample for batch in islice(source.read(part), 1))
        writer.expect(item for batch in batches for item in batch.items)
    done, total = 0, sum(part.size for part in waiting.values())
    for key, part in waiting.items():
        state = stored.get(key) or writer.begin_part(str(path), part)
        for batch in source.read(part, state.position):
            writer.add_batch(state.id, batch, part.qualifier)
            advance(min(done + batch.done, total - 1), total)
        writer.finish_part(state.id)
        done += part.size
    change_facts(store.connection, is_read=True)
    if waiting:
        advance(total, total)
    return Changes(len(waiting), len(parts) - len(waiting), dropped)


def index_zim(store: Store, zim: Zim, models: SearchModels, advance: Advance) -> None:
    """Store the names and openings of a ZIM's articles, with vectors for them as it goes."""
    writer = Writer(store)
    part = Part("", zim.uuid, zim.entry_count, zim.path)
    state = writer.parts("").get("") or writer.begin_part("", part)
    done = embedded = int(state.position or 0)
    for batch in zim.batches(done):
        writer.add_batch(state.id, batch)
        done = batch.done
        if done - embedded >= _ZIM_ENTRIES_BETWEEN_VECTORS:
            embedded = done
            embed_passages(store, models, lambda *_: advance(min(done, part.size - 1), part.size))  # noqa: B023
        advance(done, part.size)
    writer.finish_part(state.id)
    change_facts(store.connection, is_read=True)


def embed_passages(store: Store, models: SearchModels, advance: Advance) -> None:
    """Give a vector to each passage that lacks one, if the library's embedder is installed."""
    with closing(Vectors(store)) as vectors:
        if not vectors.is_whole():
            vectors.start_over("", None)
        if store.facts.has_stale_vectors:
            vectors.drop_stale()
        facts = store.facts
        name = _choose_embedder(facts)
        if facts.vectors == facts.passages or (embedder := models.embedder(name)) is None:
            return
        if name != facts.embedder:
            vectors.start_over(
                name, embedder.fit(_sample(store)) if isinstance(embedder, StaticEmbedder) else None
            )
        elif isinstance(embedder, StaticEmbedder):
            embedder.restore(vectors.embedder_fit())
        for done in _embed_rest(store, vectors, embedder):
            advance(done, facts.passages)


def _embed_rest(
    store: Store, vectors: Vectors, embedder: StaticEmbedder | TransformerEmbedder
) -> Iterator[int]:
    """Yields the number of passages done, often enough for a pause to be prompt."""
    step = 2000 if isinstance(embedder, StaticEmbedder) else 16
    last, done, saved = vectors.last_passage_id(), store.facts.vectors, time.monotonic()
    ids: list[int] = []
    waiting = []
    passages = store.passages_after(last, step)
    while passages:
        waiting.append(embedder.embed(list(map(_embedded_text, passages))))
        ids += [passage.id for passage in passages if passage.id]
        done += len(passages)
        passages = store.passages_after(ids[-1], step)
        if not passages or time.monotonic() - saved > _SECONDS_BETWEEN_SHARDS:
            vectors.append(ids, waiting)
            ids, waiting, saved = [], [], time.monotonic()
        yield done


def _note_source(store: Store, writer: Writer, source: Source, path: Path) -> None:
    known = part_sources(store.connection)
    moved = [old for old in known if Path(old).name == path.name and not Path(old).exists()]
    if moved and storable(str(path)) not in known:
        writer.move_source(moved[0], str(path))
    facts, info = store.facts, source.info
    change_facts(
        store.connection,
        source=str(path),
        kind=facts.kind or info.kind,
        # Stored terms were stemmed in the library's language, so that never changes.
        language=facts.language or info.language,
        date=info.date or facts.date,
        licence=info.licence or facts.licence,
        is_read=False,
    )


def _choose_embedder(facts: Facts) -> str:
    most = _MOST_TRANSFORMER_PASSAGES.get(facts.kind, _MOST_TRANSFORMER_PASSAGES[""])
    is_large = max(facts.passages, facts.zim_articles) > most or facts.embedder.endswith(STATIC)
    return embedder_for(facts.language) + (STATIC if is_large else "")


def _sample(store: Store) -> list[str]:
    last = store.last_passage_id()
    stride = max(store.facts.passages // _FITTING_SAMPLE, 1)
    return list(map(_embedded_text, store.passages(range(last, 0, -stride))))


def _embedded_text(passage: Passage) -> str:
    return f"{passage.title}. {passage.heading} {passage.text}"
