"""Runs one text on the GPU and on the processor, and prints which is to be used. See gpu_choice.py."""

import json
import sys
import time
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import numpy as np

from app.model_setup.gpu_choice import NO_ROOM, Choice, failure, layers_for
from app.model_setup.language_models import state_folder
from app.system.settings import load_settings
from models.engine import Engine, EngineOptions, Logits
from models.errors import ModelError
from models.native import find_gpu

_TEXT = (
    "The ferry leaves the north pier at seven each morning, and takes forty minutes to reach the island. "
    "Bicycles travel free, but a car must be booked a day ahead. In winter the last boat returns at four, "
    "and none sails in a gale. Tickets are sold on board. Children under five pay nothing, and dogs must be "
    "kept on a lead. The café by the harbour opens half an hour before the first boat."
)
_WRITTEN = 8  # of its tokens; a request too reads about ten for each that it writes
_MOST_DIVERGENCE = 0.2  # nats. Rounding alone stays far below, and a faulty driver far above.


def compare(model: Path, threads: int) -> Choice:
    if not (gpu := find_gpu()):
        return Choice(False, "No GPU was found, so the processor runs the model.")
    context = load_settings().context  # a request's own, since its cache must fit too
    if not (layers := layers_for(model, context)):
        return NO_ROOM
    try:
        seconds, rows = _run(model, EngineOptions(context, threads, layers))
    except ModelError as error:
        return failure(str(error))
    return judge(gpu, (seconds, rows), _run(model, EngineOptions(512, threads, gpu_layers=0)))


def judge(gpu: str, on_gpu: tuple[float, Logits], on_processor: tuple[float, Logits]) -> Choice:
    theirs, ours = (rows - np.logaddexp.reduce(rows, 1, keepdims=True) for _, rows in (on_gpu, on_processor))
    if not (np.exp(ours) * (ours - theirs)).sum(1).mean() < _MOST_DIVERGENCE:
        return failure("it computes wrongly")
    if (gain := on_processor[0] / on_gpu[0]) <= 1:
        return Choice(False, f"{gpu} is slower than the processor, so the processor runs the model.")
    return Choice(True, f"{gpu} runs the model, {gain:.1f} times as fast as the processor.")


def _run(model: Path, options: EngineOptions) -> tuple[float, Logits]:
    with closing(Engine(model, options, state_folder())) as engine:
        tokens = engine.tokenizer.vocabulary.tokenize(_TEXT)
        # A GPU compiles its programs as they are first used, so its first round does not count.
        for text in [tokens[::-1]] * engine.uses_gpu + [tokens]:
            began = time.perf_counter()
            rows = [engine.read(text[:end]) for end in range(len(text) - _WRITTEN, len(text))]
        if engine.gpu_failure:
            raise ModelError(engine.gpu_failure)
        return time.perf_counter() - began, np.array(rows)


def main(model: str, threads: str) -> None:
    print(json.dumps(asdict(compare(Path(model), int(threads)))), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
