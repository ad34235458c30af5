"""Messages as they travel, and as .eml files and mailboxes keep them."""

import base64
import codecs
import email
import mimetypes
import plistlib
import quopri
import re
from contextlib import suppress
from email.message import EmailMessage
from email.parser import BytesHeaderParser
from email.policy import compat32, default
from email.utils import parsedate_to_datetime
from html import escape
from pathlib import PurePosixPath

from knowledge_base.readers.documents.limits import Damaged, Unwanted
from knowledge_base.readers.documents.mail import Body, Message, is_logo
from knowledge_base.readers.encoding import decode
from knowledge_base.readers.exclusions import is_discarded_mail

_SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
_DELETED_IN_THUNDERBIRD = {"X-Mozilla-Status": 0x8, "X-Mozilla-Status2": 0x200000}
_MOST_HEADER_BYTES = 100_000
_DELETED_OR_JUNK_IN_APPLE_MAIL = 1 << 1 | 1 << 24
_SUFFIXES = {"text/calendar": ".ics", "application/ics": ".ics", "message/rfc822": ".eml"}


def read(data: bytes) -> Message:
    source = email.message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=default)
    if not any(name in source for name in ("From", "To", "Subject", "Date", "Content-Type")):
        raise Damaged
    return _message(source)


def read_emlx(data: bytes) -> Message:
    """Apple Mail's own files: the message's length, the message, and its flags."""
    length, _, rest = data.partition(b"\n")
    if not length.strip().isdigit():
        raise Damaged
    message, properties = rest[: int(length)], rest[int(length) :].strip()
    if properties and plistlib.loads(properties).get("flags", 0) & _DELETED_OR_JUNK_IN_APPLE_MAIL:
        raise Unwanted("it was deleted, or marked as spam")
    return read(message)


def is_discarded(data: bytes) -> bool:
    """A mailbox keeps deleted mail and spam among the rest, marked by a header."""
    headers = BytesHeaderParser(policy=default).parsebytes(data[:_MOST_HEADER_BYTES])
    return (
        any(map(is_discarded_mail, _header(headers, "X-Gmail-Labels").split(",")))
        or any(_has_flag(_header(headers, name), flag) for name, flag in _DELETED_IN_THUNDERBIRD.items())
        or "junk" in _header(headers, "X-Mozilla-Keys").lower().split()
        or "D" in _header(headers, "X-Status")
    )


def _has_flag(hexadecimal: str, flag: int) -> bool:
    return bool(re.fullmatch("[0-9a-fA-F]{1,8}", hexadecimal) and int(hexadecimal, 16) & flag)


def _message(source: EmailMessage) -> Message:
    message = Message(
        _header(source, "Subject"), {name: _header(source, name) for name in ("From", "To", "Cc", "Bcc")}
    )
    with suppress(ValueError, OverflowError):
        message.sent = parsedate_to_datetime(_header(source, "Date"))
    _collect(source, message)
    return message


def _header(source: EmailMessage, name: str) -> str:
    """Read as free text, since the parser of addresses drops or refuses what real mail holds."""
    value = next((str(value) for key, value in source.raw_items() if key.lower() == name.lower()), "")
    if not value.isascii():
        value = decode(value.encode(errors="surrogateescape"))
    return str(default.header_factory("Subject", " ".join(value[:10_000].split())))


def _collect(part: EmailMessage, message: Message) -> None:
    kind, name = part.get_content_type(), part.get_filename("")
    content = part.get_payload()
    inner = [item for item in content if isinstance(item, EmailMessage)] if isinstance(content, list) else []
    if kind in ("message/rfc822", "message/global") and inner:
        message.attachments.append((name or "message", _message(_decoded(part, inner[0]))))
    elif kind.startswith("message/") and inner:  # a report on delivery, which is all headers
        message.bodies += [Body("\n".join(f"{key}: {value}" for key, value in one.items())) for one in inner]
        message.bodies += [Body(_text(one)) for one in inner]
    elif kind == "multipart/alternative" and inner:
        _collect_versions(inner, message)
    elif inner:
        for item in inner:
            _collect(item, message)
    elif _is_text(part):
        message.bodies.append(Body(html=_text(part)) if kind == "text/html" else Body(_text(part)))
    elif kind not in _SIGNATURES and not (_is_shown_in_place(part) and is_logo(_bytes(part))):
        name = name or "unnamed"
        if not PurePosixPath(name).suffix:
            name += _SUFFIXES.get(kind) or mimetypes.guess_extension(kind) or ""
        _attach(message, name, _bytes(part))


def _collect_versions(versions: list[EmailMessage], message: Message) -> None:
    """They say the same, but any of them may bring attachments or an invitation of its own."""
    plain = html = ""
    for version in versions:
        found = Message(attachments=message.attachments)
        _collect(version, found)
        if any(body.html for body in found.bodies):
            html = "".join(body.html or f"<pre>{escape(body.plain)}</pre>" for body in found.bodies)
        else:
            plain = max(plain, "\n".join(body.plain for body in found.bodies), key=len)
    message.bodies.append(Body(plain, html))


def _attach(message: Message, name: str, data: bytes) -> None:
    """An invitation often comes twice: as a version of the text, and as a file."""
    if not (name.endswith(".ics") and any(_is_same(data, other) for _, other in message.attachments)):
        message.attachments.append((name, data))


def _is_same(data: bytes, other: bytes | Message) -> bool:
    return isinstance(other, bytes) and data.split() == other.split()


def _decoded(part: EmailMessage, inner: EmailMessage) -> EmailMessage:
    """The standard forbids encoding an attached message, so the parser does not undo it."""
    encoding = _header(part, "Content-Transfer-Encoding").lower()
    if encoding == "base64" and not inner.keys():
        return email.message_from_bytes(base64.b64decode(_bytes(inner) + b"=="), policy=default)
    if encoding == "quoted-printable":
        return email.message_from_bytes(quopri.decodestring(inner.as_bytes(policy=compat32)), policy=default)
    return inner


def _is_text(part: EmailMessage) -> bool:
    """A message in parts whose boundary is missing is one text."""
    is_text = part.get_content_type() in ("text/plain", "text/html", "text/rfc822-headers")
    is_named = bool(part.get_filename()) or part.is_attachment()
    return (is_text and not is_named) or part.get_content_maintype() == "multipart"


def _is_shown_in_place(part: EmailMessage) -> bool:
    return part.get_content_maintype() == "image" and "Content-ID" in part and not part.is_attachment()


def _bytes(part: EmailMessage) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _text(part: EmailMessage) -> str:
    charset = part.get_content_charset("us-ascii")
    try:
        # Mail programs read these two as their supersets.
        text = _bytes(part).decode({"iso-8859-1": "cp1252", "gb2312": "gb18030"}.get(charset, charset))
    except (LookupError, ValueError):
        text = decode(_bytes(part))
    if str(part.get_param("format", "")).lower() == "flowed":
        return _unflowed(text, str(part.get_param("delsp", "")).lower() == "yes")
    return text


def _unflowed(text: str, deletes_space: bool) -> str:
    """A line that ends in a space runs on, but only into one that is quoted as deeply (RFC 3676)."""
    pieces, runs_on_at = [], None
    for line in text.splitlines():
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        if depth != runs_on_at or not words:
            pieces.append(f"\n{'>' * depth} " if depth else "\n")
        runs_on_at = depth if words.endswith(" ") and words != "-- " else None
        pieces.append(words[:-1] if deletes_space and runs_on_at is not None else words)
    return "".join(pieces)
