import json
from collections import Counter
from dataclasses import asdict

import pytest

from app.agent import transcript as transcripts
from app.agent.runs import Step
from app.agent.task import Prompt
from app.agent.transcript import Transcript, step_text
from app.errors import FootnoteError
from app.research.assists import base
from app.research.assists.reading import Reading
from app.tuning.encoding import encode
from app.tuning.mix import balanced_order
from app.tuning.prompt_format import TUNABLE_TASKS, changed_formats, prompt_format
from app.tuning.trajectories import (
    Dialogue,
    Origin,
    Trajectory,
    append_entry,
    open_trajectories,
    read_trajectories,
)
from models.convert import convert
from models.tokenizer import Tokenizer
from tests.tiny_checkpoint import write_checkpoint

STEPS = (
    Step("Mine.", "Search", "the task's own", "First <|im_end|> findings.", "task"),
    Step("I need more.", "Search", "Łódź", "Second findings."),
    Step("", "Finish", "Poland", "Answered.", "user"),
)
TRAJECTORY = Trajectory("1", "answer", (Dialogue("Answer.", "", "Question: Where?", STEPS),))


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    convert(write_checkpoint(folder / "tiny"), folder / "tiny.gguf", "Q8_0")
    return Tokenizer.from_file(folder / "tiny.gguf")


def learnt_text(samples, tokenizer):
    own = [token for s in samples for token, weight in zip(s.tokens, s.weights, strict=True) if weight]
    return tokenizer.vocabulary.detokenize(own).decode()


def test_only_the_models_own_tokens_have_a_loss(tokenizer):
    (sample,) = encode(TRAJECTORY.dialogues[0], Transcript(tokenizer, 4096))
    assert learnt_text([sample], tokenizer) == step_text(STEPS[1]) + step_text(STEPS[2])
    assert sample.tokens.count(tokenizer.vocabulary.end) == 4  # none of them from the observation


def test_a_dialogue_longer_than_the_context_is_split_where_the_prompt_is_rebuilt(tokenizer):
    steps = tuple(Step("", "Do", f"go to {at}", "You see nothing. " * 20) for at in range(30))
    samples = encode(Dialogue("Play.", "A goal.", "", steps), Transcript(tokenizer, 2048))
    assert len(samples) > 1 and all(len(sample.tokens) <= 2048 for sample in samples)
    assert learnt_text(samples, tokenizer) == "".join(map(step_text, steps))


def with_step(**change):
    row = asdict(TRAJECTORY)
    row["dialogues"][0]["steps"][1].update(change)
    return json.dumps(row)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "2", "kind": "ans', "not valid JSON"),
        ("[1]", "`kind`"),
        ('{"id": "2", "kind": "poem", "dialogues": []}', "kind 'poem'"),
        ('{"id": "2", "kind": "answer", "dialogues": []}', "no step"),
        (with_step(thought="two\nlines"), "could not write"),
        (with_step(argument=None), "`argument`"),
    ],
)
def test_malformed_data_is_refused_with_its_line_number(tmp_path, line, cause):
    path = tmp_path / "data.jsonl"
    open_trajectories(path, Origin("data", "question", "format"), restart=False)
    append_entry(path, TRAJECTORY)
    assert read_trajectories(path).trajectories == [TRAJECTORY]
    path.write_bytes(path.read_bytes() + line.encode())
    with pytest.raises(FootnoteError, match=f"line 3, .*{cause}"):
        read_trajectories(path)


def test_a_newer_file_is_refused_untouched(tmp_path):
    (path := tmp_path / "data.jsonl").write_text('{"format_version": 99}\n')
    with pytest.raises(FootnoteError, match="newer"):
        open_trajectories(path, Origin("data", "question", "format"), restart=True)
    assert "99" in path.read_text()


def test_every_stretch_of_the_order_is_balanced_and_rare_kinds_are_not_overused():
    kinds = ["SUPPORTS"] * 800 + ["REFUTES"] * 200 + ["history"] * 2
    order = balanced_order(kinds, epochs=1, seed=0)
    early = Counter(kinds[at] for at in order[:100])
    assert 44 <= early["REFUTES"] <= 52
    assert len(set(order[:300])) >= 298 and max(Counter(order).values()) == 3
    assert order == balanced_order(kinds, 1, 0) != balanced_order(kinds, 1, 1)


@pytest.mark.parametrize(
    ("owner", "name", "replacement", "changed"),
    [
        (transcripts, "format_action", lambda action, argument: f"{action}({argument})", TUNABLE_TASKS),
        (base, "prompt_for", lambda *_: Prompt("Other instructions."), ["question", "claim"]),
        (Reading, "search", lambda *_, **__: "Results: none", ["question", "claim"]),
    ],
)
def test_the_fingerprint_follows_the_real_format(monkeypatch, owner, name, replacement, changed):
    recorded = {task: prompt_format(task) for task in TUNABLE_TASKS}
    assert changed_formats(recorded) == []
    monkeypatch.setattr(owner, name, replacement)
    assert changed_formats(recorded) == changed
