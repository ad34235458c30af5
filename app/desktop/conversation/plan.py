"""A report's plan, with how far the work has come, and the form that edits it."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QFrame, QProgressBar, QTextEdit, QWidget

from app.desktop.conversation.exchange import Exchange
from app.desktop.look.form import Form
from app.desktop.look.widgets import TOP, button, clear, frame, label, named, notice, picture, row, stack
from app.errors import FootnoteError
from app.research.reports.plan import FORMS, parse_plan
from app.system.progress import time_left

_MOST_LINES = 12


class PlanCard(QFrame):
    wants_in_view = Signal(QWidget)
    left_field = Signal()

    def __init__(self, exchange: Exchange) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName("Plan")
        self._exchange = exchange
        self._shown: object = None
        self._editor: PlanEditor | None = None
        self._parts, self._form = stack(gap=5), stack()
        self._bar = named(QProgressBar(maximum=1000, textVisible=False), "Progress of the report")
        self._progress, self._sentence = label(role="small"), label(role="muted")
        self._eyebrow, self._edit = (
            label(role="eyebrow"),
            button("Edit the plan", self.open_editor, "quiet", "edit"),
        )
        self._start = button("Write the report", exchange.resume, "primary", "play")
        self._resume = button("Resume", exchange.resume, "primary", "play")
        self._stop = button("Stop the report", exchange.stop, glyph="stop")
        self._stop.setText(" Stop")
        foot = row(self._edit, gap=6)
        foot.insertWidget(0, self._progress, 1)
        for one in (self._start, self._resume, self._stop):
            foot.addWidget(one)
        self._view = frame(stack(self._parts, 2, self._bar, foot, self._sentence))
        self.setLayout(stack(self._eyebrow, self._view, self._form, margins=(18, 14, 18, 12)))
        exchange.plan_refused.connect(self.open_editor)

    def sync(self) -> None:
        exchange, outline = self._exchange, self._exchange.run.outline
        is_live, is_stopped = bool(exchange.live), exchange.run.result.outcome == "stopped"
        is_proposed = exchange.awaits_approval
        has_plan = exchange.run.request.task == "report"  # a summary has only its progress to show
        self.setVisible(bool(outline.parts) and (has_plan or is_stopped))
        self._eyebrow.setText("PLAN" if has_plan else "READING")
        self._edit.setVisible(has_plan)
        coming = exchange.live.coming.reply if exchange.live and exchange.live.coming else ""
        self._sentence.setText(f"Not checked yet: {coming}" if coming else " ")
        self._sentence.setVisible(is_live)
        if (shown := (outline.parts, outline.finished, is_live)) != self._shown:
            self._shown = shown
            clear(self._parts)
            for at, part in enumerate(outline.parts):
                self._parts.addWidget(
                    line := _part(part, at < outline.finished, is_live and at == outline.finished)
                )
                line.show()
        self._bar.setValue(round(outline.share * self._bar.maximum()))
        self._bar.setVisible(is_stopped and not is_proposed)
        self._progress.setText(self._progress_text())
        if any(one.hasFocus() for one in ((self._start, self._resume) if is_live else (self._stop,))):
            self.left_field.emit()
        self._start.setVisible(is_proposed and not is_live)
        self._resume.setVisible(is_stopped and not is_proposed and not is_live)
        self._stop.setVisible(is_live)

    def open_editor(self, typed: str = "", problem: str = "") -> None:
        """The work goes on meanwhile."""
        clear(self._form)
        editor = PlanEditor(typed or "\n".join(self._exchange.run.outline.parts), problem)
        editor.submitted.connect(self._submit)
        editor.dismissed.connect(self.close_editor)
        self._editor = editor
        self._view.hide()
        self._form.addWidget(editor)
        editor.show()
        editor.setFocus()
        self.wants_in_view.emit(self)

    def close_editor(self) -> None:
        if self._editor:
            self._editor = None
            self.left_field.emit()
            clear(self._form)
            self._view.show()

    def _submit(self, plan: str) -> None:
        self.close_editor()
        exchange = self._exchange
        if tuple(map(str, parse_plan(plan))) != exchange.run.outline.parts:
            exchange.resume(plan)
        elif not exchange.live and exchange.run.result.outcome == "stopped":
            exchange.resume()

    def _progress_text(self) -> str:
        run, is_live = self._exchange.run, bool(self._exchange.live)
        if self._exchange.awaits_approval:
            return "" if is_live else "Reading whole documents takes minutes. You can stop and resume."
        if run.result.outcome != "stopped":
            return ""
        seconds = run.outline.seconds_left
        # The clock below counts down the time left of a report that is being written.
        left = (
            " · timing the work" * is_live if seconds is None else f" · {time_left(seconds)}" * (not is_live)
        )
        return f"{'' if is_live else 'Stopped · '}{run.outline.share:.0%} read{left}"


class PlanEditor(Form):
    submitted = Signal(str)

    def __init__(self, plan: str, problem: str) -> None:
        super().__init__()
        self._field = named(
            QTextEdit(tabChangesFocus=True, acceptRichText=False), "The plan, one part a line"
        )
        self._field.setAcceptDrops(False)
        self._field.setPlainText(plan)
        self._field.moveCursor(QTextCursor.MoveOperation.End)
        lines = min(plan.count("\n") + 4, _MOST_LINES)
        self._field.setFixedHeight(self.fontMetrics().lineSpacing() * lines + 22)
        self._problem = stack()
        forms = "One part a line, in any of these forms. A name that ends in / is a folder."
        buttons = row(button("Cancel", self.dismissed.emit), button("Use this plan", self._submit, "primary"))
        buttons.insertWidget(0, label("What has been read already is kept.", "small"), 1)
        examples = label("\n".join([forms, *FORMS.values()]), "small", selectable=True)
        self.setLayout(stack(self._problem, self._field, examples, buttons))
        self.setFocusProxy(self._field)
        self._complain(problem)

    def _submit(self) -> None:
        try:
            parse_plan(plan := self._field.toPlainText())
        except FootnoteError as error:
            self._complain(str(error))
        else:
            self.submitted.emit(plan)

    def _complain(self, problem: str) -> None:
        clear(self._problem)
        if problem:
            self._problem.addWidget(notice(problem, "bad"))


def _part(text: str, is_done: bool, is_under_way: bool) -> QWidget:
    glyph, state = (
        ("check", "Done") if is_done else ("play", "Under way") if is_under_way else ("minus", "To do")
    )
    line = row(gap=10)
    line.addWidget(picture(glyph, "accent" if is_done or is_under_way else "faint"), 0, TOP)
    line.addWidget(label(text, "strong" if is_under_way else "", selectable=True), 1)
    return named(frame(line), f"{state}: {text}")
