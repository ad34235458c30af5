"""A reply from the library's own list, in which each document can be opened."""

from PySide6.QtWidgets import QWidget

from app.agent.runs import Citation, Listed, Result
from app.desktop.conversation.reply import Cite
from app.desktop.look.widgets import Line, Pressable, label, picture, row, stack
from app.export.reply_layout import blocks


class DocumentList(QWidget):
    def __init__(self, result: Result, cite: Cite) -> None:
        super().__init__()
        self._cite = cite
        body, documents = stack(gap=6), iter(result.listed)
        for at, block in enumerate(found := blocks(result.explanation), 1):
            if block.kind == "bullets":
                items = zip(block.rows, documents, strict=False)
                body.addLayout(stack(*(self._entry(document) for _, document in items), gap=0))
            else:  # after the last list come only remarks
                body.addWidget(
                    label(block.rows[0][-1], "small" if at == len(found) else "prose", selectable=True)
                )
        self.setLayout(body)

    def _entry(self, document: Listed) -> Pressable:
        line = row(picture("file"), gap=10, margins=(4, 4, 6, 4))
        facts = [Line(document.facts, "small")] if document.facts else []
        line.addLayout(stack(Line(document.title, "strong"), *facts, gap=0), 1)
        whole = Citation(document.title, "", document.library)
        entry: Pressable = Pressable(
            f"Read {document.title}", line, "passage", lambda: self._cite(whole, entry)
        )
        entry.setAccessibleDescription(document.facts)
        return entry
