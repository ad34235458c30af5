"""An MBOX file, of any size, as an article for each message."""

import re
from collections.abc import Iterator
from pathlib import Path

from knowledge_base.readers.base import FINISHED, Batch, Item, Part, Skipped
from knowledge_base.readers.documents import read_mailbox_message
from knowledge_base.readers.documents.limits import MAX_MESSAGE_BYTES
from knowledge_base.readers.errors import UnreadableFile
from knowledge_base.readers.workers import WorkerFailed, Workers

_BATCH_MESSAGES = 50
# Not every program escapes prose that begins with "From ", so it takes a date, and a header after it.
_START = re.compile(rb"^(?:\xef\xbb\xbf)?From [^\n]{0,500}\n(?=[\w-]{1,80}:)", re.MULTILINE)
_ENVELOPE = re.compile(rb"From \S*+\s*$|\b\d\d?:\d\d(?::\d\d)?(?: \S{1,9}){0,2} \d{4}|\d{4} \d\d:\d\d")
_ESCAPED = re.compile(rb"^>(>*From )", re.MULTILINE)


def read(part: Part, position: str, workers: Workers, seconds: float) -> Iterator[Batch]:
    """A position is the offset of the next message, and how many came before it."""
    offset, count = map(int, (position or "0:0").split(":"))
    items: list[Item] = []
    for start, end in _messages(part.path, offset):
        count += 1
        key = f"{part.key}, message {count}"
        try:
            items += workers.call(seconds, _read_message, part.path, key, start, end)
        except WorkerFailed as error:
            items.append(Skipped(key, str(error)))
        if count % _BATCH_MESSAGES == 0:
            yield Batch(tuple(items), f"{end}:{count}", end)
            items = []
    if not count:
        raise UnreadableFile(part.path, "it holds no messages", "Export the mailbox again.")
    yield Batch(tuple(items), FINISHED, part.size)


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
    if end - start > MAX_MESSAGE_BYTES:
        return [Skipped(key, f"it is larger than {MAX_MESSAGE_BYTES // 10**6} MB, the limit for a message")]
    with path.open("rb") as file:
        file.seek(start)
        return read_mailbox_message(_ESCAPED.sub(rb"\1", file.read(end - start)), path, key)
