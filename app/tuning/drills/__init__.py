"""Footnote's own lessons, for what no data set teaches: everyday documents, and small questions."""

import random
import tomllib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from app.agent.messages import Messages
from app.agent.runs import Turn
from app.research import prompts
from app.research.actions.calculator import calculate
from app.research.evidence import CALCULATED
from app.research.terms import stems
from app.research.understanding import Understanding
from app.tuning.dictation import Dictation
from app.tuning.lesson import GivenText, Lesson, follow_up, keyword_query, search_for
from app.tuning.trajectories import Trajectory

Entry = dict[str, Any]

_FOLDER = Path(__file__).parent
_PROMPT_FILES = sorted(prompts.PROMPTS.parent.rglob("prompts.toml"))


def drills(rounds: int) -> Iterator[tuple[str, Callable[[], Trajectory]]]:
    """Each id, with what makes its trajectory. Every round sets the documents beside other ones."""
    scenes, exchanges = _read("scenes")["scene"], _read("exchanges")
    for turn in range(1, rounds + 1):
        for at, scene in enumerate(scenes):
            chance = random.Random(f"{turn} {at}")
            documents = _with_a_stray_document(scene, scenes, chance)
            for number, case in enumerate(scene["cases"]):
                id, rival = f"scene {at + 1}.{number + 1}/{turn}", _rival(case, scene["cases"], chance)
                other = _other_request(documents, scenes, chance)
                yield id, partial(_from_a_case, id, documents, case, rival, other, turn == 1)
        for purpose, entries in exchanges.items():
            for number, entry in enumerate(entries, 1):
                yield (id := f"{purpose} {number}/{turn}"), partial(_from_an_exchange, id, purpose, entry)


def _from_an_exchange(id: str, purpose: str, entry: Sequence[str]) -> Trajectory:
    if purpose == "follow_up":
        question, reply, text, action, request = entry
        return Trajectory(id, "drill", (follow_up(text, [Turn(question, "", reply)], action, request),))
    dictation, (message, reply) = Dictation(), entry
    file = next(file for file in _PROMPT_FILES if prompts.has_briefing(purpose, file))
    dictation.keep(Messages(purpose, prompts.briefing(purpose, file), (message,)), reply)
    return Trajectory(id, "drill", (), tuple(dictation.exchanges))


def _from_a_case(
    id: str, documents: str, case: Entry, rival: str, other_request: str, is_first: bool
) -> Trajectory:
    """What does not depend on the documents is taught only in the first round."""
    understanding = Understanding(
        case["request"], case["kind"], tuple(case.get("subjects", ())), case.get("is_own_case", False)
    )
    lesson = Lesson(understanding, evidence := GivenText(documents), Dictation())
    if is_first:
        lesson.understand()
    if "reply" not in case:
        lesson.not_enough()
        lesson.decline()
        if is_first:
            lesson.look(search_for(keyword_query(understanding.question)))
    elif calculation := case.get("calculation"):
        lesson.attempt(case.get("parts") or case["reply"])
        lesson.calculate(case.get("parts") or case["facts"], calculation)
        rival, numbers = case.get("parts", rival), calculation.partition(": ")[2]
        evidence.text += f"\n\n{CALCULATED}\n{numbers} = {calculate(numbers)}"
    elif result := case.get("result"):
        evidence.text += f"\n\n{result}"
    if "reply" in case:
        lesson.reply(case["reply"], case.get("headline", ""))
        if other_request:
            lesson.contrast(other_request, case["reply"])
    if rival:
        lesson.reject(rival)
    return lesson.trajectory(id, "drill")


def _rival(case: Entry, cases: Sequence[Entry], chance: random.Random) -> str:
    """A true reply that does not answer this request: the one that the case names, or that of another."""
    if "rival" in case and chance.random() < 0.7:
        return str(case["rival"])
    if "reply" in case and chance.random() < 0.4:
        return ""
    own = stems(case.get("reply", ""))
    others = [
        one["reply"]
        for one in cases
        if one["kind"] == "fact" and "reply" in one and 2 * len(own & stems(one["reply"])) <= len(own)
    ]
    return str(chance.choice(others)) if others else ""


def _other_request(documents: str, scenes: Sequence[Entry], chance: random.Random) -> str:
    """Now and then, one of another scene, of whose words these documents lack most."""
    request = str(chance.choice(chance.choice(scenes)["cases"])["request"])
    is_foreign = 2 * len(stems(request) & stems(documents)) < len(stems(request))
    return request if is_foreign and chance.random() < 0.3 else ""


def _with_a_stray_document(scene: Entry, scenes: Sequence[Entry], chance: random.Random) -> str:
    """A search shows more than is needed, before the right document or after it."""
    other = chance.choice([one for one in scenes if one is not scene])["documents"]
    stray = "\n".join(other.partition("\n\n")[0].splitlines()[: chance.randint(3, 5)])
    return "\n\n".join(chance.sample([scene["documents"], stray], 2))


def _read(name: str) -> Entry:
    return tomllib.loads((_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
