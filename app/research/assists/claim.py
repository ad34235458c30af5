"""Checking a claim, with FEVER's three labels."""

import math
from dataclasses import replace

from app.agent.runs import Result
from app.agent.task import Observation, Offer, Situation
from app.research.assists.base import Research
from app.research.assists.citing import cited_result
from app.research.assists.evidence import Bearing
from app.research.check.claims import LABELS, WORDS, claim_result, weigh_claim
from app.research.check.verdict import Finding
from grammars.actions import Action, Choice
from grammars.syntax import Move

VERDICTS = {label: word for word, label in LABELS.items()}
VERDICT = Choice(tuple(LABELS))

_OPENINGS = {
    "true": "The observations confirm that ",
    "false": "The observations contradict this: ",
    "unknown": "The observations do not ",
}
_THOUGHT_LENGTH = 200


class Claim(Research):
    kind = "claim"
    label = "Claim"
    first_reading = 500  # one or two sentences settle a claim
    surrender = Action("Finish", Choice(("unknown",)))

    def endings(self) -> list[Action]:
        return [Action("Finish", VERDICT) if self.reading.shown else self.surrender]

    def consider(self, situation: Situation, bearing: Bearing) -> Offer | Move:
        # The checker judges better than a small model does, and no verdict stands without it.
        if weighed := self._weighed():
            return Move("", "Finish", WORDS[weighed.verdict])
        if self.traits.finish_from is None or not self.reading.shown:
            return self.thinking(self.choices(situation))
        # A small model judges better by the verdicts' probabilities than after a thought, so they come first.
        scores = situation.weigh("Finish", VERDICT.options)
        biased = [score + bias for score, bias in zip(scores, self.traits.verdict_bias, strict=True)]
        verdict = VERDICT.options[biased.index(max(biased))]
        if self.traits.tuned or self.style != "react":
            return Move("", "Finish", verdict, math.exp(scores[biased.index(max(biased))]))
        return self.thinking([Action("Finish", Choice((verdict,)))], _OPENINGS[verdict], _THOUGHT_LENGTH)

    def conclude(self, move: Move) -> Observation:
        result = self.out_of_steps()
        if weighed := self._weighed():
            if WORDS[weighed.verdict] == move.argument != "unknown":
                result = claim_result(weighed, self.reading)
        elif move.argument != "unknown" and (cited := cited_result(self.reading, "", move.thought)).citations:
            result = replace(cited, answer=LABELS[move.argument])
        return Observation(f"{result.answer}.", result)

    def out_of_steps(self) -> Result:
        return replace(super().out_of_steps(), answer=LABELS["unknown"])

    def _weighed(self) -> Finding | None:
        """None where there is no checker."""
        finding = weigh_claim(self.text, self.reading.current(), self.reading, self.reading.checker)
        return finding if finding.support.chances else None
