"""A reply in the making: the passages as soon as they are found, and the words as they are written."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFrame

from app.agent.runs import Step
from app.desktop.conversation.narration import passages_read
from app.desktop.look.widgets import Line, clear, frame, label, stack

_MOST_PASSAGES = 4


class DraftCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName("Work so far")
        self._passages: list[tuple[str, str]] = []
        self._list = stack(gap=6)
        self._found = frame(stack(label("READING", "eyebrow"), self._list, gap=4))
        self._text = label(role="quote")
        self._draft = frame(stack(label("DRAFT, NOT CHECKED YET", "eyebrow"), self._text, gap=4))
        self.setLayout(stack(self._found, self._draft, gap=12, margins=(18, 12, 18, 14)))

    def show_work(self, steps: Sequence[Step], reply: str) -> None:
        """It hides where there is nothing to show."""
        if (passages := passages_read(steps)[:_MOST_PASSAGES]) != self._passages:
            self._passages = passages
            clear(self._list)
            for place, text in passages:
                self._list.addLayout(stack(Line(place, "strong"), Line(text, "muted"), gap=0))
        self._text.setText(reply)
        self._found.setVisible(bool(passages))
        self._draft.setVisible(bool(reply))
        self.setVisible(bool(passages or reply))
