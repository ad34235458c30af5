"""Replies to small talk. The model only picks one, since it may write nothing that it cannot cite."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from app.agent.runs import Result
from app.agent.task import Observation, Prompt, Situation, Task
from app.research.prompts import briefing
from grammars.actions import Action, Choice
from grammars.syntax import Move

if TYPE_CHECKING:
    from knowledge_base.collection import Collection

THANKS = "Glad to help. Ask a question, and I will look for the answer in your libraries."
SMALL_TALK = {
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
CHAT = Action("Chat", Choice(tuple(SMALL_TALK)))


class SmallTalk(Task):
    """One step, so that the user sees how the message was taken, and can change it."""

    max_steps = 1

    def __init__(self, kind: str, collection: "Collection") -> None:
        self.prompt = Prompt(briefing("reply").instructions)
        self._kind, self._collection = kind, collection

    def actions(self, last: bool) -> Sequence[Action]:
        return [CHAT]

    def offer(self, situation: Situation) -> Move:
        return Move("", CHAT.name, self._kind, 1.0)

    def perform(self, move: Move) -> Observation:
        return Observation("Answered.", chat_result(move.argument, self._collection))


def chat_result(kind: str, collection: "Collection") -> Result:
    names = ", ".join(info.name for info in collection.libraries)
    return Result("answered", explanation=SMALL_TALK[kind].format(libraries=names))
