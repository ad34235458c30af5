"""Mail: a message with its attachments is one article."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import groupby
from pathlib import PurePosixPath

from knowledge_base.articles import Article, Section
from knowledge_base.readers.base import Skipped
from knowledge_base.readers.documents.limits import MAX_ATTACHMENTS, MAX_FORWARDS, Unreadable
from knowledge_base.readers.documents.webpage import bounded
from knowledge_base.readers.documents.wrapping import unwrap
from knowledge_base.readers.html import article_from_html
from knowledge_base.readers.text import tidy, tidy_lines

_QUOTING = re.compile(r"(?:> ?)*")


@dataclass(frozen=True)
class Body:
    text: str
    is_html: bool


@dataclass
class Message:
    subject: str = ""
    people: dict[str, str] = field(default_factory=dict)  # by From, To and Cc
    sent: datetime | None = None
    bodies: list[Body] = field(default_factory=list)
    attachments: "list[tuple[str, bytes | Message]]" = field(default_factory=list)


ReadFile = Callable[[str, bytes], Article | Message]


class MailReader:
    """Reads one message, and notes in `skipped` each attachment or page that it could not."""

    def __init__(self, key: str, read_file: ReadFile) -> None:
        self._key, self._read_file = key, read_file
        self._count = 0
        self.skipped: list[Skipped] = []

    def article(self, message: Message, depth: int = 0) -> Article:
        subject, sent = tidy(message.subject), message.sent
        fields = {
            **message.people,
            "Date": f"{sent:%Y-%m-%d %H:%M %z}" if sent else "",
            "Attachments": ", ".join(name for name, _ in message.attachments),
        }
        header = "; ".join(f"{name}: {tidy(value)}" for name, value in fields.items() if tidy(value))
        bodies = [
            article_from_html(bounded(body.text), subject or " ").text
            if body.is_html
            else _paragraphs(body.text)
            for body in message.bodies
        ]
        text = tidy_lines("\n".join([header, *bodies]))
        sections = [Section(text, subject)] if text else []
        for name, content in message.attachments:
            try:
                sections += self._attachment(name, content, depth)
            except Unreadable as error:
                self.skipped.append(Skipped(f"{self._key}, attachment {tidy(name)}", str(error)))
        return Article(subject, tuple(sections), date=sent.date().isoformat() if sent else "")

    def _attachment(self, name: str, content: bytes | Message, depth: int) -> list[Section]:
        self._count += 1
        if self._count > MAX_ATTACHMENTS:
            raise Unreadable(f"the message has more than {MAX_ATTACHMENTS} attachments")
        found = (
            content if isinstance(content, Message) else self._read_file(PurePosixPath(name).suffix, content)
        )
        if isinstance(found, Message):
            if depth >= MAX_FORWARDS:
                raise Unreadable(f"it lies more than {MAX_FORWARDS} messages deep")
            found = self.article(found, depth + 1)
        for page, reason in found.unread:
            self.skipped.append(Skipped(f"{self._key}, attachment {tidy(name)}, page {page}", reason))
        sections = []
        for section in found.sections:
            # A citation's page would be looked for in the message itself.
            place = f"Attachment {tidy(name)}" + (f", page {section.page}" if section.page else "")
            sections.append(
                replace(section, heading=": ".join(filter(None, (place, section.heading))), page=None)
            )
        return sections


def _paragraphs(text: str) -> str:
    """Quoted lines are rejoined apart from the reply, and keep their marks."""
    lines = [(len(marks[0]), line) for line in text.splitlines() if (marks := _QUOTING.match(line))]
    paragraphs = []
    for depth, block in groupby(lines, lambda entry: entry[1].count(">", 0, entry[0])):
        for paragraph in unwrap("\n".join(line[start:] for start, line in block)).splitlines():
            paragraphs.append(f"{'>' * depth} {paragraph}".lstrip())
    return "\n".join(paragraphs)
