"""The small questions that the model is asked about a sentence. No reply can make a claim supported."""

from pathlib import Path

from app.agent.events import finish
from app.agent.messages import Messages, Model
from app.research.evidence import inert
from app.research.prompts import briefing
from grammars.actions import Choice, Span

_PROMPTS = Path(__file__).with_name("prompts.toml")
_SORTS = ("fact", "greeting", "courtesy", "question", "opinion", "heading")
_NONE = "none"
_LONGEST_TEXT = 500  # characters, so that every question fits the smallest context
_SUBJECT_WORDS = 6
_BUDGET = 20  # tokens


def sort_of(model: Model, sentence: str) -> str:
    """One of _SORTS. Asked for yes or no, a small model denies that many plain facts are any."""
    if len(sentence) > _LONGEST_TEXT:
        return "fact"
    return finish(model.write(_messages("sort", inert(sentence)), Choice(_SORTS), _BUDGET))


def pronoun(model: Model, sentence: str) -> str:
    """The word of the sentence that points back to an earlier one, if any."""
    sentence = inert(sentence)[:_LONGEST_TEXT]
    return _copied(model, _messages("pronoun", sentence), sentence, most_words=1)


def subject(model: Model, earlier: str, sentence: str, word: str = "") -> str:
    """The words of the earlier text for which this word stands, or that the sentence is about, if any."""
    earlier, asked = inert(earlier)[-_LONGEST_TEXT:], f"“{word}”" if word else "the sentence about"
    message = f"Earlier: {earlier}\nSentence: {inert(sentence)[:_LONGEST_TEXT]}\nWho or what is {asked}?"
    return _copied(model, _messages("subject", message), earlier, _SUBJECT_WORDS)


def is_outdated(model: Model, statement: str, later: str) -> bool:
    message = f"Later text: {inert(later)}\nStatement: {inert(statement)[:_LONGEST_TEXT]}"
    return model.lean(_messages("outdated", message)) > 0


def _copied(model: Model, messages: Messages, text: str, most_words: int) -> str:
    written = finish(model.write(messages, Span((text,), (_NONE,), max_words=most_words), _BUDGET))
    return "" if written == _NONE else written.rstrip(".")


def _messages(purpose: str, message: str) -> Messages:
    return Messages(purpose, briefing(purpose, _PROMPTS), (message,))
