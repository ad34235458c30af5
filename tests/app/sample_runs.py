"""Runs made by hand, for tests that need no model."""

from dataclasses import replace

from app.agent.runs import Citation, Request, Result, Run, Step, Usage

CITATION = Citation(
    "Ada Lovelace",
    "She was born in London.",
    "notes",
    "Life",
    3,
    "2024-05-01",
    "CC BY-SA 4.0",
    "https://example.org/wiki/Ada_(writer)",
)
STEPS = (
    Step("I look her up.", "Search", "Ada Lovelace", "Ada Lovelace: She was born in London.", "task"),
    Step("It says London.", "Finish", "London", "Answered.", confidence=0.9),
)


def answered(text="Where was Ada Lovelace born?", answer="London", **changes):
    result = Result("answered", answer, f"She was born in {answer}. [1]", (CITATION,))
    return replace(Run(Request(text, model="tiny"), STEPS, result, Usage(2.0, 100, 20, 1.5)), **changes)
