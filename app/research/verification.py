"""A claim, where the model leads: it says where to look, and the checker weighs what is found."""

from dataclasses import replace

from app.agent.runs import Result
from app.agent.task import Observation, Offer, Situation
from app.research.check.review import review
from app.research.check.verdicts import LABELS, Verdict, verdict_result, weigh_claim, weigh_together
from app.research.draft import parse_draft
from app.research.led import Led
from grammars.actions import Action, Choice
from grammars.syntax import Move


class Verification(Led):
    kind = "claim"
    label = "Claim"

    def offer(self, situation: Situation) -> Offer | Move:
        if (verdict := self._weighed()) and verdict.word != "unknown":
            return Move("", "Finish", verdict.word)
        return super().offer(situation)

    def endings(self, thought: str | None, last: bool) -> list[Action]:
        has_grounds = self.sources.shown and (not thought or parse_draft(thought))
        return [Action("Finish", Choice(tuple(LABELS) if has_grounds else ("unknown",)))]

    def conclude(self, move: Move) -> Observation:
        result = self._result(move) if move.argument != "unknown" else self.out_of_steps()
        is_upheld = result.answer == LABELS[move.argument]
        return Observation(
            f"{result.answer}." if is_upheld else "The quotes do not settle the claim.", result
        )

    def out_of_steps(self) -> Result:
        return replace(super().out_of_steps(), answer=LABELS["unknown"])

    def _weighed(self) -> Verdict | None:
        return weigh_claim(self.text, self.sources.current(self.sources.best_first), self.checker)

    def _result(self, move: Move) -> Result:
        drafted = [(statement, self.cited(statement.numbers)) for statement in parse_draft(move.thought)]
        if (verdict := self._weighed()) is None:
            grounds = review("", "", drafted, self.sources, self.checker).result if drafted else None
            return (
                replace(grounds, answer=LABELS[move.argument], checked=False)
                if grounds
                else self.out_of_steps()
            )
        if verdict.word != move.argument and (cited := [source for _, own in drafted for source in own]):
            verdict = weigh_together(self.text, self.sources.quotable(cited), self.checker)
        return verdict_result(verdict, self.sources) if verdict.word == move.argument else self.out_of_steps()
