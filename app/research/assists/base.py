"""What questions, open requests and claims share: searching, looking up, and asking the user."""

from abc import abstractmethod
from collections.abc import Sequence

from app.agent.registry import Resources
from app.agent.runs import Request, Result, Step
from app.agent.task import Attempt, Observation, Offer, Situation, Task
from app.research.assists.ambiguity import find_ambiguity
from app.research.assists.evidence import Bearing, judge_evidence
from app.research.assists.prompts import prompt_for
from app.research.assists.reading import Reading
from app.research.check.support import Checker
from app.research.results import not_found
from app.research.terms import stems
from grammars.actions import Action, Choice, Text, one_line
from grammars.syntax import Move
from knowledge_base.text import fold

_USEFUL_SEARCHES = 2


class Research(Task):
    kind: str  # names the prompt
    label: str  # what the prompt calls the user's text
    surrender = Action("NotFound")
    needs_sources = True
    first_reading = 1000  # bytes

    def __init__(self, text: str, request: Request, attempt: Attempt, resources: Resources) -> None:
        self.text = text
        self.style = attempt.style
        self.traits = resources.traits
        self.prompt = prompt_for(self.kind, attempt.style)
        self.goal = "\n".join(f"Lesson: {lesson}" for lesson in attempt.lessons)
        self.reminder = f"{self.label}: {text}"
        self.max_steps = resources.max_steps
        self.reading = Reading(
            resources.collection(), text, request.options, self.first_reading, request.documents
        )
        self.reading.checker = Checker(resources.entailment)
        self.searches: list[str] = []
        self.asked = not request.can_ask or attempt.is_tentative
        self._ask_user = resources.ask_user
        self._lookups: list[str] = []
        self._earlier_searches = [step.argument for step in attempt.earlier if step.action == "Search"]

    @abstractmethod
    def endings(self) -> list[Action]:
        """The actions that end the run."""

    @abstractmethod
    def consider(self, situation: Situation, bearing: Bearing) -> Offer | Move:
        """The offer once something has been read that may bear on the request."""

    @abstractmethod
    def conclude(self, move: Move) -> Observation:
        """Carry out an action that is this task's own."""

    def actions(self, last: bool) -> Sequence[Action]:
        if last or (self.style == "retrieve" and self.searches):
            return self.endings()
        actions = [Action("Search", Text(100, (*self._earlier_searches, *self.searches)))]
        if self.reading.has_unread:
            actions.append(Action("Lookup", Text(40, tuple(self._lookups))))
        if not self.asked:
            actions.append(Action("Ask", Text(160)))
        return actions + (self.endings() if self.searches else [])

    def offer(self, situation: Situation) -> Offer | Move:
        if self.searches:
            return self._after_searching(situation)
        if situation.last:
            return self.give_up("No step is left for a search.")
        if not self.asked and (ambiguity := find_ambiguity(self.text, self.reading.collection)):
            return self.say(f"{ambiguity.name} has several meanings.", Action("Ask"), ambiguity.question)
        if self.query in self._earlier_searches:
            return self.thinking(self.actions(last=False)[:1], "I need to read about ")
        return self.say(
            "I start by searching for the request in its own words.", Action("Search"), self.query
        )

    def perform(self, move: Move) -> Observation:
        match move.action:
            case "Search":
                self.searches.append(move.argument)
                return Observation(self.reading.search(move.argument, overview=self.kind == "open"))
            case "Lookup":
                self._lookups.append(move.argument)
                return Observation(self.reading.lookup(move.argument))
            case "Ask":
                return self._hear(self._ask_user(move.argument))
            case "NotFound":
                return Observation("Not found.", self.out_of_steps())
        return self.conclude(move)

    def replay(self, step: Step) -> Observation:
        return self._hear(step.observation) if step.action == "Ask" else super().replay(step)

    def out_of_steps(self) -> Result:
        searches = [*self._earlier_searches, *self.searches] if self.searches else []
        return not_found(self.reading, self.reading.closest, searches)

    @property
    def query(self) -> str:
        """The first search."""
        return self.reading.question

    def thinking(self, actions: Sequence[Action], opening: str = "", length: int = 240) -> Offer:
        """A tuned model has learnt where a thought is worth its time."""
        return Offer(
            actions, length if self.style == "react" else 0, self.traits.tuned and not opening, opening
        )

    def say(self, thought: str, action: Action, argument: str = "") -> Move:
        """A move that code makes, since only one is sensible."""
        if isinstance(action.argument, Choice):
            argument = action.argument.options[-1]
        return Move(thought if self.style == "react" else "", action.name, argument)

    def has_searched(self, query: str) -> bool:
        return fold(query) in map(fold, (*self._earlier_searches, *self.searches))

    def take_reply(self, reply: str) -> None:
        self.reading.question = f"{self.text} {reply}"

    def choices(self, situation: Situation) -> Sequence[Action]:
        """What the model may choose among. One that needs thresholds gains nothing from a third search."""
        small = self.traits.finish_from is not None
        return self.actions(
            situation.last or (small and len(self.searches + self._lookups) >= _USEFUL_SEARCHES)
        )

    def review(self, move: Move) -> Move:
        """A search in the words of an earlier one would repeat it: the model has run out of ideas."""
        if move.action == "Search" and self.searches and stems(move.argument) in map(stems, self.searches):
            return self.give_up(f"The model would search for “{move.argument}”, which repeats a search.")
        return move

    def give_up(self, thought: str) -> Move:
        return self.say(thought, self.surrender)

    def _after_searching(self, situation: Situation) -> Offer | Move:
        evidence = judge_evidence(self.reading, self.query)
        if evidence.bearing is not Bearing.NONE or not self.needs_sources:
            if self.traits.tuned and self.traits.finish_from is None:
                return self.thinking(self.actions(situation.last))
            return self.consider(situation, evidence.bearing)
        searching = [action for action in self.actions(situation.last) if action.name == "Search"]
        if not searching or len(self.searches) >= _USEFUL_SEARCHES:
            return self.give_up("Nothing that was found bears on the request.")
        if name := next((name for name in evidence.missing_names if not self.has_searched(name)), ""):
            return self.say(f"Nothing that was found mentions {name}.", searching[0], name)
        return self.thinking([*searching, self.surrender])

    def _hear(self, reply: str) -> Observation:
        self.asked = True
        reply = one_line(reply)[:300]
        if reply and not self.searches and (ambiguity := find_ambiguity(self.text, self.reading.collection)):
            self.text = self.reading.question = ambiguity.resolve(self.text, reply)
            self.reminder = f"{self.label}: {self.text}"
        elif reply:
            self.take_reply(reply)
        return Observation(reply)
