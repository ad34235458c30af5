"""Quantized files against the unquantized model: divergence on Footnote's own prompts, rates and memory.

python -m tests.benchmarks.quantization original CHECKPOINT BF16.gguf
python -m tests.benchmarks.quantization compare RUNS BF16.gguf QUANTIZED.gguf...
python -m tests.benchmarks.quantization layouts QUANTIZED.gguf...

RUNS comes from `footnote eval requests --runs`. Each prompt is a run's evidence, request and first reply.
"""

import json
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil

from app.agent.messages import Messages
from app.agent.plain_model import PlainModel
from app.research.prompts import briefing, question
from models import native
from models.convert import convert
from models.engine import Engine, EngineOptions

PROMPTS, EVERY = 4, 7
READ, WRITTEN = 400, 16  # tokens


@contextmanager
def opened(path, is_tiled):
    with (
        tempfile.TemporaryDirectory() as states,
        patch.object(native, "is_faster_tiled", lambda path: is_tiled),
        closing(Engine(path, EngineOptions(threads=1, gpu_layers=0), Path(states))) as engine,
    ):
        yield engine


def prompts_of(runs, engine):
    """The fixed opening, and the tokens after it of each prompt."""
    model, found = PlainModel(engine, None), []
    opening = model.prefix(briefing("reply"))
    for run in (json.loads(line)["run"] for line in runs.read_text().splitlines()):
        if [step["action"] for step in run["steps"][:2]] == ["Search", "Reply"]:
            evidence, reply = run["steps"][0]["observation"], run["steps"][1]["argument"]
            asked = f"Documents:\n\n{evidence}\n\nRequest: {run['request']['text']}\n\n{question('fact')}"
            messages = Messages("reply", briefing("reply"), (asked,)).then(reply, "", question("answers"))
            found.append(model.tokens(messages)[len(opening) :])
    return opening, found[::EVERY][:PROMPTS]


def log_probabilities(engine, opening, prompts):
    engine.read(opening)
    for tokens in prompts:
        with engine.fork(1) as append:
            for logits in append({0: tokens})[0]:
                yield logits - np.logaddexp.reduce(logits)


def rates(engine, text):
    engine.read(text[-8:])
    began = time.process_time()
    engine.read(text[:READ])
    between = time.process_time()
    for end in range(READ, READ + WRITTEN):
        engine.read(text[: end + 1])
    return round(READ / (between - began), 1), round(WRITTEN / (time.process_time() - between), 1)


def layouts(file, text):
    costs = {}
    for layout in ("repacked", "tiled"):
        before = psutil.Process().memory_info().rss
        with opened(file, layout == "tiled") as engine:
            reading, writing = rates(engine, text)
            memory = round((psutil.Process().memory_info().rss - before) / 1e9, 2)
        costs[layout] = {"read_a_second": reading, "written_a_second": writing, "gigabytes": memory}
    return costs


def compare(runs, original, *files):
    with opened(original, is_tiled=True) as engine:
        opening, prompts = prompts_of(runs, engine)
        wanted = list(log_probabilities(engine, opening, prompts))
    text = [token for tokens in prompts for token in tokens]
    for file in files:
        row = {"file": file.name, "tokens": len(wanted), **layouts(file, text)}
        with opened(file, row["tiled"]["read_a_second"] > row["repacked"]["read_a_second"]) as engine:
            pairs = zip(wanted, log_probabilities(engine, opening, prompts), strict=True)
            marks = [(np.exp(true) @ (true - own), true.argmax() == own.argmax()) for true, own in pairs]
        divergence, agreement = np.mean(marks, axis=0, dtype=float).round(4).tolist()
        print(json.dumps(row | {"divergence": divergence, "same_likeliest_token": agreement}), flush=True)


if __name__ == "__main__":
    paths = list(map(Path, sys.argv[2:]))
    if sys.argv[1] == "original":
        convert(*paths, "BF16")
    elif sys.argv[1] == "layouts":
        any_tokens = list(range(1000, 1000 + READ + WRITTEN))  # a rate does not depend on the words
        for path in paths:
            print(json.dumps({"file": path.name, **layouts(path, any_tokens)}), flush=True)
    else:
        compare(*paths)
