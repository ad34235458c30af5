"""Opens the window."""

import os
import signal
import sys

from app import __version__
from app.errors import FootnoteError, explain


def open_window() -> int:
    """Returns the exit status once the window is closed."""
    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        raise FootnoteError(
            "There is no display to open the window on. `footnote --help` lists the commands."
        )
    try:
        from PySide6.QtWidgets import QApplication, QMessageBox
    except ImportError as error:
        raise FootnoteError(
            f"The window cannot load Qt ({error}). "
            "On Debian or Ubuntu, install libegl1, libgl1, libxkbcommon-x11-0 and libxcb-cursor0."
        ) from error

    from app.desktop.look.widgets import tooltip
    from app.desktop.window import Window

    application = QApplication.instance() or QApplication(sys.argv[:1])
    QApplication.setApplicationName("Footnote")
    QApplication.setApplicationVersion(__version__)
    QApplication.setDesktopFileName("footnote")
    # Every step is saved as it comes and the children end with this process, so Ctrl-C needs no ceremony.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        window = Window()
    except Exception as error:
        if (message := explain(error)) is None:
            raise
        QMessageBox.critical(None, "Footnote", tooltip(message))  # there may be no terminal to read it in
        return 1
    QApplication.setWindowIcon(window.windowIcon())
    application.aboutToQuit.connect(window.services.close)
    window.show()
    return application.exec()
