"""A policy that knows the labels. It searches only for words that it has seen, and obeys the grammar."""

import random
import re
from collections.abc import Generator, Iterator, Sequence
from functools import cache

from app.agent.answers import normalize_answer
from app.agent.events import Event, finish
from app.agent.messages import Model
from app.agent.runs import Step
from app.agent.task import Offer, Task
from app.evaluation.scoring import Fact
from app.research.assists.base import Research
from app.research.assists.chronology import chronological_choice
from app.research.assists.claim import VERDICTS, Claim
from app.research.assists.open_request import OpenRequest
from app.research.sentences import Sentence
from app.research.terms import names, plain_title, stems
from app.tuning.lessons import Lesson
from app.tuning.recording import Unteachable
from app.tuning.thoughts import find_phrase, recount, with_subject, without_brackets
from grammars.actions import Action
from grammars.constraint import Constrainer
from grammars.step_grammar import step_grammar
from grammars.syntax import Move, format_action, format_thought
from knowledge_base.text import fold, words

_REPLY_ROOM = 380  # characters
_MOST_HOPS = 2  # searches after the first
_MOST_QUERY_WORDS = 5
LIKENESS = 0.75  # the share of words that makes two sentences the same; data sets split in their own way
_THINKING_SHARE = 0.1
_YEAR = re.compile(r"\b(?:1\d{3}|20\d\d)\b")
_END = 256


class Oracle:
    model: Model  # never asked

    def __init__(self, lesson: Lesson) -> None:
        self._lesson = lesson

    def prepare(self, task: Task) -> Generator[Event, None, None]:
        yield from ()

    def decide(
        self, task: Task, steps: Sequence[Step], offer: Offer, thought: str = ""
    ) -> Generator[Event, None, Move]:
        yield from ()
        if not self._lesson.answers and not self._lesson.facts:
            raise Unteachable("it has no labels")
        if isinstance(task, Research):
            wishes = _View(self._lesson, task, steps).moves()
        else:
            wishes = (
                Move("", action.name, text) for action in offer.actions for text in self._lesson.answers
            )
        for wish in wishes:
            own = wish.thought
            if not own.startswith(offer.thought_opening):
                own = f"{offer.thought_opening}{wish.argument}."
            move = Move(own if offer.thought_length else "", wish.action, wish.argument, 1.0)
            if admits(offer, move):
                return move
        raise Unteachable("the right move is not among those offered")

    def draft(self, task: Task, steps: Sequence[Step], actions: Sequence[Action]) -> Move:
        return finish(self.decide(task, steps, Offer(actions, thought_length=0)))

    def weigh(self, task: Task, steps: Sequence[Step], action: str, arguments: Sequence[str]) -> list[float]:
        wanted = self.draft(task, steps, task.actions(last=True)).argument
        return [0.0 if argument == wanted else -100.0 for argument in arguments]


def admits(offer: Offer, move: Move) -> bool:
    """Whether the grammar that a model would be held to lets it write this move."""
    grammar = step_grammar(offer.actions, offer.thought_length, offer.thought_optional, offer.thought_opening)
    constraint = _by_byte().constrain(grammar)
    for byte in (format_thought(move.thought) + format_action(move.action, move.argument)).encode():
        if constraint.finished or constraint.mask[byte]:
            return False
        constraint.accept([byte])
    return constraint.finished or not constraint.mask[_END]


def facts_lacking(claim: Lesson, shown: Sequence[Fact], read: set[str]) -> list[Fact]:
    """Once some of a claim's evidence is shown, the rest matters only for words that were not read."""
    left = stems(claim.request.text) - read
    unshown = (fact for fact in claim.facts if fact not in shown)
    return [fact for fact in unshown if not shown or len(stems(fact.sentence) & left) > 1]


@cache
def _by_byte() -> Constrainer:
    return Constrainer(
        [*(bytes([byte]) for byte in range(_END)), None], _END, lambda text: list(text.encode())
    )


class _View:
    """What has been read so far, set against the lesson."""

    def __init__(self, lesson: Lesson, task: Research, steps: Sequence[Step]) -> None:
        self._lesson, self._task, self._request = lesson, task, task.text
        self._seen = task.reading.shown
        self._read_titles = {fold(plain_title(sentence.title)) for sentence in self._seen}
        self._visible = "\n".join([task.text, *(step.observation for step in steps)])
        self._hops = sum(step.action in ("Search", "Lookup") for step in steps) - 1
        self._is_calculated = any(step.action == "Calculate" for step in steps)
        is_span = not isinstance(task, Claim) and not lesson.calculation
        self._spans = [a for a in lesson.answers if is_span and normalize_answer(a) not in ("yes", "no")]
        self._keys = [*self._spans, *map(plain_title, lesson.titles)]
        self._shown = {fact: sentence for fact in lesson.facts if (sentence := self._sentence_for(fact))}

    def moves(self) -> Iterator[Move]:
        """The best first. Raises Unteachable where none is left that the observations justify."""
        if isinstance(self._task, Claim):
            return self._on_claim()
        if self._lesson.withheld:
            return self._on_withheld()
        return self._on_open() if isinstance(self._task, OpenRequest) else self._on_question()

    def _on_question(self) -> Iterator[Move]:
        missing, evidence = self._missing(), self._evidence()
        is_bridge = self._spans and not any(find_phrase(span, self._request) for span in self._spans)
        # With the answer's own sentence in hand, a bridge question can do without the other.
        if not evidence or (not any(map(self._holds_answer, evidence)) if is_bridge else missing):
            yield from self._looking_for(missing)
            raise Unteachable("the searches miss a supporting fact")
        thought = self._dates(evidence) or recount(evidence, self._keys, self._request)
        if self._lesson.calculation and not self._is_calculated:
            yield Move(thought, "Calculate", self._lesson.calculation)
            return
        for answer in (answer.strip('"') for answer in self._lesson.answers):
            spellings = (find_phrase(answer, text) for text in (thought, self._visible))
            for spelling in dict.fromkeys([answer, *(found[0] for found in spellings if found)]):
                if normalize_answer(spelling) == normalize_answer(answer):
                    yield Move(self._seldom(thought) if is_bridge else thought, "Finish", spelling)

    def _on_open(self) -> Iterator[Move]:
        missing = self._missing()
        yield from self._looking_for(missing)
        if missing or not (evidence := self._evidence()):
            raise Unteachable("the searches miss a supporting fact")
        if len(self._lesson.titles) == 1 and not self._lesson.facts[0].sentence:
            evidence = sorted(self._of(self._lesson.titles[0]), key=lambda sentence: sentence.position)[:3]
        first, *others = evidence
        reply = without_brackets(with_subject(first))
        for sentence in others:
            text = without_brackets(
                sentence.shown if sentence.title == first.title else with_subject(sentence)
            )
            reply += f" {text}" * (len(reply) + len(text) < _REPLY_ROOM)
        sources = " and ".join(dict.fromkeys(plain_title(sentence.title) for sentence in evidence))
        yield Move(f"I have read about {sources}.", "Finish", " ".join(reply.split()))

    def _on_withheld(self) -> Iterator[Move]:
        subjects = self._spans or map(plain_title, self._lesson.withheld)
        if any(find_phrase(text, f"{s.title} {s.text}") for text in subjects for s in self._seen):
            raise Unteachable("another article has what was withheld")
        if not self._hops:
            yield from self._looking_for([fact for fact in self._lesson.facts if fact not in self._shown])
            yield from map(self._search, self._unread_names())
        yield Move("I found nothing that answers this.", "NotFound")

    def _on_claim(self) -> Iterator[Move]:
        verdict = VERDICTS[self._lesson.answers[0]]
        if self._lesson.facts:
            read = {stem for sentence in self._shown.values() for stem in _stems(sentence)}
            yield from self._looking_for(facts_lacking(self._lesson, list(self._shown), read))
            if not self._shown:
                raise Unteachable("the searches miss a supporting fact")
        elif verdict != "unknown":
            raise Unteachable("the label has no evidence")
        elif not self._hops and not any(
            find_phrase(title, fold(self._request)) for title in self._read_titles
        ):
            yield from map(self._search, self._unread_names())
        # All three verdicts follow the same kind of thought, so that the choice falls on the verdict itself.
        evidence = _covering(self._request, list(self._shown.values()) or self._seen)
        thought = recount(evidence, [], self._request) if evidence else "I found nothing about this."
        yield Move(self._seldom(thought), "Finish", verdict)

    def _seldom(self, thought: str) -> str:
        """Restating the evidence costs more than all else that is written, so it is mostly left out.

        A few lessons keep it, so that the model still follows a thought that a user writes.
        """
        return thought if random.Random(f"thought {self._lesson.id}").random() < _THINKING_SHARE else ""

    def _dates(self, evidence: Sequence[Sentence]) -> str:
        """As "Monet: 1840. Degas: 1834.", where the task will get the answer from those years."""
        for which in (0, 1):
            dated = ((plain_title(s.title), _YEAR.findall(s.shown)[which:]) for s in evidence)
            thought = " ".join(f"{name}: {years[0]}." for name, years in dated if years)
            choice = chronological_choice(self._request, thought, self._visible)
            if choice and any(fold(choice) in fold(a) or fold(a) in fold(choice) for a in self._spans):
                return thought
        return ""

    def _missing(self) -> list[Fact]:
        """The facts of articles that have given none yet, and the one with the answer."""
        covered = {fact.title for fact in self._shown}
        is_answered = any(map(self._holds_answer, self._shown.values()))
        return [
            fact
            for fact in self._lesson.facts
            if fact.title not in covered
            or (not is_answered and any(find_phrase(span, fact.sentence) for span in self._spans))
        ]

    def _looking_for(self, facts: Sequence[Fact]) -> Iterator[Move]:
        for fact in facts if self._hops < _MOST_HOPS else ():
            if self._of(fact.title):
                told = stems(
                    " ".join(f"{sentence.title} {sentence.text}" for sentence in self._of(fact.title))
                )
                fresh = [word for word in words(self._request) if stems(word) & (stems(fact.sentence) - told)]
                for word in sorted(fresh, key=len, reverse=True)[:1]:
                    yield Move(f"I need to look up {word}.", "Lookup", word)
            if name := self._name_for(fact.title):
                yield self._search(name)
        if facts and not self._hops and (evidence := self._evidence()):
            # No name leads on, so what the request still asks joins the name that is known.
            told = _stems(evidence[0])
            asked = [word for word in words(self._request) if stems(word) - told][:_MOST_QUERY_WORDS]
            query = " ".join([plain_title(evidence[0].title), *asked])
            yield Move("I need to search for more.", "Search", query)

    def _name_for(self, title: str) -> str:
        """What the request or an observation calls the article."""
        name = plain_title(title)
        if found := find_phrase(name, self._visible):
            return name if name in self._visible else found[0]
        texts, wanted = [self._request, *(sentence.shown for sentence in self._shown.values())], stems(name)
        alike = [
            n for text in texts for n in names(text) if len(stems(n) & wanted) > len(stems(n) | wanted) / 2
        ]
        return alike[0] if alike else ""

    def _unread_names(self) -> list[str]:
        unread = (name for name in names(self._request) if fold(name) not in self._read_titles)
        return sorted(unread, key=len, reverse=True)

    def _search(self, name: str) -> Move:
        return Move(f"I need to read about {name}.", "Search", name)

    def _evidence(self) -> list[Sentence]:
        """One sentence from each supporting article, in the order of reasoning: the answer's comes last."""
        best: dict[str, Sentence] = {}
        for sentence in sorted(self._shown.values(), key=self._worth, reverse=True):
            best.setdefault(sentence.title, sentence)

        def place(sentence: Sentence) -> tuple[bool, int, bool]:
            named = find_phrase(plain_title(sentence.title), self._request)
            return not named, named.start() if named else 0, self._holds_answer(sentence)

        return sorted(best.values(), key=place)

    def _sentence_for(self, fact: Fact) -> Sentence | None:
        wanted = stems(fact.sentence)
        alike = [
            sentence
            for sentence in self._of(fact.title)
            if len(wanted & (own := stems(sentence.text))) >= LIKENESS * min(len(wanted), len(own))
        ]
        return max(alike, key=self._worth, default=None)

    def _worth(self, sentence: Sentence) -> tuple[bool, bool, int, int]:
        others = (plain_title(title) for title in self._lesson.titles if fold(title) != fold(sentence.title))
        links = any(find_phrase(name, sentence.text) for name in others)
        shared = stems(sentence.text) & (stems(self._request) - stems(sentence.title))
        return self._holds_answer(sentence), links, len(shared), -sentence.position

    def _holds_answer(self, sentence: Sentence) -> bool:
        return any(find_phrase(span, f"{sentence.title} {sentence.shown}") for span in self._spans)

    def _of(self, title: str) -> list[Sentence]:
        return [sentence for sentence in self._seen if fold(sentence.title) == fold(title)]


def _covering(claim: str, sentences: Sequence[Sentence]) -> list[Sentence]:
    """The sentence that shares most words with the claim, and another if that adds to them."""
    left, chosen = stems(claim), list[Sentence]()
    while sentences and len(chosen) < 2:
        best = max(sentences, key=lambda sentence: len(left & _stems(sentence)))
        if len(left & _stems(best)) <= len(chosen):
            break
        chosen.append(best)
        left -= _stems(best)
    return chosen or list(sentences[:1])


def _stems(sentence: Sentence) -> set[str]:
    return stems(f"{sentence.title} {sentence.text}")
