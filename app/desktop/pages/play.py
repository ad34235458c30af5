"""One episode of ALFWorld or WebShop, live."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox, QWidget

from app.agent.registry import KINDS
from app.agent.runs import Request
from app.desktop.conversation.answer import Hooks
from app.desktop.conversation.archive import Archive, Conversation
from app.desktop.conversation.composer import step_switch
from app.desktop.look import dialogs
from app.desktop.look.widgets import Foot, Segments, button, empty_state, frame, label, named, row, stack
from app.desktop.pages.conversation_page import ConversationPage
from app.errors import Problem
from app.games.episodes import ENVIRONMENTS, episode_request
from app.remedies import Remedy
from app.system.progress import ignore

_PLACEHOLDERS = {
    "alfworld": "A game file, or a folder of games",
    "webshop": "The folder with the product files",
}


class PlayPage(ConversationPage):
    untitled = "New episode"

    def __init__(self, archive: Archive) -> None:
        super().__init__(archive, Hooks(lambda *_: None, ignore, ignore, self.export_run))
        self._services = archive.services
        self._task = Segments(ENVIRONMENTS, "")
        self._task.chosen.connect(self._offer_choices)
        self._path = named(QLineEdit(), "Path of the data")
        self._path.returnPressed.connect(self._play)
        self._seed = named(QSpinBox(maximum=999_999), "Seed")
        self._seed.setToolTip("Picks the game, or the shopping goal")
        self._method = named(QComboBox(), "Method")
        self._start = button("Play an episode", self._play, "primary", "play")
        self._stop = button("Stop", self.stop, "primary", "stop")
        choices = row(
            *(
                label("Seed", "muted", wrap=False),
                self._seed,
                4,
                label("Method", "muted", wrap=False),
                self._method,
            ),
            *(4, step_switch(self._services), None, self._start, self._stop),
        )
        source = row(self._task, self._path, button("Choose…", self._pick, glyph="folder"))
        form = frame(stack(source, choices, margins=(12, 12, 12, 12)), "composer")
        self.setLayout(stack(self.header, self.transcript, Foot(stack(form)), gap=0))
        self.transcript.left_field.connect(self.transcript.setFocus)
        self.setFocusProxy(self._path)
        self._offer_choices()
        self.show_conversation(Conversation(archive))

    def empty_view(self) -> QWidget:
        text = (
            "ALFWorld sets a household chore in a text world; WebShop, a purchase in a shop. "
            "Choose the folder with their data, which Footnote does not include. "
            "Edit any thought on the way to steer the agent."
        )
        return empty_state("play", "Watch the agent act", text)

    def sync(self) -> None:
        super().sync()
        self._start.setVisible(not self.conversation.running)
        self._stop.setVisible(bool(self.conversation.running))

    def _offer_choices(self) -> None:
        task = self._task.current
        self._path.setPlaceholderText(_PLACEHOLDERS[task])
        self._path.setText(str(self._services.preferences.episode_paths.get(task, "")))
        self._method.clear()
        self._method.addItems(KINDS[task].methods)

    def _pick(self) -> None:
        if folder := dialogs.pick_folder(self, _PLACEHOLDERS[self._task.current]):
            self._path.setText(str(folder))

    def _play(self) -> None:
        task, path = self._task.current, self._path.text().strip()
        if not path:
            self._services.complain(Problem(f"Choose the folder with {ENVIRONMENTS[task]}'s data first."))
        elif self._services.knows_installed and not self._services.installed.default_model:
            self._services.complain(Problem("An episode needs a model.", Remedy("get_model")))
        else:
            self._services.prefer(episode_paths=self._services.preferences.episode_paths | {task: path})
            self._services.submit(episode_request, task, Path(path), self._seed.value(), then=self._begin)

    def _begin(self, request: Request) -> None:
        self.show_conversation(Conversation(self.archive))
        self.start(
            replace(request, method=self._method.currentText(), model=self._services.installed.default_model)
        )
