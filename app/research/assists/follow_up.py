"""Turns "and where was she born?" into a question that stands alone."""

import re
from collections.abc import Sequence
from dataclasses import replace

from app.agent.runs import TURNS_REMEMBERED, Result, Turn
from app.agent.task import Observation, Offer, Situation, Task
from app.research.assists.prompts import prompt_for
from app.research.terms import names, stems
from grammars.actions import Action, Choice, Text
from grammars.syntax import Move
from knowledge_base.text import keywords

_PRONOUN = re.compile(
    r"\b(?:(?P<owner>his|its|their|her(?= (?!in|to|at|on|for|from|by|and)\b\w))|he|she|it|they|him|her|them"
    r"|th(?:is|at|e) (?:article|one|person|place)|th(?:is|at)(?=\W*$)"
    r"|(?P<place>(?<!is )(?<!are )there(?=\W*$)))\b",
    re.IGNORECASE,
)
_CONTINUES = re.compile(r"^\W*(?:and|what about|how about|but|also|so)\b\W*", re.IGNORECASE)
_OPENER = re.compile(r"^\W*(?:and|but|also|so)\b\W*", re.IGNORECASE)
_GOES_ON = frozenset({"tell", "more", "else"})


def depends_on_earlier(text: str) -> bool:
    if pronoun := _PRONOUN.search(text):
        # In "Where did Mozart write his operas?" the pronoun has its name already.
        return not names(text[: pronoun.start()])
    return bool(_CONTINUES.match(text)) or not set(keywords(text)) - _GOES_ON


class FollowUp(Task):
    max_steps = 1

    def __init__(self, text: str, earlier: Sequence[Turn]) -> None:
        self.prompt = prompt_for("follow_up")
        turns = earlier[-TURNS_REMEMBERED:]
        lines = [f"Question: {turn.question[:300]}\nAnswer: {turn.answer[:100]}" for turn in turns]
        self.goal = "\n".join([*lines, f"Follow-up: {text}"])
        self._text = text
        self._readings = _readings(_OPENER.sub("", text), turns) or _with_new_name(text, turns[-1].question)

    def actions(self, last: bool) -> Sequence[Action]:
        return [Action("Rephrase", Text(200))]

    def offer(self, situation: Situation) -> Offer:
        actions = [Action("Rephrase", Choice(self._readings))] if self._readings else self.actions(last=True)
        return Offer(actions, thought_length=0)

    def review(self, move: Move) -> Move:
        """A small model often writes the last question again, whose answer would pass for the new one's."""
        own = stems(_CONTINUES.sub("", self._text)) - _GOES_ON
        return move if not own or own & stems(move.argument) else replace(move, argument=self._text)

    def perform(self, move: Move) -> Observation:
        return Observation(f"Taking the question as: {move.argument}", Result("answered", move.argument))


def _readings(text: str, turns: Sequence[Turn]) -> tuple[str, ...]:
    """The text with each earlier name in place of its pronoun. Choosing among these cannot garble it."""
    if not (pronoun := _PRONOUN.search(text)):
        return ()
    found = dict.fromkeys(
        name for turn in reversed(turns) for name in names(turn.answer) + names(turn.question)
    )
    form = "{}'s" if pronoun["owner"] else "in {}" if pronoun["place"] else "{}"
    readings = (text[: pronoun.start()] + form.format(name) + text[pronoun.end() :] for name in found)
    return tuple(reading[0].upper() + reading[1:] for reading in readings)


def _with_new_name(text: str, question: str) -> tuple[str, ...]:
    """For a message that brings only a name: the last question, with it in place of each of its own."""
    new = names(text)
    if len(new) != 1 or stems(text) != stems(new[0]):
        return ()
    return tuple(question.replace(old, new[0]) for old in names(question))
