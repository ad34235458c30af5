"""In an evaluation, a model call with the same inputs is computed once and kept.

A change to citing or judging is then graded in minutes. A kept call is booked with the time and the
tokens that it first took. A user's own questions never come this way.
"""

import hashlib
import json
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any, TypeVar

import llama_cpp
import sqlite_utils

from app.agent.events import Event, finish
from app.agent.messages import Messages
from app.agent.plain_model import PlainModel
from app.agent.policy import ModelPolicy
from app.agent.runs import Step
from app.agent.task import Offer, Task
from app.evaluation.setup import code_digest, model_digest
from grammars.actions import Form
from grammars.constraint import Constrainer
from grammars.syntax import Move
from models.engine import Engine

# What turns the same tokens into a reply.
_DECODING_FILES = (
    "app/agent/decoding.py",
    "app/agent/plain_model.py",
    "app/agent/policy.py",
    "grammars/*.py",
)

_Yielded = TypeVar("_Yielded")


class KeptCalls:
    def __init__(self, file: Path, engine: Engine) -> None:
        self._file, self._engine = file, engine
        self._origin = [model_digest(engine.path), llama_cpp.__version__, code_digest(_DECODING_FILES)]
        file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite_utils.Database(file)) as database:
            database.execute("create table if not exists calls (key text primary key, kept text)")

    def once(self, inputs: object, call: Generator[_Yielded, None, Any]) -> Generator[_Yielded, None, Any]:
        """What the call returns, which must be a JSON value."""
        key = hashlib.sha256(repr([self._origin, inputs]).encode()).hexdigest()
        meter = self._engine.meter
        with closing(sqlite_utils.Database(self._file)) as database:
            if found := database.execute("select kept from calls where key = ?", [key]).fetchone():
                value, seconds, read, written = json.loads(found[0])
                meter.book_kept_call(seconds, read, written)
                return value
            before = replace(meter)
            value = yield from call
            kept = [
                value,
                meter.seconds - before.seconds,
                meter.prompt_tokens - before.prompt_tokens,
                meter.generated_tokens - before.generated_tokens,
            ]
            database.table("calls").insert({"key": key, "kept": json.dumps(kept)}, replace=True)
        return value

    def value(self, inputs: object, compute: Callable[[], Any]) -> Any:
        def call() -> Generator[Event, None, Any]:
            yield from ()
            return compute()

        return finish(self.once(inputs, call()))


class KeepingPolicy(ModelPolicy):
    def __init__(self, file: Path, engine: Engine) -> None:
        super().__init__(engine)
        self._calls = KeptCalls(file, engine)
        self.model = _KeepingModel(engine, self._constrainer, self._calls)

    def decide(
        self, task: Task, steps: Sequence[Step], offer: Offer, thought: str = ""
    ) -> Generator[Event, None, Move]:
        deciding = super().decide(task, steps, offer, thought)

        def call() -> Generator[Event, None, object]:
            return astuple((yield from deciding))

        inputs = ("decide", self.tokens(task, steps), offer, task.step_budget, thought)
        return Move(*(yield from self._calls.once(inputs, call())))


class _KeepingModel(PlainModel):
    def __init__(self, engine: Engine, constrainer: Constrainer, calls: KeptCalls) -> None:
        super().__init__(engine, constrainer)
        self._calls = calls

    def lean(self, messages: Messages) -> float:
        lean = super().lean
        return float(self._calls.value(("lean", self.tokens(messages)), lambda: lean(messages)))

    def write(
        self, messages: Messages, form: Form, budget: int, barred: tuple[str, ...] = ()
    ) -> Generator[str, None, str]:
        inputs = ("write", self.tokens(messages), messages.briefing.handicaps, form, budget, barred)
        return str((yield from self._calls.once(inputs, super().write(messages, form, budget, barred))))
