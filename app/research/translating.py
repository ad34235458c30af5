"""A request is researched in the library's language, and its reply is then put into the user's."""

import re
from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from app.agent.answers import normalize_answer
from app.agent.events import Event
from app.agent.loop import Agent
from app.agent.methods import Solving
from app.agent.runs import Result
from app.agent.task import Observation, Offer, Situation, Task
from app.research.check.exact import missing_quantities
from app.research.led import PROMPTS
from app.research.prompts import load_prompt
from app.research.results import without_marks
from app.research.terms import names
from grammars.actions import Action, Span, Text, one_line
from grammars.syntax import Move
from knowledge_base.text import fold
from knowledge_base.text.language import NAMES, language_of

if TYPE_CHECKING:
    from knowledge_base.collection import Collection

_STATEMENT = re.compile(r"(?:(?<=\] )|^(- |\d+\. )?)([^\[\]\n]+?)(?= \[\d)", re.MULTILINE)
_LONGEST_SHOWN = 200
_TRANSLATED = (
    "Checked in English, and then translated by the model. Of the translation only the numbers were tested."
)


class Translation(Task):
    max_steps = 1
    step_budget = 420

    def __init__(self, text: str, language: str, request: str = "", within: Sequence[str] = ()) -> None:
        """The user's `request` has the right words for the subject. `within` holds the translation."""
        self.prompt = load_prompt(PROMPTS, "translation")
        self.goal = f"In reply to: {request}\n" * bool(request) + f"Into {NAMES[language]}: {text}"
        self._translate = Action(
            "Translate",
            Span(tuple(within), max_words=len(text.split()) + 1, parts=1 + text.count(";"))
            if within
            else Text(3 * len(text) + 30),
        )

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
    return (text, wanted) if normalize_answer(translated) == normalize_answer(text) else (translated, own)


def for_the_user(agent: Agent, result: Result, language: str) -> Solving:
    """Statement by statement, so that each keeps its citations."""
    if not result.citations or language_of(without_marks(result.explanation)) == language:
        return result
    explanation, end, request = "", 0, one_line(agent.run.request.text)[:_LONGEST_SHOWN]
    for found in _STATEMENT.finditer(result.explanation):
        explanation += result.explanation[end : found.start(2)]
        explanation += yield from _faithfully(agent, found[2], language, request)
        end = found.end()
    answer = result.answer
    if answer and _has_words_to_translate(answer, result, language):
        answer = yield from _headline(agent, answer, without_marks(explanation), language)
    notes = (*result.notes, *[_TRANSLATED] * result.checked)
    return replace(
        result, answer=answer, explanation=explanation + result.explanation[end:], checked=False, notes=notes
    )


def _headline(agent: Agent, answer: str, reply: str, language: str) -> Generator[Event, None, str]:
    """In the words of the translated reply. Shown the request here, a model would answer it instead."""
    translated = yield from _faithfully(agent, answer, language)
    if answer in ("yes", "no") or all(fold(part) in fold(reply) for part in translated.split("; ")):
        return translated
    copied = yield from _faithfully(agent, answer, language, within=[reply])
    # Held to the reply's words, a model may just copy its opening.
    return translated if reply.startswith(copied) else copied


def _has_words_to_translate(answer: str, result: Result, language: str) -> bool:
    quotes = " ".join(citation.quote for citation in result.citations)
    is_copied = answer in quotes and language_of(quotes) == language
    is_a_full_name = " " in answer and names(answer) == [answer]
    return any(map(str.isalpha, answer)) and not is_copied and not is_a_full_name


def _faithfully(
    agent: Agent, text: str, language: str, request: str = "", within: Sequence[str] = ()
) -> Generator[Event, None, str]:
    """The text stays as it is where its translation brings a number of its own, or echoes the request."""
    translated = (yield from agent.solve(Translation(text, language, request, within))).answer or text
    is_an_echo = normalize_answer(translated) == normalize_answer(request)
    return text if is_an_echo or missing_quantities(translated, text) else translated
