"""Tells a file's format, and hands it to the reader for that format."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from knowledge_base.readers import cloud, documents, enterprise, jsonl, mailbox, mediawiki
from knowledge_base.readers.base import FINISHED, Batch, Excluded, Kind, Part, Postponed, Skipped, SourceInfo
from knowledge_base.readers.documents import keep
from knowledge_base.readers.documents.secrets import holds_private_key
from knowledge_base.readers.errors import UnreadableFile
from knowledge_base.readers.exclusions import BY_NAME
from knowledge_base.readers.folders import MAX_DEPTH
from knowledge_base.readers.passwords import PROTECTED, Passwords
from knowledge_base.readers.streams import head
from knowledge_base.readers.workers import WorkerFailed, Workers

DOCUMENT_SECONDS = 120
SUPPORTED = (
    "documents, spreadsheets, slides, mail, PDFs, scans, web pages, text, "
    "a ZIM file, a MediaWiki XML dump or JSON Lines"
)
# Raise one when its reader would make other text of the same file. A refresh then reads those files again,
# and replaces the documents that come out differently.
READER_EDITIONS: dict[Kind, str] = {"documents": "3", "enterprise": "3", "jsonl": "3", "mediawiki": "3"}
_LARGEST_KEY = 100_000  # bytes
_DUMP_NAME = re.compile(r"\.(?:xml|xml-p\w+|json|jsonl|ndjson|bz2|gz|tgz|tar)$", re.IGNORECASE)
_MEDIAWIKI = re.compile(rb"\s*(?>(?:<\?.*?\?>\s*|<!--.*?-->\s*)*)<mediawiki\b", re.DOTALL)
_RECORD = re.compile(rb'^\s*\{.*?"\s*(?:title|text)\s*"\s*:', re.IGNORECASE | re.MULTILINE)
_DUMP_INDEX = re.compile(rb"(?:\d+:\d+:[^\n]+\n){2}")  # offset:page id:title


def batches(
    part: Part, position: str, is_in_folder: bool, workers: Workers, passwords: Passwords | None = None
) -> Iterator[Batch]:
    if part.is_placeholder:
        raise UnreadableFile(part.path, cloud.ONLY_IN_CLOUD, "")
    kind = kind_of(part, is_in_folder)
    if kind == "jsonl":
        return jsonl.read(part.path, position)
    if kind == "mediawiki":
        return mediawiki.read(part.path, position, workers)
    if kind == "enterprise":
        return enterprise.read(part.path, position, workers)
    if mailbox.is_mailbox(part.path):
        return mailbox.read(part, position, workers, DOCUMENT_SECONDS)
    for password in chain([""], passwords.to_try(part.key) if passwords else ()):
        arguments = (part.path, part.key, part.qualifier, is_in_folder, password)
        try:
            items = workers.call(DOCUMENT_SECONDS, documents.read_document, *arguments)
        except WorkerFailed as error:
            items = [Postponed(part.key, str(error))]
        if items != [Skipped(part.key, PROTECTED)]:
            break
    # Beside an article, a Skipped is a page or an attachment, and the rest of the file counts.
    skipped = [item for item in items if isinstance(item, Skipped)]
    if len(skipped) == len(items):
        first = skipped[0] if skipped else Excluded(part.key, "it has no text")
        remedy = "Check it in its own program, or add another copy."
        if first.reason == PROTECTED:
            remedy = "Add it again, and give its password."
        raise UnreadableFile(part.path, first.reason, remedy, type(first))
    return iter([Batch(tuple(items), FINISHED, part.size)])


def info(path: Path, kind: Kind) -> SourceInfo:
    if kind not in ("mediawiki", "enterprise"):
        return SourceInfo(kind)
    found = mediawiki.info(path) if kind == "mediawiki" else enterprise.info(path)
    return replace(found, language=found.language.partition("-")[0].replace("simple", "en"))


def kind_of(part: Part, is_in_folder: bool) -> Kind:
    """Most documents are known by their extension, and dumps by their content."""
    path, remedy = part.path, f"Give Footnote {SUPPORTED}."
    if part.exclusion:
        raise UnreadableFile(path, part.exclusion, remedy, Excluded)
    try:
        if path.is_dir():
            raise UnreadableFile(path, f"the folder is locked, or more than {MAX_DEPTH} levels deep", remedy)
        # Reading a pipe or a device could block for ever.
        if not path.is_file():
            raise UnreadableFile(path, "it is a broken link, a pipe or a device, not a file", remedy)
        if path.suffix.lower() in documents.SUFFIXES:
            return "documents"
        if part.is_placeholder:
            raise UnreadableFile(path, cloud.ONLY_IN_CLOUD, remedy)
        if mailbox.is_mailbox(path) or keep.is_note(path):
            return "documents"
        if _is_key(part):
            if is_in_folder:
                raise UnreadableFile(path, f"it holds a private key; {BY_NAME}", remedy, Excluded)
            return "documents"
        if path.suffix.lower() in (".heic", ".heif"):
            raise UnreadableFile(path, "HEIC pictures are not read", "Export it as JPEG.")
        if is_in_folder and not _DUMP_NAME.search(path.name):
            is_zim = path.suffix.lower().startswith(".zim")
            reason = "a ZIM file must be added on its own" if is_zim else "its format is not supported"
            raise UnreadableFile(path, reason, remedy)
        if path.suffix.lower() in (".7z", ".xz", ".zst", ".zip", ".rar"):
            raise UnreadableFile(
                path, "only gzip and bzip2 are unpacked", "Unpack it, and add what it holds."
            )
        start = head(path)
    except OSError as error:
        reason = f"it cannot be opened ({error.strerror or error})"
        raise UnreadableFile(path, reason, "Check its permissions.") from error
    return _kind_of_dump(path, start, remedy)


def _is_key(part: Part) -> bool:
    is_named_so = part.path.suffix.lower() in ("", ".pem", ".key", ".ppk", ".asc", ".p8")
    return is_named_so and part.size < _LARGEST_KEY and holds_private_key(part.path.read_text("latin-1"))


def _kind_of_dump(path: Path, start: bytes, remedy: str) -> Kind:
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
    if _DUMP_INDEX.match(start):
        raise UnreadableFile(
            path, "it is only the index of a multistream dump", "Add the dump itself, which needs no index."
        )
    raise UnreadableFile(path, "its format is not supported", remedy)
