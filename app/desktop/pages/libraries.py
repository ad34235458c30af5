"""The user's libraries, and the editions of Wikipedia that can be downloaded."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QFrame, QMenu

from app import libraries
from app.desktop.children.installed import Order
from app.desktop.documents import LibraryContents
from app.desktop.look import dialogs
from app.desktop.look.widgets import attach_menu, button, label, menu_item
from app.desktop.pages.cards import CardsPage
from app.desktop.services import Services
from app.desktop.worker import Call, Worker
from app.libraries import LibraryInfo, kiwix
from app.system.progress import counted, format_size

_KINDS = {
    "zim": "ZIM",
    "mediawiki": "MediaWiki dump",
    "enterprise": "Wikimedia snapshot",
    "jsonl": "JSON Lines",
}
_JOBS_ON_A_CARD = ("index_library", "refresh_library", "unlock_documents")
_LANGUAGES = (
    "ar",
    "bn",
    "de",
    "en",
    "es",
    "fa",
    "fr",
    "hi",
    "id",
    "it",
    "ja",
    "ko",
    "pl",
    "pt",
    "ru",
    "tr",
    "uk",
    "zh",
)


class LibrariesPage(CardsPage):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._editions: Sequence[kiwix.Edition] = kiwix.SUGGESTED
        self._catalog_note = ""
        self._catalog = Worker("The catalog could not be read. Try again.", services)
        services.closing.connect(self._catalog.close)

    def build(self) -> None:
        installed = self.services.installed
        self.add_title(
            "Libraries",
            "Answers come from here: Wikipedia, and your documents, spreadsheets, slides, mail and scans. "
            "You can also drop files or folders on this page. They are kept in step while Footnote is open.",
            button("Add files…", self.pick_library_files, glyph="file"),
            button("Add a folder…", self.pick_folder, glyph="folder"),
        )
        names = {library.name for library in installed.libraries}
        editions = [edition for edition in self._editions if edition.name not in names]
        used = sum(library.disk_bytes for library in installed.libraries)
        with_a_card = [
            *(Order("get_edition", edition.name) for edition in editions),
            *map(self._import_order, installed.libraries),
            *(Order(kind, name) for name in names for kind in _JOBS_ON_A_CARD),
            *(Order("get_search_models", language) for language, _ in installed.search_offers),
        ]
        kinds = ["add_library", "get_edition", "export_library", "index_library", "get_search_models"]
        self.add_jobs(
            [*kinds, "refresh_library", "unlock_documents", "forget_documents"], "library", but=with_a_card
        )
        self.add_section(f"Your libraries · {format_size(used)} in the data folder")
        self.add(*map(self._library, installed.libraries))
        self.add_search_offers()
        more = attach_menu(button("More editions", role="quiet", glyph="globe"), self._list_languages)
        more.setEnabled(not installed.settings.offline)
        self.add_section("Wikipedia, from Kiwix", more)
        if self._catalog_note:
            self.add(label(self._catalog_note, "muted"))
        self.add(*map(self.edition_offer, editions))

    def _library(self, library: LibraryInfo) -> QFrame:
        facts = " · ".join(filter(None, _facts(library)))
        if library.name == libraries.SAMPLE:
            text = "A few short articles to try Footnote on. It steps aside as soon as you add a library."
            return self.card("library", library.name, text, facts=facts, badge="Built in")
        order, text = Order("index_library", library.name), library.problem
        buttons = [
            attach_menu(
                button(f"More for {library.name}", role="icon", glyph="more"),
                partial(self._list_commands, library),
            )
        ]
        if library.available and (library.kind == "documents" or library.skipped_count):
            buttons.insert(0, documents := button("Documents", partial(self._show_contents, library)))
            documents.setAccessibleName(f"Documents of {library.name}")
        unlocking = Order("unlock_documents", library.name)
        reading = [self._import_order(library), Order("refresh_library", library.name), unlocking]
        if under_way := [one for one in reading if one in self.services.jobs.all]:
            order = under_way[0]
        elif library.available and not library.complete:
            text = "Partly imported. What is in can be searched already."
            buttons.insert(
                0, button("Resume the import", partial(self.services.jobs.start, self._import_order(library)))
            )
        elif library.available and library.protected_count:
            text = f"A password is needed for {counted(library.protected_count, 'PDF')}."
            buttons.insert(0, button("Enter the password…", partial(self.services.jobs.start, unlocking)))
        elif library.available and library.indexed < 1 and self._has_search_models(library):
            cost = f" Indexing takes {libraries.estimate_index(library)}." if library.kind == "zim" else ""
            text = f"Ready by titles and keywords; {int(library.indexed * 100)}% indexed by meaning.{cost}"
            buttons.insert(0, button("Index", partial(self.services.jobs.start, order)))
        return self.card(
            "library",
            library.name,
            text,
            *buttons,
            facts=facts,
            badge=_badge(library),
            cautions=library.gaps,
            order=order,
        )

    def _show_contents(self, library: LibraryInfo) -> None:
        LibraryContents(self, self.services, library)

    def _has_search_models(self, library: LibraryInfo) -> bool:
        is_english = library.language in ("", "en")
        return all((language == "en") != is_english for language, _ in self.services.installed.search_offers)

    def _import_order(self, library: LibraryInfo) -> Order:
        """`add_library` finds the library that a source went into before."""
        return Order("add_library", library.source)

    def _list_commands(self, library: LibraryInfo, menu: QMenu) -> None:
        start = self.services.jobs.start
        if library.kind != "zim":
            refresh = partial(start, Order("refresh_library", library.name))
            menu_item(menu, "Take in changes to its files", refresh)
        menu_item(menu, "Mend its index", partial(start, Order("index_library", library.name)))
        menu_item(menu, "List its documents", partial(self._show_contents, library))
        menu_item(menu, "Export…", partial(self._export, library))
        for action in menu.actions():
            action.setEnabled(library.available)
        menu.addSeparator()
        menu_item(menu, "Remove…", partial(self._remove, library))

    def _export(self, library: LibraryInfo) -> None:
        if path := dialogs.pick_destination(self, "Export the library", f"{library.name}.footnote"):
            self.services.jobs.start(Order("export_library", library.name, str(path)))

    def _remove(self, library: LibraryInfo) -> None:
        text = f"This frees {format_size(library.disk_bytes)}. Files that you brought stay where they are."
        self.confirm_removal(library.name, text, libraries.remove_library)

    def _list_languages(self, menu: QMenu) -> None:
        names = {code: QLocale.languageToString(QLocale(code).language()) for code in _LANGUAGES}
        for code in sorted(names, key=names.__getitem__):
            menu_item(menu, names[code], partial(self._look_up, code))
        menu.addSeparator()
        ask = partial(dialogs.ask_text, self, "Language code, such as sw", "", "List editions", self._look_up)
        menu_item(menu, "Another language…", ask)

    def _look_up(self, language: str) -> None:
        self._show_editions((), "Asking Kiwix for its catalog…")
        self._catalog.submit(
            Call(
                kiwix.editions,
                (language,),
                lambda found: self._show_editions(
                    found, "" if found else "Kiwix has no edition in that language."
                ),
                lambda problem: self._show_editions(kiwix.SUGGESTED, problem.text),
            )
        )

    def _show_editions(self, editions: Sequence[kiwix.Edition], note: str) -> None:
        self._editions, self._catalog_note = editions, note
        self.invalidate()


def _badge(library: LibraryInfo) -> str:
    return "Ready" if library.available and library.complete else ""


def _facts(library: LibraryInfo) -> list[str]:
    size = counted(library.articles, library.noun)
    kind = "" if library.name == libraries.SAMPLE else _KINDS.get(library.kind, "")
    return [size, kind, library.language, library.date, library.licence, format_size(library.disk_bytes)]
