"""A library that is never written to disk, for the files of a private conversation.

It passes between processes as an Image. The process that holds one opens it by FOLDER, like any other.
"""

import sqlite3
import uuid
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

NAME = "(this conversation)"  # no library on disk can have this name
FOLDER = Path("\N{EMPTY SET}", NAME)


@dataclass(frozen=True)
class Image:
    database: bytes = field(repr=False)
    files: dict[str, bytes] = field(repr=False)
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


class Held:
    def __init__(self, image: Image | None) -> None:
        self.id = image.id if image else ""
        self.files = dict(image.files) if image else {}
        self._address = f"file:/{uuid.uuid4().hex}?vfs=memdb"
        self._keeper = self.connect()  # the database lasts as long as a connection to it
        if image:
            with closing(sqlite3.connect(":memory:")) as loaded:
                loaded.deserialize(image.database)
                loaded.backup(self._keeper)

    def connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._address, uri=True, isolation_level=None, check_same_thread=False)
        connection.execute("PRAGMA temp_store = MEMORY")
        return connection

    def image(self) -> Image:
        return Image(self._keeper.serialize(), dict(self.files))

    def close(self) -> None:
        self._keeper.close()


_held: Held | None = None


def hold(image: Image | None) -> Held:
    """Hold the image, or a blank database, in place of what this process held before."""
    global _held
    if _held is None or image is None or _held.id != image.id:
        release()
        _held = Held(image)
    return _held


def release() -> None:
    global _held
    if _held:
        _held.close()
    _held = None


def held(folder: Path = FOLDER) -> Held | None:
    return _held if folder == FOLDER else None
