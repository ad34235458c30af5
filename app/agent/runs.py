"""A run: the one record of what the agent did, for the history, exports, evaluations and training."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

TURNS_REMEMBERED = 2  # of a conversation, for a follow-up question
REWORDINGS = ("Rephrase", "Extend", "Rework")  # the actions that make a follow-up stand alone
STRATEGY = "plain"

Author = Literal["model", "task", "user"]
Verdict = Literal["supported", "contradicted", "unsupported", "no claim"]


@dataclass(frozen=True)
class Step:
    thought: str
    action: str
    argument: str = ""
    observation: str = ""
    author: Author = "model"  # "task" where code made the move, "user" where a person edited it
    confidence: float | None = None


@dataclass(frozen=True)
class Branch:
    """A way that a tree search tried and left."""

    at: int  # it parts from the run's own steps after so many of them
    steps: tuple[Step, ...]
    value: float  # how promising its last step looked, from 0 to 1
    is_dead_end: bool = False


@dataclass(frozen=True)
class Citation:
    title: str
    quote: str  # checked to be a substring of the article's text
    library: str = ""
    section: str = ""
    page: int | None = None
    date: str = ""
    licence: str = ""
    url: str = ""
    is_ocr: bool = False  # the quote was read from a picture


@dataclass(frozen=True)
class Statement:
    text: str
    citations: tuple[int, ...] = ()  # their numbers, from 1
    verdict: Verdict = "unsupported"


@dataclass(frozen=True)
class TableQuery:
    """A query whose figure an answer gives. The window can open it, and put it again with changes."""

    title: str
    library: str
    table: int  # its place among the document's tables, from 0
    query: str  # without the table's name
    words: str  # the same in plain words


@dataclass(frozen=True)
class Listed:
    """A document in a reply from the library's own list. The window can open it."""

    title: str
    library: str
    facts: str = ""  # its folder, its kind of file and its date

    @property
    def line(self) -> str:
        title = " ".join(self.title.split())
        return f"{title} – {self.facts}" if self.facts else title


@dataclass(frozen=True)
class Result:
    outcome: Literal["answered", "not_found", "stopped"]
    answer: str | None = None  # short text, or a claim's label; None for an open request
    explanation: str = ""  # [1] refers to the first citation, and so on
    citations: tuple[Citation, ...] = ()
    unsupported: tuple[str, ...] = ()  # names and numbers of the explanation that are in no quote
    from_memory: bool = False  # the model answered with no source
    notes: tuple[str, ...] = ()  # warnings to show with the answer
    score: float | None = None  # from 0 to 1, in tasks that have a reward
    checked: bool = False  # every statement was found to follow from its quotes
    unconfirmed: tuple[str, ...] = ()  # statements that failed that check, and are no part of the answer
    closest: tuple[Citation, ...] = ()  # where nothing was found, the passages that came nearest
    needs_report: bool = False  # the reply rests on a small part of what bears on the request
    statements: tuple[Statement, ...] = ()  # all that were judged, in the order of the reply
    listed: tuple[Listed, ...] = ()  # one for each item of the explanation's lists
    queries: tuple[TableQuery, ...] = ()
    is_draft: bool = False  # a text written on request, where "[?]" follows each statement that failed

    @property
    def succeeded(self) -> bool:
        return self.outcome == "answered" and self.score in (None, 1)


@dataclass(frozen=True)
class Usage:
    seconds: float = 0.0  # without loading the model and its fixed prefix, and without waiting for the user
    prompt_tokens: int = 0
    generated_tokens: int = 0
    model_seconds: float = 0.0  # the part of `seconds` inside llama.cpp
    reread_tokens: int = 0


@dataclass(frozen=True)
class Turn:
    """An earlier exchange of the conversation."""

    question: str
    answer: str
    reply: str = ""  # the explanation
    citations: tuple[Citation, ...] = ()


@dataclass(frozen=True)
class Request:
    text: str  # the question or claim; for an episode, what names it
    task: str = "question"
    method: str = "react"
    model: str = ""  # empty: the default; a finished run names the one that was used
    libraries: tuple[str, ...] = ()  # empty: all
    max_steps: int = 0  # 0: the task's own limit
    earlier: tuple[Turn, ...] = ()
    can_ask: bool = False  # somebody is there to answer the agent's questions
    rejected: tuple[Step, ...] = ()  # an attempt that the user asked to have tried again
    options: Mapping[str, Any] = field(default_factory=dict)  # JSON values that a task or method defines
    documents: tuple[str, ...] = ()  # the titles of the only articles to read; empty: all


@dataclass(frozen=True)
class Outline:
    """A report's plan, and how far the work has come."""

    parts: tuple[str, ...] = ()  # a line each, as the user may edit them
    finished: int = 0  # so many parts, from the first
    share: float = 0.0  # of all the reading
    seconds_left: int | None = None  # None until some has been timed
    steps: int = 0  # so many of the run's steps are finished work, after which it resumes

    @property
    def is_summary(self) -> bool:
        return bool(self.parts) and all(part.startswith("Summarise:") for part in self.parts)


@dataclass(frozen=True)
class Run:
    request: Request
    steps: tuple[Step, ...] = ()
    result: Result = Result("stopped")  # stays "stopped" until the run ends by itself
    usage: Usage = Usage()
    parent: str | None = None  # the run that this one branched from
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    created: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="milliseconds"))
    strategy: str = ""  # STRATEGY, or the way in which an earlier release took its steps
    branches: tuple[Branch, ...] = ()
    outline: Outline = Outline()

    @property
    def is_research(self) -> bool:
        """False for small talk."""
        return bool(self.steps) and (self.steps[-1].action != "Chat" or self.result.outcome == "not_found")

    @property
    def is_report(self) -> bool:
        """A summary is one too, also where a conversation asked for it."""
        return self.request.task in ("report", "summary") or bool(self.outline.parts)

    @property
    def awaits_approval(self) -> bool:
        """A report has a plan, and none of its reading has begun. A summary has no plan to approve."""
        has_plan = bool(self.outline.parts) and not self.outline.is_summary
        return has_plan and bool(self.request.options.get("plan_only"))

    def as_turn(self) -> Turn:
        """This run as context for a follow-up question."""
        rephrased = (step.argument for step in self.steps if step.action in REWORDINGS)
        result, question = self.result, next(rephrased, self.request.text)
        return Turn(question, result.answer or "", result.explanation, result.citations)


@dataclass(frozen=True)
class Edit:
    """Keep a run's steps before `index` (from 0), change that one, and go on from there.

    With a thought alone the model chooses the action. With neither, it takes the step afresh.
    """

    run: Run
    index: int
    thought: str = ""
    action: str = ""
    argument: str = ""
    is_exact: bool = False  # the kept steps must bring the observations that they brought before
