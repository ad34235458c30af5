"""A user's own files, each read as one article. This runs in a worker process."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from knowledge_base.articles import Article, Redirect
from knowledge_base.readers.base import Item, Skipped
from knowledge_base.readers.documents import (
    calendars,
    delimited,
    epub,
    images,
    keep,
    markdown,
    office,
    org,
    pdf,
    plain,
    webpage,
)
from knowledge_base.readers.documents.limits import (
    MAX_FILE_BYTES,
    MAX_MESSAGE_BYTES,
    MAX_TEXT_BYTES,
    Damaged,
    Hindered,
    Unreadable,
    Unwanted,
)
from knowledge_base.readers.documents.mail import MailReader, Message, mime, outlook
from knowledge_base.readers.documents.secrets import refuse_secrets
from knowledge_base.readers.text import tidy
from knowledge_base.tables.building import with_tables

MAILBOX = ".mbox"  # read message by message, in readers/mailbox.py


def _read_old_office(data: bytes) -> Article:
    """Banks and web shops export a page or a tab-separated table under the name of a .doc or an .xls."""
    if office.is_office_file(data):
        return office.read(data)
    start = plain.text_of(data[:4096]).lstrip().lower()
    if start.startswith("<") and any(tag in start for tag in ("<html", "<table", "<body")):
        return webpage.read(data)
    if "\t" in start:
        return delimited.read(data)
    raise Damaged


_TEXT_READERS: dict[str, Callable[[bytes], Article | Message]] = {
    **dict.fromkeys((".txt", ".text", ".rst"), plain.read),
    **dict.fromkeys((".md", ".markdown"), markdown.read),
    **dict.fromkeys((".html", ".htm", ".xhtml"), webpage.read),
    **dict.fromkeys((".csv", ".tsv"), delimited.read),
    ".org": org.read,
    **dict.fromkeys((".ics", ".ical"), calendars.read),
}
_MAIL_READERS = {".eml": mime.read, ".emlx": mime.read_emlx, ".msg": outlook.read}
_READERS: dict[str, Callable[[bytes], Article | Message]] = {
    **_TEXT_READERS,
    **_MAIL_READERS,
    **dict.fromkeys((".docx", ".docm", ".odt", ".rtf"), office.read),
    **dict.fromkeys((".xlsx", ".xlsm", ".ods"), office.read),
    **dict.fromkeys((".pptx", ".pptm", ".ppsx", ".odp"), office.read),
    **dict.fromkeys((".doc", ".xls"), _read_old_office),
    **dict.fromkeys(images.SUFFIXES, lambda data: images.read_file(io.BytesIO(data))),
    ".pdf": lambda data: pdf.read_file(io.BytesIO(data)),
    ".epub": epub.read,
}
SUFFIXES = frozenset({*_READERS, MAILBOX})


def read_document(path: Path, key: str, qualifier: str, is_in_folder: bool, password: str = "") -> list[Item]:
    try:
        article, skipped = _article(lambda: _read_path(path, password), path.suffix, key, is_in_folder)
    except Unreadable as error:
        return [error.listed_as(key, str(error))]
    name = tidy(path.stem) or key
    title = article.title or name
    # Many files call themselves "Home" or "Notes", but in a folder no two have the same name and qualifier.
    if is_in_folder and not qualifier and title.casefold() != name.casefold():
        qualifier = name
    title = f"{title} ({qualifier})" if qualifier else title
    items: list[Item] = [replace(article, title=title, url=path.absolute().as_uri())]
    if title.casefold() != name.casefold() and qualifier in ("", name):
        items.append(Redirect(name, title))
    return [*items, *skipped]


def read_mailbox_message(data: bytes, path: Path, key: str) -> list[Item]:
    try:
        article, skipped = _article(lambda: mime.read(data), MAILBOX, key, guards_secrets=True)
    except Unreadable as error:
        return [Skipped(key, str(error))]
    mailbox = path.parent if path.name == "mbox" else path  # as Apple Mail exports it
    qualifier = ", ".join(filter(None, (tidy(mailbox.stem), article.date)))
    title = f"{article.title or 'No subject'} ({qualifier})"
    return [replace(article, title=title, url=path.absolute().as_uri()), *skipped]


def _article(
    read: Callable[[], Article | Message], suffix: str, key: str, guards_secrets: bool
) -> tuple[Article, list[Skipped]]:
    """The article, and the pages and attachments that it lacks."""
    mail = MailReader(key, _read_unless_secret if guards_secrets else _read_bytes)
    with _explained(suffix):
        found = read()
        article = mail.article(found) if isinstance(found, Message) else found
    if not article.sections:
        raise Unwanted("it has no text")
    if guards_secrets:
        refuse_secrets(article)
    pages = [Skipped(f"{key}, page {page}", reason) for page, reason in article.unread]
    return with_tables(article), pages + mail.skipped


def _read_path(path: Path, password: str) -> Article | Message:
    suffix = path.suffix.lower()
    if keep.is_note(path):
        return keep.read(path.read_bytes())
    if suffix not in _READERS:  # a key that was added by its name
        suffix = ".txt"
    _check(suffix, path.stat().st_size)
    # These are read page by page, and need not fit in memory.
    if suffix == ".pdf" or suffix in images.SUFFIXES:
        return pdf.read(path, password) if suffix == ".pdf" else images.read(path)
    return _read_bytes(suffix, path.read_bytes())


def _read_bytes(suffix: str, data: bytes) -> Article | Message:
    _check(suffix := suffix.lower(), len(data))
    with _explained(suffix):
        return _READERS[suffix](data)


def _read_unless_secret(suffix: str, data: bytes) -> Article | Message:
    if isinstance(found := _read_bytes(suffix, data), Article):
        refuse_secrets(found)
    return found


def _check(suffix: str, size: int) -> None:
    if suffix not in _READERS:
        raise Unreadable("its format is not supported")
    if size == 0:
        raise Unreadable("it is empty")
    is_text, is_mail = suffix in _TEXT_READERS, suffix in _MAIL_READERS
    if size > (limit := MAX_TEXT_BYTES if is_text else MAX_MESSAGE_BYTES if is_mail else MAX_FILE_BYTES):
        raise Unreadable(f"it is larger than {limit // 10**6} MB, the limit for its format")


@contextmanager
def _explained(suffix: str) -> Iterator[None]:
    """Turns whatever a parser raises into a reason for skipping the file."""
    damaged = f"it is damaged, or not really {suffix[1:].upper()}"
    try:
        yield
    # Both XML parsers raise a kind of SyntaxError.
    except (Damaged, zipfile.BadZipFile, zlib.error, SyntaxError, EOFError, KeyError) as error:
        raise Unreadable(damaged) from error
    except OSError as error:
        if not error.errno:
            raise Unreadable(damaged) from error
        raise Hindered(f"it cannot be opened ({error.strerror})") from error
    except MemoryError as error:
        raise Hindered("reading it takes too much memory") from error
    except RecursionError as error:
        raise Unreadable("its content is nested too deeply") from error
    except Unreadable:
        raise
    except Exception as error:  # parsers fail on damaged files in more ways than they document
        raise Unreadable(
            f"it could not be read ({type(error).__name__}), so it is probably damaged"
        ) from error
