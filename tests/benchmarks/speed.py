"""What each of the speed-ups gains, as a ratio in one run.

python -m tests.benchmarks.speed follow-up MODEL           needs everyday/clinic as the library "clinic"
python -m tests.benchmarks.speed reading MODEL PYTHON      against the llama.cpp of another Python
"""

import subprocess
import sys
import time
from contextlib import closing
from statistics import median

from app.agent.runs import Request
from app.model_setup import language_models
from app.researcher import Researcher
from app.system.progress import ignore
from app.system.settings import load_settings, threads_to_use

REQUESTS = (
    "I pricked myself with a needle, what now?",
    "Walk me through the weekly autoclave test",
    "When can we end the Pellow agreement immediately?",
    "What are the duties of the vet on call in 2025?",
    "What discount do staff get for their pets, and what is left out?",
)
# A library, a first request, its follow-up, and that follow-up as it would be asked afresh.
CONVERSATIONS = (
    ("sample", "Where was Marie Curie born?", "and when did she die?", "When did Marie Curie die?"),
    ("sample", "Who built the Eiffel Tower?", "How tall is it?", "How tall is the Eiffel Tower?"),
    ("sample", "Who was Ada Lovelace?", "Who was her father?", "Who was Ada Lovelace's father?"),
    ("sample", "What did Alfred Nobel invent?", "where was he born", "Where was Alfred Nobel born?"),
    (
        "clinic",
        "What does Greaves Waste charge?",
        "How often do they come?",
        "How often does Greaves Waste come?",
    ),
    (
        "clinic",
        "How long does the Pellow agreement run?",
        "Which law governs it?",
        "Which law governs the Pellow agreement?",
    ),
)
READ_TOKENS, ROUNDS = 512, 3


def follow_up(model):
    def timed(text, library, earlier=()):
        began = time.perf_counter()
        run = researcher.complete(Request(text, model=model, libraries=(library,), earlier=earlier))
        seconds, usage = time.perf_counter() - began, run.usage
        print(
            f"{seconds:5.1f} s, {usage.prompt_tokens} read, {usage.generated_tokens} written  "
            f"{text}  {run.result.answer or run.result.explanation}",
            flush=True,
        )
        return run, seconds

    ratios = []
    with closing(Researcher()) as researcher:
        researcher.complete(Request("What is the Sun made of?", model=model, libraries=("sample",)))
        for library, first, following, afresh in CONVERSATIONS:
            _, slow = timed(afresh, library)
            _, fast = timed(following, library, (timed(first, library)[0].as_turn(),))
            ratios.append(fast / slow)
    print(f"A follow-up takes {median(ratios):.2f} of the time, at the median of {len(ratios)}.")


def rate(model):
    from models.engine import Engine, EngineOptions

    path = language_models.resolve_model(model, lambda question: False, ignore, ignore).path
    options = EngineOptions(threads=threads_to_use(load_settings()), gpu_layers=0)
    with closing(Engine(path, options, language_models.state_folder())) as engine:
        tokens = engine.tokenizer.vocabulary.tokenize(" ".join(REQUESTS * 20))[:READ_TOKENS]
        engine.read(tokens[8:16])
        began = time.perf_counter()
        engine.read(tokens)
        print(len(tokens) / (time.perf_counter() - began))


def reading(model, python):
    def rate_of(program):
        return float(subprocess.check_output([program, "-m", "tests.benchmarks.speed", "rate", model]))

    ours, theirs = map(
        median, zip(*((rate_of(sys.executable), rate_of(python)) for _ in range(ROUNDS)), strict=True)
    )
    print(f"Tokens a second: {ours:.1f} here, {theirs:.1f} there, which is {theirs / ours:.0%}.")


if __name__ == "__main__":
    MEASURES = {"follow-up": follow_up, "reading": reading, "rate": rate}
    MEASURES[sys.argv[1]](*sys.argv[2:])
