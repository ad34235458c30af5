"""A request is searched for in the library's language. Its reply is written in the user's."""

from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING

from app.agent.answers import normalize_answer
from app.agent.events import Event
from app.agent.loop import Agent
from app.agent.runs import Result
from app.agent.task import Observation, Offer, Situation, Task
from app.research.prompts import PROMPTS, load_prompt
from grammars.actions import Action, Text
from grammars.syntax import Move
from knowledge_base.text.language import NAMES, language_of
from knowledge_base.text.terms import terms

if TYPE_CHECKING:
    from knowledge_base.collection import Collection

_BEST = 3


class Translation(Task):
    max_steps = 1

    def __init__(self, text: str, language: str) -> None:
        self.step_budget = max(420, len(text))
        self.prompt = load_prompt(PROMPTS, "translation")
        self.goal = f"Into {NAMES[language]}: {text}"
        self._translate = Action("Translate", Text(3 * len(text) + 30))

    def actions(self, last: bool) -> Sequence[Action]:
        return [self._translate]

    def offer(self, situation: Situation) -> Offer:
        return Offer([self._translate], thought_length=0)

    def perform(self, move: Move) -> Observation:
        return Observation("Translated.", Result("answered", move.argument))


def for_the_library(
    agent: Agent, text: str, collection: "Collection"
) -> Generator[Event, None, tuple[str, str]]:
    """The request in a language of the libraries, and the language in which the user should get the reply."""
    own, theirs = language_of(text), [info.language or "en" for info in collection.libraries]
    wanted = "en" if "en" in theirs else next(iter(theirs), own)
    if own in theirs or wanted not in NAMES:
        return text, own
    translated = (yield from agent.solve(Translation(text, wanted))).answer or text
    # A few words tell little of their language. If the model left them alone, they were the library's.
    if normalize_answer(translated) == normalize_answer(text):
        return text, wanted
    # A library has one language, but some of its documents may be in the user's.
    as_asked = _words_found(text, own, collection)
    is_at_home = as_asked > 0 and as_asked >= _words_found(translated, wanted, collection)
    return (text if is_at_home else translated), own


def _words_found(query: str, language: str, collection: "Collection") -> float:
    """The largest share of the query's words that one of its best passages in that language holds."""
    wanted = set(terms(query, language))
    passages = (hit for hit in collection.search(query, _BEST) if language_of(hit.text) == language)
    held = (wanted.intersection(terms(f"{hit.title} {hit.text}", language)) for hit in passages)
    return max(map(len, held), default=0) / (len(wanted) or 1)
