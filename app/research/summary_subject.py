"""Tells a request to summarise one of the user's documents from one for an outline of some matter."""

from app.agent.messages import Messages, Model
from app.research.evidence import inert
from app.research.prompts import briefing
from app.research.shelf import Shelf
from knowledge_base.articles import Hit

_OPENING = 160  # characters


def document_meant(request: str, shelf: Shelf, model: Model) -> Hit | None:
    """Never an encyclopedia's article, whose lead is a summary already."""
    best = next(iter(shelf.hits(request, 1, follow_links=False)), None)
    if best is None or not shelf.is_document(best.library):
        return None
    opening = " ".join(one.shown for one in shelf.sentences(best.title, best.library)[:2])[:_OPENING]
    message = f"Document: {inert(best.title)}\nIt begins: {inert(opening)}\nRequest: {request}"
    return best if model.lean(Messages("whole", briefing("whole"), (message,))) > 0 else None
