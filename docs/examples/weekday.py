"""A task with its own actions: the agent calls a local function to find the weekday of a date."""

import sys
from datetime import date

from app.agent.runs import Result, Step
from app.agent.task import Example, Observation, Prompt, Task
from app.researcher import Researcher
from grammars.actions import Action, Choice, Pattern


def weekday(text):
    try:
        return date.fromisoformat(text).strftime("%A")
    except ValueError:
        return "no such date"


class Calendar(Task):
    example = (
        Step("I need the weekday of 2001-03-09.", "Weekday", "2001-03-09", "Friday"),
        Step("It was a Friday.", "Finish", "Friday"),
    )
    prompt = Prompt("Find the day of the week.", (Example("What day was 9 March 2001?", example),))
    max_steps = 3

    def __init__(self, question):
        self.goal, self.replies = question, []

    def actions(self, last):
        finish = [Action("Finish", Choice(tuple(self.replies)))] if self.replies else []
        return finish if last else [Action("Weekday", Pattern("[0-9]{4}-[0-9]{2}-[0-9]{2}")), *finish]

    def perform(self, move):
        if move.action == "Finish":
            return Observation("Done.", Result("answered", move.argument))
        self.replies.append(weekday(move.argument))
        return Observation(self.replies[-1])


run = Researcher().solve(Calendar(sys.argv[1]))
for step in run.steps:
    print(f"{step.action}[{step.argument}] -> {step.observation}")
print("Answer:", run.result.answer)
