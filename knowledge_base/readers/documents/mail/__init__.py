"""Mail: a message with its attachments is one article."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import groupby
from pathlib import PurePosixPath

from knowledge_base.articles import Article, Section
from knowledge_base.readers.base import Skipped
from knowledge_base.readers.documents import images
from knowledge_base.readers.documents.dates import day_in_words
from knowledge_base.readers.documents.limits import MAX_ATTACHMENTS, MAX_FORWARDS, Unreadable
from knowledge_base.readers.documents.mail import quoting
from knowledge_base.readers.documents.mail.quoting import Passage
from knowledge_base.readers.text import tidy, tidy_lines

_ADDRESS = re.compile(r"\s*[<\[].*")
_LINK = re.compile(r"\w{3,6}://\S+")
_LONGEST_NAME = 80
_LARGEST_LOGO = (320, 120)  # pixels, along the longer and the shorter side
_MOST_LOGO_BYTES = 10_000


@dataclass(frozen=True)
class Body:
    """One text, in either version or in both."""

    plain: str = ""
    html: str = ""


@dataclass
class Message:
    subject: str = ""
    people: dict[str, str] = field(default_factory=dict)  # by From, To, Cc and Bcc
    sent: datetime | None = None
    bodies: list[Body] = field(default_factory=list)
    attachments: "list[tuple[str, bytes | Message]]" = field(default_factory=list)


ReadFile = Callable[[str, bytes], Article | Message]


def is_logo(picture: bytes) -> bool:
    """Whether a picture that a mail shows among its text is too small to be a screenshot or a photograph."""
    try:
        with images.opened(io.BytesIO(picture)) as (file, _):
            return bool(max(file.size) <= _LARGEST_LOGO[0] or min(file.size) <= _LARGEST_LOGO[1])
    except Unreadable:
        return len(picture) <= _MOST_LOGO_BYTES


class MailReader:
    """Reads one message, and notes in `skipped` each attachment or page that it could not."""

    def __init__(self, key: str, read_file: ReadFile) -> None:
        self._key, self._read_file = key, read_file
        self._count = 0
        self.skipped: list[Skipped] = []

    def article(self, message: Message, depth: int = 0) -> Article:
        subject, sent = tidy(message.subject), message.sent
        fields = {
            "Subject": subject,
            **message.people,
            "Date": f"{sent:%Y-%m-%d %H:%M %z}" if sent else "",
            "Attachments": ", ".join(name for name, _ in message.attachments),
        }
        header = "; ".join(f"{name}: {tidy(value)}" for name, value in fields.items() if tidy(value))
        passages = [Passage(header), *(one for body in message.bodies for one in _passages(body, subject))]
        sections = [
            Section(text, heading)
            for heading, group in groupby(passages, lambda passage: _heading(passage, message))
            if (text := tidy_lines("\n".join(passage.text for passage in group)))
        ]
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
        if not found.sections:
            raise Unreadable("it has no text")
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


def _passages(body: Body, subject: str) -> Iterator[Passage]:
    """HTML keeps tables, but some is only a picture or a link to the real text."""
    rich = quoting.lines_of_html(body.html, subject) if body.html else []
    plain = quoting.lines_of_text(body.plain)
    is_rich = bool(rich) and _letters(plain) <= 2 * _letters(rich) + 20
    return quoting.passages(rich if is_rich else plain, is_wrapped=not is_rich)


def _letters(lines: list[quoting.Line]) -> int:
    return sum(sum(map(str.isalnum, _LINK.sub("", line.text))) for line in lines)


def _heading(passage: Passage, message: Message) -> str:
    """A citation shows its section's heading, and so says who wrote the words, and when."""
    sender = _name(message.people.get("From", ""))
    day = f" on {day_in_words(message.sent)}" if message.sent else ""
    if not passage.is_quoted:
        return f"Sent{f' by {sender}' if sender else ''}{day}" if sender or day else ""
    origin = f"Written by {author}" if (author := _name(passage.author)) else "From an earlier mail"
    return f"{origin}, quoted{f' by {sender}' if sender else ''}{day}"


def _name(person: str) -> str:
    person = tidy(person[:1000])
    return (_ADDRESS.sub("", person).strip("\"'* ") or person.strip("<>"))[:_LONGEST_NAME]
