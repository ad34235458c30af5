"""Keeps one language model loaded, on the processor or on a GPU that has proved faster."""

import atexit
from collections.abc import Callable, Generator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from app.agent.events import Status
from app.model_setup import gpu_choice, language_models
from app.system.settings import Settings, threads_to_use
from models.store import InstalledModel

if TYPE_CHECKING:
    from app.agent.policy import ModelPolicy
    from models.engine import Engine, EngineOptions


class ModelLoader:
    def __init__(self, cancelled: Callable[[], bool] = bool, kept_calls: Path | None = None) -> None:
        """`kept_calls` is for evaluations alone: see app/evaluation/kept_calls.py."""
        self._kept_calls = kept_calls
        self._cancelled = cancelled
        self._policy: ModelPolicy | None = None
        self._loaded: object = None
        self._notes: list[str] = []

    def load(self, model: InstalledModel, settings: Settings) -> Generator[Status, None, "ModelPolicy"]:
        from models.engine import Engine, EngineOptions

        options = EngineOptions(settings.context, threads_to_use(settings), settings.gpu_layers)
        if self._policy is None or self._loaded != (model, options):
            yield Status(f"Loading {model.name}.")
            self.close()
            atexit.register(self.close)  # Metal aborts a program that ends with a model loaded
            layers = yield from self._gpu_layers(model, options)
            folder = language_models.state_folder()
            engine = Engine(model.path, replace(options, gpu_layers=layers), folder, self._cancelled)
            self._policy, self._loaded = self._policy_on(engine), (model, options)
        return self._policy

    def take_notes(self, model: InstalledModel) -> list[str]:
        """What a reply must say of the model that wrote it. A failed GPU is told of once."""
        if not self._policy:
            return []
        notes, self._notes, engine = self._notes, [], self._policy.engine
        if engine.gpu_failure and not engine.uses_gpu:
            notes.append(gpu_choice.failure(engine.gpu_failure).reason)
            gpu_choice.forget(model.path)  # it may only have been full, which a new trial shows
            engine.gpu_failure = ""
        if problem := engine.tokenizer.template_problem:
            notes.append(
                f"This model may answer badly, since {problem}. An instruction-tuned model does better."
            )
        if language_models.store().is_earlier_edition(model.name):
            notes.append(
                f"An earlier Footnote built this {model.name}, so it finds fewer answers than today's. "
                f"`footnote model get {model.name}` replaces it."
            )
        return notes

    def close(self) -> None:
        atexit.unregister(self.close)
        if self._policy:
            self._policy.engine.close()
        self._policy = None

    def _policy_on(self, engine: "Engine") -> "ModelPolicy":
        from app.agent.policy import ModelPolicy

        if not self._kept_calls:
            return ModelPolicy(engine)
        from app.evaluation.kept_calls import KeepingPolicy

        return KeepingPolicy(self._kept_calls, engine)

    def _gpu_layers(self, model: InstalledModel, options: "EngineOptions") -> Generator[Status, None, int]:
        from models.native import may_have_gpu

        if options.gpu_layers >= 0 or not may_have_gpu():
            return options.gpu_layers
        if not (choice := gpu_choice.recorded(model.path)):
            yield Status("Trying whether a GPU is faster. This happens once for each model.")
            choice = gpu_choice.hold_trial(model.path, options.threads, self._cancelled)
            yield Status(gpu_choice.record(model.path, choice).reason)
            self._notes += [choice.reason] * choice.has_failed
        return gpu_choice.layers_for(model.path, options.context) if choice.uses_gpu else 0
