from types import SimpleNamespace

import pytest

from app.agent.runs import Request, Result, Run
from app.system.progress import ignore
from app.tuning.collecting import Collector
from app.tuning.restating import Writer
from tests.app.cli.scripted import invoke
from tests.app.tuning.lighthouses import write_rows

ROW = {
    "question": "When did the mill close?",
    "answer": "1931",
    "document": "Mill",
    "context": "Work began in 1790. After a fire, the mill shut its doors in 1931.",
}


def collected(tmp_path, reply, follows=1.0):
    def solve(task):
        assert "shut its doors" in task.goal and "1790" not in task.goal
        return Run(Request(task.goal), result=Result("answered", reply))

    checker = SimpleNamespace(chances=lambda evidence, reply: SimpleNamespace(follows=follows))
    collector = Collector(tmp_path / "out.jsonl", None, False, ignore, ignore, writer=Writer(solve, checker))
    absent = ROW | {"question": "Who built the mill?", "answer": "not found"}
    return collector.research("question", write_rows(tmp_path / "mills.jsonl", [ROW, absent]), (), None)


def test_the_writers_reply_is_taught_on_the_whole_passage(tmp_path):
    answered, _ = collected(tmp_path, "The mill closed in 1931.").trajectories
    taught = {one.purpose: one for one in answered.exchanges}
    assert taught["reply"].reply == "The mill closed in 1931." and "1790" in taught["reply"].turns[0]
    assert taught["short"].reply == "1931"


@pytest.mark.parametrize(
    ("reply", "follows", "reason"),
    [
        ("The mill closed after a fire.", 1.0, "lacks the answer"),
        ("It was 1931.", 1.0, "the question's subject"),
        ("The mill closed in 1931, after 140 years.", 1.0, "does not pass the check"),
        ("The mill opened in 1931.", 0.1, "does not pass the check"),
    ],
)
def test_a_bad_reply_is_skipped_under_its_reason(tmp_path, reply, follows, reason):
    (skipped,) = collected(tmp_path, reply, follows).skipped
    assert reason in skipped.reason


def test_only_marked_questions_take_a_writer(tmp_path):
    refusal = invoke("tune", "collect", "drills", "--writer", "any", "-o", tmp_path / "out.jsonl", status=1)
    assert "Leave out --writer" in refusal.stderr
