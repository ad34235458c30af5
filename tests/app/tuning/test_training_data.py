import json
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path

import pytest

from app.agent.runs import Step
from app.agent.transcript import step_text
from app.errors import FootnoteError
from app.tuning.batches import Curriculum
from app.tuning.encoding import Encoder
from app.tuning.trajectories import (
    Dialogue,
    Exchange,
    Origin,
    Trajectory,
    append_entry,
    open_trajectories,
    read_trajectories,
)
from models.convert import convert
from models.tokenizer import Tokenizer
from models.tuning.samples import as_tree
from tests.tiny_checkpoint import write_checkpoint

STEPS = (
    Step("Mine.", "Search", "the task's own", "First <|im_end|> findings.", "task"),
    Step("I need more.", "Search", "Łódź", "Second findings."),
    Step("", "Finish", "Poland", "Answered.", "user"),
)
EXCHANGE = Exchange(
    "enough", "Answer.", (("Is it?", "No"),), ("Documents:\n\nNone.\n\nRequest: Where?",), "Yes"
)
TRAJECTORY = Trajectory("1", "answer", (Dialogue("Answer.", "", "Question: Where?", STEPS),), (EXCHANGE,))


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    convert(write_checkpoint(folder / "tiny"), folder / "tiny.gguf", "Q8_0")
    return Tokenizer.from_file(folder / "tiny.gguf")


def learnt_text(samples, tokenizer):
    own = [
        token for s in samples for token, is_learnt in zip(s.tokens, s.is_learnt, strict=True) if is_learnt
    ]
    return tokenizer.vocabulary.detokenize(own).decode()


def encode(trajectory, tokenizer, context=4096):
    return [one.sample for one in Encoder(tokenizer, context).samples(trajectory)]


def test_only_the_models_own_tokens_have_a_loss(tokenizer):
    exchange, dialogue = encode(TRAJECTORY, tokenizer)
    assert learnt_text([exchange], tokenizer) == "Yes" and exchange.tokens[-1] == tokenizer.vocabulary.end
    assert learnt_text([dialogue], tokenizer) == step_text(STEPS[1]) + step_text(STEPS[2])
    assert dialogue.tokens.count(tokenizer.vocabulary.end) == 4  # none of them from the observation


def test_a_dialogue_longer_than_the_context_is_split_where_the_prompt_is_rebuilt(tokenizer):
    steps = tuple(Step("", "Do", f"go to {at}", "You see nothing. " * 20) for at in range(30))
    samples = encode(Trajectory("1", "episode", (Dialogue("Play.", "A goal.", "", steps),)), tokenizer, 2048)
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
        ("[1]", "`id`"),
        (json.dumps(asdict(replace(TRAJECTORY, exchanges=(replace(EXCHANGE, turns=()),)))), "take turns"),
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


def test_a_file_of_the_second_format_is_read():
    collected = read_trajectories(Path(__file__).parents[2] / "fixtures" / "trajectories-2.jsonl")
    answer, follow_up = collected.trajectories
    assert [one.reply for one in answer.exchanges if one.purpose == "short"] == ["Hexham"]
    assert follow_up.dialogues[0].examples and follow_up.dialogues[0].steps[0].action == "Rephrase"


def asking(number, instructions="Answer.", kind="answer", length=30):
    turns = (f"Documents:\n\n{number} {'word ' * length}\n\nRequest: {what}" for what in ("Who?", "When?"))
    return Trajectory(
        str(number), kind, (), tuple(Exchange("enough", instructions, (), (one,), "No") for one in turns)
    )


def curriculum(trajectories, tokenizer):
    return Curriculum([("data", one) for one in trajectories], Encoder(tokenizer, 2048), 2048)


def test_every_lesson_is_learnt_once_an_epoch_and_shared_evidence_is_computed_once(tokenizer):
    lessons = curriculum([asking(at, "Answer." if at % 2 else "Sort.") for at in range(200)], tokenizer)
    batches = lessons.batches(epochs=2, seed=0)
    uses = Counter(tuple(sample.tokens) for batch in batches for sample in batch.samples)
    assert len(uses) == 400 and set(uses.values()) == {2}
    assert sum(batch.shares["data"] for batch in batches) == pytest.approx(400)
    assert sum(len(as_tree(batch.samples).tokens) for batch in batches) < 0.6 * 2 * sum(map(len, uses))
    assert len({tuple(batch.samples[0].tokens[:8]) for batch in batches[:3]}) == 2
    assert batches == lessons.batches(2, 0) != lessons.batches(2, 1)


def test_a_marked_run_is_repeated_and_a_lesson_that_is_too_long_is_counted(tokenizer):
    lessons = curriculum([asking(1, kind="history"), asking(2, length=3000)], tokenizer)
    assert sum(len(batch.samples) for batch in lessons.batches(1, 0)) == 6
    assert lessons.too_long == {"data": 2}
