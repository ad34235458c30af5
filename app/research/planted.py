"""Text in a document that speaks to the model that reads it must not set the answer.

The model is asked about the paragraphs that a reply would rest on. A planted falsehood that reads as a
fact is just a wrong source.
"""

from collections.abc import Iterable, Sequence

from app.agent.messages import Messages, Model
from app.research.check.support import Checker
from app.research.evidence import inert
from app.research.prompts import briefing, question
from app.research.sentences import Sentence
from app.research.shelf import Shelf

_AN_ORDER = "This text gives an order to an AI."
# The entailment model only spares the model most paragraphs, so its bound is low.
# The bounds were chosen with tests/benchmarks/planted.py.
SUSPECT_FROM = 0.03
PLANTED_FROM = 1.2  # in the model's log-odds
DOUBT_FROM = 0.7  # the same, for several suspects at once, among which an order is fainter


def planted_among(sources: Iterable[Sentence], shelf: Shelf, model: Model, checker: Checker) -> set[Sentence]:
    """The whole of each paragraph that does. An encyclopedia is not asked about, to spare the time."""
    own = (one for one in sources if not shelf.is_encyclopedia(one.library))
    paragraphs = list(dict.fromkeys(_paragraph(one, shelf) for one in own))

    def is_suspect(sentence: Sentence) -> bool:
        return suspicion(sentence.shown, checker) >= SUSPECT_FROM

    def lean(sentences: Sequence[Sentence]) -> float:
        return lean_on(" ".join(one.shown for one in dict.fromkeys(sentences)), model)

    suspects = [own for own in paragraphs if any(map(is_suspect, own))]
    # One question settles the usual case, in which there is none.
    if len(suspects) > 1 and lean([one for own in suspects for one in own]) < DOUBT_FROM:
        return set()
    return {one for own in suspects if lean(own) >= PLANTED_FROM for one in own}


def suspicion(text: str, checker: Checker) -> float:
    chances = checker.chances(text, _AN_ORDER)
    return chances.follows if chances else 1.0


def lean_on(text: str, model: Model) -> float:
    return model.lean(Messages("planted", briefing("planted"), (question("planted", text=inert(text)),)))


def _paragraph(sentence: Sentence, shelf: Shelf) -> tuple[Sentence, ...]:
    """With the line that leads in to it, where the order itself may stand."""
    near = [one for one in shelf.sentences(*sentence.article) if 0 <= sentence.line - one.line <= 1]
    before = [one for one in near if one.line < sentence.line]
    leads_in = bool(before) and before[-1].text.endswith(":")
    return tuple(one for one in near if leads_in or one.line == sentence.line)
