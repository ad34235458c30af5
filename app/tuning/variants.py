"""Lessons that question sets lack, made from their questions and articles by templates.

Without them a tuned model would forget how to reply in prose, to calculate, to follow up and to give up.
"""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from app.agent.runs import Request, Turn
from app.evaluation.scoring import Fact
from app.research.assists.wording import is_open
from app.research.sentences import Sentence, sentences_of
from app.research.terms import plain_title
from app.tuning.lessons import Lesson
from app.tuning.thoughts import find_phrase, with_subject, without_brackets

if TYPE_CHECKING:
    from knowledge_base.collection import Collection

# For each question, the chance of each variant. They follow `mix.SHARES`, with room for those that fail.
_MISSED, _WITHHELD, _OPEN, _OPEN_WITHHELD, _FOLLOW_UP = 0.2, 0.12, 0.06, 0.02, 0.12
_MISSED_SIDE = 0.08  # of a comparison
_OVERVIEWS = (
    "Tell me about {}.",
    "Summarise the article on {}.",
    "Describe {}.",
    "What do you know about {}?",
    "Give me an overview of {}.",
)
_CAUSE = re.compile(
    r"^(?P<subject>[^,]{3,50}?) (?P<verb>is|was|are|were) (?P<rest>[a-z]+(?:ed|en|lt|wn)(?: \w+){0,4}?),? "
    r"(?:(?P<why>because|due to|in order to|to honou?r|as a result of)|by \w+ing|through|using) "
)
_EVENT = re.compile(r"^In (\d{4})\b")
_BIRTH = re.compile(r"\((?:born [^()–]*?(\d{4})\)|[^()–]*?(\d{4}) ?–)")
_LONGEST_FOLLOWED = 90  # characters


def variants(lesson: Lesson, others: Sequence[Lesson], collection: "Collection") -> Iterator[Lesson]:
    """The lesson itself comes first."""
    chance = random.Random(lesson.id)
    is_missed, is_withheld, is_open_too, is_open_withheld, is_followed = (
        chance.random() < share for share in (_MISSED, _WITHHELD, _OPEN, _OPEN_WITHHELD, _FOLLOW_UP)
    )
    articles = [sentences_of(article) for title in lesson.titles if (article := collection.read(title))]
    if not (articles := [sentences for sentences in articles if sentences]):
        yield lesson
        return
    titles, answer = [sentences[0].title for sentences in articles], lesson.answers[0]
    is_bridge = not any(find_phrase(answer, text) for text in ("yes", "no", lesson.request.text))
    holders = [own[0].title for own in articles if any(find_phrase(answer, s.text) for s in own)]
    # Training questions are easy: one search finds all for nine in ten, which would never teach a second.
    if is_missed and is_bridge and len(holders) == 1 and _is_led_to(holders[0], lesson):
        yield replace(lesson, missed=holders[0])
    elif not is_bridge and chance.random() < _MISSED_SIDE:
        yield replace(lesson, missed=chance.choice(titles))
    else:
        yield lesson
    if is_withheld and is_bridge:
        yield lesson.withholding(titles if not holders or chance.random() < 0.25 else holders)
    opens = [_cause(lesson, articles), _open(lesson, articles, chance) if is_open_too else None]
    for made in opens:
        if made and is_open(made.request.text):
            yield made
    if is_open_withheld:
        yield (opens[0] or _overview(lesson, articles[0], chance)).withholding(titles)
    yield from _calculation(lesson, articles, chance)
    if is_followed:
        yield from _follow_up(lesson, chance.choice(others), chance)


def _is_led_to(title: str, lesson: Lesson) -> bool:
    """Whether another supporting fact names the article."""
    return any(
        fact.title != title and find_phrase(plain_title(title), fact.sentence) for fact in lesson.facts
    )


def _open(lesson: Lesson, articles: list[list[Sentence]], chance: random.Random) -> Lesson:
    own = chance.choice(articles)
    events = [(found[1], sentence) for sentence in own if (found := _EVENT.match(sentence.text))]
    if events:
        year, sentence = chance.choice(events)
        text = f"What happened to {plain_title(sentence.title)} in {year}?"
        return Lesson(f"{lesson.id}/open", Request(text), facts=(Fact(sentence.title, sentence.text),))
    if len(articles) == 2 and chance.random() < 0.35:
        one, other = (plain_title(sentences[0].title) for sentences in articles)
        if find_phrase(one, lesson.request.text) and find_phrase(other, lesson.request.text):
            facts = tuple(Fact(sentences[0].title, sentences[0].text) for sentences in articles)
            return Lesson(f"{lesson.id}/open", Request(f"Compare {one} and {other}."), facts=facts)
        return Lesson(
            f"{lesson.id}/open", Request(f"How is {one} connected with {other}?"), facts=lesson.facts
        )
    return _overview(lesson, own, chance)


def _overview(lesson: Lesson, article: list[Sentence], chance: random.Random) -> Lesson:
    title = article[0].title
    asking = "Who is {}?" if _BIRTH.search(article[0].text) else "What is {}?"
    forms = [form.format(plain_title(title)) for form in (*_OVERVIEWS, asking, asking)]
    text = chance.choice([form for form in forms if is_open(form)])
    return Lesson(f"{lesson.id}/open", Request(text), facts=(Fact(title),))


def _cause(lesson: Lesson, articles: list[list[Sentence]]) -> Lesson | None:
    """ "The bridge was closed because..." gives "Why was the bridge closed?"."""
    for sentence in (sentence for own in articles for sentence in own):
        if found := _CAUSE.match(without_brackets(with_subject(sentence))):
            name, subject = plain_title(sentence.title), re.sub(r"^The ", "the ", found["subject"])
            if not find_phrase(name, subject):
                if not re.fullmatch(r"the \w+", subject):
                    continue
                subject += f" {name}"
            text = f"{'Why' if found['why'] else 'How'} {found['verb']} {subject} {found['rest']}?"
            return Lesson(f"{lesson.id}/cause", Request(text), facts=(Fact(sentence.title, sentence.text),))
    return None


def _calculation(lesson: Lesson, articles: list[list[Sentence]], chance: random.Random) -> Iterator[Lesson]:
    births = [
        (int(found[1] or found[2]), own[0]) for own in articles if (found := _BIRTH.search(own[0].text))
    ]
    if len(births) != 2 or births[0][0] == births[1][0] or chance.random() < 0.5:
        return
    (early, elder), (late, younger) = sorted(births, key=lambda birth: birth[0])
    form = chance.choice(
        [
            "How many years after {elder} was {younger} born?",
            "How many years before {younger} was {elder} born?",
            "How many years apart were {elder} and {younger} born?",
        ]
    )
    text = form.format(elder=plain_title(elder.title), younger=plain_title(younger.title))
    facts = (Fact(elder.title, elder.text), Fact(younger.title, younger.text))
    yield Lesson(f"{lesson.id}/calculation", Request(text), (str(late - early),), facts, f"{late} - {early}")


def _follow_up(lesson: Lesson, other: Lesson, chance: random.Random) -> Iterator[Lesson]:
    """The question itself is the rephrasing: of a pronoun for its subject, or of "What about...?"."""
    question = lesson.request.text
    named = [name for name in map(plain_title, lesson.titles) if question.count(name) == 1]
    if len(named) != 1 or len(question) > _LONGEST_FOLLOWED or not other.facts:
        return
    if chance.random() < 0.5:
        earlier = Turn(question.replace(named[0], plain_title(other.titles[0])), other.answers[0])
        text = f"What about {named[0]}?"
    else:
        earlier, text = Turn(f"Tell me about {named[0]}.", ""), question.replace(named[0], "it")
    yield Lesson(f"{lesson.id}/follow-up", Request(text, earlier=(earlier,)), (question,))
