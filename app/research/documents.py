"""Finds the documents to which a user confines a request."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

from app.errors import FootnoteError

if TYPE_CHECKING:
    from knowledge_base.collection import Collection


def exact_titles(collection: "Collection", typed: Sequence[str]) -> list[str]:
    """A file's name will do for its title."""
    titles = []
    for title in typed:
        if not (article := collection.read(title) or collection.read(PurePath(title).stem)):
            missing = f"There is no document titled “{title}”."
            if similar := ", ".join(f"“{one}”" for one in collection.suggest(title)):
                raise FootnoteError(f"{missing} Did you mean {similar}?")
            raise FootnoteError(missing, "list_documents", "NAME")
        titles.append(article.title)
    return titles
