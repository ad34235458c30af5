"""What the Models and welcome pages share: the models that other programs have downloaded."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from app.desktop.children.installed import Order
from app.desktop.look.widgets import button, tooltip
from app.desktop.pages.cards import CardsPage
from app.desktop.services import Services
from app.desktop.worker import Call
from app.model_setup import language_models
from app.model_setup.found_models import FoundModel
from app.model_setup.language_models import ModelInfo
from app.system.progress import format_size


class FoundModelsPage(CardsPage):
    """Looks for them only while it is in view."""

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self.found: list[FoundModel] = []
        services.installed_changed.connect(self._look)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._look()

    def add_model_jobs(self, offered: Sequence[ModelInfo], found: Sequence[FoundModel]) -> None:
        """Those that none of these offers shows."""
        shown = [*(Order("get_model", one.name) for one in offered), *map(_order, found)]
        self.add_jobs(["add_model", "get_model"], "model", but=shown)

    def found_offer(self, model: FoundModel, verb: str) -> QFrame:
        add = button(verb, partial(self.services.jobs.start, _order(model)))
        add.setAccessibleName(f"{verb} {model.name}")
        add.setToolTip(tooltip(model.path))
        text = f"Downloaded with {model.program}. It is used where it is, and takes no more space."
        facts = format_size(model.size)
        return self.card("model", model.name, text, add, facts=facts, order=_order(model))

    def _look(self) -> None:
        if self.isVisible():
            # Not by the records process, which must be free to save: each file takes up to a second.
            # What could fail here also fails, and is shown, when the installed models are listed.
            self.services.reader.submit(Call(language_models.find_models, (), self._show_found))

    def _show_found(self, found: list[FoundModel]) -> None:
        if (offers := [model for model in found if model.fits and not model.installed]) != self.found:
            self.found = offers
            self.invalidate()


def _order(model: FoundModel) -> Order:
    return Order("add_model", model.path, model.name)
