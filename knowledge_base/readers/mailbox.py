"""An MBOX file, of any size, as an article for each message."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from knowledge_base.readers.base import FINISHED, Batch, Excluded, Item, Part, Skipped
from knowledge_base.readers.documents import MAILBOX, SUFFIXES, read_mailbox_message
from knowledge_base.readers.documents.limits import MAX_MESSAGE_BYTES
from knowledge_base.readers.documents.mail import mime
from knowledge_base.readers.errors import UnreadableFile
from knowledge_base.readers.workers import WorkerFailed, Workers

_BATCH_MESSAGES = 50
# Not every program escapes prose that begins with "From ", so it takes a date, and a header after it.
_START = re.compile(rb"^(?:\xef\xbb\xbf)?From [^\n]{0,500}\n(?=[\w-]{1,80}:)", re.MULTILINE)
_ENVELOPE = re.compile(rb"From \S*+\s*$|\b\d\d?:\d\d(?::\d\d)?(?: \S{1,9}){0,2} \d{4}|\d{4} \d\d:\d\d")
_ESCAPED = re.compile(rb"^>(>*From )", re.MULTILINE)


def is_mailbox(path: Path) -> bool:
    """Apple Mail's and Thunderbird's have no extension. Beside each of Thunderbird's lies an index."""
    if (suffix := path.suffix.lower()) in SUFFIXES:
        return suffix == MAILBOX
    if _has_index(path):
        return True
    if suffix not in ("", ".mbx") or not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_START.match(file.read(1024)))


def read(part: Part, position: str, workers: Workers, seconds: float) -> Iterator[Batch]:
    """A position is the offset of the next message, how many came before it, and how many were discarded."""
    offset, count, discarded = map(int, (position or "0:0:0").split(":"))
    items: list[Item] = []
    for start, end in _messages(part.path, offset):
        count += 1
        key = f"{part.key}, message {count}"
        try:
            found = workers.call(seconds, _read_message, part.path, key, start, end)
        except WorkerFailed as error:
            found = [Skipped(key, str(error))]
        items += found
        discarded += not found
        if count % _BATCH_MESSAGES == 0:
            yield Batch(tuple(items), f"{end}:{count}:{discarded}", end)
            items = []
    if not count:
        # Thunderbird leaves an empty file once every message is deleted.
        listed_as = Excluded if _has_index(part.path) else Skipped
        raise UnreadableFile(part.path, "it holds no messages", "Export the mailbox again.", listed_as)
    if discarded:
        items.append(
            Excluded(f"{part.key}, {discarded:,} of {count:,} messages", "deleted, or marked as spam")
        )
    yield Batch(tuple(items), FINISHED, part.size)


def _has_index(path: Path) -> bool:
    return os.path.exists(f"{path}.msf")  # noqa: PTH110 (Path.exists fails on a name that is too long)


def _messages(path: Path, offset: int) -> Iterator[tuple[int, int]]:
    start, place, envelope = None, offset, b""
    try:
        with path.open("rb") as file:
            file.seek(offset)
            while line := file.readline(1 << 16):
                if envelope and _START.match(envelope + line):
                    if start is not None:
                        yield start, place - len(envelope)
                    start = place
                envelope = line if b"From " in line[:8] and _ENVELOPE.search(line) else b""
                place += len(line)
    except OSError as error:
        reason = f"it cannot be opened ({error.strerror or error})"
        raise UnreadableFile(path, reason, "Check its permissions.") from error
    if start is not None:
        yield start, place


def _read_message(path: Path, key: str, start: int, end: int) -> list[Item]:
    """Nothing for a message that was thrown away."""
    if end - start > MAX_MESSAGE_BYTES:
        return [Skipped(key, f"it is larger than {MAX_MESSAGE_BYTES // 10**6} MB, the limit for a message")]
    with path.open("rb") as file:
        file.seek(start)
        data = _ESCAPED.sub(rb"\1", file.read(end - start))
    return [] if mime.is_discarded(data) else read_mailbox_message(data, path, key)
