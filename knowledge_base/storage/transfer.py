"""A library as one file, to carry to another machine: a zip of its database, its shards and its ZIM."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import IO

from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.storage.database import DATABASE, change_facts, connect, erase_stale_words, read_facts
from knowledge_base.storage.renaming import rename
from knowledge_base.storage.shelf import Shelf, source_of
from knowledge_base.storage.zim_files import zim_parts

# The first member. It holds the library's name, and marks the file even when its end is cut off.
_MARKER = "footnote-library"
_FIRST_NAME_AT = 30
_MEMBER = re.compile(rf"{re.escape(DATABASE)}|\d+\.faiss|archive\.zim")
_ARCHIVE = "archive.zim"
_CHUNK_BYTES = 1 << 22
_DETACH_PARTS = "UPDATE parts SET source = 'export ' || id WHERE source != ''"


def is_export(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_FIRST_NAME_AT + len(_MARKER))
    return head.startswith(b"PK") and head.endswith(_MARKER.encode())


def exported_name(path: Path) -> str:
    with _open(path) as archive, archive.open(_MARKER) as marker:
        return marker.read(400).decode(errors="replace")


def export_id(path: Path) -> str:
    """Equal for copies of one export."""
    with _open(path) as archive:
        return str(zlib.crc32(repr([member.CRC for member in archive.infolist()]).encode()))


def unpacked_size(path: Path) -> int:
    with _open(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def export(folder: Path, destination: Path, advance: Callable[[int, int], None]) -> None:
    """The caller holds the library's lock. The file appears whole or not at all."""
    partial = destination.with_name(f"{destination.name}.part")
    with Shelf(folder.parent).scratch(folder.name) as scratch:
        members = _snapshot(folder, scratch)
        copy = _Copier(sum(path.stat().st_size for paths in members.values() for path in paths), advance)
        try:
            with zipfile.ZipFile(partial, "w", compresslevel=1) as archive:
                archive.writestr(_MARKER, folder.name)
                for name, paths in members.items():
                    archive.compression = zipfile.ZIP_DEFLATED if name == DATABASE else zipfile.ZIP_STORED
                    with archive.open(name, "w", force_zip64=True) as member:
                        for path in paths:
                            with path.open("rb") as file:
                                copy(file, member)
            rename(partial, destination)
        finally:
            partial.unlink(missing_ok=True)


def unpack(path: Path, folder: Path, advance: Callable[[int, int], None]) -> None:
    with _open(path) as archive:
        members = [member for member in archive.infolist() if _MEMBER.fullmatch(member.filename)]
        size = sum(member.file_size for member in members)
        if size > shutil.disk_usage(folder).free:
            raise KnowledgeBaseError(
                f"{path.name} needs {size / 1e9:.1f} GB. Free some space, or move the data folder.",
                "move_data",
            )
        copy = _Copier(size, advance)
        try:
            for member in members:
                with archive.open(member) as packed, (folder / member.filename).open("wb") as file:
                    copy(packed, file)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise _damaged(path) from error
    try:
        connection = connect(folder)
    except KnowledgeBaseError as error:
        raise KnowledgeBaseError(
            f"{path.name} is damaged or was made by a newer Footnote. Update Footnote, or export it again."
        ) from error
    with closing(connection):
        connection.execute(_DETACH_PARTS)  # so that no export, however made, points to this machine's files
        source = _ARCHIVE if read_facts(connection).kind == "zim" else str(path)
        change_facts(connection, source=source, export_id=export_id(path))


def _snapshot(folder: Path, scratch: Path) -> dict[str, list[Path]]:
    """Each member with the files that make it up. A split ZIM is its parts joined."""
    with closing(connect(folder)) as connection:
        facts = read_facts(connection)
        shards = [f"{id_}.faiss" for (id_,) in connection.execute("SELECT id FROM shards")]
        connection.execute("VACUUM INTO ?", [str(scratch / DATABASE)])
    with closing(connect(scratch)) as copy:
        # Where the files lay on this machine is nobody else's business.
        copy.execute("PRAGMA secure_delete = ON")
        copy.execute(_DETACH_PARTS)
        copy.execute("UPDATE parts SET mount = '', root = '', is_unreachable = 0")
        for table in ("articles", "documents"):
            copy.execute(f"UPDATE {table} SET url = '' WHERE url LIKE 'file:%'")
        change_facts(copy, source="")
        if facts.kind != "zim":  # whatever the facts say, as the first release kept no note of stale words
            erase_stale_words(copy)
    members = {DATABASE: [scratch / DATABASE]} | {name: [folder / name] for name in shards}
    return members | ({_ARCHIVE: zim_parts(source_of(folder, facts))} if facts.kind == "zim" else {})


class _Copier:
    def __init__(self, total: int, advance: Callable[[int, int], None]) -> None:
        self._done, self._total, self._advance = 0, total, advance

    def __call__(self, source: IO[bytes], destination: IO[bytes]) -> None:
        while chunk := source.read(_CHUNK_BYTES):
            destination.write(chunk)
            self._done += len(chunk)
            self._advance(self._done, self._total)


def _open(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except zipfile.BadZipFile as error:
        raise _damaged(path) from error


def _damaged(path: Path) -> KnowledgeBaseError:
    return KnowledgeBaseError(f"{path.name} is cut short or damaged. Copy or export it again.")
