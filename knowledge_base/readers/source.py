"""A file or folder as a list of parts, each with the reader for its format."""

from collections.abc import Iterator
from pathlib import Path
from typing import Self

from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.readers import jsonl
from knowledge_base.readers.base import Batch, Part, SourceInfo
from knowledge_base.readers.streams import head


class Source:
    def __init__(self, parts: list[Part], info: SourceInfo) -> None:
        self.info = info
        self._parts = parts

    def parts(self) -> list[Part]:
        return list(self._parts)

    def read(self, part: Part, position: str = "") -> Iterator[Batch]:
        """The part's batches, from its start or from the position of an earlier batch."""
        yield from jsonl.read(part.path, position)

    def close(self) -> None:
        """End the worker processes."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_source(path: Path) -> Source:
    if not path.is_file():
        raise KnowledgeBaseError(f"{path} does not exist. Check the path.")
    if not head(path).lstrip().startswith(b"{"):
        raise KnowledgeBaseError(f"{path.name} is not JSON Lines. Check that it is the right file.")
    status = path.stat()
    part = Part(path.name, f"{status.st_size}:{status.st_mtime_ns}", status.st_size, path)
    return Source([part], SourceInfo("jsonl"))
