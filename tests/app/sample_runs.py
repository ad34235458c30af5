"""Runs made by hand, for tests that need no model."""

from dataclasses import replace

from app.agent.runs import STRATEGY, Citation, Outline, Request, Result, Run, Statement, Step, Usage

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
    return replace(
        Run(Request(text, model="tiny"), STEPS, result, Usage(2.0, 100, 20, 1.5)),
        **{"strategy": STRATEGY, **changes},
    )


REPORT = """## Roof survey
### In brief
- The roof leaks above the stage. [1]
- Repairs will cost £4,200. [2][3]
## What to do
1. Close the stage. [1]
3. Order the slates. [3]
## Quotes compared
| | Slate | Felt |
|---|---|---|
| Price | £4,200 [2] | £2,900 [4] |
| Life | Not found | 15 years [4] |
## What was read
- Read in full: Roof survey; Quotes"""


def reported(**changes):
    quotes = [
        ("Roof survey", "Water comes in above the stage, which should be closed."),
        ("Quotes", "Slate: £4,200."),
        ("Roof survey", "The slates should be ordered by May."),
        ("Quotes", "Felt: £2,900, and it lasts 15 years."),
    ]
    citations = tuple(Citation(title, quote, "hall") for title, quote in quotes)
    result = Result("answered", None, REPORT, citations, checked=True, unconfirmed=("The hall is listed.",))
    outline = Outline(("Summarise: Roof survey", "Compare: Slate; Felt | price; life"), 2, 1.0, 0, 2)
    request = Request("Brief me on the roof", "report", model="tiny")
    return replace(Run(request, STEPS, result, Usage(90.0), outline=outline, strategy=STRATEGY), **changes)


DRAFT = """Dear Bo,

Ada was born in London. [1] She kept bees. [?]

| Who | Born |
|---|---|
| Ada | 1816 | [?]

See clause [7].

Yours,
Ann"""


def drafted():
    statements = (
        Statement("Ada was born in London.", (1,), "supported"),
        Statement("She kept bees."),
        Statement("| Ada | 1816 |", (), "contradicted"),
    )
    result = Result("answered", None, DRAFT, (CITATION,), statements=statements, is_draft=True)
    return answered("Draft a mail to Bo", result=replace(result, unconfirmed=("She kept bees.",)))
