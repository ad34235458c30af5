"""What one request teaches: the questions that the answer path asks about it, each with its right reply."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.agent.events import finish
from app.agent.messages import Messages
from app.agent.runs import Step, Turn
from app.agent.transcript import step_text
from app.research.actions.calculator import calculation_grammar
from app.research.follow_up import FollowUp
from app.research.interview import NOT_FOUND, Interview, Shown
from app.research.prompts import briefing
from app.research.statements import statements_of
from app.research.understanding import Understanding
from app.tuning.dictation import Dictation
from app.tuning.trajectories import Dialogue, Exchange, Trajectory, Unteachable
from knowledge_base.text import keywords

_QUERY_WORDS = 7


@dataclass
class GivenText:
    """Evidence that needs no search."""

    text: str


class Lesson:
    def __init__(self, understanding: Understanding, evidence: Shown, dictation: Dictation) -> None:
        self._interview = Interview(dictation, evidence, understanding)
        self._evidence, self._dictation = evidence, dictation

    def reply(self, reply: str, headline: str = "") -> None:
        """The evidence is enough for this reply. The `headline` is its short answer, or yes or no."""
        self.attempt(reply)
        self._dictation.reply = "Yes"
        self._interview.answers(reply)
        kind = self._interview.understanding.kind
        if headline and kind == "yesno":
            self._dictation.reply = headline.capitalize()
            self._interview.side(reply)
        elif headline and kind == "choice":
            self._dictation.reply = headline
            self._interview.choice(reply)
        elif headline:
            self._dictation.reply = headline
            self._interview.short_answer([one.text for one in statements_of(reply)], is_a_span=True)

    def attempt(self, reply: str) -> None:
        """The evidence is enough, and this is written, but it may still need a calculation."""
        self._dictation.reply = "Yes"
        self._interview.enough()
        self._dictation.reply = reply
        finish(self._interview.reply())

    def reject(self, reply: str) -> None:
        """However true, it does not answer what was asked."""
        self._dictation.reply = "No"
        self._interview.answers(reply)

    def not_enough(self) -> None:
        self._dictation.reply = "No"
        self._interview.enough()

    def contrast(self, request: str, reply: str) -> None:
        """Neither the evidence nor the reply serves this other request.

        From near misses alone a small model learns nothing: it needs such plain cases to begin with.
        """
        other = Lesson(Understanding(request, "fact"), self._evidence, self._dictation)
        other.not_enough()
        other.reject(reply)

    def decline(self) -> None:
        self._dictation.reply = NOT_FOUND
        finish(self._interview.reply())

    def look(self, step: Step, messages: Messages | None = None) -> None:
        self._dictation.keep(messages or self._interview.for_a_step(), step_text(step))

    def calculate(self, facts: str, words_and_numbers: str) -> None:
        if not (form := calculation_grammar(f"{facts} {self._interview.understanding.request}")):
            raise Unteachable("its calculation has no numbers to go on")
        self._dictation.reply = words_and_numbers
        self._interview.calculation(facts, form)

    def understand(self) -> None:
        self._dictation.exchanges += understanding_lesson(self._interview.understanding)

    def trajectory(self, id: str, kind: str, dialogues: Sequence[Dialogue] = ()) -> Trajectory:
        request = self._interview.understanding.request
        return Trajectory(id, kind, tuple(dialogues), tuple(self._dictation.exchanges), request)


def understanding_lesson(understanding: Understanding) -> tuple[Exchange, ...]:
    dictation = Dictation()
    whose = "personal" if understanding.is_own_case else "general"
    subjects = f": {' | '.join(understanding.queries)}" * bool(understanding.queries)
    asked = Messages("understand", briefing("understand"), (understanding.question,))
    dictation.keep(asked, f"{whose} {understanding.kind}{subjects}")
    if story := understanding.own_facts:
        dictation.keep(Messages("story", briefing("story"), (story,)), whose)
    return tuple(dictation.exchanges)


def follow_up(text: str, earlier: Sequence[Turn], action: str, request: str) -> Dialogue:
    return Dialogue.of(FollowUp(text, earlier), [Step("", action, request)])


def keyword_query(question: str) -> str:
    return " ".join(keywords(question)[:_QUERY_WORDS])


def search_for(missing: str, known: str = "") -> Step:
    """A thought has no colon but its own two."""
    known, missing = (text.replace(":", ",").rstrip(". ") for text in (known, missing))
    return Step(f"Known: {known or 'too little'}. Missing: {missing}.", "Search", missing)
