"""Answers a question about the library itself. The model says what is wanted, and code reads the list."""

import re
from collections.abc import Generator, Sequence
from datetime import date

from app.agent.events import Event, Status, finish
from app.agent.loop import Agent
from app.agent.messages import Briefing, Messages, Model
from app.agent.methods import Solving
from app.agent.registry import Resources
from app.agent.task import Observation, Prompt, Situation, Task
from app.errors import FootnoteError
from app.research.listing import Wanted, list_documents
from app.research.periods import PERIOD, period_named
from app.research.prompts import briefing
from grammars.actions import Action, Pattern
from grammars.syntax import Move
from knowledge_base.storage.catalogue import KINDS

_ANY = "any"
_TOPIC = r"[^\s;\[\]\x00-\x1f][^;\[\]\x00-\x1f]{0,60}"
_FORM = Pattern(f"file: ({_ANY}|{'|'.join(KINDS)}); date: ({_ANY}|{PERIOD}); about: {_TOPIC}")
_PARTS = re.compile(r"file: *(.+?) *; *date: *(.+?) *; *about: *(.+)")
_BUDGET = 50  # tokens
LIST = Action("List", _FORM)

_BRIEFING = Briefing(
    "The user asks which documents they have. Fill in the filter: the type of file, the date, and the "
    f"subject, name or folder. Write {_ANY} for what they do not say. The types are: {', '.join(KINDS)}.",
    (
        ("Which files do I have on the roof?", "file: any; date: any; about: roof"),
        ("what arrived last week", "file: any; date: last week; about: any"),
        ("How many spreadsheets are there?", "file: spreadsheet; date: any; about: any"),
        ("Any emails from Fenwick since March?", "file: mail; date: since March; about: Fenwick"),
        ("What is in my library?", "file: any; date: any; about: any"),
        ("list my receipts from 2023", "file: any; date: 2023; about: receipts"),
        ("What's new?", "file: any; date: any; about: any"),
        ("Show the PDFs of the last ten days", "file: PDF; date: past 10 days; about: any"),
        ("What is in the Insurance folder?", "file: any; date: any; about: Insurance"),
        ("Which documents are from May 2024?", "file: any; date: May 2024; about: any"),
        ("Do I have any letters about the fair?", "file: any; date: any; about: fair"),
    ),
)


def answer_from_the_list(agent: Agent, resources: Resources, text: str) -> Solving:
    return agent.solve(Inventory(text, agent.policy.model, resources, agent.run.request.documents))


class Inventory(Task):
    """One step, so that the user sees how the question was taken, and can change it."""

    max_steps = 1

    def __init__(self, text: str, model: Model, resources: Resources, chosen: Sequence[str]) -> None:
        self.prompt = Prompt(briefing("reply").instructions)
        self._text, self._model, self._resources, self._chosen = text, model, resources, chosen

    def actions(self, last: bool) -> Sequence[Action]:
        return [LIST]

    def deliberate(self, situation: Situation) -> Generator[Event, None, Move]:
        yield Status("Looking through the list of documents.")
        written = finish(self._model.write(Messages("inventory", _BRIEFING, (self._text,)), _FORM, _BUDGET))
        return Move("", LIST.name, written, 1.0)

    def perform(self, move: Move) -> Observation:
        wanted = _wanted(move.argument, date.today())
        result = list_documents(self._resources.collection(), wanted, self._chosen)
        return Observation(result.explanation.partition("\n")[0], result)


def _wanted(argument: str, today: date) -> Wanted:
    """A person may have typed it."""
    kinds = {kind.casefold(): kind for kind in KINDS} | {_ANY: ""}
    if not (parts := _PARTS.fullmatch(argument.strip())) or parts[1].casefold() not in kinds:
        raise FootnoteError(
            "Write it like “file: PDF; date: last month; about: rent”, with “any” for what does not matter. "
            f"The types of file are: {', '.join(KINDS)}."
        )
    kind, period, topic = parts.groups()
    return Wanted(
        "" if topic.casefold() == _ANY else topic,
        kinds[kind.casefold()],
        None if period == _ANY else period_named(period, today),
    )
