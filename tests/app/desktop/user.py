"""Works the window as a person with a screen reader would: by the names of what is in view."""

import time

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMenu, QWidget

from app.desktop.window import Window

PATIENCE = 300  # seconds; nothing here is timed


class User:
    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.window = Window()
        self.window.resize(1024, 640)
        self.window.show()
        self.window.activateWindow()
        self.until(lambda: not self.window.services.records.is_busy)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.text()
            self.qtbot.wait(50)

    def settle(self):
        services = self.window.services
        self.until(lambda: not (services.records.is_busy or services.reader.is_busy))
        QApplication.processEvents()

    def named(self, name):
        return [
            one
            for one in self.window.findChildren(QWidget)
            if one.accessibleName() == name and one.isVisible()
        ]

    def find(self, name):
        self.until(lambda: self.named(name))
        return self.named(name)[-1]

    def click(self, name):
        QTest.mouseClick(self.find(name), Qt.MouseButton.LeftButton)
        QApplication.processEvents()

    def choose(self, menu_name, start):
        menu = self.find(menu_name).findChild(QMenu)
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text().startswith(start)).trigger()

    def press(self, keys):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))

    def enter(self, name, text):
        field = self.find(name)
        field.clear()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path)])
        for kind in (QDragEnterEvent, QDropEvent):
            how = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
            QApplication.sendEvent(self.window, kind(QPointF(400, 300), *how))

    def text(self):
        return "\n".join(one.text() for one in self.window.findChildren(QLabel) if one.isVisible())

    def see(self, text):
        self.until(lambda: text in self.text())

    def ask(self, text):
        self.enter("Question or claim", text)

    @property
    def exchange(self):
        return self.window.conversation.exchanges[-1]

    def finish(self):
        """Wait for the run's end, and give the run."""
        self.until(lambda: not self.window.archive.running)
        assert not self.exchange.problem
        self.settle()
        return self.exchange.run

    def edit_action(self, number, action, argument):
        self.click(f"Edit action {number}")
        self.find("Action").setCurrentText(action)
        self.enter("Argument", argument)

    def history(self):
        self.settle()
        return self.window.sidebar.list.model().stringList()

    def open_saved(self, title):
        view = self.window.sidebar.list
        box = view.visualRect(view.model().index(self.history().index(title)))
        QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=box.center())
        self.settle()

    def marked_text(self):
        """What is highlighted in the article in view."""
        article = self.find("Document")
        self.until(lambda: article.is_whole)
        block, marked = article.document().begin(), []
        while block.isValid():
            spans = [
                one for one in block.textFormats() if one.format.background().style() != Qt.BrushStyle.NoBrush
            ]
            marked += [block.text()[span.start : span.start + span.length] for span in spans]
            block = block.next()
        return "\n".join(marked)
