"""The text of a reply, and the list of its sources. Each leads to the cited passage."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QLabel, QToolTip, QWidget

from app.agent.runs import Citation, Result
from app.desktop.look.theme import theme
from app.desktop.look.widgets import TOP, Line, Pressable, button, label, row, rule, stack, tooltip
from app.export import place
from app.export.drafts import doubts, draft_as_html
from app.export.reply_layout import DOUBT, as_html

Cite = Callable[[Citation, QWidget | None], None]  # with the widget to keep in view

_SOURCES_AT_FIRST, _SOURCES_AT_ONCE = 6, 50
_DOUBT_LINK = "doubt-"
_LAYOUT = """<style>
p, ul, ol {{ margin-top: 4px; margin-bottom: 4px }} ul, ol {{ margin-left: {indent}px; -qt-list-indent: 0 }}
li {{ margin-bottom: 4px }} a {{ color: {accent}; text-decoration: none }}
h2 {{ font-size: large; margin-top: 14px; margin-bottom: 4px }}
h3 {{ font-size: medium; margin-top: 10px; margin-bottom: 2px }}
table {{ border-collapse: collapse; margin-top: 4px; margin-bottom: 6px }}
th {{ text-align: left; border-bottom: 1px solid {muted} }} td {{ border-bottom: 1px solid {line} }}
th, td {{ padding: 4px 12px 4px 0 }}
</style>"""


class ReplyText(QLabel):
    def __init__(self, result: Result, cite: Cite) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self._result = result
        self.setProperty("role", "prose")
        self.setMinimumWidth(1)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.LinksAccessibleByMouse
        )
        self.linkActivated.connect(lambda at: cite(result.citations[int(at)], None) if at.isdigit() else None)
        self.linkHovered.connect(self._show_quote)
        theme().changed.connect(self._write)
        self._write()

    def _write(self) -> None:
        def link(number: int) -> str | None:
            return f'href="{number - 1}"' if 0 < number <= len(self._result.citations) else None

        colours = {name: theme().colour(name) for name in ("accent", "muted", "line")}
        layout = _LAYOUT.format(indent=round(theme().points * 2.6), **colours)
        if self._result.is_draft:
            self.setText(layout + _with_doubts_marked(draft_as_html(self._result.explanation, link)))
        else:
            self.setText(layout + as_html(self._result.explanation, link))

    def _show_quote(self, at: str) -> None:
        if at.isdigit():
            citation = self._result.citations[int(at)]
            text = tooltip(f"“{citation.quote}”\n{place(citation)}")
        else:
            text = at and tooltip(doubts(self._result)[int(at.removeprefix(_DOUBT_LINK))])
        QToolTip.showText(QCursor.pos(), text, self)


def _with_doubts_marked(html: str) -> str:
    """Each is a link, since only a link can have a tooltip of its own."""
    first, *rest = html.split(DOUBT)
    look = f"color: {theme().colour('warn')}; background-color: {theme().colour('mark')}; font-weight: bold"
    marked = (f'<a href="{_DOUBT_LINK}{at}" style="{look}">{DOUBT}</a>{text}' for at, text in enumerate(rest))
    return first + "".join(marked)


class SourceList(QWidget):
    def __init__(self, title: str, citations: Sequence[Citation], cite: Cite) -> None:
        super().__init__()
        self._citations, self._cite = citations, cite
        self._list = stack(gap=0)
        self._more = button("Show more sources", lambda: self._add(_SOURCES_AT_ONCE), "quiet", "down")
        heading = label(title.upper(), "eyebrow")
        self.setLayout(stack(4, rule(), 10, heading, 2, self._list, row(self._more, None), gap=0))
        self._add(_SOURCES_AT_FIRST)

    def _add(self, count: int) -> None:
        shown = self._list.count()
        for number, citation in enumerate(self._citations[shown : shown + count], shown + 1):
            self._list.addWidget(self._source(number, citation))
        left = len(self._citations) - self._list.count()
        self._more.setText(f" Show more sources ({left:,} left)")
        self._more.setVisible(left > 0)

    def _source(self, number: int, citation: Citation) -> Pressable:
        line = row(gap=10, margins=(4, 6, 6, 6))
        line.addWidget(label(str(number), "number", wrap=False), 0, TOP)
        line.addLayout(
            stack(Line(place(citation), "strong"), label(f"“{citation.quote}”", "quote"), gap=2), 1
        )
        source: Pressable = Pressable(
            f"Source {number}: {citation.title}", line, "passage", lambda: self._cite(citation, source)
        )
        source.setAccessibleDescription(citation.quote)
        return source
