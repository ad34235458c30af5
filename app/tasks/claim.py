"""Checking a claim, with FEVER's three labels."""

from dataclasses import replace

from app.agent.runs import Result
from app.agent.task import Observation, Offer, Situation
from app.tasks.citing import cited_result
from app.tasks.evidence import Bearing
from app.tasks.research import Research
from grammars.actions import Action, Choice
from grammars.syntax import Move

# Small models tell plain words apart far better than they do the labels.
LABELS = {"true": "SUPPORTS", "false": "REFUTES", "unknown": "NOT ENOUGH INFO"}
VERDICT = Choice(tuple(LABELS))


class Claim(Research):
    kind = "claim"
    label = "Claim"
    surrender = Action("Finish", Choice(("unknown",)))

    def endings(self) -> list[Action]:
        return [Action("Finish", VERDICT) if self.reading.seen else self.surrender]

    def consider(self, situation: Situation, bearing: Bearing) -> Offer | Move:
        return self.thinking(self.choices(situation))

    def conclude(self, move: Move) -> Observation:
        result = self.out_of_steps()
        if move.argument != "unknown" and (cited := cited_result(self.reading, None, move.thought)).citations:
            result = replace(cited, answer=LABELS[move.argument])
        return Observation(f"{result.answer}.", result)

    def out_of_steps(self) -> Result:
        return replace(super().out_of_steps(), answer=LABELS["unknown"])
