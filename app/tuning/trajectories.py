"""A file of trajectories: JSON Lines, with a header and then one line for each item that was tried.

It holds text, not tokens, so one collection serves every base model.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from app.agent.runs import Step
from app.agent.task import Example, Task
from app.agent.transcript import step_text
from app.errors import FootnoteError
from app.system.home import write_atomically
from grammars.syntax import Move, parse_move

FORMAT_VERSION = 2
# Change it with any change to the prompts after which a tuned model would have to be tuned again.
PROMPT_FORMAT = "plain-1"


class Unteachable(Exception):
    """An item gives no trajectory worth learning. The message is the reason, in a few words."""


@dataclass(frozen=True)
class Exchange:
    """One plain question to the model, with its right reply."""

    purpose: str
    instructions: str
    examples: tuple[tuple[str, str], ...]
    turns: tuple[str, ...]
    reply: str


@dataclass(frozen=True)
class Dialogue:
    """One pass of the loop: all that a transcript is made of."""

    instructions: str
    goal: str
    reminder: str
    steps: tuple[Step, ...]
    examples: tuple[Example, ...] = ()

    @classmethod
    def of(cls, task: Task, steps: Sequence[Step]) -> "Dialogue":
        return cls(task.prompt.instructions, task.goal, task.reminder, tuple(steps), task.prompt.examples)


@dataclass(frozen=True)
class Trajectory:
    id: str
    kind: str  # what it teaches
    dialogues: tuple[Dialogue, ...]
    exchanges: tuple[Exchange, ...] = ()
    request: str = ""  # so that a comparison can leave it out


@dataclass(frozen=True)
class Skipped:
    id: str
    reason: str


@dataclass(frozen=True)
class Origin:
    source: str  # names the data, without a path
    task: str
    prompt_format: str = PROMPT_FORMAT
    player: str = ""  # the model whose own runs these are
    libraries: list[str] = field(default_factory=list)


@dataclass
class Collected:
    origin: Origin
    trajectories: list[Trajectory] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def add(self, entry: Trajectory | Skipped) -> None:
        if isinstance(entry, Skipped):
            self.skipped.append(entry)
        else:
            self.trajectories.append(entry)


def changed_formats(recorded: Mapping[str, str]) -> list[str]:
    """The tasks whose prompts are no longer those that were recorded."""
    return [task for task, known in recorded.items() if known != PROMPT_FORMAT]


def read_trajectories(path: Path) -> Collected:
    return _parse(path, path.read_bytes())


def open_trajectories(path: Path, origin: Origin, restart: bool) -> Collected:
    """A new file, or one to go on with. A file that holds anything else is never overwritten."""
    if path.exists() and (content := path.read_bytes()):
        old = _read_header(path, content.partition(b"\n")[0])
        if not restart:
            if changed := [name for name, value in asdict(old).items() if value != getattr(origin, name)]:
                raise FootnoteError(
                    f"{path} was collected in another way ({', '.join(changed).replace('_', ' ')}). "
                    "Choose another --output, or add --restart to discard it."
                )
            # A line that a crash or a full disk cut short is an item still to do.
            whole = content[: content.rfind(b"\n") + 1]
            collected = _parse(path, whole)
            with path.open("r+b") as file:
                file.truncate(len(whole))
            return collected
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, json.dumps({"format_version": FORMAT_VERSION, **asdict(origin)}) + "\n")
    return Collected(origin)


def append_entry(path: Path, entry: Trajectory | Skipped) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write(json.dumps(asdict(entry), ensure_ascii=False) + "\n")


def _parse(path: Path, content: bytes) -> Collected:
    header, *lines = content.split(b"\n")
    collected = Collected(_read_header(path, header))
    for number, line in enumerate(lines, 2):
        try:
            if line.strip():
                collected.add(_entry(json.loads(line)))
        except (_Malformed, ValueError, RecursionError) as error:
            cause = error if isinstance(error, _Malformed) else "is not valid JSON"
            raise FootnoteError(f"{path}, line {number}, {cause}. Mend or delete that line.") from error
    return collected


def _read_header(path: Path, line: bytes) -> Origin:
    try:
        header = json.loads(line)
        if _field(header, "format_version", int) > FORMAT_VERSION:
            raise FootnoteError(f"{path} was written by a newer Footnote. Update Footnote to use it.")
        texts = [_field(header, name, str) for name in ("source", "task", "prompt_format", "player")]
        source, task, prompt_format, player = texts
        return Origin(source, task, prompt_format, player, _field(header, "libraries", list))
    except (_Malformed, ValueError, RecursionError) as error:
        raise FootnoteError(
            f"{path}, line 1, is not the header that `footnote tune collect` writes. Name another file."
        ) from error


class _Malformed(Exception):
    pass


def _entry(row: Any) -> Trajectory | Skipped:
    if isinstance(row, dict) and "reason" in row:
        return Skipped(_field(row, "id", str), _field(row, "reason", str))
    id, kind = _field(row, "id", str), _field(row, "kind", str)
    dialogues = tuple(map(_dialogue, _field(row, "dialogues", list)))
    exchanges = tuple(map(_exchange, _field(row, "exchanges", list, [])))
    if not exchanges and all(step.author == "task" for dialogue in dialogues for step in dialogue.steps):
        raise _Malformed("has no step to learn from")
    return Trajectory(id, kind, dialogues, exchanges, _field(row, "request", str, ""))


def _exchange(row: Any) -> Exchange:
    purpose, instructions, reply = (_field(row, name, str) for name in ("purpose", "instructions", "reply"))
    examples = [_texts(pair, "examples") for pair in _field(row, "examples", list)]
    turns = _texts(_field(row, "turns", list), "turns")
    if any(len(pair) != 2 for pair in examples) or len(turns) % 2 == 0:
        raise _Malformed("has an exchange in which the user and the model do not take turns")
    return Exchange(purpose, instructions, tuple((asked, told) for asked, told in examples), turns, reply)


def _dialogue(row: Any) -> Dialogue:
    own, examples = _example(row), map(_example, _field(row, "examples", list, []))
    return Dialogue(_field(row, "instructions", str), own.goal, own.reminder, own.steps, tuple(examples))


def _example(row: Any) -> Example:
    steps = tuple(map(_step, _field(row, "steps", list)))
    return Example(_field(row, "goal", str), steps, _field(row, "reminder", str))


def _step(row: Any) -> Step:
    step = Step(
        *(_field(row, name, str) for name in ("thought", "action", "argument", "observation", "author"))
    )
    if step.author not in ("model", "task", "user"):
        raise _Malformed(f"has the author {step.author!r}, which is none of model, task, user")
    try:
        is_well_formed = parse_move(step_text(step)) == Move(step.thought, step.action, step.argument)
    except ValueError:
        is_well_formed = False
    if not is_well_formed:
        raise _Malformed("has a step that the agent could not write")
    return step


def _texts(values: Any, name: str) -> tuple[str, ...]:
    if not isinstance(values, list) or not all(isinstance(one, str) for one in values):
        raise _Malformed(f"has no valid `{name}`")
    return tuple(values)


def _field(row: Any, name: str, kind: type, default: Any = None) -> Any:
    """A field that version 1 lacks has a default."""
    if not isinstance(row, dict) or not isinstance(value := row.get(name, default), kind):
        raise _Malformed(f"has no valid `{name}`")
    return value
