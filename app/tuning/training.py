"""The second stage: trajectories in, an adapter out. The same call, made again, resumes."""

import hashlib
import importlib.util
import os
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from app.errors import FootnoteError
from app.model_setup import language_models
from app.system.progress import Progress, Report, ignore
from app.system.settings import load_settings
from app.tuning.base import Base
from app.tuning.batches import Batch, Curriculum
from app.tuning.card import write_card
from app.tuning.encoding import Encoder
from app.tuning.trajectories import Collected, changed_formats
from app.tuning.workspace import Plan, Recipe, Workspace
from models.adapter import FILE_NAME, Adapter, Provenance, checkpoint_digest, read_adapter
from models.tokenizer import Tokenizer

if TYPE_CHECKING:
    from models.tuning.trainer import Trainer

_WARM_UP = 5  # batches
_SECONDS_BETWEEN_SAVES = 60
_LOSS_WINDOW = 30  # batches


@dataclass
class Position:
    done: int = 0  # batches
    tokens: int = 0
    seconds: float = 0.0
    losses: list[float] = field(default_factory=list)  # of each batch, before it was learnt


def check_available() -> None:
    if not all(map(importlib.util.find_spec, ("torch", "transformers", "peft"))):
        raise FootnoteError(
            "Training needs PyTorch, from the extra footnote-agent[tune]. "
            "In Footnote's source folder, run `./run --extra tune footnote`."
        )


def check_data(data: Sequence[Collected]) -> None:
    for origin in (collected.origin for collected in data):
        if changed_formats({origin.task: origin.prompt_format}):
            raise FootnoteError(
                f"The trajectories from {origin.source} are in another prompt format than today's. "
                "Collect them again with --restart."
            )
    if not any(collected.trajectories for collected in data):
        raise FootnoteError(
            "There are no trajectories. Give files from `footnote tune collect`, "
            "or mark runs as good and add --history."
        )


def request_digest(text: str) -> str:
    return hashlib.sha256(" ".join(text.casefold().split()).encode(errors="replace")).hexdigest()[:12]


class Training:
    def __init__(
        self, workspace: Workspace, base: Base, data: Sequence[Collected], recipe: Recipe, start: Path | None
    ) -> None:
        """`start` is the folder of an adapter to go on from."""
        self._workspace, self._base = workspace, base
        formats = {own.origin.task: own.origin.prompt_format for own in data if own.trajectories}
        self._before = Provenance(base.name, base.digest, formats)
        self._start = read_adapter(start) if start else None
        if self._start:
            self._start.check_base(base.digest)
            earlier = self._start.provenance
            self._before = replace(earlier, prompt_formats=earlier.prompt_formats | formats)
            recipe = replace(recipe, rank=self._start.rank)
        self._recipe = recipe
        self._entries = entries = [(own.origin.source, one) for own in data for one in own.trajectories]
        self._queue: list[Batch] = []
        self._plan = Plan(
            recipe,
            str(base.checkpoint),
            hashlib.sha256(ascii(entries).encode()).hexdigest(),
            checkpoint_digest(start) if start else "",
            sorted({request_digest(one.request or one.id) for _, one in entries}),
        )

    def run(self, restart: bool, report: Report = ignore, notify: Callable[[str], None] = ignore) -> Adapter:
        workspace = self._workspace
        with workspace.locked():
            old = workspace.plan()
            is_finished = (workspace.adapter / FILE_NAME).exists()
            is_resumed = old and not restart and (is_finished or workspace.state.exists())
            if old and is_resumed:
                self._check_unchanged(old)
                if is_finished:
                    notify(f"{workspace.name} is trained already. Add --restart to train it again.")
                    return read_adapter(workspace.adapter)
            model = language_models.resolve_model(self._base.untuned(report), lambda _: False, report, notify)
            self._queue = self._batches(Tokenizer.from_file(model.path), notify)
            trainer = self._new_trainer()
            if is_resumed:
                position = Position(**trainer.restore(workspace.state))
                notify(f"Going on after {self._seen(position).total():,} trajectories.")
            else:
                workspace.begin(self._plan)
                position = Position()
            notify(f"Training {self._base.name} on the {'CPU' if trainer.device == 'cpu' else 'GPU'}.")
            self._learn(trainer, position, report, notify)
            adapter = self._adapter(trainer, position)
            write_card(workspace, adapter.provenance, self._recipe)
            adapter.write(workspace.adapter)
            workspace.state.unlink(missing_ok=True)
            return adapter

    def _check_unchanged(self, old: Plan) -> None:
        before, now = ({**asdict(plan.recipe), **asdict(plan)} for plan in (old, self._plan))
        if changed := [name for name in now if before[name] != now[name]]:
            what = {"checkpoint": "base", "start": "adapter to start from", "data": "set of trajectories"}
            option = f"value of --{changed[0].replace('_', '-')}"
            raise FootnoteError(
                f"{self._workspace.name} was begun with another {what.get(changed[0], option)}. "
                "Give the same command as before, choose another name, or add --restart."
            )

    def _batches(self, tokenizer: Tokenizer, notify: Callable[[str], None]) -> list[Batch]:
        context = load_settings().context
        curriculum = Curriculum(self._entries, Encoder(tokenizer, context), context)
        for source, count in curriculum.too_long.items():
            notify(f"Left out {count:,} lessons from {source}, which exceed the context of {context:,}.")
        # A run that goes on from another takes the data in a new order.
        if not (batches := curriculum.batches(self._recipe.epochs, self._recipe.seed + self._before.count)):
            raise FootnoteError("No lesson fits the model's context. Raise that setting.", "change_context")
        return batches

    def _new_trainer(self) -> "Trainer":
        from models.tuning.trainer import Trainer

        named = os.environ.get("FOOTNOTE_THREADS", "")
        threads = int(named) if named.isdigit() else load_settings().threads
        trainer = Trainer(self._base.checkpoint, self._recipe.rank, self._recipe.seed, threads)
        if self._start:
            trainer.set_weights(self._start.weights)
        return trainer

    def _learn(
        self, trainer: "Trainer", position: Position, report: Report, notify: Callable[[str], None]
    ) -> None:
        every, saved = self._recipe.checkpoint_every, time.monotonic()
        while (share := self._share_done(position)) < 1:
            began, batch, before = time.monotonic(), self._queue[position.done], self._seen(position).total()
            warmth = min(1.0, (position.done + 1) / _WARM_UP)
            position.losses.append(
                trainer.learn(batch.samples, self._recipe.learning_rate * warmth * (1 - share))
            )
            position.done += 1
            position.tokens += batch.tokens
            position.seconds += time.monotonic() - began
            share, seen = min(self._share_done(position), 1), self._seen(position).total()
            is_checkpoint = seen // every > before // every and share < 1
            if is_checkpoint:
                self._adapter(trainer, position).write(self._workspace.checkpoint(seen))
            if is_checkpoint or time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                trainer.save(self._workspace.state, asdict(position))
                saved = time.monotonic()
            if is_checkpoint or share == 1 or position.done == 1:
                loss, speed = (
                    fmean(position.losses[-_LOSS_WINDOW:]),
                    position.tokens / max(position.seconds, 1e-3),
                )
                notify(f"{seen:,} trajectories: loss {loss:.3f}, {speed:,.0f} tokens a second.")
            report(Progress("Training", int(100 * share), 100, "percent"))

    def _seen(self, position: Position) -> Counter[str]:
        """How many trajectories of each source."""
        batches = self._queue[: position.done]
        sources = dict.fromkeys(source for batch in batches for source in batch.shares)
        return Counter({one: round(sum(batch.shares.get(one, 0) for batch in batches)) for one in sources})

    def _share_done(self, position: Position) -> float:
        """Of the data or of the time, whichever ends first. The learning rate falls with it to zero."""
        minutes = self._recipe.minutes
        return max(position.done / len(self._queue), position.seconds / 60 / minutes if minutes else 0)

    def _adapter(self, trainer: "Trainer", position: Position) -> Adapter:
        before, seen = self._before, self._seen(position)
        provenance = replace(
            before,
            trajectories=dict(Counter(before.trajectories) + seen),
            tokens=before.tokens + position.tokens,
            seconds=round(before.seconds + position.seconds, 1),
        )
        return Adapter(provenance, trainer.weights())
