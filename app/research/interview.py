"""The small questions that the model is asked about one request and its evidence.

The evidence comes first in each, so that the model reads it once for all of them.
"""

from collections.abc import Generator, Sequence
from typing import Protocol

from app.agent.events import finish
from app.agent.messages import Messages, Model
from app.research.evidence import inert
from app.research.prompts import briefing, question
from app.research.understanding import Understanding
from grammars.actions import Form, Pattern, Span, Text, one_line
from grammars.spans import any_of
from knowledge_base.text import words
from knowledge_base.text.language import NAMES

NOT_FOUND = "Not found"  # the reply that the briefing asks for where there is none
NONE = "none"
LONGEST_REPLY = 260  # tokens

# No citation marks, and no Markdown emphasis, which would show as asterisks.
_PROSE = Pattern(r"[^\s*\[\]\x00-\x1f][^*\[\]\x00-\x09\x0b-\x1f]*")
_REASON = r"[^\s:][^:\x00-\x1f]{4,90}"
_LONGEST_SHORT = 9  # words. A longer span is a sentence, or it was the grammar that ended it
_SHORT_WORDS, _SHORT_BUDGET, _ARGUMENT_BUDGET = 12, 36, 80


class Shown(Protocol):
    @property
    def text(self) -> str: ...


class Interview:
    def __init__(self, model: Model, evidence: Shown, understanding: Understanding) -> None:
        self.understanding = understanding
        self.remarks: list[str] = []  # that go with the request: lessons, and what the user has added
        self._model, self._evidence = model, evidence
        self._leans: dict[Messages, float] = {}
        self._claim = ""

    def messages(self, purpose: str, ending: str) -> Messages:
        documents = f"Documents:\n\n{self._evidence.text or 'None were found.'}"
        request = "\n".join([*self.remarks, f"Request: {self.understanding.request}"])
        return Messages(purpose, briefing("reply"), (f"{documents}\n\n{request}\n\n{ending}",))

    def for_a_step(self, ways: Sequence[str] = (), has_thought: bool = True) -> Messages:
        """`ways` names the possible actions beside Search."""
        told = "".join(f"{question(name)} " for name in ways)
        return self.messages("step", question("step" if has_thought else "act", other_ways=told))

    def enough(self) -> float:
        return self._lean(self.messages("enough", question("enough")))

    def reply(self, advice: str = "") -> Generator[str, None, str]:
        """A verdict that comes first is defended, not reasoned. So the facts come before the side."""
        barred = ("Yes", "No") if self.understanding.kind == "yesno" else ()
        return self._model.write(self._for_reply(advice), _PROSE, LONGEST_REPLY, barred)

    def is_cut(self, reply: str) -> bool:
        return self._model.count(reply) >= 0.95 * LONGEST_REPLY

    def answers(self, reply: str) -> float:
        return self._lean(self._after(reply, "answers", question("answers")))

    def side(self, reply: str) -> float:
        """Above 0 for yes."""
        return self._lean(self._after(reply, "side", question("side", question=self.understanding.question)))

    def claim(self) -> str:
        """What a yes would mean, or what a "why" assumes. An entailment model cannot judge a question."""
        self._claim = self._claim or self._written(
            Messages("claim_of", briefing("claim_of"), (self.understanding.question,)), Text(400)
        )
        return self._claim

    def short_answer(self, statements: Sequence[str], is_a_span: bool) -> str:
        form = Span(tuple(map(one_line, statements)), max_words=_SHORT_WORDS) if is_a_span else Text(100)
        message = f"Question: {self.understanding.question}\nReply: {' '.join(statements)}"
        span = self._written(Messages("short", briefing("short"), (message,)), form, _SHORT_BUDGET)
        return span if len(words(span)) <= _LONGEST_SHORT else ""

    def choice(self, facts: str) -> str:
        """One of the subjects, or none. The model compares better if it first says what decides."""
        message = f"Facts: {inert(facts)}\nQuestion: {self.understanding.question}"
        form = Pattern(rf"{_REASON}: ({any_of(self.understanding.queries)})")
        return self._or_none(Messages("choice", briefing("choice"), (message,)), form).partition(": ")[2]

    def outdated(self, statement: str, later: str) -> float:
        message = f"Statement: {statement}\nLater text: {inert(later)}"
        return self._lean(Messages("changed", briefing("changed"), (message,)))

    def calculation(self, facts: str, form: Pattern) -> tuple[str, str]:
        """In words, which makes the model mind the units, and then in numbers. Both are empty for none."""
        message = f"Facts: {inert(facts)}\nQuestion: {self.understanding.request}"
        both = Pattern(rf"[a-z][^:\x00-\x1f]{{4,90}}: ({form.regex})")
        words, _, numbers = self._or_none(
            Messages("calculate", briefing("calculate"), (message,)), both
        ).partition(": ")
        return words, numbers

    def table_query(self, tables: str, form: Pattern) -> str:
        message = f"{tables}\nRequest: {self.understanding.request}"
        return self._or_none(Messages("table", briefing("table"), (message,)), form)

    def _for_reply(self, advice: str = "") -> Messages:
        wishes = [question(self._form_of_reply()), advice]
        if (language := self.understanding.language) != "en":
            wishes.append(question("language", language=NAMES[language]))
        return self.messages("reply", " ".join(filter(None, wishes)))

    def _form_of_reply(self) -> str:
        if self.understanding.kind != "yesno":
            return self.understanding.kind
        if self.understanding.is_own_case:
            return "case"
        return "about_each" if self.understanding.queries else "yesno"

    def _after(self, reply: str, purpose: str, message: str) -> Messages:
        return self._for_reply().then(reply, purpose, message)

    def _lean(self, messages: Messages) -> float:
        if messages not in self._leans:
            self._leans[messages] = self._model.lean(messages)
        return self._leans[messages]

    def _written(self, messages: Messages, form: Form, budget: int = _ARGUMENT_BUDGET) -> str:
        return finish(self._model.write(messages, form, budget))

    def _or_none(self, messages: Messages, form: Pattern) -> str:
        written = self._written(messages, Pattern(f"{form.regex}|{NONE}", form.excluded))
        return "" if written == NONE else written
