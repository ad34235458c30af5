"""Lessons from a data set's marked evidence and answers."""

import html
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from app.agent.answers import normalize_answer
from app.agent.registry import Resources
from app.agent.runs import Request
from app.agent.task import Attempt
from app.evaluation.datasets import Row
from app.evaluation.items import Item, Marks
from app.evaluation.scoring import NOT_FOUND, Fact, holds_any
from app.research.evidence import inert
from app.research.inquiry import Inquiry
from app.research.sentences import Sentence
from app.research.terms import stems
from app.research.understanding import Kind, Understanding
from app.tuning.dictation import Dictation
from app.tuning.lesson import GivenText, Lesson, keyword_query, search_for, understanding_lesson
from app.tuning.restating import Writer
from app.tuning.trajectories import Trajectory, Unteachable
from grammars.syntax import Move
from knowledge_base.text import split_sentences

_LONGEST_SHORT = 6  # words of an answer; a longer one is an explanation
_LONGEST_REPLY = 70  # words
_WITHHELD_EVERY = 7  # item has its sources hidden, since most sets have no question without an answer
_KNOWN_WORDS = 12


@dataclass(frozen=True)
class Labelled:
    id: str
    request: Request
    answers: tuple[str, ...]  # a claim has its label here
    facts: tuple[Fact, ...]
    row: Row
    other_request: str = ""  # on another subject
    writer: Writer | None = None  # without one, the reply is the sentence that holds the answer

    @classmethod
    def of(cls, item: Item, row: Row, writer: Writer | None) -> "Labelled":
        """The labels are those that the item is marked against."""
        expected, evidence = cast("partial[Marks]", item.score).args
        facts = (Fact(html.unescape(one.title), one.sentence.strip()) for own in evidence[:1] for one in own)
        answers = (expected,) if isinstance(expected, str) else tuple(expected)
        return cls(item.id, item.request, answers, tuple(dict.fromkeys(facts)), row, writer=writer)

    @property
    def passage(self) -> str:
        """Where the question is asked of one passage, which the row holds."""
        context = self.row.get("context")
        return context if self.request.documents and isinstance(context, str) else ""

    @property
    def titles(self) -> list[str]:
        return list(dict.fromkeys(fact.title for fact in self.facts))

    @property
    def has_no_answer(self) -> bool:
        return normalize_answer(self.answers[0]) == NOT_FOUND

    @property
    def is_marked(self) -> bool:
        return bool(self.facts or self.passage)

    def is_like(self, other: "Labelled") -> bool:
        return (
            self.passage == other.passage if self.passage else not set(self.titles).isdisjoint(other.titles)
        )

    @property
    def kind(self) -> Kind:
        if normalize_answer(self.answers[0]) in ("yes", "no"):
            return "yesno"
        return "explanation" if len(self.answers[0].split()) > _LONGEST_SHORT else "fact"


def in_teaching_order(items: Sequence[Labelled]) -> list[Labelled]:
    """Questions on one passage stay together, which saves training time. Every other gets a contrast."""
    first = {one.passage or one.id: at for at, one in reversed(list(enumerate(items)))}
    paired = [
        replace(one, other_request=before.request.text) if at % 2 and not one.is_like(before) else one
        for at, (before, one) in enumerate(zip([*items[:1], *items], items, strict=False))
    ]
    return sorted(paired, key=lambda one: first[one.passage or one.id])


def from_labels(labelled: Labelled, resources: Resources) -> Trajectory:
    if labelled.request.task == "claim":
        return _from_a_claim(labelled, resources)
    if labelled.kind == "yesno" or "comparison" in str(labelled.row.get("type")):
        return _from_a_comparison(labelled)
    if labelled.passage:
        return _from_a_passage(labelled)
    if zlib.crc32(labelled.id.encode()) % _WITHHELD_EVERY == 0:
        options = {**labelled.request.options, "withheld": labelled.titles}
        labelled = replace(labelled, request=replace(labelled.request, options=options))
    return _from_a_search(labelled, resources)


def _from_a_claim(labelled: Labelled, resources: Resources) -> Trajectory:
    """The checker gives the verdict, so all that a model can learn is where to look next."""
    task, lesson = _after_the_first_search(labelled, resources)
    if not (title := _title_to_seek(labelled, task)):
        raise Unteachable("it needs no second search, and the checker gives the verdict")
    lesson.look(search_for(title), task.messages())
    return lesson.trajectory(labelled.id, "search again")


def _from_a_comparison(labelled: Labelled) -> Trajectory:
    """No marked sentence is its reply, so it teaches only its kind and its subjects."""
    text = labelled.request.text
    names = (re.search(re.escape(title.partition(" (")[0]), text, re.IGNORECASE) for title in labelled.titles)
    subjects = tuple(one[0] for one in sorted(filter(None, names), key=lambda one: one.start()))
    is_a_choice = any(holds_any([labelled.answers[0]], subject) for subject in subjects)
    if len(subjects) != 2 or not (is_a_choice or labelled.kind == "yesno"):
        raise Unteachable("no sentence gives its answer, and it does not name two subjects")
    understanding = Understanding(text, "choice" if is_a_choice else "yesno", subjects)
    return Trajectory(labelled.id, "comparison", (), understanding_lesson(understanding), text)


def _from_a_passage(labelled: Labelled) -> Trajectory:
    passage = inert(labelled.passage)
    evidence = GivenText(f"# {inert(labelled.request.documents[0])}\n{passage}")
    lesson = Lesson(Understanding(labelled.request.text, labelled.kind), evidence, Dictation())
    sentences = split_sentences(passage)
    if labelled.has_no_answer:
        return _without_an_answer(labelled, lesson, sentences)
    return _with_its_answer(labelled, lesson, sentences, sentences, "answer")


def _from_a_search(labelled: Labelled, resources: Resources) -> Trajectory:
    task, lesson = _after_the_first_search(labelled, resources)
    kind = "answer"
    if not _holders(labelled, _marked(labelled, task)) and (title := _title_to_seek(labelled, task)):
        kind, read = "search again", _marked(labelled, task)
        step = search_for(title, " ".join(read[0].split()[:_KNOWN_WORDS]) if read else "")
        lesson.not_enough()
        lesson.look(step, task.messages())
        task.perform(Move(step.thought, step.action, step.argument))
    shown = _texts(task.evidence.sentences)
    if _holders(labelled, marked := _marked(labelled, task)):
        lesson.understand()
        return _with_its_answer(labelled, lesson, shown, marked, kind)
    if labelled.has_no_answer or (
        labelled.kind == "fact" and not holds_any(labelled.answers, task.evidence.text)
    ):
        if not labelled.has_no_answer and not any(map(task.shelf.collection.read, labelled.titles)):
            raise Unteachable("the libraries lack its sources")
        query = keyword_query(labelled.request.text)
        if kind == "answer" and query and not labelled.request.options.get("withheld"):
            lesson.look(search_for(query), task.messages())
        return _without_an_answer(labelled, lesson, shown)
    raise Unteachable("its answer is shown, but not in a marked sentence")


def _after_the_first_search(labelled: Labelled, resources: Resources) -> tuple[Inquiry, Lesson]:
    dictation, understanding = Dictation(), Understanding(labelled.request.text, labelled.kind)
    task = Inquiry(understanding, labelled.request, Attempt(), resources, dictation)
    task.perform(Move("", "Search", understanding.searches[0]))
    return task, Lesson(understanding, task.evidence, dictation)


def _with_its_answer(
    labelled: Labelled, lesson: Lesson, shown: Sequence[str], marked: Sequence[str], kind: str
) -> Trajectory:
    if not (holders := _holders(labelled, marked)):
        raise Unteachable("no one sentence holds its answer")
    # The sentence with the answer may leave it to another to say what was asked.
    used = {_nearest(labelled, holders), _nearest(labelled, [*holders, *marked])}
    reply = " ".join(one for one in dict.fromkeys(shown) if one in used)
    if len(reply.split()) > _LONGEST_REPLY:
        raise Unteachable(f"its reply would have over {_LONGEST_REPLY} words")
    if labelled.writer:
        reply = _restated(labelled, labelled.writer, reply, shown)
    spans = (
        re.search(rf"(?<!\S){re.escape(one)}(?![^\s.,;])", reply, re.IGNORECASE) for one in labelled.answers
    )
    span = next(filter(None, spans), None) if labelled.kind == "fact" else None
    lesson.reply(reply, span[0] if span else "")
    if labelled.other_request:
        lesson.contrast(labelled.other_request, reply)
    others = [one for one in shown if one not in used and not holds_any(labelled.answers, one)]
    if others and not labelled.other_request:
        lesson.reject(_nearest(labelled, others))
    return lesson.trajectory(labelled.id, kind)


def _restated(labelled: Labelled, writer: Writer, quote: str, shown: Sequence[str]) -> str:
    """The check also gets the titles and the first sentence, which say whom a "she" or an "it" means."""
    answer = next((one for one in labelled.answers if holds_any([one], quote)), labelled.answers[0])
    titles = ", ".join(labelled.titles or labelled.request.documents)
    evidence = " ".join([f"{titles}:", *(one for one in shown[:1] if one not in quote), quote])
    return writer.reply(labelled.request.text, quote, answer, evidence)


def _without_an_answer(labelled: Labelled, lesson: Lesson, shown: Sequence[str]) -> Trajectory:
    lesson.not_enough()
    if shown:
        lesson.reject(_nearest(labelled, shown))
    return lesson.trajectory(labelled.id, "not found")


def _holders(labelled: Labelled, sentences: Sequence[str]) -> list[str]:
    """An explanation is seldom quoted exactly, so there a sentence with most of its words will do."""
    if labelled.kind == "explanation":
        wanted = stems(labelled.answers[0])
        return [one for one in sentences if 3 * len(wanted & stems(one)) > 2 * len(wanted)]
    return [] if labelled.has_no_answer else [one for one in sentences if holds_any(labelled.answers, one)]


def _marked(labelled: Labelled, task: Inquiry) -> list[str]:
    """The shown sentences that are marked, or that are in a marked article where no sentence is."""

    def is_marked(sentence: Sentence, fact: Fact) -> bool:
        own, marked = normalize_answer(sentence.text), normalize_answer(fact.sentence)
        return sentence.title == fact.title and (own in marked or marked in own)

    return _texts(
        [one for one in task.evidence.sentences if any(is_marked(one, fact) for fact in labelled.facts)]
    )


def _title_to_seek(labelled: Labelled, task: Inquiry) -> str:
    """A marked article that was not shown, and whose name the model has seen."""
    shown = {*(one.title for one in task.evidence.sentences), *labelled.request.options.get("withheld", ())}
    names = (title.partition(" (")[0] for title in labelled.titles if title not in shown)
    return next((inert(name) for name in names if holds_any([name], task.all_read())), "")


def _texts(sentences: Sequence[Sentence]) -> list[str]:
    return [inert(one.shown) for one in sentences]


def _nearest(labelled: Labelled, sentences: Sequence[str]) -> str:
    return max(sentences, key=partial(_overlap, labelled))


def _overlap(labelled: Labelled, sentence: str) -> int:
    return len(stems(labelled.request.text) & stems(sentence))
