"""A form that stands inside a conversation."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame


class Form(QFrame):
    dismissed = Signal()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()  # here Escape leaves the form; it does not stop the run
            if event.type() == QEvent.Type.KeyPress:
                self.dismissed.emit()
            return True
        return super().event(event)
