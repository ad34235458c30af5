"""The model reads the conversation, and says what the latest message asks."""

from collections.abc import Sequence

from app.agent.runs import REWORDINGS, TURNS_REMEMBERED, Result, Turn
from app.agent.task import Observation, Offer, Situation, Task
from app.research.chat import CHAT
from app.research.prompts import PROMPTS, load_prompt
from app.research.results import without_marks
from app.research.terms import stems
from grammars.actions import Action, Text, one_line
from grammars.syntax import Move

_LONGEST_SHOWN = 300
_REMARKS = {
    "Rephrase": "Taking the request as: {}",
    "Extend": "Looking for more on: {}",
    "Rework": "Using the last reply's sources for: {}",
    CHAT.name: "Answered.",
}


class FollowUp(Task):
    max_steps = 1
    step_budget = 420

    def __init__(self, text: str, earlier: Sequence[Turn]) -> None:
        self.prompt = load_prompt(PROMPTS, "follow_up")
        self.goal = "\n".join([*map(_exchange, earlier[-TURNS_REMEMBERED:]), f"Last message: {text}"])
        self.intent = ""  # the action, as it is carried out
        self._subject = stems(earlier[-1].question)
        self._request = Text(len(text) + 200)

    def actions(self, last: bool) -> Sequence[Action]:
        return [*(Action(name, self._request) for name in REWORDINGS), CHAT]

    def offer(self, situation: Situation) -> Offer:
        return Offer(self.actions(last=True), thought_length=0)

    def perform(self, move: Move) -> Observation:
        # The last reply's sources are of no use to a request on another subject.
        stays = 2 * len(self._subject & stems(move.argument)) >= len(self._subject)
        # A question asks for something new. A reworking is an order.
        stays &= not (move.action == "Rework" and move.argument.endswith("?"))
        self.intent = move.action if stays or move.action == CHAT.name else "Rephrase"
        return Observation(_REMARKS[self.intent].format(move.argument), Result("answered", move.argument))


def _exchange(turn: Turn) -> str:
    reply = one_line(without_marks(turn.reply))
    reply = reply if turn.answer.casefold() in reply.casefold() else f"{turn.answer}. {reply}"
    return f"User: {one_line(turn.question)[:_LONGEST_SHOWN]}\nReply: {reply[:_LONGEST_SHOWN]}"
