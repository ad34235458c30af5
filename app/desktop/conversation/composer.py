"""Where a request is typed, with the choices that apply to it."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QSizePolicy

from app.agent.registry import KINDS
from app.agent.runs import Request
from app.desktop.conversation.efforts import method_choices, method_name
from app.desktop.conversation.scope import ScopeBar
from app.desktop.conversation.steps import TextBox
from app.desktop.documents import choose_documents
from app.desktop.look import dialogs
from app.desktop.look.theme import theme
from app.desktop.look.widgets import Segments, attach_menu, button, literal, menu_item, row, stack, tooltip
from app.desktop.services import Services

# Each task's name, and what the empty field says.
_TASKS = {
    "question": ("Ask", "Ask a question"),
    "claim": ("Check a claim", "State a claim, or paste or drop a draft to review"),
    "report": ("Report", "Ask for a summary, a list, a timeline, a comparison or a briefing"),
}
_MOST_LINES = 6
_WIDTH_FOR_NAMES = 640
_WIDTH_FOR_ALL_NAMES = 755


def step_switch(services: Services) -> QPushButton:
    switch = button("Step by step", role="quiet", glyph="step")
    switch.setToolTip("Step by step: wait for you before each action")
    switch.setCheckable(True)
    switch.setChecked(services.preferences.step_by_step)
    switch.clicked.connect(lambda: services.prefer(step_by_step=switch.isChecked()))
    services.preferences_changed.connect(lambda: switch.setChecked(services.preferences.step_by_step))
    return switch


class Composer(QFrame):
    submitted = Signal()
    stopped = Signal()
    drafts_chosen = Signal(list)  # of files to review

    def __init__(self, services: Services) -> None:
        super().__init__()
        self.setProperty("role", "composer")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._services = services
        self._libraries: tuple[str, ...] = ()  # empty: all
        self._is_running = False
        self.scope = ScopeBar(services)
        self.field = TextBox("Question or claim")
        self.field.setProperty("role", "bare")
        self.field.submitted.connect(self.submitted)
        self.field.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.task = Segments({task: name for task, (name, _) in _TASKS.items()}, "question")
        self.task.chosen.connect(self._relabel)
        self._model = attach_menu(button("Model", role="quiet", glyph="model"), self._list_models)
        self._shelf = attach_menu(
            button("Libraries to search", role="quiet", glyph="library"), self._list_libraries
        )
        self._documents = attach_menu(
            button("Documents to ask about", role="icon", glyph="file"), self._list_documents
        )
        self._method = attach_menu(button("Method", role="quiet", glyph="method"), self._list_methods)
        self._steps = step_switch(services)
        self._send = button(
            "Send", lambda: (self.stopped if self._stops else self.submitted).emit(), "send", "send"
        )
        self.field.textChanged.connect(self._label_the_button)
        self._send.setFixedSize(32, 32)
        choices = row(
            *(self.task, 4, self._model, self._shelf, self._method, self._steps),
            *(None, self._documents, 2, self._send),
            gap=2,
        )
        self.setLayout(stack(self.scope, self.field, choices, gap=6, margins=(12, 10, 10, 9)))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # first, or the proxy would lose its own policy
        self.setFocusProxy(self.field)
        self.scope.changed.connect(self._relabel)
        services.installed_changed.connect(self._relabel)
        services.preferences_changed.connect(self._relabel)
        self._relabel()

    @property
    def libraries(self) -> tuple[str, ...]:
        if self.scope.documents:
            return self.scope.libraries
        present = {library.name for library in self._services.installed.libraries}
        return tuple(name for name in self._libraries if name in present)

    def request(self) -> Request:
        text, model = self.field.toPlainText().strip(), self._services.installed.default_model
        task, method, documents = self.task.current, self._chosen_method, tuple(self.scope.documents)
        return Request(text, task, method, model, self.libraries, can_ask=True, documents=documents)

    def switch_task(self) -> None:
        tasks = list(_TASKS)
        self.task.choose(tasks[(tasks.index(self.task.current) + 1) % len(tasks)])

    def show_running(self, is_running: bool) -> None:
        self._is_running = is_running
        self._label_the_button()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._relabel()
        self._fit()

    @property
    def _chosen_method(self) -> str:
        method = self._services.preferences.method
        return method if method in KINDS[self.task.current].methods else "react"

    @property
    def _stops(self) -> bool:
        """With a text in the field, the button sends that to wait its turn."""
        return self._is_running and not self.field.toPlainText().strip()

    def _label_the_button(self) -> None:
        name, key, glyph = ("Stop", "Esc", "stop") if self._stops else ("Send", "Enter", "send")
        if name != self._send.accessibleName() or key not in self._send.toolTip():
            self._send.setAccessibleName(name)
            self._send.setToolTip(f"{name} ({key})")
            theme().decorate(self._send, glyph, "on_accent")

    def _fit(self) -> None:
        line = self.field.fontMetrics().lineSpacing()
        wanted = int(self.field.document().size().height()) + 4
        self.field.setFixedHeight(min(max(wanted, line + 12), line * _MOST_LINES))

    def _relabel(self) -> None:
        installed = self._services.installed
        names = self.libraries or [library.name for library in installed.libraries]
        shelf = (
            names[0] if len(names) == 1 else f"{len(names)} libraries" if self.libraries else "All libraries"
        )
        model = installed.default_model or ("No model" if self._services.knows_installed else "Model")
        method = method_name(self._chosen_method, self._services.preferences.advanced)
        is_roomy = self.width() >= theme().scaled(_WIDTH_FOR_NAMES)
        for chip, text in ((self._model, model), (self._shelf, shelf), (self._method, method)):
            shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, theme().scaled(110))
            chip.setText(f" {literal(shown)}" if is_roomy else "")
            chip.setToolTip(tooltip(f"{chip.accessibleName()}: {text}"))
            chip.setAccessibleDescription(text)
        self._shelf.setEnabled(not self.scope.documents)
        self._steps.setText(" Step by step" if self.width() >= theme().scaled(_WIDTH_FOR_ALL_NAMES) else "")
        for chip in (self._method, self._steps):
            chip.setVisible(self.task.current != "report")
        self.field.setPlaceholderText(_TASKS[self.task.current][1])

    def _list_models(self, menu: QMenu) -> None:
        for model in self._services.installed.models:
            if model.installed:
                menu_item(
                    menu, model.name, partial(self._services.change_settings, model=model.name), model.default
                )
        menu.addSeparator()
        menu_item(menu, "Get or add a model…", lambda: self._services.page_wanted.emit("models"))

    def _list_libraries(self, menu: QMenu) -> None:
        menu_item(menu, "All libraries", partial(self._choose_library, ""), not self.libraries)
        for library in self._services.installed.libraries:
            choose = partial(self._choose_library, library.name)
            menu_item(menu, library.name, choose, library.name in self.libraries).setEnabled(
                library.available
            )
        menu.addSeparator()
        menu_item(menu, "Only some documents…", self._choose_documents)
        menu_item(menu, "Get or add a library…", lambda: self._services.page_wanted.emit("libraries"))

    def _choose_library(self, name: str) -> None:
        self._libraries = tuple(sorted(set(self.libraries) ^ {name})) if name else ()
        self._relabel()

    def _choose_documents(self) -> None:
        choose_documents(self, self._services, self.scope.documents, self.scope.choose)

    def _list_documents(self, menu: QMenu) -> None:
        menu_item(menu, "Choose documents from the libraries…", self._choose_documents)
        menu_item(
            menu, "Ask about a file…", lambda: self.scope.attach(dialogs.pick_files(self, "Ask about a file"))
        )
        menu_item(
            menu,
            "Review a draft…",
            lambda: self.drafts_chosen.emit(dialogs.pick_files(self, "Review a draft")),
        )
        menu.addSeparator()
        menu_item(menu, "All documents", partial(self.scope.choose, {}), not self.scope.documents)

    def _list_methods(self, menu: QMenu) -> None:
        chosen, is_advanced = self._chosen_method, self._services.preferences.advanced
        for name, text in method_choices(self.task.current, chosen, is_advanced).items():
            menu_item(menu, text, partial(self._services.prefer, method=name), name == chosen)
