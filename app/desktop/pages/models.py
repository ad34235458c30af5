"""The installed models, those of other programs, and those that can be downloaded."""

from functools import partial

from PySide6.QtWidgets import QFrame

from app.desktop.look import dialogs
from app.desktop.look.widgets import button
from app.desktop.pages.found_models import FoundModelsPage
from app.model_setup import language_models
from app.model_setup.language_models import ModelInfo
from app.system.progress import format_size


class ModelsPage(FoundModelsPage):
    def build(self) -> None:
        models = self.services.installed.models
        installed = [model for model in models if model.installed]
        self.add_title(
            "Models",
            "A model does the reasoning, on this machine. Download one, or drop a GGUF file on this window.",
            button("Add a file…", self.pick_model, glyph="file"),
        )
        offered = [model for model in models if model.fits and not model.installed]
        self.add_model_jobs(offered, self.found)
        self.add_checker_offer()
        if installed:
            used = sum(model.size for model in installed if not model.in_place)
            self.add_section(f"Installed · {format_size(used)} in the data folder" if used else "Installed")
            self.add(*map(self._installed, installed))
            self.add_multilingual_offer()
        if self.found:
            self.add_section("Already on this machine")
            self.add(*(self.found_offer(model, "Add") for model in self.found))
        if offered:
            self.add_section("To download")
            self.add(*map(self.model_offer, sorted(offered, key=lambda model: not model.recommended)))

    def _installed(self, model: ModelInfo) -> QFrame:
        buttons = [button(f"Remove {model.name}", partial(self._remove, model), "icon", "trash")]
        if not model.default and model.size:
            buttons.insert(0, button("Use", partial(self._use, model)))
            buttons[0].setAccessibleName(f"Use {model.name}")
        facts = format_size(model.size) + (f" · used where it is: {model.path}" if model.in_place else "")
        text = model.summary if model.size else "Its file is missing. Plug in its drive, or add it again."
        cautions = ["Trial not passed"] * bool(model.objection)
        badge = "In use" if model.default else ""
        text = f"{text.removesuffix('.')}. {model.objection}" if model.objection else text
        return self.card("model", model.name, text, *buttons, facts=facts, badge=badge, cautions=cautions)

    def _use(self, model: ModelInfo) -> None:
        choose = partial(self.services.change_settings, model=model.name)
        if model.objection:
            dialogs.confirm(self, f"Use {model.name} anyway?", model.objection, "Use it anyway", choose)
        else:
            choose()

    def _remove(self, model: ModelInfo) -> None:
        text = (
            f"Your file {model.path} stays." if model.in_place else f"This frees {format_size(model.size)}."
        )
        self.confirm_removal(model.name, text, language_models.remove_model)
