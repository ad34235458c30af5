import llama_cpp
import numpy as np
import pytest

from models import engine as engine_module
from models.engine import Engine, EngineOptions, log_probability
from models.errors import Cancelled, ModelError

OPTIONS = EngineOptions(context=512, threads=1)


@pytest.fixture
def open_engine(tiny_model_file, tmp_path):
    engines = []

    def open_(**arguments):
        engines.append(Engine(tiny_model_file, OPTIONS, tmp_path / "states", **arguments))
        return engines[-1], engines[-1].tokenizer.vocabulary.tokenize

    yield open_
    for engine in engines:
        engine.close()


def test_a_converted_model_predicts_sensibly(open_engine):
    engine, tokenize = open_engine()
    assert [engine.read(tokenize("The capital of France is")).argmax()] == tokenize(" Paris")


def test_only_new_tokens_are_computed(open_engine):
    engine, tokenize = open_engine()
    start = tokenize("One two three four five")
    engine.read(start)
    engine.read(start)
    engine.read(start + tokenize(" six"))
    engine.read(start + tokenize(" seven"))
    assert (engine.meter.tokens, engine.meter.reread_tokens) == (len(start) + 2, 0)
    engine.read(start + tokenize(" six"))
    assert engine.meter.reread_tokens == 1


def scores_from_forks(engine, prompt, options):
    first = engine.read(prompt)
    with engine.fork(len(options)) as append:
        later = append(dict(enumerate(options)))
    return [sum(map(log_probability, [first, *later[at]], option)) for at, option in enumerate(options)]


def test_scores_from_forks_match_reading_one_by_one(open_engine):
    engine, tokenize = open_engine()
    prompt, options = (
        tokenize("The largest city in the USA is"),
        [tokenize(" New York City"), tokenize(" soup")],
    )
    scores = scores_from_forks(engine, prompt, options)
    for option, score in zip(options, scores, strict=True):
        steps = [log_probability(engine.read(prompt + option[:at]), token) for at, token in enumerate(option)]
        assert score == pytest.approx(sum(steps), abs=0.5)
    assert scores[0] > scores[1]


def test_a_prefix_comes_back_from_disk_and_a_damaged_one_is_read_again(open_engine, tmp_path):
    first, tokenize = open_engine()
    prefix, rest = tokenize("These are the fixed instructions."), tokenize(" And then")
    assert not first.knows(prefix)
    first.prepare(prefix)
    expected = first.read(prefix + rest)
    for damage in (False, True):
        if damage:
            (state,) = (tmp_path / "states").iterdir()
            state.write_bytes(state.read_bytes()[:5000])
        engine, _ = open_engine()
        assert engine.knows(prefix)
        engine.prepare(prefix)
        assert np.allclose(engine.read(prefix + rest), expected, atol=1e-3)
        assert engine.meter.tokens == len(rest)


def test_cancelling_inside_a_batch_leaves_the_engine_usable(open_engine):
    polls = []
    engine, tokenize = open_engine(cancelled=lambda: bool(polls) and polls.pop())
    polls += [True] + [False] * 20
    with pytest.raises(Cancelled):
        engine.read(tokenize("word " * 100))
    assert [engine.read(tokenize("The capital of France is")).argmax()] == tokenize(" Paris")


def test_loading_can_be_cancelled(open_engine):
    with pytest.raises(Cancelled):
        open_engine(cancelled=lambda: True)


def test_too_long_a_text_is_refused(open_engine):
    engine, tokenize = open_engine()
    with pytest.raises(ModelError, match="context"):
        engine.read(tokenize("word " * 600))


def test_a_gpu_that_fails_falls_back_to_the_cpu(open_engine, monkeypatch):
    load = engine_module.load_model

    def load_without_gpu(path, layers, **arguments):
        if layers:
            raise ModelError("out of video memory")
        return load(path, layers, **arguments)

    monkeypatch.setattr(engine_module, "find_gpu", lambda: "A card")
    monkeypatch.setattr(engine_module, "load_model", load_without_gpu)
    engine, _ = open_engine()
    assert not engine.uses_gpu and engine.gpu_failure


def test_a_gpu_that_fails_in_a_reply_hands_over_to_the_cpu(open_engine, monkeypatch):
    monkeypatch.setattr(engine_module, "find_gpu", lambda: "A card")
    engine, tokenize = open_engine()
    engine.prepare(prefix := tokenize("Some facts."))
    decode = llama_cpp.llama_decode
    monkeypatch.setattr(llama_cpp, "llama_decode", lambda *given: -3 if engine.uses_gpu else decode(*given))
    assert engine.uses_gpu
    assert [engine.read(prefix + tokenize(" The capital of France is")).argmax()] == tokenize(" Paris")
    assert not engine.uses_gpu and engine.gpu_failure


def test_what_was_read_outlasts_another_prefix_and_never_reaches_the_disk(open_engine, tmp_path):
    engine, tokenize = open_engine()
    first, second = tokenize("These are the fixed instructions."), tokenize("Reword the message.")
    sources, question = tokenize(" The secret word is walnut."), tokenize(" The secret word is")
    engine.prepare(first)
    engine.read(first + sources)
    engine.prepare(second)
    engine.read(second + tokenize(" And then?"))
    engine.prepare(first)
    assert engine.unread(first + sources + question) == len(question)
    assert [engine.read(first + sources + question).argmax()] == tokenize(" walnut")[:1]
    later, _ = open_engine()
    later.prepare(first)
    assert later.unread(first + sources) == len(sources)
