"""The first-run guide: a model, something to read, and better search. Each can wait."""

from dataclasses import replace

from app.desktop.children.installed import Order
from app.desktop.look.widgets import button, frame, label, logo, notice, row, stack
from app.desktop.pages.found_models import FoundModelsPage
from app.libraries import kiwix
from app.system.progress import counted

_ROOM_FOR_WHOLE_ARTICLES = 20e9
_MOST_FOUND_MODELS = 3


class WelcomePage(FoundModelsPage):
    def build(self) -> None:
        installed = self.services.installed
        words = stack(
            label("Welcome to Footnote", "title"),
            label(
                "Answers with checked quotes, from your own libraries. No question leaves this machine.",
                "muted",
            ),
            gap=2,
        )
        heading = row(logo(56), gap=14)
        heading.addLayout(words, 1)
        self.add(frame(heading))
        if installed.settings.offline:
            self.add(notice("Downloads are switched off. Use files that you have.", "info"))
        self._add_model_step()
        self._add_library_step()
        if installed.search_offers:
            self.add_section("3 · Better search")
            self.add_search_offers()
        meanwhile = row(button("Start asking", self._finish, "primary"), gap=14, margins=(0, 10, 0, 0))
        meanwhile.insertWidget(
            0, label("Downloads go on in the background. A sample library works meanwhile.", "muted"), 1
        )
        self.add(frame(meanwhile))

    def _add_model_step(self) -> None:
        installed = self.services.installed
        others = button("Other models", lambda: self.services.page_wanted.emit("models"), "quiet")
        self.add_section("1 · A model", button("Use a model file…", self.pick_model, "quiet", "file"), others)
        offered = (
            [] if installed.default_model else [model for model in installed.models if model.recommended]
        )
        found = [] if installed.default_model else self.found[:_MOST_FOUND_MODELS]
        self.add_model_jobs(offered, found)
        self.add(*map(self.model_offer, offered), *(self.found_offer(model, "Use") for model in found))
        if installed.default_model:
            self.add(self.card("check", installed.default_model, "Ready to answer."))
            self.add_checker_offer()

    def _add_library_step(self) -> None:
        installed = self.services.installed
        self.add_section(
            "2 · Something to read",
            button("Use my files…", self.pick_library_files, "quiet", "file"),
            button("Use a folder…", self.pick_folder, "quiet", "folder"),
            button("Other editions", lambda: self.services.page_wanted.emit("libraries"), "quiet"),
        )
        flavour = "top_nopic" if installed.free_bytes >= _ROOM_FOR_WHOLE_ARTICLES else "top_mini"
        edition = next(one for one in kiwix.SUGGESTED if one.name.endswith(flavour))
        self.add_jobs(["add_library", "get_edition"], "library", but=[Order("get_edition", edition.name)])
        if installed.only_sample or Order("get_edition", edition.name) in self.services.jobs.all:
            self.add(self.edition_offer(replace(edition, title=f"Wikipedia: {edition.title.lower()}"), True))
        if not installed.only_sample:
            self.add(
                *(
                    self.card("check", one.name, f"{counted(one.articles, one.noun)}.")
                    for one in installed.libraries
                )
            )

    def _finish(self) -> None:
        self.services.change_settings(first_run_done=True)
        self.services.page_wanted.emit("ask")
