"""The ReAct loop's part in research: it gathers evidence, by searching, reading, calculating and asking."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from app.agent.messages import Messages, Model
from app.agent.registry import Resources
from app.agent.runs import Citation, Request, Result, Step
from app.agent.task import Attempt, Observation, Offer, Prompt, Task
from app.research.actions import read, search, table
from app.research.actions.calculator import CalculationError, calculation, calculation_grammar
from app.research.actions.table_queries import NoRowError
from app.research.actions.tables import Table
from app.research.check.support import Checker
from app.research.citing import covering
from app.research.evidence import Evidence
from app.research.excerpts import Excerpt
from app.research.interview import LONGEST_REPLY, Interview
from app.research.prompts import briefing
from app.research.results import not_found
from app.research.sentences import Sentence
from app.research.shelf import Shelf
from app.research.terms import stems
from app.research.tool_results import shelve
from app.research.understanding import Kind, Understanding
from app.tools.tool import LIBRARY_PREFIX
from grammars.actions import Action, Text, one_line
from grammars.syntax import Move

# In tokens. Each one that the model reads costs the user time.
_FIRST_LOOK: dict[Kind, int] = {"explanation": 460, "list": 500, "timeline": 520, "summary": 500}
_USUAL_LOOK, _LOOK_FOR_A_CASE, _LATER_LOOK, _READING = 340, 600, 220, 500
_ROOM_FOR_QUESTIONS = 2 * LONGEST_REPLY + 300
_MOST_OWN_LOOKS = 2
_NEAR_THE_BEST = 3.0  # in the reranker's logits
_FOR_A_SUBJECT = 2  # excerpts
_ASK_FOR_A_FIGURE = ("figure", "fact")  # which it is, only the table can tell
_TRACED = 2  # of the best excerpts, to what later documents say
NO_ROOM = (
    "Some passages were left unread, since the model's context was full. Raise that setting to read more."
)
_THOUGHT = r"Known: [^:\x00-\x1f]{4,160} Missing: [^:\x00-\x1f]{4,90}"


class Gathering(Task):
    step_budget = 260

    def __init__(
        self,
        understanding: Understanding,
        request: Request,
        attempt: Attempt,
        resources: Resources,
        model: Model,
    ) -> None:
        self.understanding, self.style, self.model = understanding, attempt.style, model
        self.prompt = Prompt(briefing("reply").instructions)
        self.reminder = f"Request: {understanding.request}"
        self.max_steps = resources.max_steps
        self.step_limit = request.max_steps or self.max_steps
        self.constrains_answers = bool(request.options.get("constrain_answers", True))
        self.shelf = Shelf(resources.collection(), request.options, request.documents)
        room = model.context_size - _ROOM_FOR_QUESTIONS - 2 * model.count(understanding.request)
        self.evidence = Evidence(self.shelf, model, room)
        self.interview = Interview(model, self.evidence, understanding)
        self.interview.remarks += [f"Lesson: {lesson}" for lesson in attempt.lessons]
        self.checker = Checker(resources.entailment, understanding.language == "en")
        self.taken: list[Move] = []
        self.refusal = ""  # why the latest query of a table gave no figure
        self._passed_over: list[Excerpt] = []
        self._matches: list[search.Match] = []  # those that were shown
        self._has_gained = True  # by the latest step
        self._earlier_searches = [step.argument for step in attempt.earlier if step.action == "Search"]
        self._ask_user = resources.ask_user if request.can_ask and not attempt.is_tentative else None

    @abstractmethod
    def endings(self) -> list[Action]: ...

    @abstractmethod
    def conclude(self, move: Move) -> Observation:
        """Carry out an action that is this task's own."""

    def pass_over(self, citations: Sequence[Citation]) -> None:
        """For "tell me more": what the user has been told is not shown again."""
        self._passed_over += self._recalled(citations)

    def start_from(self, citations: Sequence[Citation]) -> None:
        """For "make that shorter": an earlier reply's sources stand in for the first search."""
        for one in citations:
            if one.library.startswith(LIBRARY_PREFIX):
                shelve(self.shelf, one.title, one.library, one.section, [one.quote])
        if recalled := self._recalled(citations):
            self.evidence.show(recalled)
            self._earlier_searches += self.understanding.searches

    def actions(self, last: bool) -> Sequence[Action]:
        if last or (self.style == "retrieve" and self.taken):
            return self.endings()
        sums = calculation_grammar(self.all_read(), self.arguments("Calculate"))
        computing = [Action("Calculate", sums)] if sums else []
        if tables := table.tables_in(self.shelf, self.evidence.excerpts):
            computing.append(table.table_action(tables, self.all_read(), self.arguments("Table")))
        return [*self.ways_to_look(), *computing, *self.endings()]

    def ways_to_look(self) -> list[Action]:
        done = (*self._earlier_searches, *self.arguments("Search"))
        ways = [search.search_action(done), *read.read_actions(self.evidence, self.arguments("Read"))]
        return ways + [Action("Ask", Text(160))] * bool(self._ask_user and not self.arguments("Ask"))

    def planned_search(self) -> Move | None:
        """The next of the searches that the request itself calls for."""
        planned = (self.understanding.request,) if self.style == "retrieve" else self.understanding.searches
        left = [one for one in planned[len(self.arguments("Search")) :] if one not in self._earlier_searches]
        is_opening = len(self.taken) == len(self.arguments("Search"))
        return Move("", "Search", left[0]) if left and is_opening else None

    def own_looks(self) -> int:
        """How many the model has chosen itself."""
        looks = sum(move.action in ("Search", "Read") for move in self.taken)
        return max(looks - len(self.understanding.searches), 0)

    def may_look_further(self) -> bool:
        """A model whose last look brought nothing has run out of ideas."""
        looks = self.own_looks()
        return self.style != "retrieve" and looks < _MOST_OWN_LOOKS and (self._has_gained or not looks)

    def look_further(self) -> Offer:
        if self.style == "act":
            return Offer(self.ways_to_look(), thought_length=0)
        return Offer(self.ways_to_look(), thought_pattern=_THOUGHT)

    def other_ways(self) -> Offer:
        return Offer(self.ways_to_look(), thought_length=0)

    def messages(self) -> Messages:
        ways = [one.name for one in self.ways_to_look() if one.name in ("Read", "Ask")]
        return self.interview.for_a_step(ways, self.style != "act")

    def perform(self, move: Move) -> Observation:
        self.taken.append(move)
        try:
            match move.action:
                case "Search":
                    return Observation(self._search(move.argument))
                case "Read":
                    unread = read.places(self.evidence).get(move.argument, [])
                    return Observation(self._show(self.evidence.fitting(unread, _READING)))
                case "Calculate":
                    return Observation(self._calculate(move.argument))
                case "Table":
                    return Observation(self._query(move.argument))
                case "Ask" if self._ask_user:
                    return self._hear(self._ask_user(move.argument))
        except CalculationError as error:
            # A single fact may well stand in a row that was shown, whatever a clumsy query missed.
            is_harmless = isinstance(error, NoRowError) and self.understanding.kind == "fact"
            self.refusal = str(error) if move.action == "Table" and not is_harmless else self.refusal
            return Observation(str(error))
        return self.conclude(move)

    def replay(self, step: Step) -> Observation:
        if step.action != "Ask":
            return super().replay(step)
        self.taken.append(Move(step.thought, step.action, step.argument))
        return self._hear(step.observation)

    def promise(self, observation: Observation) -> float:
        """An ending is valued by its verdict, and a look by the model's belief that it was enough."""
        if observation.result:
            return super().promise(observation)
        if not self._has_gained and self.taken[1:]:
            return 0.0
        return 0.1 + 0.6 * chance(self.interview.enough())

    def out_of_steps(self) -> Result:
        """Only passages that bear on the request are shown. Otherwise the likeliest document is named."""
        bearing = [one.excerpt for one in self._matches if one.bearing >= search.BEARS_FROM]
        closest = [self._best_of(excerpt) for excerpt in bearing if excerpt in self.evidence.excerpts]
        likely = (one.excerpt.first for one in self._matches if one.chance >= search.LIKELY_FROM)
        silent = next((one.title for one in likely if self.shelf.is_document(one.library)), "")
        result = not_found(self.shelf, closest, [*self._earlier_searches, *self.arguments("Search")], silent)
        return replace(
            result, notes=(*result.notes, *filter(None, [self.refusal, NO_ROOM * self.evidence.is_full]))
        )

    def arguments(self, action: str) -> tuple[str, ...]:
        return tuple(move.argument for move in self.taken if move.action == action)

    def all_given(self) -> str:
        return f"{self.understanding.request} {' '.join(self.interview.remarks)}"

    def all_read(self) -> str:
        return f"{self.all_given()} {self.evidence.text}"

    def nearest_to(self, claim: str) -> list[Sentence]:
        """The sentence that holds most of its words, then each excerpt's own best, then the rest."""
        shown = self.evidence.sentences
        best = (one for excerpt in self.evidence.excerpts for one in covering(claim, excerpt.sentences)[:1])
        return list(dict.fromkeys([*covering(claim, shown)[:1], *best, *shown]))

    def best_tables(self) -> dict[str, Table]:
        """Those among a search's best, which the model cannot be left to sum up from what it saw."""
        best = [one.excerpt for one in self._matches if one.score >= self._matches[0].score - _NEAR_THE_BEST]
        named = table.tables_in(self.shelf, self.evidence.excerpts)
        return {
            name: own
            for name, own in named.items()
            if any(own.first.article == one.first.article and one.first.is_row for one in best[:3])
            and self.shelf.is_document(own.first.library)
            and (self.understanding.kind in _ASK_FOR_A_FIGURE or table.has_unread_rows(self.evidence, own))
        }

    def _search(self, query: str) -> str:
        is_planned = len(self.arguments("Search")) <= len(self.understanding.searches)
        seen = {*self.evidence.sentences, *(s for one in self._passed_over for s in one.sentences)}
        budget = self._planned_look() if is_planned else _LATER_LOOK
        # A subject's best passages may have been shown already, and then nothing more is needed.
        is_a_subject = is_planned and self._is_for_one_subject()
        matches = search.search(
            self.shelf, query, () if is_a_subject else seen, is_planned, budget > _USUAL_LOOK
        )
        if is_a_subject:
            best = matches[:_FOR_A_SUBJECT]
            matches = [one for one in best if one.excerpt.first.article == best[0].excerpt.first.article]
        matches = [one for one in matches if is_planned or one.bearing >= search.BEARS_FROM]
        if self.understanding.kind == "draft" and all(one.bearing < search.BEARS_FROM for one in matches):
            matches = []  # a model puts into a draft whatever it is shown
        found = table.with_few_rows(self.shelf, [match.excerpt for match in matches])
        if found and is_planned and self._wants_an_overview(found[0]):
            whole = table.with_few_rows(self.shelf, read.overview(self.shelf, *found[0].first.article))
            found = [*(one for one in whole if not seen.issuperset(one.sentences)), *found]
        told = {sentence for excerpt in self._passed_over for sentence in excerpt.sentences}
        untold = (tuple(s for s in excerpt.sentences if s not in told) for excerpt in found)
        chosen = self.evidence.fitting(map(Excerpt, untold), budget)
        # Of each of the best documents, its best excerpt.
        for excerpt in {one.first.article: one for one in reversed(chosen[:_TRACED])}.values():
            chosen += search.later_words(self.shelf, excerpt)
        self._matches += [match for match in matches if match.excerpt in chosen]
        return self._show(chosen)

    def _wants_an_overview(self, best: Excerpt) -> bool:
        """An encyclopedia's lead tells a story whole. A matter in documents runs through several of them."""
        kind = self.understanding.kind
        return kind == "summary" or (kind == "timeline" and not self.shelf.is_document(best.first.library))

    def _is_for_one_subject(self) -> bool:
        """Whether the latest search follows one for the whole request."""
        return (
            len(self.arguments("Search")) > 1
            and self.understanding.searches[0] not in self.understanding.queries
        )

    def _planned_look(self) -> int:
        if self._is_for_one_subject():
            return _LATER_LOOK
        usual = _LOOK_FOR_A_CASE if self.understanding.is_own_case else _USUAL_LOOK
        budget = max(usual, _FIRST_LOOK.get(self.understanding.kind, 0))
        is_shared = self.style != "retrieve" and self.understanding.kind == "several"
        return max(budget // len(self.understanding.searches), _LATER_LOOK) if is_shared else budget

    def _show(self, excerpts: Sequence[Excerpt]) -> str:
        text = self.evidence.show(excerpts)
        self._has_gained = bool(text)
        if excerpts and not text and self.evidence.is_full:
            return "The model's context has no room for more."
        return text or ("Nothing new was found." if self.evidence.excerpts else "Nothing was found.")

    def _calculate(self, expression: str) -> str:
        return self.evidence.add_calculation(calculation(expression, self.all_given(), self.evidence))

    def _query(self, text: str) -> str:
        figures = table.query(text, table.tables_in(self.shelf, self.evidence.excerpts))
        self.refusal, lines = "", []
        for figure in figures:
            if len(figures) == 1 and table.are_rows_wanted(text):
                lines.append(self.evidence.show([Excerpt((row,)) for row in figure.inputs]))
            lines.append(self.evidence.add_calculation(figure))
        return "\n".join(filter(None, lines))

    def _hear(self, reply: str) -> Observation:
        if reply := one_line(reply)[:300]:
            self.interview.remarks.append(f"Asked “{self.taken[-1].argument}”, the user said: {reply}")
        return Observation(reply or "The user gave no reply.")

    def _recalled(self, citations: Sequence[Citation]) -> list[Excerpt]:
        """The sentences behind an earlier reply, as far as the libraries still hold them."""
        sentences = (
            s
            for one in citations
            for s in self.shelf.sentences(one.title, one.library)
            if s.text == one.quote
        )
        return [Excerpt((sentence,)) for sentence in sentences]

    def _best_of(self, excerpt: Excerpt) -> Sentence:
        wanted = stems(self.understanding.request)
        return max(excerpt.sentences, key=lambda sentence: len(wanted & sentence.stems))


def chance(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
