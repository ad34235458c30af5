"""Citations go by title, so no two articles of a library share one."""

import sqlite3
from collections.abc import Iterator
from itertools import count

from knowledge_base.text.terms import title_key


class Titles:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._numbers: dict[str, int] = {}  # so that the thousandth "Untitled" need not try 999 others

    def holder(self, title: str) -> int | None:
        """The article with exactly this title."""
        query = "SELECT article FROM names WHERE key = ? AND is_bare = 0 AND title = ? AND article NOT NULL"
        row = self._db.execute(query, [title_key(title), title]).fetchone()
        return int(row[0]) if row else None

    def namesakes(self, title: str) -> Iterator[int]:
        """The articles "Title", "Title (2)" and so on."""
        for number in count(1):
            if (holder := self.holder(f"{title} ({number})" if number > 1 else title)) is None:
                return
            yield holder

    def free(self, title: str, *qualifiers: str) -> str:
        """The title itself, else with the first qualifier that sets it apart, else with a number."""
        for candidate in (title, *(f"{title} ({one})" for one in qualifiers if one and one not in title)):
            if self.holder(candidate) is None:
                return candidate
        number = self._numbers.get(title, 2)
        while self.holder(f"{title} ({number})") is not None:
            number += 1
        self._numbers[title] = number + 1
        return f"{title} ({number})"
