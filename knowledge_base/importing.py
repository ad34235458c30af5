"""Fills a library: first the text, which is searchable at once, then the vectors. Both resume."""

import hashlib
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from knowledge_base.neural.embedders import StaticEmbedder, TransformerEmbedder
from knowledge_base.neural.search_models import STATIC, SearchModels, embedder_for
from knowledge_base.readers import Batch, Part, Source, open_source
from knowledge_base.readers.base import FINISHED
from knowledge_base.readers.errors import UnreadableFile
from knowledge_base.storage.database import Facts, change_facts, erase_stale_words, part_sources
from knowledge_base.storage.inventory import protected_files
from knowledge_base.storage.refresh import Plan, can_resume, holds_all, plan_refresh
from knowledge_base.storage.store import Store
from knowledge_base.storage.vectors import Vectors
from knowledge_base.storage.writer import StoredPart, Writer
from knowledge_base.storage.zim import Zim
from knowledge_base.text import storable
from knowledge_base.text.passages import Passage

# Done and total. It may raise to interrupt the job.
Advance = Callable[[int, int], None]

# The transformer embeds some 50 passages a second. Its better vectors are worth a few minutes for a person's
# own documents, but nobody should wait that long for a dump.
_MOST_TRANSFORMER_PASSAGES = {"documents": 10_000, "": 500}
_MOST_HASHED_BYTES = 500_000_000  # so that a file past its limit is refused quickly
_FITTING_SAMPLE = 8000
_SECONDS_BETWEEN_SHARDS = 3
_ZIM_ENTRIES_BETWEEN_VECTORS = 20_000
_ZIM_READER = "2"
_NOTABLE_PDF_SHARE = 0.01


@dataclass(frozen=True)
class Changes:
    """Counts of files."""

    read: int = 0
    unchanged: int = 0
    dropped: int = 0


def import_text(
    store: Store, source: Source, path: Path, advance: Advance, *, stays_complete: bool = False
) -> Changes:
    """Read what is new or changed in a source, and drop what has been deleted from it.

    Until that is done the library counts as partly imported, unless it `stays_complete`.
    """
    writer = Writer(store)
    parts = {storable(part.key): part for part in source.parts()}
    if old := _moved_from(store, writer, path, parts):
        writer.move_source(old, str(path))
    stored = writer.parts(str(path))
    plan = plan_refresh(parts, stored, is_asked_for=not stays_complete)
    if moved := _moved_and_protected(source, plan, stored):
        for state_before, part in moved:
            writer.move_part(state_before, part)
        stored = writer.parts(str(path))
        plan = plan_refresh(parts, stored, is_asked_for=not stays_complete)
    before = store.facts
    _note_source(store, source, path, is_read=before.is_read and (stays_complete or not plan.waiting))
    writer.note_found(plan.found)
    writer.note_unreachable(plan.unreachable)
    writer.drop_parts([part.id for part in plan.deleted])
    waiting = plan.waiting
    done, total = 0, sum(part.size for part in waiting.values())
    try:
        for key, part in waiting.items():
            state = stored.get(key)
            position = state.position if state and can_resume(state, part) else ""
            keep = _store_document if part.is_document else _store_dump
            for done_of_part in keep(writer, str(path), part, state, source.read(part, position)):
                advance(min(done + done_of_part, total - 1), total)
            done += part.size
        if source.passwords:  # last, so that a long reading can run unattended
            _read_protected(store, writer, source, path, parts)
    except UnreadableFile:
        if source.info.kind == "documents":  # a single file, and nothing of it is left to resume
            change_facts(store.connection, is_read=before.is_read, source=before.source)
        erase_deleted(store)
        raise
    if store.facts.kind == "documents" and (waiting or not before.is_read):
        writer.review_language()
    change_facts(store.connection, is_read=True)
    erase_deleted(store)
    if waiting:
        advance(total, total)
    return Changes(len(waiting), len(plan.found) - len(waiting.keys() & stored.keys()), len(plan.deleted))


def is_in_step(store: Store, path: Path) -> bool:
    """Whether importing a source again would change nothing. It needs no lock."""
    stored = Writer(store).parts(str(path))
    if not path.exists():
        return all(part.is_unreachable for part in stored.values())
    with open_source(path, may_be_empty=True) as source:
        return plan_refresh({storable(part.key): part for part in source.parts()}, stored).is_empty


def note_unreachable(store: Store, path: Path) -> None:
    writer = Writer(store)
    writer.note_unreachable(writer.parts(str(path)).values())


def forget_parts(store: Store, part_ids: Sequence[int]) -> None:
    """Drop files' text, whether or not the files still exist."""
    if not part_ids:
        return
    Writer(store).drop_parts(part_ids)
    remaining = part_sources(store.connection)
    if store.facts.source not in remaining:
        change_facts(store.connection, source=remaining[-1] if remaining else "")
    erase_deleted(store)


def erase_deleted(store: Store) -> None:
    if store.facts.has_stale_words:
        erase_stale_words(store.connection)


def drop_outdated_index(store: Store, zim: Zim) -> None:
    """An earlier reader left out PDFs. A few among Wikipedia's pages are not worth hours of indexing."""
    writer = Writer(store)
    state = writer.parts("").get("")
    if state and state.reader != _ZIM_READER and zim.pdf_count > zim.article_count * _NOTABLE_PDF_SHARE:
        change_facts(store.connection, is_read=False, zim_articles=zim.article_count)
        writer.drop_parts([state.id])


def index_zim(store: Store, zim: Zim, models: SearchModels, advance: Advance) -> None:
    """Store the names and openings of a ZIM's articles, with vectors for them as it goes."""
    writer = Writer(store)
    part = Part("", zim.uuid, zim.entry_count, zim.path, reader=_ZIM_READER)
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


def _store_dump(
    writer: Writer, source: str, part: Part, state: StoredPart | None, batches: Iterable[Batch]
) -> Iterator[int]:
    """Yields the bytes done."""
    rest = iter(batches)
    first = list(islice(rest, 1))
    if first and first[0].failure:
        writer.note_failure(source, part, state, first[0].failure)
        return
    if state and not can_resume(state, part):
        writer.drop_parts([state.id])
        state = None
    state = state or writer.begin_part(source, part)
    for batch in chain(first, rest):
        writer.add_batch(state.id, batch)
        yield batch.done
    writer.finish_part(state.id)


def _store_document(
    writer: Writer, source: str, part: Part, state: StoredPart | None, batches: Iterable[Batch]
) -> Iterator[int]:
    def store(batch: Batch) -> StoredPart | None:
        if batch.failure:
            writer.note_failure(source, part, state, batch.failure)
            return None
        return writer.add_document_batch(source, part, state, batch, file_hash)

    file_hash = _hash_of(part)
    try:
        for batch in chain(batches, [Batch((), FINISHED, part.size)]):
            state = store(batch)
            yield batch.done
            if batch.position == FINISHED:
                return
    except UnreadableFile as error:  # of a file that was added on its own
        if state:
            store(error.last_batch(part))
        raise


def _hash_of(part: Part) -> bytes:
    try:
        # A pipe has no size, and would block.
        if 0 < part.size <= _MOST_HASHED_BYTES and not part.is_placeholder:
            with part.path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
    except OSError:
        pass  # its reader says why
    return b""


def _moved_from(store: Store, writer: Writer, path: Path, parts: dict[str, Part]) -> str | None:
    """The source that this one was. A mere namesake of an unplugged folder must not replace it."""
    known = part_sources(store.connection)
    if storable(str(path)) in known:
        return None
    for old in known:
        if Path(old).name == path.name and not Path(old).exists() and holds_all(parts, writer.parts(old)):
            return old
    return None


def _read_protected(store: Store, writer: Writer, source: Source, path: Path, parts: dict[str, Part]) -> None:
    stored = writer.parts(str(path))
    for holder, key in protected_files(store.connection):
        if holder == storable(str(path)) and key in parts:
            batches = source.read(parts[key], asks=True)
            list(_store_document(writer, str(path), parts[key], stored[key], batches))


def _moved_and_protected(
    source: Source, plan: Plan, stored: dict[str, StoredPart]
) -> list[tuple[StoredPart, Part]]:
    """Any other file that was renamed is dropped and read anew, but that would take the password."""
    gone = {tuple(state.fingerprint.split(":")[:2]): state for state in plan.deleted}
    moved = []
    for key, part in plan.waiting.items():
        size_and_time = tuple(part.fingerprint.split(":")[:2])
        if key not in stored and size_and_time in gone and source.is_protected(part):
            moved.append((gone.pop(size_and_time), part))
    return moved


def _note_source(store: Store, source: Source, path: Path, *, is_read: bool) -> None:
    facts, info = store.facts, source.info
    change_facts(
        store.connection,
        source=str(path),
        kind=facts.kind or info.kind,
        # Stored terms were stemmed in the library's language.
        language=facts.language or info.language,
        date=info.date or facts.date,
        licence=info.licence or facts.licence,
        is_read=is_read,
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
