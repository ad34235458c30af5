"""The arrows that lead from one branch of a question to another."""

from PySide6.QtWidgets import QWidget

from app.desktop.conversation.exchange import Exchange
from app.desktop.look.widgets import button, label, row


class BranchSwitch(QWidget):
    def __init__(self, exchange: Exchange) -> None:
        super().__init__()
        self._exchange = exchange
        self._earlier = button(
            "Previous branch", lambda: exchange.show_branch(exchange.shown - 1), "icon", "back"
        )
        self._later = button(
            "Next branch", lambda: exchange.show_branch(exchange.shown + 1), "icon", "forward"
        )
        self._number = label(role="small", wrap=False)
        self.setLayout(row(None, self._earlier, self._number, self._later, gap=2))

    def sync(self) -> None:
        exchange = self._exchange
        self.setVisible(len(exchange.branches) > 1 and not exchange.live)
        self._number.setText(f"Branch {exchange.shown + 1} of {len(exchange.branches)}")
        self._earlier.setEnabled(exchange.shown > 0)
        self._later.setEnabled(exchange.shown + 1 < len(exchange.branches))
