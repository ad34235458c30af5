"""A file or folder as a list of parts.

The parsers are imported late, since searching needs this package's types but none of them.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Self

from knowledge_base.articles import Article, Redirect
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.readers.base import FINISHED, Batch, Kind, Part, SourceInfo
from knowledge_base.readers.errors import UnreadableFile
from knowledge_base.readers.passwords import AskPassword, Passwords
from knowledge_base.text.terms import title_key


class NothingToRead(KnowledgeBaseError):
    """A folder without a readable file. For one that was added before, that is a change like any other."""


class Source:
    def __init__(
        self, parts: list[Part], info: SourceInfo, folder: Path | None, ask: AskPassword | None = None
    ) -> None:
        from knowledge_base.readers.workers import Workers

        self.info = info
        self.passwords = Passwords(ask) if ask else None
        self._parts, self._folder = parts, folder
        self._workers = Workers()

    def parts(self) -> list[Part]:
        return list(self._parts)

    def read(self, part: Part, position: str = "", *, asks: bool = False) -> Iterator[Batch]:
        """The part's batches, from its start or from the position of an earlier batch.

        The password of a file in a folder is wanted only with `asks`.
        """
        from knowledge_base.readers import formats

        if position == FINISHED:
            return
        try:
            is_in_folder = self._folder is not None
            passwords = self.passwords if asks or not is_in_folder else None
            for batch in formats.batches(part, position, is_in_folder, self._workers, passwords):
                yield _with_short_titles(batch, part) if part.is_document else batch
        except UnreadableFile as error:
            if self._folder is None:
                raise
            # Skipping would record every remaining file as read.
            if not self._folder.is_dir():
                raise KnowledgeBaseError(
                    f"{self._folder} is gone. Plug its drive in again, then add it again."
                ) from error
            yield error.last_batch(part)

    def is_protected(self, part: Part) -> bool:
        """Whether it is a PDF that needs a password."""
        from knowledge_base.readers.documents import pdf
        from knowledge_base.readers.formats import DOCUMENT_SECONDS
        from knowledge_base.readers.workers import WorkerFailed

        if part.path.suffix.lower() != ".pdf" or not part.size or part.is_placeholder:
            return False
        try:
            return self._workers.call(DOCUMENT_SECONDS, pdf.is_protected, part.path)
        except WorkerFailed:
            return False

    def close(self) -> None:
        """End the worker processes."""
        self._workers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _with_short_titles(batch: Batch, part: Part) -> Batch:
    """A file's name that only repeats the title leaves it, as in "Minutes of 5 May (minutes 5 may)"."""
    ending, items = f" ({part.path.stem})", list(batch.items)
    for at, item in enumerate(batch.items):
        if isinstance(item, Article) and item.title.endswith(ending):
            title = item.title.removesuffix(ending)
            if set(title_key(ending.replace("_", " ")).split()) <= set(title_key(title).split()):
                items[at] = replace(item, title=title)
                items.append(Redirect(item.title, title))
    return replace(batch, items=tuple(items))


def open_source(path: Path, *, may_be_empty: bool = False, ask: AskPassword | None = None) -> Source:
    """Open a dump, a document, or a folder of either. Little is read until `Source.read`.

    Without `ask`, a protected PDF cannot be read.
    """
    from knowledge_base.readers.folders import file_part, folder_parts
    from knowledge_base.readers.formats import READER_EDITIONS, SUPPORTED, info, kind_of

    def of_kind(part: Part, kind: Kind) -> Part:
        return replace(part, reader=READER_EDITIONS[kind], is_document=kind == "documents")

    path = path.absolute()
    if not path.exists():
        raise KnowledgeBaseError(f"{path} does not exist. Check the path, and that its drive is plugged in.")
    if not path.is_dir():
        # Whoever names a file that is only in the cloud wants it fetched.
        part = replace(file_part(path, path.name), is_placeholder=False)
        kind = kind_of(part, False)
        return Source([of_kind(part, kind)], info(path, kind), folder=None, ask=ask)
    parts = folder_parts(path)
    sizes: Counter[Kind] = Counter()
    examples: dict[Kind, Path] = {}
    for number, part in enumerate(parts):
        try:
            kind = kind_of(part, True)
        except UnreadableFile:
            continue
        parts[number] = of_kind(part, kind)
        sizes[kind] += part.size
        examples.setdefault(kind, part.path)
    if not sizes and not may_be_empty:
        raise NothingToRead(f"{path} holds nothing that Footnote can read. Give it {SUPPORTED}.")
    kind = max(sizes, key=sizes.__getitem__, default="documents")
    return Source(parts, info(examples.get(kind, path), kind), folder=path, ask=ask)
