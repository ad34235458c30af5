"""Settings, looks, the keyboard, and the processes behind the window."""

import json
import subprocess
import sys

import psutil
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLineEdit,
    QMenu,
    QSpinBox,
    QTextEdit,
    QWidget,
)

from app.desktop.preferences import Preferences
from app.desktop.sidebar import PAGES
from app.desktop.window import Window
from app.errors import Problem
from app.system.settings import change_settings, load_settings
from tests.app.sample_runs import answered, reported


def test_settings_theme_and_geometry_are_remembered(user):
    user.press("Ctrl+,")
    user.find("Threads").setValue(3)
    user.find("Step limit").setValue(7)
    user.click("Offline")
    user.click("Dark")
    assert QApplication.palette().window().color().lightness() < 60
    user.window.resize(780, 600)
    size = user.window.size()
    user.window.close()
    settings = load_settings()
    assert (settings.threads, settings.max_steps, settings.offline) == (3, 7, True)

    again = Window()
    assert again.size() == size and again.services.preferences.theme == "dark"
    again.close()
    again.deleteLater()


def test_every_page_fits_and_its_controls_are_named_and_reached_by_tab(user):
    kinds = (QAbstractButton, QLineEdit, QTextEdit, QComboBox, QSpinBox)
    user.window.services.prefer(advanced=True)
    for number, name in enumerate(PAGES, 1):
        user.press(f"Ctrl+{number}")
        QApplication.processEvents()
        assert user.window.page_name == name
        least = user.window.minimumSizeHint()
        assert least.width() <= 1024 and least.height() <= 640
        controls = {
            one
            for one in user.window.page(name).findChildren(QWidget)
            if isinstance(one, kinds)
            and one.isVisible()
            and one.isEnabled()
            and not isinstance(one.parent(), kinds)
        }
        assert controls and all(one.accessibleName() for one in controls)
        reached = set()
        for _ in range(len(controls) + 20):
            user.press("Tab")
            reached.add(QApplication.focusWidget())
        # Arrow keys move within a group of segments.
        assert {
            one.accessibleName() for one in controls - reached if one.property("role") != "segment"
        } == set()


def test_the_papers_methods_and_the_games_wait_behind_a_setting(user):
    def methods():
        menu = user.find("Method").findChild(QMenu)
        menu.aboutToShow.emit()
        return [action.text().partition(":")[0] for action in menu.actions()]

    assert methods() == ["Quick", "Standard"] and not user.named("Play page")
    user.window.services.prefer(method="cot")  # as an earlier release may have stored it
    assert methods()[2:] == ["cot"]
    user.click("Settings page")
    user.click("Research methods and games")
    user.click("Ask page")
    assert {"react", "cot-sc", "tot"} <= set(methods()) and user.named("Play page")


def test_text_grows_and_shrinks_everywhere_and_its_size_is_remembered(user, footnote_home):
    def sizes():
        QApplication.processEvents()
        widgets = (user.find("Settings page"), user.window.ask.composer.field, user.window.sidebar.list)
        return [one.font().pointSizeF() for one in widgets] + [user.window.sidebar.width()]

    usual = sizes()
    user.click("Settings page")
    user.click("130%")
    assert sizes() == pytest.approx([size * 1.3 for size in usual], rel=0.02)
    user.press("Ctrl+-")
    assert user.find("115%").isChecked() and Preferences.load(footnote_home / "window.json").text_size == 115
    user.press("Ctrl+0")
    assert sizes() == usual


def test_right_to_left_text_begins_at_the_right(user):
    field = user.find("Question or claim")
    field.setPlainText("מי כתב את פרנקנשטיין?")
    QApplication.processEvents()
    assert field.document().begin().textDirection() == Qt.LayoutDirection.RightToLeft
    assert field.cursorRect().x() > field.width() / 2


def test_damaged_settings_are_explained(launch, footnote_home):
    footnote_home.mkdir()
    (footnote_home / "settings.json").write_text("{")
    launch().see("settings.json is damaged")


def test_preferences_from_a_newer_version_stay_untouched(tmp_path):
    path = tmp_path / "window.json"
    path.write_text(newer := json.dumps({"format_version": 99, "theme": "dark"}))
    Preferences.load(path).save(path)
    assert Preferences.load(path) == Preferences() and path.read_text() == newer


def test_children_never_import_qt():
    modules = ", ".join(
        f"app.desktop.children.{name}" for name in ("reading", "records", "research", "installed")
    )
    code = f"import sys, app.cli, app.desktop.main, {modules}; sys.exit('PySide6' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_command_opens_the_window_and_its_children_die_with_it(qtbot, footnote_home):
    window = psutil.Popen([sys.executable, "-m", "app"])
    try:
        qtbot.waitUntil((footnote_home / "history.db").exists, timeout=120_000)
        children = window.children(recursive=True)
    finally:
        window.kill()
        window.wait()
    assert children
    qtbot.waitUntil(
        lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in children),
        timeout=30_000,
    )


@pytest.mark.parametrize(("kind", "page"), [("get_checker", "models"), ("get_search_models", "libraries")])
def test_the_sidebars_job_leads_to_the_page_that_shows_it(launch, footnote_home, kind, page):
    change_settings(first_run_done=True, offline=True)
    Preferences(jobs=[[kind, "en", ""]]).save(footnote_home / "window.json")
    user = launch()
    user.click("Show the jobs")
    assert user.window.page_name == page


@pytest.mark.parametrize(
    ("run", "opener", "field"),
    [(answered(), "Edit action 1", "Argument"), (reported(), "Edit the plan", "The plan, one part a line")],
)
def test_escape_leaves_a_form_and_does_nothing_else(user, save, run, opener, field):
    save(user, run).open_saved(run.request.text)
    if not user.named(opener):
        user.click("Reasoning")
    user.window.services.complain(Problem("Something to dismiss."))
    user.click(opener)
    user.until(user.find(field).hasFocus)
    user.press("Esc")
    assert not user.named(field) and user.exchange.branches == [run]
    assert user.named("Dismiss") and user.find("Question or claim").hasFocus()
    user.press("Esc")
    assert not user.named("Dismiss")
