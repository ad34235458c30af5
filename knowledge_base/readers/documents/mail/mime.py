"""Messages as they travel, and as .eml files and mailboxes keep them."""

import codecs
import email
import mimetypes
import re
from contextlib import suppress
from email.message import EmailMessage
from email.parser import BytesHeaderParser
from email.policy import default
from email.utils import parsedate_to_datetime

from knowledge_base.readers.documents.limits import Damaged
from knowledge_base.readers.documents.mail import Body, Message
from knowledge_base.readers.encoding import decode
from knowledge_base.readers.exclusions import is_discarded_mail

_SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
_DELETED_IN_THUNDERBIRD = {"X-Mozilla-Status": 0x8, "X-Mozilla-Status2": 0x200000}
_MOST_HEADER_BYTES = 100_000
_FLOWED = re.compile(r"(?<!^--) \r?\n(?:>+ ?)?(?=[^\r\n>])", re.MULTILINE)


def read(data: bytes) -> Message:
    source = email.message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=default)
    if not any(name in source for name in ("From", "To", "Subject", "Date", "Content-Type")):
        raise Damaged
    return _message(source)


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
        _header(source, "Subject"), {name: _header(source, name) for name in ("From", "To", "Cc")}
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
    if kind == "message/rfc822" and inner:
        message.attachments.append((name or "message", _message(inner[0])))
    elif kind == "multipart/alternative":
        # Of the versions of one text, the last that says anything is the richest: HTML keeps tables.
        for version in reversed(inner):
            before = len(message.bodies)
            _collect(version, message)
            if len(message.bodies) > before:
                break
    elif inner:
        for item in inner:
            _collect(item, message)
    elif kind in ("text/plain", "text/html") and not name and not part.is_attachment():
        if text := _text(part).strip():
            message.bodies.append(Body(text, is_html=kind == "text/html"))
    elif kind not in _SIGNATURES and not _is_decoration(part):
        message.attachments.append((name or f"unnamed{mimetypes.guess_extension(kind) or ''}", _bytes(part)))


def _is_decoration(part: EmailMessage) -> bool:
    """A picture that the HTML shows in place, which is mostly a logo."""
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
        text = _FLOWED.sub("" if str(part.get_param("delsp", "")).lower() == "yes" else " ", text)
    return text
