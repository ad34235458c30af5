"""Replies to small talk. The model only picks one, since it may write nothing that it cannot cite."""

from typing import TYPE_CHECKING

from app.agent.runs import Result
from grammars.actions import Action, Choice
from grammars.syntax import Move

if TYPE_CHECKING:
    from knowledge_base.collection import Collection

_SURE_OF_THANKS = 0.95
THANKS = "Glad to help. Ask a question, and I will look for the answer in your libraries."
_REPLIES = {
    "greeting": "Hello. Ask a question, and I will look for the answer in your libraries.",
    "thanks": THANKS,
    "abilities": """I answer from your libraries, on this machine, and quote my sources. I can:
- find a fact, or explain something
- give steps, a list or a timeline
- summarise a document, or compare two things
- work out sums, percentages and dates
- check a claim
Your libraries: {libraries}.""",
}
CHAT = Action("Chat", Choice(tuple(_REPLIES)))


def is_no_small_talk(move: Move) -> bool:
    """A model that has found nothing may call a question small talk. It then picks thanks, but unsurely."""
    return (move.action, move.argument) == (CHAT.name, "thanks") and (move.confidence or 1) < _SURE_OF_THANKS


def chat_result(kind: str, collection: "Collection") -> Result:
    names = ", ".join(info.name for info in collection.libraries)
    return Result("answered", explanation=_REPLIES[kind].format(libraries=names))
