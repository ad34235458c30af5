"""What requests and claims share where the model leads: it drafts, and then picks a tool or an ending."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from app.agent.registry import Resources
from app.agent.runs import Request, Result, Step
from app.agent.task import Attempt, Observation, Offer, Situation, Task
from app.research.actions.calculator import (
    CalculationError,
    calculate,
    free_calculation_grammar,
    is_made_up,
    with_full_dates,
)
from app.research.actions.table_queries import query_grammar
from app.research.check.checking import Checker
from app.research.draft import NO_DOCUMENT, draft_form, in_currency_of, parse_draft
from app.research.prompts import load_prompt
from app.research.results import not_found
from app.research.selection import Sentence
from app.research.sources import Sources
from app.research.terms import numbers, plain_title, stems
from grammars.actions import Action, Choice, Pattern, Text, one_line
from grammars.syntax import Move

PROMPTS = Path(__file__).with_name("prompts.toml")

LOOKING = "I need to find "

_QUERY = r"[^\s?\[\]\x00-\x1f][^?\[\]\x00-\x1f]{0,110}\??"  # one question, and nothing after it
_MOST_PLACES = 60
_MOST_FRUITLESS = 2


class Led(Task):
    kind: str  # names the prompt
    label: str  # what the prompt calls the user's text
    step_budget = 420

    def __init__(self, text: str, request: Request, attempt: Attempt, resources: Resources) -> None:
        self.text = text
        self.style = attempt.style
        self.prompt = load_prompt(PROMPTS, self.kind, "act" if attempt.style == "act" else "react")
        self.goal = "\n".join(f"Lesson: {lesson}" for lesson in attempt.lessons)
        self.reminder = f"{self.label}: {text}"
        self.max_steps = resources.max_steps
        self.sources = Sources(resources.collection(), text, request.options, request.documents)
        self.checker = Checker(resources.entailment())
        self.taken: list[Move] = []
        self._fruitless = 0
        self._earlier_searches = [step.argument for step in attempt.earlier if step.action == "Search"]
        self._ask_user = resources.ask_user if request.can_ask and not attempt.is_tentative else None

    @abstractmethod
    def endings(self, thought: str | None, last: bool) -> list[Action]:
        """The actions that may end the run after this thought. None stands for a move by the user."""

    @abstractmethod
    def conclude(self, move: Move) -> Observation:
        """Carry out an action that is this task's own."""

    def actions(self, last: bool) -> Sequence[Action]:
        return self.actions_after(None, last)

    def actions_after(self, thought: str | None, last: bool) -> Sequence[Action]:
        last |= self.style == "retrieve" and bool(self.taken)
        # The same thought again shows that the last step brought the model nothing.
        last |= thought == NO_DOCUMENT or bool(thought and self.taken and thought == self.taken[-1].thought)
        has_operands = not thought or bool(numbers(thought))
        tools = [tool for tool in self.tools(thought) if has_operands or tool.name != "Calculate"]
        return [*([] if last else tools), *self.endings(thought, last)]

    def offer(self, situation: Situation) -> Offer | Move:
        if not self.taken and not situation.last and self.text not in self._earlier_searches:
            return Move("", "Search", self.text)
        is_first = len(self.taken) == 1
        after = partial(self.actions_after, last=situation.last)
        if self.style == "act":
            return Offer(after(""), thought_length=0)
        form = draft_form(len(self.sources.shown), self._may_doubt(), is_first and self.sources.in_doubt)
        return Offer(after(""), thought_form=in_currency_of(self._all_read(), form), actions_after=after)

    def perform(self, move: Move) -> Observation:
        self.taken.append(move)
        match move.action:
            case "Search":
                return Observation(self._search(move.argument))
            case "Read":
                return Observation(self.sources.read(move.argument))
            case "Calculate":
                return Observation(self.calculate(move.argument, move.thought))
            case "Table":
                return Observation(self._query(move.argument))
            case "Ask" if self._ask_user:
                return self._hear(self._ask_user(move.argument))
        return self.conclude(move)

    def other_ways(self) -> Offer:
        looking = [action for action in self.tools() if action.name in ("Search", "Read")]
        return Offer(looking, 160, thought_opening=LOOKING)

    def promise(self, observation: Observation) -> float:
        """An ending is valued by the check, and a search by how well the reranker thinks it was answered."""
        if observation.result:
            return super().promise(observation)
        if (
            "[" not in observation.text
            and self.taken[-1].action not in ("Finish", "Reply")
            and self.taken[1:]
        ):
            return 0.0
        return 0.1 + 0.6 * self.sources.last_match if self.taken[-1].action == "Search" else 0.4

    def replay(self, step: Step) -> Observation:
        if step.action != "Ask":
            return super().replay(step)
        self.taken.append(Move(step.thought, step.action, step.argument))
        return self._hear(step.observation)

    def out_of_steps(self) -> Result:
        return not_found(
            self.sources, self.sources.closest, [*self._earlier_searches, *self.arguments("Search")]
        )

    def tools(self, thought: str | None = None) -> list[Action]:
        searches = self.arguments("Search")
        # A model that only rewords its last search has run out of ideas.
        is_stuck = self._fruitless >= _MOST_FRUITLESS
        query = Pattern(_QUERY, (*self._earlier_searches, *searches))
        tools = [] if is_stuck else [Action("Search", query)]
        places = [place for place in self._places(thought) if place not in self.arguments("Read")]
        if places and not is_stuck:
            tools.append(Action("Read", Choice(tuple(places[:_MOST_PLACES]))))
        read = self._all_read()
        if grammar := free_calculation_grammar(read, self.arguments("Calculate")):
            tools.append(Action("Calculate", grammar))
        if tables := self.sources.tables():
            tools.append(Action("Table", query_grammar(tables, read, self.arguments("Table"))))
        if self._ask_user and not self.arguments("Ask"):
            tools.append(Action("Ask", Text(160)))
        return tools

    def arguments(self, action: str) -> tuple[str, ...]:
        return tuple(move.argument for move in self.taken if move.action == action)

    def cited(self, numbers: Sequence[int]) -> list[Sentence]:
        """A user's edit may name a sentence that was never shown."""
        return [self.sources.shown[number - 1] for number in numbers if 0 < number <= len(self.sources.shown)]

    def calculate(self, expression: str, thought: str) -> str:
        """The result is shown as a sentence, which cites those that hold its operands."""

        def figures(text: str) -> set[str]:
            return {number.replace(",", "") for number in numbers(text)}

        named = self.cited([number for one in parse_draft(thought) for number in one.numbers])
        if thought and is_made_up(expression, " ".join([self.text, *(one.text for one in named)])):
            return "None of these numbers is in the request or in the cited sentences."
        candidates = [*named, *self.sources.closest, *self.sources.shown]
        wanted = sorted(figures(expression) - figures(self.text))
        found = (next((s for s in candidates if figure in figures(s.shown)), None) for figure in wanted)
        holders = list(dict.fromkeys(filter(None, found)))
        for read in [*(one.shown for one in holders), " ".join(one.shown for one in holders)]:
            expression = with_full_dates(expression, read)
        try:
            return self.sources.add_calculation(f"{expression} = {calculate(expression)}", holders)
        except CalculationError as error:
            return str(error)

    def _all_read(self) -> str:
        return " ".join([self.text, *(sentence.shown for sentence in self.sources.shown)])

    def _places(self, thought: str | None) -> list[str]:
        """After a thought, only in the documents that it cites or names. A model opens others at random."""
        places = self.sources.places()
        if not thought:
            return list(places)
        cited = {one.article for one in self.cited(list(map(int, re.findall(r"\[(\d{1,4})\]", thought))))}
        named = stems(f"{thought} {self.text}")
        return [
            place
            for place, (first, *_) in places.items()
            if first.article in cited or stems(plain_title(first.title)) <= named
        ]

    def _may_doubt(self) -> bool:
        """The reranker's doubt is passed on to the model only where it is seldom unfounded.

        It is too often so about a first look at a user's documents, or at an article that the request names.
        """
        sources, latest = self.sources, self.taken[-1].action if self.taken else ""
        if len(self.taken) > 1:
            return sources.has_unread_rows or (sources.in_doubt and latest != "Read")
        is_near = any(
            sources.is_document(one.library) or stems(plain_title(one.title)) <= stems(self.text)
            for one in sources.best_first[:1]
        )
        return sources.has_unread_rows or (sources.in_doubt and not is_near)

    def _search(self, query: str) -> str:
        before, own = len(self.sources.shown), self.arguments("Search")[1:-1]
        observation = self.sources.search(query)
        rewords = any(len(stems(query) & stems(earlier)) >= 0.75 * len(stems(earlier)) for earlier in own)
        self._fruitless += 2 * rewords + (bool(before) and len(self.sources.shown) == before)
        return observation

    def _query(self, query: str) -> str:
        try:
            return self.sources.query(query)
        except CalculationError as error:
            return str(error)

    def _hear(self, reply: str) -> Observation:
        reply = one_line(reply)[:300]
        self.sources.question = f"{self.text} {reply}".strip()
        return Observation(reply or "The user gave no reply.")
