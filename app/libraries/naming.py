"""Finds the documents that a user names by title or by file, or says why one is not there."""

import os
from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

from app.errors import FootnoteError
from app.libraries.contents import library_contents
from app.libraries.manage import open_collection

if TYPE_CHECKING:
    from knowledge_base.collection import Collection


def titles_for(typed: Sequence[str], libraries: Sequence[str]) -> list[str]:
    with open_collection(libraries) as collection:
        return [_title_for(name, collection) for name in typed]


def _title_for(typed: str, collection: "Collection") -> str:
    if found := collection.locate(typed):
        return found[0]
    path = PurePath(typed)
    for info in collection.libraries:
        if path.name and info.kind == "documents":
            contents = library_contents(info.name, containing=path.name)
            for document in contents.documents:
                if PurePath(document.file).name == path.name:
                    return document.title
            for skipped in contents.skipped:
                if path.name in (PurePath(skipped.name).name, PurePath(skipped.name).stem):
                    raise FootnoteError(
                        f"{skipped.name} could not be read: {skipped.reason.rstrip('.')}. "
                        "Mend or replace the file, and add it again.",
                        "add_library",
                    )
    if found := collection.locate(path.stem):
        return found[0]
    missing = f"There is no document titled “{typed[:200]}”."
    if os.path.isfile(typed):  # noqa: PTH113  (Path raises on a name that is too long)
        raise FootnoteError(f"{missing} That file is in no library yet.", "add_library")
    if similar := ", ".join(f"“{one}”" for one in collection.suggest(typed)):
        raise FootnoteError(f"{missing} Did you mean {similar}?")
    if not any(info.articles for info in collection.libraries):
        raise FootnoteError(f"{missing} The library is empty.", "add_library")
    raise FootnoteError(missing, "list_documents", "NAME")
