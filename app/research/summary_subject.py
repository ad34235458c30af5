"""Tells a request to summarise one of the user's documents from one for an outline of some matter."""

from app.agent.events import finish
from app.agent.messages import Messages, Model
from app.research.evidence import inert
from app.research.prompts import briefing
from app.research.shelf import Shelf
from grammars.actions import Choice
from knowledge_base.articles import Hit

_EXTENT = Choice(("whole", "only"))
_BUDGET = 5  # tokens


def document_meant(request: str, shelf: Shelf, model: Model) -> Hit | None:
    """Never an encyclopedia's article, whose lead is a summary already."""
    best = next(iter(shelf.hits(request, 1, follow_links=False)), None)
    if best is None or not shelf.is_document(best.library):
        return None
    message = f"Document: {inert(best.title)}\nRequest: {request}"
    extent = finish(model.write(Messages("extent", briefing("extent"), (message,)), _EXTENT, _BUDGET))
    return best if extent == "whole" else None
