"""The limits on a document, and archives opened within them."""

import io
import re
import zipfile

MAX_FILE_BYTES = 500_000_000
MAX_TEXT_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_PAGES = 10_000
MAX_NESTING = 5_000
MAX_CELLS = 2_000_000

# Encrypted Office files are OLE containers, as are those in the format before 2007.
_OLE = b"\xd0\xcf\x11\xe0"
_CONTAINER_TAG = re.compile(r"<(/?)(?:div|span|table|ul|ol|blockquote|section)(?=[\s>])", re.IGNORECASE)


class Unreadable(Exception):
    """The message is the reason for skipping the file."""


class Archive:
    """A ZIP file of which only so much may be unpacked, however small it is."""

    def __init__(self, data: bytes) -> None:
        if data.startswith(_OLE):
            raise Unreadable("it is protected by a password, or in Word's format from before 2007")
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._left = MAX_UNPACKED_BYTES
        self.names = frozenset(self._zip.namelist())

    def read(self, name: str) -> bytes:
        entry = self._zip.getinfo(name)
        if entry.flag_bits & 1:
            raise Unreadable("it is protected by a password")
        self._left -= entry.file_size
        if self._left < 0:
            raise Unreadable(f"its text unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB")
        with self._zip.open(entry) as file:
            return file.read(entry.file_size)

    def close(self) -> None:
        self._zip.close()


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise Unreadable(f"its tables have more than {MAX_CELLS:,} cells")


def check_nesting(html: str) -> None:
    """Parsing HTML takes time that grows with the square of its depth."""
    depth = 0
    for tag in _CONTAINER_TAG.finditer(html):
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        if depth > MAX_NESTING:
            raise Unreadable(f"its elements are nested more than {MAX_NESTING:,} deep")
