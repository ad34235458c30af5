"""Reflexion's own step: look back on a failed attempt and write a lesson. It never sees a right answer."""

from collections.abc import Sequence

from app.agent.runs import Result, Step
from app.agent.task import Example, Observation, Offer, Prompt, Situation, Task
from grammars.actions import Action, Text
from grammars.syntax import Move

_MAX_STEPS_SHOWN = 12
_MAX_OBSERVATION = 120
_MAX_GOAL = 600


def _account(goal: str, steps: Sequence[Step]) -> str:
    lines = (
        f"{step.action}[{step.argument}] -> {' '.join(step.observation.split())[:_MAX_OBSERVATION]}"
        for step in steps[-_MAX_STEPS_SHOWN:]
    )
    return "\n".join([goal[-_MAX_GOAL:], "The failed attempt:", *lines])


def _example(goal: str, steps: list[tuple[str, str, str]], lesson: str) -> Example:
    return Example(_account(goal, [Step("", *step) for step in steps]), (Step("", "Reflect", lesson),))


_PROMPT = Prompt(
    "An attempt at a task has failed. Write one short lesson that says what to do differently next time.",
    (
        _example(
            "Question: Which river runs through the home town of the painter of The Night Ferry?",
            [
                (
                    "Search",
                    "river Night Ferry",
                    "The Night Ferry: The Night Ferry is a painting by Ilse Varga.",
                ),
                ("NotFound", "", "Not found."),
            ],
            "I searched for the painting but never for its painter. Next time I will search for Ilse Varga.",
        ),
        _example(
            "Your task is to: put a hot potato on the table.",
            [
                ("Do", "take potato 1 from shelf 2", "You pick up the potato 1."),
                ("Do", "put potato 1 in/on table 1", "You put the potato 1 on the table 1."),
            ],
            "I put the potato down without heating it. Next time I will heat it in the microwave first.",
        ),
    ),
)


class Reflection(Task):
    prompt = _PROMPT
    max_steps = 1

    def __init__(self, failed: Task, steps: Sequence[Step]) -> None:
        self.goal = _account("\n".join(filter(None, [failed.goal, failed.reminder])), steps)

    def actions(self, last: bool) -> Sequence[Action]:
        return [Action("Reflect", Text(200))]

    def offer(self, situation: Situation) -> Offer:
        return Offer(self.actions(situation.last), thought_length=0)

    def perform(self, move: Move) -> Observation:
        return Observation("Trying again with this lesson.", Result("answered", move.argument))
