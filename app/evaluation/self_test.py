"""A dozen requests on the built-in sample, which soon show whether a model is fit for Footnote."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from app.agent.runs import Request, Run
from app.evaluation.requests import Expectation
from app.libraries import SAMPLE

# Each with the facts that its reply must hold. None: the sample has no answer.
REQUESTS = {
    "Can you tell me who wrote Frankenstein?": ["Shelley"],
    "How tall is the Eiffel Tower?": ["330"],
    "In which city was the designer of the Analytical Engine born?": ["London"],
    "Was Marie Curie born in Paris?": [r"\bno\b|\bnot\b|Warsaw"],
    "Why is the sky blue?": ["scatter"],
    "What is the symbol of radium? And who discovered it?": [r"\bRa\b", "Curie"],
    "Compare the populations of Warsaw and Paris": [r"1\.8", r"2\.1"],
    "How old was Mary Shelley when she died?": ["53"],
    "In which fields is the Nobel Prize awarded?": [
        "physics",
        "chemistry",
        "medicine",
        "literature",
        "peace",
    ],
    "Wer hat das Dynamit erfunden?": ["Nobel"],
    "Who wrote Dracula?": [],
    "What was the name of Isaac Newton's horse?": [],
}


@dataclass(frozen=True)
class Trial:
    run: Run
    grade: str


def try_model(model: str, complete: Callable[[Request], Run]) -> Iterator[Trial]:
    for text, facts in REQUESTS.items():
        run = complete(Request(text, model=model, libraries=(SAMPLE,)))
        yield Trial(run, Expectation([re.compile(fact, re.IGNORECASE) for fact in facts]).grade(run))
