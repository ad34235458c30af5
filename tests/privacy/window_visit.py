"""A visit to the window, as a program: import SOURCE, ask QUESTION, export to FILE, and quit."""

import sys
import time
from pathlib import Path


def visit(source, question, file):
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from app.desktop.window import Window

    def wait_until(condition):
        deadline = time.monotonic() + 400
        while not condition():
            assert time.monotonic() < deadline
            application.processEvents()
            time.sleep(0.02)

    application = QApplication([])
    window = Window()
    window.show()
    wait_until(lambda: window.services.knows_installed)
    window.add_paths([Path(source)])
    wait_until(lambda: not window.services.jobs.all and not window.services.installed.only_sample)
    for page in ("welcome", "libraries", "models", "settings", "read", "ask"):
        window.show_page(page)
        application.processEvents()
    window.ask.composer.field.setPlainText(question)
    QTest.keyClick(window.ask.composer.field, Qt.Key.Key_Return)
    wait_until(lambda: window.conversation.runs and not window.archive.running)
    assert window.conversation.runs[0].result.outcome != "stopped"
    window.archive.export(window.conversation.runs, Path(file), question, "html")
    wait_until(Path(file).exists)
    window.close()


if __name__ == "__main__":
    visit(*sys.argv[1:])
