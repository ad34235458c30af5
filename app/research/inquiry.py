"""A request of any kind: gather until the evidence is enough, write, and have the reply judged."""

from collections.abc import Generator
from dataclasses import replace

from app.agent.events import Event, Writing
from app.agent.runs import Result
from app.agent.task import Observation, Offer, Situation
from app.research.actions import table
from app.research.actions.table_queries import query_grammar
from app.research.check.verdict import Finding
from app.research.deciding import Decision, Judge
from app.research.gathering import Gathering, chance
from app.research.prompts import question
from grammars.actions import Action, Text
from grammars.syntax import Move

# In the model's log-odds. See tests/benchmarks/fit_decision.py.
HOPELESS_BELOW = -2.0
_FOR_A_NO = 2.0  # the model is slow to count a "no" as an answer

_MOST_REPLIES = 3
_COMPUTED_KINDS = ("fact", "figure", "several", "yesno", "choice")
_ENOUGH = "The documents are enough."
_IN_DOUBT = "The documents may not be enough, so the reply must prove itself."


class Inquiry(Gathering):
    _decision = Decision("")  # on the latest reply
    _judged_on: str | None = None  # the evidence as it then stood
    _was_advised = False  # the latest reply was a second one on the same evidence
    _has_corrected = False  # what the request assumes
    _has_tried_a_table = False

    def endings(self) -> list[Action]:
        return [*[Action("Reply", Text(600))] * bool(self.evidence.text), Action("NotFound")]

    def deliberate(self, situation: Situation) -> Generator[Event, None, Offer | Move]:
        if not situation.last and (move := self.planned_search() or self._computation()):
            return move
        may_look = not situation.last and self.may_look_further()
        # This comes first, since a model will give a reason for whatever it is told has happened.
        if self._denial():
            return (yield from self._reply(question("correct")))
        if self._is_ready_to_reply():
            return (yield from self._reply(self._decision.advice))
        # A second look is for a second hop. Where the first has brought no hope, there is none.
        may_look &= not self.refusal and (not self.own_looks() or self._is_hopeful())
        return self.look_further() if may_look else Move("", "NotFound")

    def conclude(self, move: Move) -> Observation:
        if move.action == "NotFound":
            return Observation("Not found.", self.out_of_steps())
        denial = self._denial()
        self._was_advised = self._judged_on == self.evidence.text
        self._judged_on = self.evidence.text
        if denial:
            self._decision, self._has_corrected = Judge(self).on_a_correction(move.argument, denial), True
        else:
            self._decision = Judge(self).decide(move.argument, self._may_calculate())
        return Observation(self._decision.reason, self._decision.result)

    def out_of_steps(self) -> Result:
        return replace(super().out_of_steps(), unconfirmed=self._decision.unconfirmed)

    def ask_for_a_query(self) -> str:
        """Empty where no table is among the best evidence, or the model needs none of them."""
        if not (tables := self.best_tables()):
            return ""
        self._has_tried_a_table = True
        described = "\n".join(table.described(self.evidence, *pair) for pair in tables.items())
        return self.interview.table_query(described, query_grammar(tables, self.all_given()))

    def _is_ready_to_reply(self) -> bool:
        return self._has_something_new() and self._is_hopeful()

    def _denial(self) -> Finding | None:
        return Judge(self).denial() if self.evidence.text and not self._has_corrected else None

    def _has_something_new(self) -> bool:
        """Asked again about the same evidence, a model only repeats itself."""
        if not self.evidence.text or self.refusal or len(self.arguments("Reply")) >= _MOST_REPLIES:
            return False
        return self.evidence.text != self._judged_on or bool(self._decision.advice and not self._was_advised)

    def _is_hopeful(self) -> bool:
        least = HOPELESS_BELOW - _FOR_A_NO * (self.understanding.kind == "yesno")
        return bool(self.evidence.text) and self.interview.enough() >= least

    def _reply(self, advice: str) -> Generator[Event, None, Move]:
        enough = self.interview.enough()
        thought = self._thinking(_ENOUGH if enough > 0 else _IN_DOUBT)
        writing = self.interview.reply(advice)
        while True:
            try:
                yield Writing(thought, "", next(writing))
            except StopIteration as end:
                return Move(thought, "Reply", end.value, chance(enough))

    def _may_calculate(self) -> bool:
        is_untried = self.style != "retrieve" and not self.arguments("Calculate")
        has_steps = len(self.taken) + 2 <= self.step_limit
        is_a_rule = self.understanding.is_own_case and self.understanding.kind == "yesno"
        return is_untried and has_steps and not is_a_rule and self.understanding.kind in _COMPUTED_KINDS

    def _computation(self) -> Move | None:
        """A query where the answer may lie in a table's rows, or the sum behind a figure with no source."""
        if self.style == "retrieve":
            return None
        if not self._has_tried_a_table and not self.arguments("Table") and (query := self.ask_for_a_query()):
            return Move(self._thinking("This needs every row of the table."), "Table", query, 1.0)
        if (move := self._decision.calculation) and self.taken[-1].action == "Reply":
            return replace(move, thought=self._thinking(move.thought))
        return None

    def _thinking(self, thought: str) -> str:
        return "" if self.style == "act" else thought
