"""The part of the trial that only the frozen program can do: `footnote --self-test`."""

import importlib
import pkgutil
import sys

_EXTRAS = ("torch", "transformers", "peft", "textworld", "fast_downward")
_WINDOW_MILLISECONDS = 120_000


def self_test() -> str | None:
    """Returns what is wrong."""
    if "PySide6" in sys.modules:
        return "Qt is loaded at the start of every process."
    return _open_window() or _import_everything() or _read_adapters()


def _open_window() -> str | None:
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from app.desktop.window import Window

    application = QApplication([])
    window = Window()
    window.show()
    window.services.installed_changed.connect(application.quit)  # a child process has started and replied
    QTimer.singleShot(_WINDOW_MILLISECONDS, application.quit)
    is_drawn = window.isVisible() and not window.windowIcon().pixmap(32).isNull()
    application.exec()
    window.services.close()
    if not window.services.knows_installed:
        return "The window's child process gave no reply."
    return None if is_drawn else "The window or its icon was not drawn."


def _import_everything() -> str | None:
    for package in map(importlib.import_module, ("app", "models", "knowledge_base", "grammars")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            try:
                importlib.import_module(module.name)
            except ModuleNotFoundError as error:
                if error.name not in _EXTRAS:
                    return f"{module.name} needs {error.name}, which is not in the bundle."
    return None


def _read_adapters() -> str | None:
    from models.adapter import SHIPPED, read_adapter
    from models.catalog import catalog
    from models.errors import ModelError

    try:
        for entry in catalog().values():
            if entry.adapter:
                read_adapter(SHIPPED / entry.adapter)
    except ModelError as error:
        return str(error)
    return None
