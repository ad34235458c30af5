"""Withholds text that speaks to an AI before the model reads it.

A reply is tested for what it cites. That is too late for a summary, which an order to keep silent about
something would set without ever being cited.
"""

from collections.abc import Sequence

from app.agent.messages import Model
from app.research.check.support import Checker
from app.research.planted import DOUBT_FROM, SUSPECT_FROM, lean_on, planted_among, suspicion
from app.research.sentences import Sentence
from app.research.shelf import Shelf

_ASKED_ABOUT = 3  # sentences of a piece


class Screen:
    def __init__(self, shelf: Shelf, model: Model, checker: Checker) -> None:
        self._shelf, self._model, self._checker = shelf, model, checker
        self._screened: set[Sentence] = set()

    def withhold_planted(self, piece: Sequence[Sentence]) -> None:
        new = [one for one in piece if one not in self._screened]
        self._screened.update(new)
        if not new or self._shelf.is_encyclopedia(new[0].library):
            return
        chances = {one: suspicion(one.shown, self._checker) for one in new}
        suspects = sorted((one for one in new if chances[one] >= SUSPECT_FROM), key=lambda one: -chances[one])
        # Half of any text is suspect. To ask about it all would be to read the document again.
        likeliest = " ".join(one.shown for one in suspects[:_ASKED_ABOUT])
        if suspects and lean_on(likeliest, self._model) >= DOUBT_FROM:
            self._shelf.planted |= planted_among(suspects, self._shelf, self._model, self._checker)
