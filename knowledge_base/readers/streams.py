"""Large, possibly compressed files as blocks of whole records that can be resumed."""

import bz2
import codecs
import itertools
import tarfile
import zlib
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from knowledge_base.readers.base import FINISHED
from knowledge_base.readers.encoding import encoding_of
from knowledge_base.readers.errors import UnreadableFile, cut_short

BLOCK_BYTES = 1 << 20
MAX_RECORD_BYTES = 64 << 20
_CHUNK_BYTES = 1 << 16
_GZIP, _BZIP2 = b"\x1f\x8b", b"BZh"

# Bytes, and the file offset from which they can be produced again without what came before, if any.
_Chunks = Generator[tuple[bytes, int | None], None, None]


@dataclass(frozen=True)
class Block:
    data: bytes
    records_before: int
    position: str
    done: int
    is_tail: bool = False  # what follows the last delimiter


def head(path: Path, size: int = _CHUNK_BYTES) -> bytes:
    """The start of a file's content."""
    data = b""
    with path.open("rb") as file, closing(_content(file, 0)) as chunks:
        try:
            for chunk, _ in chunks:
                data += chunk
                if len(data) >= size:
                    break
        except EOFError:
            if not data:
                raise cut_short(path) from None
    return data[:size].removeprefix(codecs.BOM_UTF8)


def blocks(path: Path, delimiter: bytes, position: str = "") -> Iterator[Block]:
    """Blocks that end with the delimiter, then the tail.

    A position is a file offset, the bytes of content to pass over from there, and the records so far.
    So a plain file seeks exactly, and a multistream file to the start of the stream.
    """
    offset, skip, records = map(int, (position or "0:0:0").split(":"))
    seek_points = deque([(0, offset)])
    consumed = 0  # bytes of content between the starting offset and the buffer
    buffer = bytearray()

    def take(size: int, is_tail: bool = False) -> Block:
        nonlocal consumed, records
        data, before = bytes(buffer[:size]), records
        del buffer[:size]
        consumed += size
        records += data.count(delimiter)
        while len(seek_points) > 1 and seek_points[1][0] <= consumed:
            seek_points.popleft()
        content_offset, file_offset = seek_points[0]
        if is_tail:
            return Block(data, before, FINISHED, path.stat().st_size, is_tail=True)
        return Block(data, before, f"{file_offset}:{consumed - content_offset}:{records}", file.tell())

    def whole_records() -> int:
        found = buffer.rfind(delimiter)
        return found + len(delimiter) if found >= 0 else 0

    is_cut = False
    with path.open("rb") as file, closing(_content(file, offset)) as chunks:
        try:
            for chunk, seek_point in chunks:
                if seek_point is not None:
                    seek_points.append((consumed + len(buffer), seek_point))
                passed = min(len(chunk), max(0, skip - consumed))
                consumed += passed
                buffer += chunk[passed:]
                if len(buffer) >= BLOCK_BYTES and delimiter in buffer[-len(chunk) - len(delimiter) :]:
                    yield take(whole_records())
                elif len(buffer) > MAX_RECORD_BYTES:
                    reason = f"it has a record of over {MAX_RECORD_BYTES >> 20} MB"
                    raise UnreadableFile(
                        path, reason, "Check that it is the right file, or split the record."
                    )
        except EOFError:
            is_cut = True
        if size := whole_records():
            yield take(size)
        if is_cut:
            raise cut_short(path)
        yield take(len(buffer), is_tail=True)


def _content(file: BinaryIO, offset: int) -> _Chunks:
    """The content, unpacked and with UTF-16 turned into UTF-8. Raises EOFError at a cut or damage."""
    magic = file.read(3)
    file.seek(offset)
    chunks = _decompressed(file, magic) if magic.startswith((_GZIP, _BZIP2)) else _plain(file)
    first = next(chunks, None)
    if first is None:
        return
    if offset == 0 and first[0][257:263] in (b"ustar\0", b"ustar "):
        yield from _tar_members(file)
    elif offset == 0 and (encoding := encoding_of(first[0])).startswith(("utf-16", "utf-32")):
        decoder = codecs.getincrementaldecoder(encoding)(errors="replace")
        for chunk, _ in itertools.chain([first], chunks):
            yield decoder.decode(chunk).encode(), None
    else:
        yield first
        yield from chunks


def _plain(file: BinaryIO) -> _Chunks:
    while chunk := file.read(_CHUNK_BYTES):
        yield chunk, file.tell() - len(chunk)


def _decompressed(file: BinaryIO, magic: bytes) -> _Chunks:
    data = file.read(_CHUNK_BYTES)
    # Some tools pad the end of a file with zeros.
    while data.strip(b"\0"):
        start: int | None = file.tell() - len(data)
        stream = bz2.BZ2Decompressor() if magic == _BZIP2 else zlib.decompressobj(wbits=31)
        while not stream.eof:
            try:
                chunk = stream.decompress(data, _CHUNK_BYTES)
            except (OSError, zlib.error) as error:
                raise EOFError from error
            data = getattr(stream, "unconsumed_tail", b"")
            if chunk:
                yield chunk, start
                start = None
            elif not stream.eof and not data and not (data := file.read(_CHUNK_BYTES)):
                raise EOFError
        data = stream.unused_data or file.read(_CHUNK_BYTES)


def _tar_members(file: BinaryIO) -> _Chunks:
    file.seek(0)
    try:
        with tarfile.open(fileobj=file, mode="r|*") as archive:
            for member in archive:
                is_wanted = member.isfile() and not Path(member.name).name.startswith(".")
                if is_wanted and (content := archive.extractfile(member)):
                    while chunk := content.read(_CHUNK_BYTES):
                        yield chunk, None
                    yield b"\n", None
    except (tarfile.TarError, zlib.error) as error:
        raise EOFError from error
