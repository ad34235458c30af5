"""A step as three foldable cards, and the form that edits one."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QApplication, QComboBox, QFrame, QLineEdit, QTextEdit, QWidget

from app.agent.runs import Step
from app.desktop.look.form import Form
from app.desktop.look.theme import theme
from app.desktop.look.widgets import TOP, Handler, Item, Line, button, label, named, notice, row, stack
from app.games.episodes import START

_GLYPHS = {"thought": "thought", "action": "bolt", "observation": "eye"}
_MODEL_CHOOSES = "The model chooses"
# These only repeat what the answer below them says.
_CLOSING_REMARKS = ("Answered.", "Not found.")


class TextBox(QTextEdit):
    """Enter submits, and Shift+Enter begins a new line."""

    submitted = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(tabChangesFocus=True, acceptRichText=False)
        self.setAccessibleName(name)
        self.setAcceptDrops(False)  # a dropped file is for the window

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.submitted.emit()
        elif event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            event.ignore()  # these scroll the page around it
        else:
            super().keyPressEvent(event)


class Card(QFrame):
    def __init__(self, kind: str, number: int, edit: Handler | None) -> None:
        super().__init__()
        self.setProperty("role", kind)
        self.setAccessibleName(name := f"{kind.capitalize()} {number}")
        self.toggle = button(f" {name}", role="fold")
        self.toggle.setAccessibleName(f"Show {name.lower()}")
        self.toggle.setProperty("tone", kind)
        self.toggle.setCheckable(True)
        self.toggle.setChecked(True)
        self._fit()
        theme().changed.connect(self._fit)
        self.toggle.toggled.connect(self._fold)
        theme().decorate(self.toggle, _GLYPHS[kind], kind)
        self.body, self._preview = label(selectable=True), Line(role="muted")
        self._line = row(margins=(8, 5, 6, 5), gap=6)
        self._line.addWidget(self.toggle, 0, TOP)
        self._line.addWidget(self.body, 1)
        self._line.addWidget(self._preview, 1)
        if edit:
            pencil = button(f"Edit {name.lower()}", edit, "icon", "edit")
            pencil.setFixedSize(24, 22)
            self._line.addWidget(pencil, 0, TOP)
        self.setLayout(self._line)
        self._preview.hide()

    def show_text(self, text: str) -> None:
        self.body.setText(text)
        self._preview.setText(text)
        self.setVisible(bool(text))

    def add_badge(self, text: str) -> None:
        self._line.insertWidget(3, label(text, "badge", wrap=False), 0, TOP)

    def _fit(self) -> None:
        self.toggle.setFixedWidth(QFontMetrics(QApplication.font()).horizontalAdvance("Observation 00") + 26)

    def _fold(self, is_open: bool) -> None:
        self.body.setVisible(is_open)
        self._preview.setVisible(not is_open)


class StepView(QWidget):
    def __init__(self, index: int, edit: Callable[[int, str], None]) -> None:
        super().__init__()
        self.is_whole = False
        self.thought = Card("thought", index + 1, lambda: edit(index, "thought"))
        self.action = Card("action", index + 1, lambda: edit(index, "action"))
        self.observation = Card("observation", index + 1, None)
        self.setLayout(stack(self.thought, self.action, self.observation, gap=3))
        self.observation.hide()

    def show_coming(self, thought: str, action: str) -> None:
        self.thought.show_text(thought)
        self.action.show_text(action)

    def show_step(self, step: Step, edited: set[str]) -> None:
        """`edited` names the parts that a person wrote."""
        self.is_whole = True
        self.show_coming(step.thought, "" if step.action == START else f"{step.action}[{step.argument}]")
        self.observation.show_text("" if step.observation in _CLOSING_REMARKS else step.observation)
        for part in edited:
            {"thought": self.thought, "action": self.action}[part].add_badge("Edited")
        if step.author == "task" and step.action != START:
            self.action.add_badge("By Footnote")


class StepEditor(Form):
    submitted = Signal(int, str, str, str)

    def __init__(self, index: int, step: Step, part: str, actions: Sequence[str], problem: str = "") -> None:
        """`part` is what the user came to change: the thought or the action."""
        super().__init__()
        self.index = index
        self.setProperty("role", "editor")
        self.thought = TextBox("Thought")
        self.thought.setPlainText(step.thought)
        self.thought.setPlaceholderText("What the agent should think here")
        self.thought.moveCursor(QTextCursor.MoveOperation.End)
        self.thought.setFixedHeight(self.fontMetrics().lineSpacing() * 3 + 22)
        self.action = named(QComboBox(), "Action")
        self.action.addItems([_MODEL_CHOOSES, *dict.fromkeys(filter(None, [step.action, *actions]))])
        self.argument = named(QLineEdit(step.argument, placeholderText="Argument"), "Argument")
        self.action.currentIndexChanged.connect(lambda at: self.argument.setVisible(at > 0))
        self.thought.submitted.connect(self._submit)
        self.argument.returnPressed.connect(self._submit)
        choice = row(label("Action", "muted", wrap=False), self.action)
        choice.addWidget(self.argument, 100)
        choice.addStretch(1)
        buttons = row(button("Cancel", self.dismissed.emit), button("Run from here", self._submit, "primary"))
        buttons.insertWidget(0, label("The present branch is kept.", "small"), 1)
        parts: list[Item] = [label(f"Edit step {index + 1}", "strong"), self.thought, choice, buttons]
        self.setLayout(
            stack(*([notice(problem, "bad")] if problem else []), *parts, margins=(12, 10, 12, 12))
        )
        self.argument.hide()
        if part == "action" and step.action:
            self.action.setCurrentIndex(1)
            self.argument.selectAll()
        self.setFocusProxy(self.argument if self.action.currentIndex() else self.thought)

    def _submit(self) -> None:
        action = (self.action.currentText(), self.argument.text()) if self.action.currentIndex() else ("", "")
        self.submitted.emit(self.index, self.thought.toPlainText().strip(), *action)
