"""The cards of the Models, Libraries and welcome pages: something installed, offered or on its way."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QFrame, QProgressBar, QPushButton, QWidget

from app.desktop.children.installed import Order
from app.desktop.jobs import Job
from app.desktop.look import dialogs
from app.desktop.look.widgets import TOP, Column, button, clear, frame, label, named, notice, row, stack, tile
from app.desktop.services import Services
from app.libraries.kiwix import Edition
from app.model_setup.language_models import ModelInfo
from app.system.progress import format_size

_BAR_STEPS = 1000


class JobStrip(QFrame):
    def __init__(self, services: Services, job: Job) -> None:
        super().__init__()
        self._services, self._job = services, job
        self._bar = named(QProgressBar(textVisible=False), job.title)
        self._status, self._note = label(role="small"), label(role="small", selectable=True)
        self._error = label(selectable=True)
        self._error.setProperty("tone", "bad")
        self._pause = button("Pause", job.pause, "quiet", "pause")
        self._resume = button("Resume", job.resume, "quiet", "play")
        self._remedy = row()
        line = row(
            self._remedy, self._pause, self._resume, button("Cancel", self._cancel, "quiet", "close"), gap=2
        )
        line.insertWidget(0, self._status, 1)
        self.setLayout(stack(5, self._error, self._bar, line, self._note, gap=4))
        job.changed.connect(self._sync)
        self._sync()

    def _sync(self) -> None:
        job = self._job
        is_running, has_failed = job.state in ("running", "pausing"), job.state == "failed"
        self._bar.setMaximum(0 if is_running and job.share is None else _BAR_STEPS)
        self._bar.setValue(int((job.share or 0) * _BAR_STEPS))
        self._bar.setVisible(not has_failed)
        self._status.setText(job.status)
        for line, is_wanted in ((self._error, has_failed), (self._note, not has_failed)):
            line.setText(job.note)
            line.setVisible(is_wanted and bool(job.note))
        clear(self._remedy)
        for remedy in self._services.remedy_buttons(job.remedy if has_failed else None):
            self._remedy.addWidget(remedy)
        shown, hidden = (self._pause, self._resume) if is_running else (self._resume, self._pause)
        shown.show()
        if hidden.hasFocus():
            shown.setFocus()
        hidden.hide()

    def _cancel(self) -> None:
        job, abandon = self._job, partial(self._services.abandon, self._job.order)
        if job.order.kind in ("get_model", "get_edition"):
            text = "What has been downloaded so far is deleted. Pausing keeps it."
            dialogs.confirm(self, "Give up this download?", text, "Delete the download", abandon)
        else:
            abandon()


class CardsPage(Column):
    """Is built again whenever what is installed, or the list of jobs, has changed."""

    def __init__(self, services: Services) -> None:
        super().__init__()
        self.services = services
        self._is_stale = True
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._rebuild)
        services.installed_changed.connect(self.invalidate)
        services.jobs.listed.connect(self.invalidate)

    def build(self) -> None:
        raise NotImplementedError

    def invalidate(self) -> None:
        self._is_stale = True
        self._soon.start(0)

    def showEvent(self, event: QShowEvent) -> None:
        self._rebuild()

    def add(self, *widgets: QWidget) -> None:
        for widget in widgets:
            self.body.addWidget(widget)
            widget.show()  # at once, so that the page keeps its height and its scroll position

    def add_title(self, title: str, text: str, *buttons: QWidget) -> None:
        self.add(
            frame(
                stack(row(label(title, "title", wrap=False), None, *buttons), label(text, "muted"), 4, gap=4)
            )
        )
        if self.services.installed.settings.offline:
            settings = button("Settings", lambda: self.services.page_wanted.emit("settings"))
            self.add(
                notice(
                    "Downloads are switched off. Files that you have can still be added.", "info", settings
                )
            )

    def add_section(self, title: str, *widgets: QWidget) -> None:
        self.add(frame(row(label(title, "strong", wrap=False), None, *widgets, margins=(2, 12, 0, 0))))

    def add_jobs(self, kinds: Sequence[str], glyph: str, but: Sequence[Order] = ()) -> None:
        """Those that have no card of their own."""
        for order, job in self.services.jobs.all.items():
            if order.kind in kinds and order not in but:
                self.add(self.card(glyph, job.title, "", order=order))

    def card(
        self,
        glyph: str,
        title: str,
        text: str,
        *buttons: QWidget,
        facts: str = "",
        badge: str = "",
        cautions: Sequence[str] = (),
        order: Order | None = None,
    ) -> QFrame:
        """While the order's job is unfinished, its progress takes the place of the buttons."""
        name = label(title, "strong", wrap=len(title) > 50)
        heading = row(name, *([label(badge, "badge", wrap=False)] if badge else []))
        for caution in cautions:
            heading.addWidget(label(caution, "caution", wrap=False))
        heading.addStretch(0 if name.wordWrap() else 1)
        lines = stack(heading, gap=2)
        for words, role in ((text, ""), (facts, "small")):
            if words:
                lines.addWidget(label(words, role))
        line = row(gap=12, margins=(14, 12, 14, 12))
        line.addWidget(tile(glyph), 0, TOP)
        line.addLayout(lines, 1)
        line.addWidget(actions := frame(row(*buttons, gap=6)), 0, Qt.AlignmentFlag.AlignVCenter)
        made = frame(line, "card")
        made.setAccessibleName(title)
        if order and (job := self.services.jobs.all.get(order)):
            actions.hide()
            lines.addWidget(JobStrip(self.services, job))
        return made

    def download_button(self, order: Order, what: str, role: str = "plain") -> QPushButton:
        made = button("Download", partial(self.services.jobs.start, order), role, "download")
        made.setAccessibleName(f"Download {what}")
        made.setEnabled(not self.services.installed.settings.offline)
        return made

    def model_offer(self, model: ModelInfo) -> QFrame:
        order = Order("get_model", model.name)
        download = self.download_button(order, model.name, "primary" if model.recommended else "plain")
        facts = f"{format_size(model.download_size)} to download · {format_size(model.size)} once installed"
        badge = "Recommended for this machine" if model.recommended else ""
        return self.card("model", model.name, model.summary, download, facts=facts, badge=badge, order=order)

    def edition_offer(self, edition: Edition, is_recommended: bool = False) -> QFrame:
        order = Order("get_edition", edition.name)
        download = self.download_button(order, edition.name, "primary" if is_recommended else "plain")
        facts = [
            f"{'' if edition.url else 'About '}{format_size(edition.size)}",
            # The catalog counts redirects too, which may be ten to an article.
            f"{edition.articles:,} titles, with redirects" if edition.articles else "",
            edition.date,
            edition.name,
            f"only {format_size(self.services.installed.free_bytes)} is free"
            if edition.size > self.services.installed.free_bytes
            else "",
        ]
        badge = "Recommended" if is_recommended else ""
        return self.card(
            "globe",
            edition.title,
            "",
            download,
            facts=" · ".join(filter(None, facts)),
            badge=badge,
            order=order,
        )

    def add_search_offers(self) -> None:
        for language, question in self.services.installed.search_offers:
            order = Order("get_search_models", language)
            text = f"For now, libraries are searched by titles and keywords alone. {question}"
            self.add(
                self.card(
                    "search",
                    "Search by meaning",
                    text,
                    self.download_button(order, "the search models"),
                    order=order,
                )
            )

    def add_checker_offer(self) -> None:
        if question := self.services.installed.checker_offer:
            order = Order("get_checker", "checker")
            download = self.download_button(order, "the checker")
            self.add(self.card("check", "Checked answers", question, download, order=order))

    def add_multilingual_offer(self) -> None:
        if question := self.services.installed.multilingual_offer:
            order = Order("get_multilingual_checker", "multilingual-checker")
            download = self.download_button(order, "the checker for other languages")
            self.add(self.card("check", "Other languages", question, download, order=order))

    def confirm_removal(self, name: str, text: str, remove: Callable[[str], None]) -> None:
        text += " The run under way stops, and can be continued." * self.services.agent.is_busy
        dialogs.confirm(self, f"Remove {name}?", text, "Remove", partial(self.services.remove, remove, name))

    def pick_model(self) -> None:
        for path in dialogs.pick_files(self, "Add a model", "GGUF models (*.gguf);;All files (*)"):
            self.services.jobs.start(Order("add_model", str(path)))

    def pick_library_files(self) -> None:
        for path in dialogs.pick_files(self, "Add a ZIM, a Wikipedia dump or documents"):
            self.services.add_path(path)

    def pick_folder(self) -> None:
        if path := dialogs.pick_folder(self, "Add a folder"):
            self.services.add_path(path)

    def _rebuild(self) -> None:
        if not (self._is_stale and self.isVisible() and self.services.knows_installed):
            return
        if QApplication.activePopupWidget():  # a menu must not lose its owner while it is open
            self._soon.start(200)
            return
        self._is_stale, offset = False, self.verticalScrollBar().value()
        if self.isAncestorOf(QApplication.focusWidget() or self):
            self.setFocus()
        clear(self.body)
        self.build()
        QTimer.singleShot(0, self, lambda: self.verticalScrollBar().setValue(offset))
