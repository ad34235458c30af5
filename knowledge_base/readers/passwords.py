"""The passwords of protected PDFs. They are held in memory alone, for as long as one import lasts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from knowledge_base.text import storable

PROTECTED = "it is encrypted with a password"  # libraries store this reason, so its words must stay


@dataclass(frozen=True)
class PasswordWanted:
    file: str
    was_wrong: bool = False

    @property
    def text(self) -> str:
        if self.was_wrong:
            return f"That password does not open {self.file}."
        return f"{self.file} is protected by a password."


# Gives a password, an empty one to skip this file, or None to skip all that are left.
AskPassword = Callable[[PasswordWanted], str | None]


class Passwords:
    def __init__(self, ask: AskPassword) -> None:
        self._ask: AskPassword | None = ask
        self._right: list[str] = []

    def to_try(self, file: str) -> Iterator[str]:
        """Those that opened other files come first, as a bank gives all its statements the same one."""
        yield from self._right
        was_wrong = False
        while self._ask:
            password = self._ask(PasswordWanted(file, was_wrong))
            if password is None:
                self._ask = None
            if not password:
                return
            self._right.insert(0, storable(password))
            yield self._right[0]
            del self._right[0]  # the caller has come back for another
            was_wrong = True
