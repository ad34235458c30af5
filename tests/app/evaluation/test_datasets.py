import gzip
import json

import pytest

from app.agent.runs import Citation, Result, Run
from app.errors import FootnoteError
from app.evaluation.datasets import load_claims, load_questions
from app.evaluation.items import select

BRIDGE = {
    "_id": "a1",
    "question": "Where was the founder of R&D Mills born?",
    "answer": "Leeds",
    "type": "bridge",
    "level": "hard",
    "supporting_facts": [["R&amp;D Mills", 0], ["Ann Roe", 1]],
    "context": [
        ["R&amp;D Mills", ["Ann Roe founded it."]],
        ["Ann Roe", ["A weaver.", " She is Leeds-born."]],
    ],
}
COMPARISON = BRIDGE | {"_id": "a2", "type": "comparison", "level": "easy"}
COLUMNS = BRIDGE | {
    "supporting_facts": {"title": ["R&amp;D Mills", "Ann Roe"], "sent_id": [0, 1]},
    "context": dict(zip(("title", "sentences"), zip(*BRIDGE["context"], strict=True), strict=True)),
}


@pytest.fixture
def file(tmp_path):
    def write(content):
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
        (tmp_path / "data").write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / "data"

    return write


def scores(item, answer, *citations):
    return item.score(Run(item.request, result=Result("answered", answer, "", citations))).scores


@pytest.mark.parametrize(
    "content", [[BRIDGE], [COLUMNS], gzip.compress(f"{json.dumps(BRIDGE)}\n\n".encode(), mtime=0)]
)
def test_hotpotqa_in_each_layout(file, content):
    [item] = load_questions(file(content))
    assert (item.id, item.group, item.request.text, item.request.options) == (
        "a1",
        "bridge",
        BRIDGE["question"],
        {},
    )
    marks = scores(
        item, "leeds", Citation("R&D Mills", "Ann Roe founded it."), Citation("Ann Roe", "A weaver.")
    )
    assert list(marks.values()) == [1, 1, 1, 1, 0.5, 0.5]


def test_filters(file):
    path = file([BRIDGE, COMPARISON])
    assert [item.id for item in load_questions(path, levels=["Easy"])] == ["a2"]
    assert [item.id for item in load_questions(path, types=["bridge"])] == ["a1"]
    with pytest.raises(FootnoteError, match="Choose from: easy, hard"):
        load_questions(path, levels=["medium"])


def test_withholding_leaves_another_supporting_article(file):
    others = [BRIDGE | {"_id": answer, "answer": answer} for answer in ("Ann Roe", "yes", "Lee", "Mills")]
    items = load_questions(file([BRIDGE, COMPARISON, *others]), withhold_answer=True)
    assert {item.id: item.request.options["withheld"] for item in items} == {
        "a1": ["Ann Roe"],
        "Mills": ["R&amp;D Mills", "R&D Mills"],
    }


def test_fever_counts_its_best_set_of_evidence(file):
    evidence = [[[1, 2, "Roe_-LRB-weaver-RRB-", 0]], [[3, 4, "Leeds", 1], [3, 5, "Wool", 0]]]
    rows = [
        {"id": 7, "claim": "Roe wove.", "label": "SUPPORTS", "evidence": evidence},
        {"id": 8, "claim": "Roe sang.", "label": "NOT ENOUGH INFO", "evidence": [[[6, None, None, None]]]},
        {"id": 9, "claim": "Roe flew.", "label": "REFUTES", "evidence": [["Roe", "She never flew."]]},
    ]
    first, second, third = load_claims(file("\n".join(map(json.dumps, rows))))
    assert (first.id, first.request.task) == ("7", "claim")
    assert list(scores(first, "SUPPORTS", Citation("Roe (weaver)", "x")).values()) == [1, 1, 1]
    assert scores(second, "SUPPORTS") == {"accuracy": 0}
    assert scores(third, "REFUTES", Citation("Roe", "She never flew."))["sentence_recall"] == 1


@pytest.mark.parametrize(
    "content",
    [
        'question,answer\n"Où, né?",1867|Paris\n',
        "My quiz\r\n\r\nNotes;Question ;Expected answer\r\n;;\r\nx;Où, né?;1867.0 | Paris\r\n".encode(
            "cp1252"
        ),
        "Q\tA\taliases\nOù, né?\t1867\tParis".encode("utf-16"),
        '\ufeffsep=,\nquestion, answer,\n"Où,\nné?", Paris|1867,\n',
    ],
)
def test_a_spreadsheet_however_it_was_saved(file, content):
    [item] = load_questions(file(content))
    assert item.request.text == "Où, né?"
    assert [scores(item, answer)["exact_match"] for answer in ("1867", "Paris", "Lyon")] == [1, 1, 0]


def test_a_repeated_question_gets_an_id_of_its_own(file):
    assert len({item.id for item in load_questions(file("question,answer\nWho?,a\nWho?,b\n"))}) == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        ("question,answer\n", "holds no questions"),
        ("question,answer\nWho?,\n", "line 2, has no answer"),
        ("question,answer\nWho, then?,me\n", "line 2, has more cells"),
        ('question,answer\nWho?,"me\nWhy?,so\n', "unclosed double quote"),
        (f'{json.dumps(BRIDGE)}\n{{"question": ', "line 2, is not valid JSON"),
        ([BRIDGE, 5], "entry 2, has no question"),
        ([BRIDGE | {"supporting_facts": [3]}], "entry 1, has supporting facts"),
        (gzip.compress(b"question,answer", mtime=0)[:-9], "cut short"),
        (b"PK\x03\x04", "Save it as CSV"),
    ],
)
def test_a_bad_file_names_its_fault(file, content, cause):
    with pytest.raises(FootnoteError, match=cause):
        load_questions(file(content))


def test_an_unknown_label_is_named(file):
    with pytest.raises(FootnoteError, match="line 2, has the label MAYBE"):
        load_claims(file("claim,label\nIt rains.,maybe\n"))


def test_a_larger_sample_extends_a_smaller_one():
    assert select(range(50), 3, None, (1, 1)) == [0, 1, 2]
    assert select(range(50), 9, 4, (1, 1))[:3] == select(range(50), 3, 4, (1, 1)) != [0, 1, 2]


def test_the_real_sets(real_data):
    assert len(load_claims(real_data / "fever/dev.jsonl.gz")) == 900
    assert len(load_questions(real_data / "musique/train.jsonl.gz")) == 100
    withheld = load_questions(real_data / "hotpotqa/train.jsonl.gz", withhold_answer=True)
    assert len(withheld) > 300 and {item.group for item in withheld} == {"bridge"}
