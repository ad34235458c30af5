"""The settings. Each is saved as it is changed, and applies to the next question."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from app.desktop.conversation.archive import Archive
from app.desktop.history_lock import ask_to_lock, ask_to_unlock
from app.desktop.look import dialogs
from app.desktop.look.theme import TEXT_SIZES
from app.desktop.look.widgets import Column, Segments, button, frame, label, named, row, rule, stack
from app.history import locking
from app.system.home import choose_home, fixed_home
from app.system.settings import RANGES

# Setting to its name, its explanation, and what its lowest value means.
_NUMBERS = {
    "max_steps": ("Step limit", "The most steps that a question or a claim may take.", ""),
    "threads": ("Threads", "Automatic uses one for each fast core.", "Automatic"),
    "gpu_layers": (
        "GPU layers",
        "Automatic uses a GPU where it proves faster. 0 keeps to the processor.",
        "Automatic",
    ),
    "context": ("Context", "In tokens. A longer one takes more memory.", ""),
}


class _Number(QSpinBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the page must not change a setting


class SettingsPage(Column):
    def __init__(self, archive: Archive) -> None:
        super().__init__()
        self._archive, self._services = archive, archive.services
        self._numbers = {name: self._number(name) for name in _NUMBERS}
        self._offline = named(QCheckBox(), "Offline")
        self._offline.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._offline.toggled.connect(self._set_offline)
        looks = Segments(
            {"system": "System", "light": "Light", "dark": "Dark"}, self._services.preferences.theme
        )
        looks.chosen.connect(lambda choice: self._services.prefer(theme=choice))
        move = button("Change…", self._choose_folder)
        move.setEnabled(fixed_home() is None)
        show = button("Show", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(self._services.home)))
        fixed = " (set by FOOTNOTE_HOME, or by a portable copy)" if fixed_home() else ""
        self._lock = button("Lock…", partial(ask_to_lock, self, archive))
        self._unlock = button("Unlock…", partial(ask_to_unlock, self, archive))
        self._delete_all = button("Delete all…", self._delete_history)
        self.body.addWidget(label("Settings", "title"))
        self._add_group(
            "Appearance",
            _setting("Theme", "System follows your desktop.", looks),
            _setting("Text size", "Also in the View menu.", self._text_sizes()),
        )
        self._add_group("Model", *(_setting(*_NUMBERS[name][:2], box) for name, box in self._numbers.items()))
        self._add_group(
            "Privacy and data",
            _setting(
                "Offline", "Forbid all downloads. Footnote uses the network for nothing else.", self._offline
            ),
            _setting("Data folder", f"{self._services.home}{fixed}", show, move),
            _setting(
                "History",
                "It is kept in the data folder, and is encrypted only while you lock it. "
                "A private conversation is never saved.",
                *(self._lock, self._unlock, self._delete_all),
            ),
        )
        advanced = named(QCheckBox(), "Research methods and games")
        advanced.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        advanced.setChecked(self._services.preferences.advanced)
        advanced.toggled.connect(lambda is_on: self._services.prefer(advanced=is_on))
        meaning = "Offer every method by its name in the papers, and the Play page."
        self._add_group("Advanced", _setting(advanced.accessibleName(), meaning, advanced))
        self._services.installed_changed.connect(self._sync)
        self._services.history_changed.connect(self._look_at_lock)
        self._sync()
        self._show_lock(False)

    def showEvent(self, event: QShowEvent) -> None:
        self._look_at_lock()

    def _look_at_lock(self) -> None:
        self._services.submit(locking.is_locked, then=self._show_lock)

    def _show_lock(self, is_locked: bool) -> None:
        self._lock.setVisible(not is_locked)
        self._unlock.setVisible(is_locked)
        self._delete_all.setEnabled(not is_locked)

    def _text_sizes(self) -> Segments:
        sizes = Segments({str(size): f"{size}%" for size in TEXT_SIZES}, "100")

        def follow() -> None:
            if (size := self._services.preferences.text_size) in TEXT_SIZES:
                with QSignalBlocker(sizes):
                    sizes.choose(str(size))

        follow()
        self._services.preferences_changed.connect(follow)
        sizes.chosen.connect(lambda size: self._services.prefer(text_size=int(size)))
        return sizes

    def _number(self, name: str) -> QSpinBox:
        title, _, lowest = _NUMBERS[name]
        box = named(_Number(), title)
        box.setSpecialValueText(lowest)
        box.setKeyboardTracking(False)
        box.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        box.setRange(*RANGES[name])
        box.setSingleStep(1024 if name == "context" else 1)
        box.setFixedWidth(130)
        box.valueChanged.connect(lambda value: self._services.change_settings(**{name: value}))
        return box

    def _add_group(self, title: str, *settings: QWidget) -> None:
        parts = [part for setting in settings for part in (rule(), setting)]
        parts.pop(0).deleteLater()
        self.body.addLayout(stack(8, label(title, "strong"), frame(stack(*parts, gap=0), "card")))

    def _sync(self) -> None:
        settings = self._services.installed.settings
        for name, box in self._numbers.items():
            if not box.hasFocus():
                with QSignalBlocker(box):
                    box.setValue(getattr(settings, name))
        with QSignalBlocker(self._offline):
            self._offline.setChecked(settings.offline)

    def _set_offline(self, is_offline: bool) -> None:
        self._services.change_settings(offline=is_offline)
        for order, job in self._services.jobs.all.items():
            if is_offline and order.kind.startswith("get_"):
                job.pause()

    def _choose_folder(self) -> None:
        if folder := dialogs.pick_folder(self, "Choose the data folder"):
            text = (
                f"Footnote will close, and use {folder} from its next start. Nothing is moved: to keep your "
                f"models, libraries and history, copy what is in {self._services.home} there."
            )
            switch = partial(self._services.submit, choose_home, folder, then=lambda _: self.window().close())
            dialogs.confirm(self, "Use another data folder?", text, "Change and close", switch)

    def _delete_history(self) -> None:
        text = "Every saved conversation will be erased. This cannot be undone."
        dialogs.confirm(
            self, "Delete all of the history?", text, "Delete all", lambda: self._archive.delete()
        )


def _setting(title: str, text: str, *controls: QWidget) -> QWidget:
    line = row(*controls, margins=(16, 10, 14, 10))
    line.insertLayout(0, stack(label(title, "strong"), label(text, "small", selectable=True), gap=1), 1)
    return frame(line)
