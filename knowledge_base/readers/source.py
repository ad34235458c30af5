"""A file or folder as a list of parts, each with the reader for its format."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.readers import documents, enterprise, jsonl, mediawiki
from knowledge_base.readers.base import FINISHED, Batch, Item, Kind, Part, Skipped, SourceInfo
from knowledge_base.readers.errors import UnreadableFile
from knowledge_base.readers.folders import MAX_DEPTH, file_part, folder_parts
from knowledge_base.readers.streams import head
from knowledge_base.readers.workers import WorkerFailed, Workers

DOCUMENT_SECONDS = 120
_FORMATS = "a ZIM file, a MediaWiki XML dump, JSON Lines, or text, Markdown, HTML, PDF, DOCX or EPUB files"
_DUMP_NAME = re.compile(r"\.(?:xml|xml-p\w+|json|jsonl|ndjson|bz2|gz|tgz|tar)$", re.IGNORECASE)
_MEDIAWIKI = re.compile(rb"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*)*+<mediawiki\b", re.DOTALL)
_RECORD = re.compile(rb'^\s*\{.*?"\s*(?:title|text)\s*"\s*:', re.IGNORECASE | re.MULTILINE)


class Source:
    def __init__(self, parts: list[Part], info: SourceInfo, folder: Path | None) -> None:
        self.info = info
        self._parts, self._folder = parts, folder
        self._is_folder = folder is not None
        self._workers = Workers()

    def parts(self) -> list[Part]:
        return list(self._parts)

    def read(self, part: Part, position: str = "") -> Iterator[Batch]:
        """The part's batches, from its start or from the position of an earlier batch."""
        if position == FINISHED:
            return
        try:
            yield from self._batches(part, position)
        except UnreadableFile as error:
            if self._folder is None:
                raise
            # Skipping would record every remaining file as read.
            if not self._folder.is_dir():
                raise KnowledgeBaseError(
                    f"{self._folder} is gone. Plug its drive in again, then add it again."
                ) from error
            yield Batch((Skipped(part.key, error.reason),), FINISHED, part.size)

    def close(self) -> None:
        """End the worker processes."""
        self._workers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _batches(self, part: Part, position: str) -> Iterator[Batch]:
        kind = _kind(part.path, self._is_folder)
        if kind == "jsonl":
            return jsonl.read(part.path, position)
        if kind == "mediawiki":
            return mediawiki.read(part.path, position, self._workers)
        if kind == "enterprise":
            return enterprise.read(part.path, position, self._workers)
        return iter([Batch(tuple(self._document(part)), FINISHED, part.size)])

    def _document(self, part: Part) -> list[Item]:
        arguments = (part.path, part.key, part.qualifier, self._is_folder)
        try:
            items = self._workers.call(DOCUMENT_SECONDS, documents.read_document, *arguments)
        except WorkerFailed as error:
            items = [Skipped(part.key, str(error))]
        if isinstance(items[0], Skipped):
            raise UnreadableFile(
                part.path, items[0].reason, "Open it in its own program and save a new copy."
            )
        return items


def open_source(path: Path) -> Source:
    """Open a dump, a document, or a folder of either. Little is read until `Source.read`."""
    path = path.absolute()
    if not path.exists():
        raise KnowledgeBaseError(f"{path} does not exist. Check the path, and that its drive is plugged in.")
    if not path.is_dir():
        return Source([file_part(path, path.name)], _info(path, _kind(path, False)), folder=None)
    parts = folder_parts(path)
    sizes: Counter[Kind] = Counter()
    examples: dict[Kind, Path] = {}
    for part in parts:
        try:
            kind = _kind(part.path, True)
        except UnreadableFile:
            continue
        sizes[kind] += part.size
        examples.setdefault(kind, part.path)
    if not sizes:
        raise KnowledgeBaseError(f"{path} holds nothing that Footnote can read. Give it {_FORMATS}.")
    kind = max(sizes, key=sizes.__getitem__)
    return Source(parts, _info(examples[kind], kind), folder=path)


def _info(path: Path, kind: Kind) -> SourceInfo:
    if kind == "mediawiki":
        return mediawiki.info(path)
    return enterprise.info(path) if kind == "enterprise" else SourceInfo(kind)


def _kind(path: Path, is_in_folder: bool) -> Kind:
    """Documents are known by their extension, and dumps by their content."""
    remedy = f"Give Footnote {_FORMATS}."
    try:
        if path.is_dir():
            raise UnreadableFile(path, f"the folder is locked, or more than {MAX_DEPTH} levels deep", remedy)
        # Reading a pipe or a device could block for ever.
        if not path.is_file():
            raise UnreadableFile(path, "it is a broken link, a pipe or a device, not a file", remedy)
        if path.suffix.lower() in documents.SUFFIXES:
            return "documents"
        if is_in_folder and not _DUMP_NAME.search(path.name):
            is_zim = path.suffix.lower().startswith(".zim")
            reason = "a ZIM file must be added on its own" if is_zim else "its format is not supported"
            raise UnreadableFile(path, reason, remedy)
        start = head(path)
    except OSError as error:
        reason = f"it cannot be opened ({error.strerror or error})"
        raise UnreadableFile(path, reason, "Check its permissions.") from error
    if not start.strip():
        raise UnreadableFile(path, "it is empty", "Download or copy it again.")
    if _MEDIAWIKI.match(start):
        return "mediawiki"
    if start.lstrip().startswith(b"{") and enterprise.MARKS.search(start.lstrip().partition(b"\n")[0]):
        return "enterprise"
    if start.lstrip().startswith(b"[") or re.match(rb"\s*\{\s*\n", start):
        raise UnreadableFile(
            path, "it is not JSON Lines", 'Write one {"title": ..., "text": ...} object a line.'
        )
    if _RECORD.search(start):
        return "jsonl"
    if start.lstrip().startswith(b"{"):
        raise UnreadableFile(path, 'its records have no "title" and "text"', "Give each line both fields.")
    raise UnreadableFile(path, "its format is not supported", remedy)
