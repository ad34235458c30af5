"""However a model remembers, and whatever was read before, a text gives the logits of a fresh reading."""

import random

import llama_cpp
import pytest

from models.engine import MAX_FORKS, Engine, EngineOptions
from models.errors import Cancelled
from models.gguf_files import read_facts
from tests.app.cli.scripted import invoke_json
from tests.tiny_models import ARCHITECTURES, WINDOW, write_tiny_model

CLOSE = 0.02  # batches of different sizes round differently; a wrong state is off by 0.1 and more


def text(length, seed):
    return random.Random(seed).choices(range(4, 260), k=length)


PREFIX = text(6 * WINDOW, "prefix")


@pytest.fixture(params=ARCHITECTURES)
def model(request, tmp_path):
    return write_tiny_model(tmp_path / "model.gguf", request.param)


@pytest.fixture
def open_engine(model, tmp_path):
    engines = []

    def open_(**arguments):
        engines.append(Engine(model, EngineOptions(1024, 1), tmp_path / "states", **arguments))
        return engines[-1]

    yield open_
    for engine in engines:
        engine.close()


@pytest.fixture
def fresh(open_engine):
    engine = open_engine()

    def read(tokens):
        engine.read([3])  # shares nothing
        return pytest.approx(engine.read(tokens), abs=CLOSE)

    return read


def computed(engine, action):
    """How many tokens it takes, those of fixed prefixes included."""
    decode, batches = engine._decode, []
    engine._decode = lambda entries: batches.append(len(entries)) or decode(entries)
    action()
    del engine._decode
    return sum(batches)


def test_each_question_costs_only_its_own_tokens(open_engine, fresh):
    open_engine().prepare(PREFIX)
    engine = open_engine()
    assert computed(engine, lambda: engine.prepare(PREFIX)) == 0
    for steps in (1, 8, 1):
        prompt = PREFIX + text(10, steps + engine.meter.tokens)
        engine.prepare(PREFIX)
        assert computed(engine, lambda: engine.read(prompt)) == 10  # noqa: B023
        for step in range(steps):
            prompt = prompt + text(40, step)
            assert engine.read(prompt) == fresh(prompt)


def test_a_dropped_draft_does_not_cost_the_steps_before_it(open_engine, fresh):
    engine, prompt = open_engine(), PREFIX + text(200, "steps")
    engine.prepare(PREFIX)
    for length in range(5, 30):
        engine.read(prompt + text(length, "draft"))
    assert computed(engine, lambda: engine.read([*prompt, 5])) < 20
    assert engine.read([*prompt, 5]) == fresh([*prompt, 5])


def test_a_prefix_that_parts_from_a_restored_one_is_read_and_saved_rightly(open_engine, fresh):
    other = PREFIX[:-30] + text(5, "other")
    open_engine().prepare(PREFIX)
    for _ in range(2):
        engine = open_engine()
        engine.prepare(PREFIX)
        engine.prepare(other)
        assert engine.read([*other, 7]) == fresh([*other, 7])


def test_any_order_of_growing_rewinding_and_cancelling(open_engine, fresh):
    open_engine().prepare(PREFIX)
    polls, chance, tokens = [], random.Random(0), PREFIX
    engine = open_engine(cancelled=lambda: bool(polls) and polls.pop())
    for turn in range(40):
        if turn % 8 == 0:
            engine.prepare(tokens := PREFIX)
        back = chance.choice([0, 0, 1, 3, 20, 70])
        tokens = tokens[: len(tokens) - back] + text(chance.choice([1, 9, 60]), turn)
        if turn % 5 == 4:
            polls += [True] + [False] * 9
            with pytest.raises(Cancelled):
                engine.read(tokens + text(50, "cancelled"))
        assert engine.read(tokens) == fresh(tokens)


def test_forks_are_right_and_recurrent_states_are_few_until_many_are_wanted(open_engine, fresh, model):
    engine = open_engine()
    options = [text(1 + number % 3, number) for number in range(MAX_FORKS)]
    engine.read(PREFIX)
    if read_facts(engine.path)["general.architecture"] in ("lfm2", "mamba", "qwen35"):
        assert llama_cpp.llama_n_seq_max(engine._context) == 4
    with engine.fork(MAX_FORKS) as append:
        rows = append(dict(enumerate(options)))
    for at in (0, 5, MAX_FORKS - 1):
        assert rows[at][-1] == fresh(PREFIX + options[at])
    assert computed(engine, lambda: engine.read([*PREFIX, 9])) == 1
    assert engine.read([*PREFIX, 9]) == fresh([*PREFIX, 9])


def test_a_saved_state_with_a_few_wrong_bytes_is_rebuilt(open_engine, fresh, tmp_path):
    open_engine().prepare(PREFIX)
    (state,) = (tmp_path / "states").iterdir()
    whole = state.read_bytes()
    state.write_bytes(whole[:-600] + b"\xff" * 512 + whole[-88:])
    engine = open_engine()
    engine.prepare(PREFIX)
    assert engine.read([*PREFIX, 9]) == fresh([*PREFIX, 9]) and state.read_bytes() == whole


def test_a_question_runs_to_its_end(model):
    run = invoke_json("ask", "Who wrote Frankenstein?", "--model", model, "--max-steps", 2, "--private")
    assert run["steps"] and run["outcome"] != "stopped"
