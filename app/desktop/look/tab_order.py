"""Qt's Tab order is the order of creation. Pages here grow and change, so it follows the layout."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QScrollArea, QSplitter, QWidget


def move_focus(root: QWidget, is_forward: bool) -> None:
    stops, current = list(_stops(root)), root.window().focusWidget()
    if current in stops:
        target = stops[(stops.index(current) + (1 if is_forward else -1)) % len(stops)]
    else:
        target = next((stop for stop in stops if current and current.isAncestorOf(stop)), stops[0])
    target.setFocus(Qt.FocusReason.TabFocusReason if is_forward else Qt.FocusReason.BacktabFocusReason)
    parent = target.parentWidget()
    while parent and not isinstance(parent, QScrollArea):
        parent = parent.parentWidget()
    if isinstance(parent, QScrollArea):
        parent.ensureWidgetVisible(target)


def _stops(item: QWidget | QLayout | None) -> Iterator[QWidget]:
    if isinstance(item, QLayout):
        for part in filter(None, map(item.itemAt, range(item.count()))):
            yield from _stops(part.widget() or part.layout())
    elif item is None or item.isHidden() or not item.isEnabled():
        return
    elif item.focusPolicy().value & Qt.FocusPolicy.TabFocus.value:
        yield item
    elif isinstance(item, QScrollArea):
        yield from _stops(item.widget())
    elif isinstance(item, QSplitter):
        for at in range(item.count()):
            yield from _stops(item.widget(at))
    else:
        yield from _stops(item.layout())
