import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pyrage
import pytest

from app.errors import FootnoteError
from app.history import History, HistoryLocked, locking
from tests.app.cli.scripted import invoke, invoke_json
from tests.app.sample_runs import answered

FIXTURE = Path(__file__).parents[1] / "fixtures" / "locked-history" / "history.db"
SECRET = "Who keeps the quokka?"


def holds_secret(folder):
    return any(b"quokka" in path.read_bytes() for path in folder.rglob("*") if path.is_file())


def titles():
    with History() as history:
        return [conversation.title for conversation in history.conversations()]


@pytest.fixture
def saved():
    with History() as history:
        history.save(run := answered(SECRET))
    return run


@pytest.fixture
def quick_key(monkeypatch):
    """age with a key pair, since deriving a key from a passphrase is made to take seconds."""
    key = pyrage.x25519.Identity.generate()
    monkeypatch.setattr(pyrage.passphrase, "encrypt", lambda data, _: pyrage.encrypt(data, [key.to_public()]))
    monkeypatch.setattr(pyrage.passphrase, "decrypt", lambda data, _: pyrage.decrypt(data, [key]))
    return key


def test_only_the_passphrase_brings_it_back_however_that_is_typed(saved, footnote_home):
    assert invoke_json("history", "lock", input="caf\u00e9 au lait\n") == {"locked": True}
    locked = (footnote_home / "history.db").read_bytes()
    assert not holds_secret(footnote_home)
    assert "history unlock" in invoke("history", "list", status=1).stderr
    assert "keeps its passphrase" in invoke("history", "lock", input="another\n").stdout
    assert "not the passphrase" in invoke("history", "unlock", input="cafe au lait\n", status=1).stderr
    assert (footnote_home / "history.db").read_bytes() == locked
    assert invoke_json("history", "unlock", input="\ufeffcafe\u0301 au lait\r\n") == {"locked": False}
    with History() as history:
        assert history.get(saved.id) == saved


def test_a_history_that_was_locked_in_the_first_such_format_opens(footnote_home):
    footnote_home.mkdir()
    shutil.copy(FIXTURE, footnote_home)
    locking.unlock("kestrel point")
    with History() as history:
        (conversation,) = history.conversations()
        assert [run.result.answer for run in history.runs(conversation.id)] == ["Ilse Marrow", None]


@pytest.mark.parametrize("typed", [b"", b"  \n", b"caf\xe9\n", "word\n".encode("utf-16")])
def test_a_passphrase_that_could_not_be_typed_again_is_refused(saved, typed):
    assert "nothing was changed" in invoke("history", "lock", input=typed, status=1).stderr
    assert titles() == [SECRET]


def test_a_damaged_file_is_told_from_a_wrong_passphrase(footnote_home):
    footnote_home.mkdir()
    (footnote_home / "history.db").write_bytes(FIXTURE.read_bytes()[:50])
    with pytest.raises(FootnoteError, match="damaged"):
        locking.unlock("kestrel point")


@pytest.fixture
def terminal(monkeypatch):
    screen = SimpleNamespace(isatty=lambda: True)
    monkeypatch.setattr("app.cli.history.sys", SimpleNamespace(stdin=screen, stdout=screen))


def test_a_terminal_asks_twice_and_shows_neither(saved, quick_key, terminal):
    assert "differ" in invoke("history", "lock", input="sesame\nseasme\n", status=1).stderr
    assert not locking.is_locked()
    assert "sesame" not in invoke("history", "lock", input="sesame\nsesame\n").output
    assert locking.is_locked()


def test_an_export_to_a_terminal_holds_no_escape_code(terminal):
    with History() as history:
        history.save(run := answered("Who?", "\x1b]0;title\x07Ada\x9b2J"))
    shown = invoke("history", "export", run.id).stdout
    assert "Ada" in shown and not set(shown) & set("\x1b\x07\x9b")


def test_an_empty_history_can_be_locked(quick_key):
    locking.lock("word")
    with pytest.raises(HistoryLocked):
        History()
    locking.unlock("word")
    assert titles() == []


def test_it_is_not_locked_under_someone_who_has_it_open(saved, quick_key, monkeypatch):
    monkeypatch.setattr(locking, "_PATIENCE", 0)
    locking.lock("word")
    locking.unlock("word")
    with History() as history:
        with pytest.raises(FootnoteError, match="another program"):
            locking.lock("word")
        history.save(answered("Later?"))
    assert set(titles()) == {SECRET, "Later?"}


def test_a_full_disk_leaves_it_as_it_was(saved, quick_key, monkeypatch, footnote_home):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert "disk is full" in invoke("history", "lock", input="word\n", status=1).stderr
    assert titles() == [SECRET] and not list(footnote_home.glob("*.part"))


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_linked_history_is_encrypted_where_it_lies(saved, quick_key, footnote_home, tmp_path):
    (footnote_home / "history.db").symlink_to((footnote_home / "history.db").rename(tmp_path / "moved.db"))
    locking.lock("word")
    assert locking.is_locked() and not holds_secret(tmp_path)


# A crash leaves the run in SQLite's log alone. Then forks die before each line of locking.py in turn.
KILLER = """
import itertools, os, shutil, sys, pyrage
from app.history import History, locking
from tests.app.sample_runs import answered

key, start = pyrage.x25519.Identity.from_str(sys.argv[1]), os.environ["FOOTNOTE_HOME"]
pyrage.passphrase.encrypt = lambda data, _: pyrage.encrypt(data, [key.to_public()])
pyrage.passphrase.decrypt = lambda data, _: pyrage.decrypt(data, [key])
if not os.fork():
    (history := History()).save(answered(sys.argv[2]))
    os._exit(0)
os.wait()

def trace(frame, event, _):
    if frame.f_code.co_filename == locking.__file__ and frame.f_code.co_name != "<genexpr>":
        return trace if next(lines) < last else os._exit(1)

for last in itertools.count():
    os.environ["FOOTNOTE_HOME"] = shutil.copytree(start, f"{start}-{last}")
    if not os.fork():
        lines = itertools.count()
        sys.settrace(trace)
        locking.lock("word")
        locking.unlock("word")
        os._exit(0)
    if not os.wait()[1]:
        break
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_kill_at_any_line_loses_nothing_and_leaves_no_plain_copy(quick_key, tmp_path, monkeypatch):
    command = [sys.executable, "-c", KILLER, str(quick_key), SECRET]
    subprocess.run(command, check=True, cwd=Path(__file__).parents[2])
    states = []
    for folder in tmp_path.glob("home-*"):
        monkeypatch.setenv("FOOTNOTE_HOME", str(folder))
        states.append(locking.is_locked())
        if not states[-1]:
            locking.lock("word")
        assert not holds_secret(folder)
        locking.unlock("word")
        assert titles() == [SECRET]
    assert states.count(True) > 10 and states.count(False) > 10


def test_a_disk_that_cannot_be_written_still_allows_search_and_export(saved, monkeypatch):
    def read_only(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr("app.history.file.FileLock", read_only)
    assert SECRET in invoke("history", "list", "quokka").stdout
    assert SECRET in invoke("history", "export", saved.id).stdout
    assert "full or read-only" in invoke("history", "rename", saved.id, "New", status=1).stderr
