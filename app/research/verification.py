"""A claim is a statement like any other: the same check judges it, and the loop looks on meanwhile."""

from dataclasses import replace
from functools import cached_property

from app.agent.runs import Result
from app.agent.task import Observation, Offer, Situation
from app.research.check.claims import LABELS, WORDS, claim_result
from app.research.check.verdict import Finding
from app.research.gathering import Gathering
from app.research.review.examining import Examiner
from grammars.actions import Action, Choice
from grammars.syntax import Move


class Verification(Gathering):
    def endings(self) -> list[Action]:
        return [Action("Finish", Choice(tuple(LABELS)))]

    def offer(self, situation: Situation) -> Offer | Move:
        if not situation.last and (move := self.planned_search()):
            return move
        finding = self._finding()
        if finding.verdict != "unsupported":
            return Move("", "Finish", WORDS[finding.verdict])
        may_look = self.may_look_further() and (finding.support.chances is not None or not self.taken)
        return self.look_further() if may_look and not situation.last else Move("", "Finish", "unknown")

    def conclude(self, move: Move) -> Observation:
        finding = self._finding()
        if WORDS[finding.verdict] == move.argument != "unknown":
            return Observation(f"{LABELS[move.argument]}.", claim_result(finding, self.shelf))
        return Observation("The quotes do not settle the claim.", self.out_of_steps())

    def out_of_steps(self) -> Result:
        unsettled = claim_result(replace(self._finding(), verdict="unsupported"), self.shelf)
        found = super().out_of_steps()
        notes = (*found.notes, *unsettled.notes)
        return replace(found, answer=unsettled.answer, statements=unsettled.statements, notes=notes)

    @cached_property
    def _examiner(self) -> Examiner:
        return Examiner(self.shelf, self.checker, self.model)

    def _finding(self) -> Finding:
        finding = self._examiner.finding(self.understanding.request, self.evidence.excerpts)
        self.evidence.withhold(self.shelf.planted)
        return finding
