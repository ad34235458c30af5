"""A request for prose: why, how, a summary or a recommendation."""

import re

from app.agent.task import Observation, Offer, Situation
from app.tasks.citing import cited_result
from app.tasks.evidence import Bearing
from app.tasks.research import Research
from app.tasks.wording import subject_of
from grammars.actions import Action, Pattern, Text
from grammars.syntax import Move

REPLY = Text(520)

_THOUGHT_LENGTH = 120
_ABOUT_TASTE = re.compile(r"\b(?:recommend|suggest|should i)\b", re.IGNORECASE)
_A_QUESTION = Pattern(r"[^\s\[\]?\x00-\x1f\x7f][^\[\]?\x00-\x1f\x7f]{8,120}\?")


class OpenRequest(Research):
    kind = "open"
    label = "Request"

    @property
    def query(self) -> str:
        return subject_of(self.reading.question)

    def endings(self) -> list[Action]:
        return [Action("Finish", REPLY)] * bool(self.reading.seen) + [self.surrender]

    def offer(self, situation: Situation) -> Offer | Move:
        if not self.asked and not self.searches and not situation.last and _ABOUT_TASTE.search(self.text):
            return self.thinking([Action("Ask", _A_QUESTION)])
        return super().offer(situation)

    def consider(self, situation: Situation, bearing: Bearing) -> Offer | Move:
        # A model that needs thresholds gives up at random, so it is left that choice only in doubt.
        sure = bearing is Bearing.CLEAR and self.traits.finish_from is not None
        return self.thinking(
            self.endings()[:1] if sure else self.actions(situation.last), length=_THOUGHT_LENGTH
        )

    def conclude(self, move: Move) -> Observation:
        return Observation("Answered.", cited_result(self.reading, None, move.argument))
