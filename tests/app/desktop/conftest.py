from functools import partial

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from app.desktop.children import research
from app.history import History
from app.system.settings import change_settings
from tests.app.desktop import scripted_window
from tests.app.desktop.user import User


@pytest.fixture
def launch(qtbot, monkeypatch):
    """Opens a window, with real child processes."""
    monkeypatch.setenv("FOOTNOTE_THREADS", "1")
    users = []

    def open_window():
        users.append(User(qtbot))
        return users[-1]

    yield open_window
    for user in users:
        user.window.close()
        user.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def user(launch):
    change_settings(first_run_done=True)
    return launch()


@pytest.fixture
def asker(launch, tiny_model):
    change_settings(max_steps=3)
    return launch()


@pytest.fixture
def scripted(launch, tiny_model, monkeypatch):
    for name in ("warm_up", "run", "run_edited", "resume"):
        monkeypatch.setattr(research, name, partial(scripted_window.call, name))
    return launch()


@pytest.fixture
def save():
    """Puts runs into the history of a window that is open."""

    def put(user, *runs):
        with History() as history:
            for run in runs:
                history.save(run)
        user.window.sidebar.refresh()
        return user

    return put


@pytest.fixture
def pick(monkeypatch):
    """Sets the path that the system's file dialogs will give."""

    def answer(path):
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(path)], ""))
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))

    return answer
