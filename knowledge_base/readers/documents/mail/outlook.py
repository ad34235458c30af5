"""Outlook's .msg files, whose properties are numbered as in Microsoft's [MS-OXPROPS]."""

import io
import struct
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.parser import HeaderParser
from email.utils import parsedate_to_datetime
from html import escape
from typing import Any

from knowledge_base.readers.documents import office
from knowledge_base.readers.documents.calendars import shown_time
from knowledge_base.readers.documents.limits import MAX_FORWARDS, OLE, Damaged, Unreadable
from knowledge_base.readers.documents.mail import Body, Message, encapsulated, is_logo, mime
from knowledge_base.readers.encoding import decode

_SUBJECT, _SENT, _HEADERS, _RECEIVED, _BODY, _RTF, _HTML = 0x37, 0x39, 0x7D, 0xE06, 0x1000, 0x1009, 0x1013
_SENDER, _SENDER_ADDRESS, _SENDER_SMTP = 0x0C1A, 0x0C1F, 0x5D01
_ROLE, _NAME, _ADDRESS, _SMTP, _TO, _CC = 0x0C15, 0x3001, 0x3003, 0x39FE, 0x0E04, 0x0E03
_DATA, _SHORT_NAME, _LONG_NAME, _CONTENT_ID = 0x3701, 0x3704, 0x3707, 0x3712
_BCC, _MEDIA_TYPE, _STARTS, _ENDS = 0x0E02, 0x370E, 0x60, 0x61
_NAMED_PLACE, _NAMED_START, _NAMED_END, _FIRST_NAMED = 0x8208, 0x820D, 0x820E, 0x8000
_NAMES = "__nameid_version1.0/__substg1.0_00030102"
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".wmz", ".emz")
_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)


def read(data: bytes) -> Message:
    import olefile

    if not data.startswith(OLE):
        raise Damaged
    with olefile.OleFileIO(io.BytesIO(data)) as file:
        if not file.exists("__properties_version1.0"):
            raise Damaged
        return _message(_Storage(file, file.root, [], header_bytes=32))


class _Storage:
    def __init__(self, file: Any, entry: Any, path: list[str], header_bytes: int = 8) -> None:
        self._file, self.path = file, path
        self._entries = {kid.name.lower(): kid for kid in entry.kids}
        table = self._stream("__properties_version1.0")[header_bytes:]
        rows = struct.iter_unpack("<2xH4xQ", table[: len(table) // 16 * 16])
        self.numbers: dict[int, int] = dict(rows)

    def text(self, *properties: int) -> str:
        """The first of them that is set."""
        for number in properties:
            if wide := self._stream(f"__substg1.0_{number:04x}001f"):
                return wide.decode("utf-16-le", "replace").rstrip("\0")
            if narrow := (self._stream(f"__substg1.0_{number:04x}001e") or self.data(number)).rstrip(b"\0"):
                return decode(narrow)
        return ""

    def data(self, number: int) -> bytes:
        return self._stream(f"__substg1.0_{number:04x}0102")

    def number_of(self, name: int) -> int:
        """Each file numbers the properties of a meeting for itself."""
        table = self._file.openstream(_NAMES).read() if self._file.exists(_NAMES) else b""
        entries = struct.iter_unpack("<IHH", table[: len(table) // 8 * 8])
        return next((_FIRST_NAMED + at for own, kind, at in entries if own == name and not kind & 1), 0)

    def time(self, *properties: int) -> datetime | None:
        with suppress(OverflowError):
            if ticks := next(filter(None, map(self.numbers.get, properties)), 0):
                return _EPOCH + timedelta(microseconds=ticks // 10)
        return None

    def children(self, prefix: str, header_bytes: int = 8) -> "list[_Storage]":
        return [
            _Storage(self._file, entry, [*self.path, name], header_bytes)
            for name, entry in sorted(self._entries.items())
            if name.startswith(prefix)
        ]

    def _stream(self, name: str) -> bytes:
        return bytes(self._file.openstream([*self.path, name]).read()) if name in self._entries else b""


def _message(storage: _Storage) -> Message:
    people = {"From": _person(storage.text(_SENDER), storage.text(_SENDER_SMTP, _SENDER_ADDRESS))}
    recipients = storage.children("__recip_")
    for role, (field, shown) in enumerate((("To", _TO), ("Cc", _CC), ("Bcc", _BCC)), 1):
        chosen = [entry for entry in recipients if entry.numbers.get(_ROLE, 1) & 3 == role]
        names = [_person(entry.text(_NAME), entry.text(_SMTP, _ADDRESS)) for entry in chosen]
        people[field] = ", ".join(names) or storage.text(shown)
    message = Message(storage.text(_SUBJECT), people, _sent(storage))
    message.bodies.append(Body(_meeting(storage)))
    _add_body(storage, message)
    for attachment in storage.children("__attach_"):
        name, data = attachment.text(_LONG_NAME, _SHORT_NAME, _NAME), attachment.data(_DATA)
        inner = attachment.children(f"__substg1.0_{_DATA:04x}000d", header_bytes=24)
        is_shown_in_place = attachment.text(_CONTENT_ID) and name.lower().endswith(_PICTURES)
        if inner and len(storage.path) <= 2 * MAX_FORWARDS:
            message.attachments.append((name or "message", _message(inner[0])))
        elif attachment.text(_MEDIA_TYPE) == "multipart/signed":  # the whole message, as it was signed
            signed = mime.read(data)
            message.bodies[1:] = signed.bodies
            message.attachments += signed.attachments
        elif not (is_shown_in_place and is_logo(data)):
            message.attachments.append((name or "unnamed", data))
    return message


def _add_body(storage: _Storage, message: Message) -> None:
    from compressed_rtf import decompress

    plain, html = storage.text(_BODY), storage.text(_HTML)
    if not html and (packed := storage.data(_RTF)):
        try:
            rtf = decompress(packed)
            if encapsulated.holds_html(rtf):
                html = encapsulated.html_in(rtf)
            elif not (plain and b"\\fromtext" in rtf[:200]):
                html = f"<pre>{escape(office.read(rtf).text)}</pre>"
        except Exception as error:  # the unpacker raises nothing more particular
            if not plain:
                raise Unreadable("its text is damaged") from error
    message.bodies.append(Body(plain, html))


def _meeting(storage: _Storage) -> str:
    start = storage.time(storage.number_of(_NAMED_START), _STARTS)
    if not (start and (end := storage.time(storage.number_of(_NAMED_END), _ENDS))):
        return ""
    line = f"Event: {storage.text(_SUBJECT)}; Starts: {shown_time(start)}; Ends: {shown_time(end)}"
    place = storage.text(storage.number_of(_NAMED_PLACE))
    return f"{line}; Place: {place}" if place else line


def _person(name: str, address: str) -> str:
    """Exchange's own addresses, such as /O=FIRM/CN=ANN, mean nothing to a reader."""
    address = address if "@" in address else ""
    return f"{name} <{address}>" if name and address and name.strip("'") != address else address or name


def _sent(storage: _Storage) -> datetime | None:
    # Only the original header says in which time zone, and so on which day, the sender wrote.
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(str(HeaderParser().parsestr(storage.text(_HEADERS)).get("Date", "")))
    return storage.time(_SENT, _RECEIVED)
