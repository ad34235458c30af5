"""Line icons on a 24 by 24 grid, drawn in any colour and at any pixel density."""

from functools import cache
from itertools import product

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

_OPACITIES = {QIcon.Mode.Normal: 1.0, QIcon.Mode.Disabled: 0.35}
_RING = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0"
_PATHS = {
    "add": "M12 5v14M5 12h14",
    "again": "M20 12a8 8 0 1 1-2.6-5.9L20 8.5M20 3.5v5h-5",
    "ask": "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-7l-5 4v-4a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z",
    "back": "M15 5l-7 7 7 7",
    "forward": "M9 5l7 7-7 7",
    "down": "M5 9l7 7 7-7",
    "up": "M5 15l7-7 7 7",
    "minus": "M5 12h14",
    "open": "M14 4h6v6M20 4l-9 9M18 14v4q0 2-2 2H6q-2 0-2-2V8q0-2 2-2h4",
    "bolt": "M13 3L5 14h6l-1 7 9-11h-6z",
    "book": "M12 6c-2-1.5-5-2-9-2v14c4 0 7 .5 9 2c2-1.5 5-2 9-2V4c-4 0-7 .5-9 2zM12 6v14",
    "check": "M5 12.5l4.5 4.5L19 7",
    "close": "M6 6l12 12M18 6L6 18",
    "contents": "M9 6h11M9 12h11M9 18h11M4 6h.5M4 12h.5M4 18h.5",
    "copy": "M11 9h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2z"
    "M5 15q-1 0-1-2V6q0-2 2-2h7q2 0 2 1",
    "filter": "M4 5h16l-6 8v6l-4-2v-4z",
    "download": "M12 4v11M7 11l5 5 5-5M5 20h14",
    "edit": "M4 20l1-4.5L16.5 4l3.5 3.5L8.5 19zM14 6.5l3.5 3.5",
    "eye": "M2.5 12q3.5-7 9.5-7t9.5 7q-3.5 7-9.5 7t-9.5-7zM9 12a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "file": "M7 3h7l5 5v11q0 2-2 2H7q-2 0-2-2V5q0-2 2-2zM14 3v5h5",
    "folder": "M3 7q0-2 2-2h4l2 2.5h8q2 0 2 2V17q0 2-2 2H5q-2 0-2-2z",
    "globe": f"{_RING}M3 12h18M12 3q-8 9 0 18q8-9 0-18",
    "good": "M8 11l4-7q2.5 0 2.2 2.5L13.8 10H19q1.8.2 1.5 2l-1.3 6.5Q18.8 20 17 20H8zM8 11H4v9h4",
    "info": f"{_RING}M12 11v5.5M12 7.5v.2",
    "library": "M4 4h4v16H4zM8 7h4v13H8zM14 6.5l3.5-1 3.5 13.5-3.5 1z",
    "lock": "M7 11h10q2 0 2 2v6q0 2-2 2H7q-2 0-2-2v-6q0-2 2-2zM8 11V7a4 4 0 0 1 8 0v4",
    "method": "M6 4v16M6 14q0-4 6-4t6-5M3.5 17.5L6 20l2.5-2.5M15.5 6.5L18 4l2.5 2.5",
    "model": "M8 6h8q2 0 2 2v8q0 2-2 2H8q-2 0-2-2V8q0-2 2-2z"
    "M10 3v3M14 3v3M10 18v3M14 18v3M3 10h3M3 14h3M18 10h3M18 14h3",
    "more": "M4.5 12h1M11.5 12h1M18.5 12h1",
    "pause": "M8.5 5v14M15.5 5v14",
    "play": "M7 4.5v15l12-7.5z",
    "search": "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5L20.5 20.5",
    "send": "M12 19V5M6 11l6-6 6 6",
    "settings": "M4 7h9M19 7h1M4 17h1M11 17h9"
    "M13 7a3 3 0 1 0 6 0a3 3 0 1 0-6 0M5 17a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "step": "M5 5v14l10-7zM19 5v14",
    "stop": "M7 7h10v10H7zM9 9h6v6H9zM10.5 10.5h3v3h-3zM12 11v2",
    "thought": "M9 17v-2a6.2 6.2 0 1 1 6 0v2zM10 21h4",
    "trash": "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
    "warning": "M12 4L2.5 20h19zM12 10v4.5M12 17.3v.2",
}


@cache
def glyph_icon(name: str, colour: str) -> QIcon:
    drawing = (
        f'<svg viewBox="0 0 24 24"><path d="{_PATHS[name]}" fill="none" stroke="{colour}" stroke-width="1.9" '
        'stroke-linecap="round" stroke-linejoin="round"/></svg>'
    )
    renderer, icon = QSvgRenderer(QByteArray(drawing.encode())), QIcon()
    for size, (mode, opacity) in product((16, 32, 64), _OPACITIES.items()):
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setOpacity(opacity)
            renderer.render(painter)
        icon.addPixmap(pixmap, mode)
    return icon
