"""The limits on a document, and archives opened within them."""

import io
import zipfile

from knowledge_base.readers.base import Excluded, Postponed, Skipped

MAX_FILE_BYTES = 500_000_000
MAX_TEXT_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_PAGES = 10_000
MAX_NESTING = 5_000
MAX_CELLS = 500_000  # anydoc takes over 2 kB for each, and refuses a sheet of many more
MAX_FIELDS = 5_000_000  # of a CSV file
MAX_MESSAGE_BYTES = 100_000_000
MAX_ATTACHMENTS = 100
MAX_FORWARDS = 5

# Encrypted Office files are OLE containers, as are those in the format before 2007.
OLE = b"\xd0\xcf\x11\xe0"


class Unreadable(Exception):
    """The message is the reason for skipping the file."""

    listed_as: type[Skipped] = Skipped


class Unwanted(Unreadable):
    listed_as = Excluded


class Hindered(Unreadable):
    listed_as = Postponed


class Damaged(Exception):
    """The file is not what its name says, or not all of it."""


class Archive:
    """A ZIP file of which only so much may be unpacked, however small it is."""

    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._unpacked = 0
        self.names = frozenset(self._zip.namelist())

    def size(self, name: str) -> int:
        return self._zip.getinfo(name).file_size

    def read(self, name: str) -> bytes:
        entry = self._zip.getinfo(name)
        if entry.flag_bits & 1:
            raise Unreadable("it is protected by a password")
        self._unpacked += entry.file_size
        check_unpacked(self._unpacked)
        with self._zip.open(entry) as file:
            return file.read(entry.file_size)

    def close(self) -> None:
        self._zip.close()


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise Unreadable(f"its text unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB")


def check_cells(count: int, is_csv: bool = False) -> None:
    if count > (limit := MAX_FIELDS if is_csv else MAX_CELLS):
        remedy = "split it" if is_csv else "save each as CSV"
        raise Unreadable(f"its tables have more than {limit:,} cells; {remedy}")
