"""A request for prose: why, how, a summary or a recommendation."""

import re

from app.agent.task import Observation, Offer, Situation
from app.research.assists.base import Research
from app.research.assists.citing import prose_result
from app.research.assists.evidence import Bearing
from app.research.assists.wording import subject_of
from app.research.recall import PROSE
from grammars.actions import Action, Pattern
from grammars.syntax import Move

_THOUGHT_LENGTH = 160
_ABOUT_TASTE = re.compile(r"\b(?:recommend|suggest|should i)\b", re.IGNORECASE)
_A_QUESTION = Pattern(r"[^\s\[\]?\x00-\x1f\x7f][^\[\]?\x00-\x1f\x7f]{8,120}\?")


class OpenRequest(Research):
    kind = "open"
    label = "Request"

    @property
    def query(self) -> str:
        return subject_of(self.reading.question)

    def take_reply(self, reply: str) -> None:
        if _ABOUT_TASTE.search(self.text):
            # A taste is no question, so the reranker cannot say whether an article answers it.
            self.reading.question, self.needs_sources = reply, False
        else:
            super().take_reply(reply)

    def endings(self) -> list[Action]:
        return [Action("Finish", PROSE)] * bool(self.reading.shown) + [self.surrender]

    def offer(self, situation: Situation) -> Offer | Move:
        if not self.asked and not self.searches and not situation.last and _ABOUT_TASTE.search(self.text):
            return self.thinking([Action("Ask", _A_QUESTION)])
        return super().offer(situation)

    def consider(self, situation: Situation, bearing: Bearing) -> Offer | Move:
        if self.traits.tuned:
            return self.thinking(self.actions(situation.last))
        # A model that needs thresholds gives up at random, so it is left that choice only in doubt.
        is_clear = bearing is Bearing.CLEAR or (self.reading.shown and not self.needs_sources)
        if is_clear and self.traits.finish_from is not None:
            # Left to think freely, it writes its whole reply twice.
            return self.thinking(
                self.endings()[:1], f"The article on {self.reading.shown[0].title} ", _THOUGHT_LENGTH
            )
        return self.thinking(self.choices(situation), length=_THOUGHT_LENGTH)

    def conclude(self, move: Move) -> Observation:
        return Observation("Answered.", prose_result(self.reading, move.argument))
