from typing import Literal

ModelRemedy = Literal["get_model", "add_model", "choose_model", "change_context"]


class ModelError(Exception):
    """A problem that the user can mend. The message is one line with the cause and what to do.

    It names no command and no page: the terminal and the window each make their own of `remedy`.
    """

    def __init__(self, message: str, remedy: ModelRemedy | None = None, subject: str = "") -> None:
        super().__init__(message)
        self.remedy, self.subject = remedy, subject


class Cancelled(Exception):
    """The caller asked the engine to stop."""
