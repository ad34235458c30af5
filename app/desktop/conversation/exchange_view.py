"""Shows an exchange: the question, the steps as they come, and the answer."""

from dataclasses import replace

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QProgressBar, QTextEdit, QWidget

from app.agent.runs import Citation, Edit, Step
from app.desktop.conversation.answer import AnswerCard, Hooks
from app.desktop.conversation.branch_switch import BranchSwitch
from app.desktop.conversation.draft import DraftCard
from app.desktop.conversation.exchange import Exchange, Live
from app.desktop.conversation.narration import edited_parts
from app.desktop.conversation.other_ways import other_ways
from app.desktop.conversation.plan import PlanCard
from app.desktop.conversation.review import ReviewCard
from app.desktop.conversation.steps import StepEditor, StepView
from app.desktop.look.theme import theme
from app.desktop.look.widgets import Line, button, clear, frame, label, named, notice, row, stack
from app.games.episodes import ENVIRONMENTS, START
from app.tools import ToolCall
from app.tools.tool import LIBRARY_PREFIX, is_tool_action

_ACTIONS = ("Search", "Read", "Calculate", "Table", "Ask", "Reply", "Finish", "NotFound")
_KINDS = {"claim": "CLAIM", "report": "REPORT"}
_NEAR = 130  # pixels
_STEPS_AT_ONCE = 3  # a long episode is built over several turns of the event loop


class ExchangeView(QWidget):
    grew = Signal()
    wants_following = Signal()
    wants_in_view = Signal(QWidget)
    left_field = Signal()  # a field that had the keyboard has gone

    def __init__(self, exchange: Exchange, hooks: Hooks) -> None:
        super().__init__()
        self.exchange, self._hooks = exchange, replace(hooks, cite=self._cite)
        self._open_source = hooks.cite
        self.steps: list[StepView] = []
        self.editor: StepEditor | None = None
        self.answer: AnswerCard | None = None
        self._services = exchange.conversation.services
        self._run_id = ""
        self._ending: object = None
        self._status = label(role="muted")
        self._withdraw = button("Take it out of the queue", exchange.stop, "quiet", "close")
        self._clock = QTimer(self, interval=500)
        self._clock.timeout.connect(self._sync_status)
        self.toggle = button("Reasoning", role="fold")
        self.toggle.setCheckable(True)
        self.toggle.setChecked((bool(exchange.live) and self._wants_steps) or self._is_episode)
        self.toggle.clicked.connect(self._remember_fold)
        self._step_list, self._end = stack(gap=8), stack()
        self._step_box = frame(self._step_list)
        self._waiting = self._waiting_line()
        self._draft, self._branches, self._plan = DraftCard(), BranchSwitch(exchange), PlanCard(exchange)
        self._plan.wants_in_view.connect(self.wants_in_view)
        self._plan.left_field.connect(self.left_field)
        self.setLayout(
            stack(
                *(self._heading(), row(self.toggle, None), self._step_box, self._draft),
                *(self._branches, self._plan, self._waiting, self._end),
            )
        )
        if exchange.is_review:
            self._end.addWidget(ReviewCard(exchange, hooks))
        self.toggle.toggled.connect(self._sync)
        exchange.changed.connect(self._sync)
        exchange.began.connect(self._begin)
        exchange.switched.connect(self.wants_following)
        exchange.refused.connect(self._reopen_editor)
        self._sync()

    def open_editor(self, index: int, part: str, typed: Step | None = None, problem: str = "") -> None:
        self._close_editor()
        self.toggle.setChecked(True)
        while len(self.steps) <= min(index, len(self.exchange.run.steps) - 1):
            self._sync()
        steps = self.exchange.run.steps
        step = typed or (steps[index] if index < len(steps) else self._coming_step())
        taken = [one.action for one in steps if one.action != START]
        self.editor = StepEditor(index, step, part, taken if self._is_episode else _ACTIONS, problem)
        self.editor.submitted.connect(self.exchange.edit)
        self.editor.dismissed.connect(self._dismiss_editor)
        self._step_list.insertWidget(min(index + 1, len(self.steps)), self.editor)
        self.editor.show()
        self.editor.setFocus()
        self.exchange.hold(True)
        self.wants_in_view.emit(self.editor)

    @property
    def outcome(self) -> QWidget | None:
        """The top of what the run has come to, which scrolling keeps in view. If it is near, the question."""
        if self.exchange.is_review:
            return self
        top = next((one for one in (self._branches, self._plan) if not one.isHidden()), self.answer)
        return self if top and top.y() < theme().scaled(_NEAR) else top

    @property
    def _wants_steps(self) -> bool:
        preferences = self._services.preferences
        return preferences.shows_steps or preferences.step_by_step

    @property
    def _is_episode(self) -> bool:
        return self.exchange.run.request.task in ENVIRONMENTS

    def _heading(self) -> QWidget:
        request = self.exchange.run.request
        kind = [label(_KINDS[request.task], "eyebrow")] if request.task in _KINDS else []
        scope = [Line(f"Only in {'; '.join(request.documents)}", "small")] if request.documents else []
        return frame(stack(*kind, label(request.text, "heading", selectable=True), *scope, gap=1))

    def _remember_fold(self) -> None:
        """To look into a finished run says nothing about how the next should be shown."""
        if self.exchange.live and not self._is_episode:
            self._services.prefer(shows_steps=self.toggle.isChecked())

    def _waiting_line(self) -> QWidget:
        pulse = named(QProgressBar(maximum=0, textVisible=False), "Working")
        pulse.setFixedWidth(36)
        line = row(pulse, gap=10, margins=(4, 4, 0, 4))
        line.addWidget(self._status, 1)
        line.addWidget(self._withdraw)
        return frame(line)

    def _begin(self) -> None:
        self.toggle.setChecked(self.toggle.isChecked() or self._wants_steps)
        self.wants_following.emit()

    def _sync(self) -> None:
        exchange, run, live = self.exchange, self.exchange.run, self.exchange.live
        if run.id != self._run_id:
            self._run_id, self.steps = run.id, []
            if self.editor:
                self.editor = None
                self.left_field.emit()
            clear(self._step_list)
            self._plan.close_editor()
        self._branches.sync()
        self._plan.sync()
        self._sync_steps()
        if live and not exchange.is_report and not self.toggle.isChecked():
            self._draft.show_work(run.steps, live.coming.reply if live.coming else "")
        else:
            self._draft.hide()
        self._sync_ending()
        self.grew.emit()

    def _sync_steps(self) -> None:
        steps, live = self.exchange.run.steps, self.exchange.live
        coming = live.coming if live else None
        if self.exchange.is_report:  # its steps only repeat all that it read
            steps, coming = (), None
        is_open, count = self.toggle.isChecked(), len(steps) + bool(coming)
        self.toggle.setText(f" Reasoning · {count} step{'s' * (count != 1)}")
        theme().decorate(self.toggle, "down" if is_open else "forward")
        self.toggle.setVisible(count > 0)
        self._step_box.setVisible(is_open and count > 0)
        if not is_open:
            return
        while len(self.steps) > count:
            self.steps[-1].hide()
            self.steps.pop().deleteLater()
        for index in range(len(self.steps), min(count, len(self.steps) + _STEPS_AT_ONCE)):
            self.steps.append(StepView(index, self.open_editor))
            self._step_list.addWidget(self.steps[-1])
        for index, (view, step) in enumerate(zip(self.steps, steps, strict=False)):
            if not view.is_whole:
                view.show_step(step, edited_parts(self.exchange.run, index, self.exchange.branches))
                if index and not self._is_episode:  # only the latest observation stays open by itself
                    self.steps[index - 1].observation.toggle.setChecked(False)
        if len(self.steps) < count:
            QTimer.singleShot(1, self, self._sync)
        elif coming:
            self.steps[-1].show_coming(coming.thought, coming.action)

    def _sync_status(self) -> None:
        live = self.exchange.live
        self._waiting.setVisible(is_shown := bool(live and (live.is_working or live.is_queued)))
        if live and is_shown:
            self._status.setText(f"{self.exchange.status}… {'' if live.is_queued else live.timing}")
            self._withdraw.setVisible(live.is_queued)
            self._clock.start()
        else:
            self._clock.stop()

    def _sync_ending(self) -> None:
        exchange, live = self.exchange, self.exchange.live
        self._sync_status()
        ending = (
            (live.proposed if live.is_waiting else live.question, live.tool_call)
            if live and not exchange.is_report
            else (exchange.run.id, exchange.run.result, exchange.problem, bool(live))
        )
        if ending == self._ending or exchange.is_review:  # whose card follows it by itself
            return
        self._ending, self.answer = ending, None
        if any(widget.hasFocus() for widget in self._ending_widgets()):
            self.left_field.emit()
        clear(self._end)
        if not live or exchange.is_report:
            self._show_answer()
        elif live.is_waiting:
            self._offer_step()
        elif live.question:
            self._put_question(live)
        elif live.tool_call:
            self._ask_consent(live.tool_call)

    def _show_answer(self) -> None:
        exchange, run = self.exchange, self.exchange.run
        has_no_text = run.result.outcome == "stopped" and (
            exchange.awaits_approval or not run.result.citations
        )
        if (exchange.live or run.outline.parts) and has_no_text and not exchange.problem:
            return  # the plan says it all
        self.answer = AnswerCard(exchange, self._hooks, self._edit_last_search)
        self._end.addWidget(self.answer)
        self.answer.show()  # at once, so that a growing report keeps its scroll position
        if run.branches:
            self._end.addWidget(other_ways(run, exchange.take_up))

    def _ending_widgets(self) -> list[QWidget]:
        items = filter(None, map(self._end.itemAt, range(self._end.count())))
        return [one for item in items if (widget := item.widget()) for one in widget.findChildren(QWidget)]

    def _offer_step(self) -> None:
        self.toggle.setChecked(True)
        edit = button("Edit", lambda: self.open_editor(len(self.exchange.run.steps), "action"))
        proceed = button("Take this action", self._proceed, "primary")
        self._end.addWidget(waiting := notice("Waiting for you.", "info", edit, proceed))
        waiting.show()
        if not self.editor and self.isVisible():
            proceed.setFocus()

    def _proceed(self) -> None:
        self.exchange.proceed()
        self._close_editor()

    def _put_question(self, live: Live) -> None:
        field = named(QLineEdit(placeholderText="Your reply"), "Your reply")
        field.returnPressed.connect(send := lambda: self.exchange.answer_agent(field.text()))
        buttons = row(
            field, button("Skip", lambda: self.exchange.answer_agent("")), button("Reply", send, "primary")
        )
        parts = (label("A QUESTION FOR YOU", "eyebrow"), label(live.question, "prose"), buttons)
        self._end.addWidget(card := frame(stack(*parts, margins=(16, 12, 16, 14)), "editor"))
        card.show()
        if self.isVisible():
            field.setFocus()

    def _ask_consent(self, call: ToolCall) -> None:
        """No button takes the keyboard, so that a key meant for the next message cannot agree."""
        answer = self.exchange.answer_call
        buttons = row(
            button("Always allow this tool", lambda: answer("always"), "quiet"),
            None,
            button("Don't allow", lambda: answer("no")),
            button("Allow once", lambda: answer("once"), "primary"),
        )
        parts = (
            label("THE AGENT WANTS TO CALL A TOOL", "eyebrow"),
            label(call.tool, "strong"),
            _whole_text("Arguments", call.shown),
            buttons,
        )
        self._end.addWidget(card := frame(stack(*parts, margins=(16, 12, 16, 14)), "editor"))
        card.show()
        self.wants_in_view.emit(card)

    def _cite(self, citation: Citation, clicked: QWidget | None) -> None:
        """A tool's result is in no library. It stands in the step that called the tool."""
        if not citation.library.startswith(LIBRARY_PREFIX):
            self._open_source(citation, clicked)
            return
        self.toggle.setChecked(True)
        steps = self.exchange.run.steps
        while len(self.steps) < len(steps):
            self._sync()
        for view, step in zip(self.steps, steps, strict=False):
            if is_tool_action(step.action) and citation.quote in step.observation:
                view.observation.toggle.setChecked(True)
                self.wants_in_view.emit(view.observation)

    def _coming_step(self) -> Step:
        live = self.exchange.live
        if live and live.proposed:
            return Step(live.proposed.thought, live.proposed.action, live.proposed.argument)
        return Step(live.coming.thought if live and live.coming else "", "")

    def _edit_last_search(self) -> None:
        steps = self.exchange.run.steps
        if steps:
            self.open_editor(
                max((at for at, step in enumerate(steps) if step.action == "Search"), default=0), "action"
            )

    def _reopen_editor(self, edit: Edit, problem: str) -> None:
        typed = Step(edit.thought, edit.action, edit.argument)
        self.open_editor(edit.index, "action", typed, problem)
        self._step_box.show()

    def _dismiss_editor(self) -> None:
        self.left_field.emit()
        self._close_editor()

    def _close_editor(self) -> None:
        if self.editor:
            self._step_list.removeWidget(self.editor)
            self.editor.hide()
            self.editor.deleteLater()
            self.editor = None
            self.exchange.hold(False)


def _whole_text(name: str, text: str) -> QTextEdit:
    """A label would clip a long word, and so hide a part of what the user agrees to."""
    box = named(QTextEdit(readOnly=True, tabChangesFocus=True), name)
    box.setPlainText(text)
    box.setFixedHeight(box.fontMetrics().lineSpacing() * min(2 + len(text) // 60, 12) + 16)
    return box
