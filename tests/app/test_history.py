import random
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from app.agent.runs import Result, Step
from app.errors import FootnoteError
from app.history import FORMAT_VERSION, History, group_branches
from app.history import database as history_module
from tests.app.sample_runs import STEPS, answered


@pytest.fixture
def history():
    with History() as opened:
        yield opened


def titles(history, query):
    return [conversation.title for conversation in history.conversations(query)]


def test_a_run_is_replaced_as_it_grows(history):
    run = answered()
    history.save(replace(run, steps=STEPS[:1], result=Result("stopped")))
    history.mark_good(run.id)
    history.save(run)
    assert history.runs(run.id) == [run]
    assert history.is_good(run.id)


def test_turns_and_branches_share_a_conversation(history):
    first, second = answered(), answered("And when?")
    branch = answered(parent=first.id)
    twig = answered(parent=branch.id)
    conversation = history.save(first)
    assert history.save(second, conversation) == history.save(branch) == history.save(twig) == first.id
    assert group_branches(history.runs(second.id)) == [[first, branch, twig], [second]]
    assert [(c.id, c.runs) for c in history.conversations()] == [(first.id, 4)]


def test_the_conversation_used_last_comes_first(history):
    old = history.save(answered("Old", created="2025-01-01"))
    history.save(answered("New", created="2025-01-02"))
    assert titles(history, "") == ["New", "Old"]
    history.save(answered("More", created="2025-01-03"), old)
    assert [c.title for c in history.conversations(limit=1)] == ["Old"]


def test_an_id_may_be_shortened_while_it_is_unique(history):
    history.save(answered(id="abc111"))
    history.save(answered(id="abd222"))
    assert history.get("abd").id == "abd222"
    with pytest.raises(FootnoteError, match="More than one"):
        history.get("ab")
    for unknown in ("", "%", "a_c", "x", "\udcff"):
        with pytest.raises(FootnoteError, match="no saved run"):
            history.get(unknown)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("MISERABLES who", ["Who wrote Les Misérables?"]),
        ("hugo", ["Who wrote Les Misérables?"]),
        ("大学", ["北京大学在哪里？"]),
        ("京", ["北京大学在哪里？"]),
        ('"C++" 100%', ['Is "C++" 100% safe?']),
        ("%", ['Is "C++" 100% safe?']),
        ("hugo OR safe*", []),
        ("NEAR( ' \0 \udcff", []),
    ],
)
def test_search_takes_every_query_as_plain_words(history, query, found):
    history.save(answered("Who wrote Les Misérables?", "Victor Hugo"))
    history.save(answered("北京大学在哪里？"))
    history.save(answered('Is "C++" 100% safe?'))
    assert titles(history, query) == found


def test_a_new_title_is_kept_and_searched(history):
    run = answered()
    history.save(run)
    history.rename(run.id, " Victorian\nthings ")
    history.save(run)
    assert titles(history, "victorian london") == ["Victorian things"]
    with pytest.raises(FootnoteError, match="empty"):
        history.rename(run.id, " ")


def test_tuning_gets_good_runs_and_final_corrections(history):
    edited = (replace(STEPS[0], author="user"), STEPS[1])
    plain, good, first_try = answered(), answered(), answered(steps=edited)
    second_try = answered(steps=edited, parent=first_try.id)
    abandoned = answered(steps=edited, result=Result("stopped"))
    for run in (plain, good, first_try, second_try, abandoned):
        history.save(run)
    history.mark_good(good.id)
    assert history.runs_for_tuning() == [good, second_try]
    history.mark_good(good.id, False)
    assert history.runs_for_tuning() == [second_try]


def test_deletion_leaves_no_trace_while_another_instance_is_open(history, footnote_home):
    def stored():
        return b"".join(path.read_bytes() for path in footnote_home.iterdir()).lower()

    chance, doomed = random.Random(1), []
    for number in range(120):
        word = "Zanzibar秘密" if number % 10 == 0 else "Ordinary"
        run = answered(f"{word} {number}?", word)
        for size in sorted(chance.sample(range(1, 900), 3)):
            history.save(replace(run, steps=(Step(word, "Search", word, f"{word} " * size),)))
        history.rename(run.id, f"{word} renamed")
        history.save(answered(f"More on {word}"), run.id)
        doomed += [run.id] * (word != "Ordinary")
    traces = [b"zanzibar", "秘密".encode(), *(id.encode() for id in doomed)]
    assert all(trace in stored() for trace in traces)
    with History() as other:
        other.delete(*doomed)
        assert not [trace for trace in traces if trace in stored()]
    assert len(history.conversations("ordinary")) == 108


def test_a_conversation_deleted_during_a_chat_can_go_on(history):
    conversation = history.save(answered("First"))
    history.delete(conversation)
    history.save(answered("Second"), conversation)
    assert [run.request.text for run in history.runs(history.conversations()[0].id)] == ["Second"]


def test_instances_write_side_by_side():
    script = (
        "from app.history import History\nfrom tests.app.sample_runs import answered\n"
        "with History() as history:\n"
        "    for number in range(40):\n"
        "        saved = history.save(answered())\n"
        "        if number % 10 == 0: history.delete(saved)\n"
    )
    writers = [
        subprocess.Popen([sys.executable, "-c", script], cwd=Path(__file__).parents[2]) for _ in range(3)
    ]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    with History() as history:
        assert len(history.conversations()) == 3 * 36


def test_an_older_history_is_migrated(monkeypatch):
    run = answered()
    with History() as history:
        history.save(run)
    monkeypatch.setattr(
        history_module, "_MIGRATIONS", (*history_module._MIGRATIONS, "CREATE TABLE later (x)")
    )
    with History() as history, closing(sqlite3.connect(history.path)) as database:
        assert history.get(run.id) == run
        assert database.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION + 1,)


def test_a_newer_or_damaged_history_is_refused_untouched(tmp_path):
    newer, damaged = tmp_path / "newer.db", tmp_path / "damaged.db"
    with closing(sqlite3.connect(newer)) as database:
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    damaged.write_bytes(b"not a database" * 100)
    for path, message in ((newer, "newer Footnote"), (damaged, "damaged")):
        before = path.read_bytes()
        with pytest.raises(FootnoteError, match=message):
            History(path)
        assert path.read_bytes() == before


def test_a_match_names_the_run_and_the_sentence_with_the_most_words():
    long = "Keep the quokka. It is said by all who have ever been there that the Café feeds the quokka daily."
    first = answered("A quokka?")
    second = answered(result=replace(first.result, explanation=long))
    with History() as history:
        for run in (first, second):
            history.save(run, first.id)
        history.rename(first.id, "Wombats")
        match = history.match(first.id, "cafe QUOKKA")
        assert history.match(first.id, "wombats") is None
    assert (match.run, match.text) == (second.id, "…that the Café feeds the quokka daily.")
    assert [match.text[start:end] for start, end in match.spans] == ["Café", "quokka"]


def test_the_usual_time_is_that_of_finished_runs_of_the_same_kind():
    run = answered()
    with History() as history:
        assert history.usual_seconds(run.request) is None
        for seconds in (10, 20, 90):
            history.save(answered(usage=replace(run.usage, seconds=seconds)))
        history.save(answered(result=replace(run.result, outcome="stopped")))
        history.save(answered(request=replace(run.request, model="other")))
        assert history.usual_seconds(run.request) == 20
