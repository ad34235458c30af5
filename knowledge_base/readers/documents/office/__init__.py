"""Word, Excel, PowerPoint, OpenDocument and RTF files.

Workbooks are read cell by cell. anydoc parses the rest, but it loses raised text, symbol fonts, page headers
and comments, and it keeps hidden text. So a module for each format first rewrites a copy in memory, in which
all that is plain text or a mark. Only `to_document` is called, which has no hosted mode.
"""

import io
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from knowledge_base.articles import Article
from knowledge_base.readers.documents.limits import OLE, Damaged, Unreadable
from knowledge_base.readers.documents.office.writer import Writer

if TYPE_CHECKING:
    from anydoc import Format

_RTF = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=\{\\rtf)")


def read(data: bytes) -> Article:
    """The content decides the format, since a .doc is often RTF and an .xls is often .xlsx."""
    from knowledge_base.readers.documents.office import rtf

    if start := _RTF.match(data):
        return _convert(rtf.mend(data[start.end() :]), "rtf")
    return _read_compound(data) if data.startswith(OLE) else _read_package(data)


def is_office_file(data: bytes) -> bool:
    return data.startswith((OLE, b"PK")) or bool(_RTF.match(data))


def _read_package(data: bytes) -> Article:
    from knowledge_base.readers.documents.office import (
        charts,
        open_workbook,
        opendocument,
        slides,
        word,
        workbook,
    )
    from knowledge_base.readers.documents.office.package import Package

    package = Package.unpack(data)
    if "content.xml" in package.parts:
        form = opendocument.mend(package)
        return open_workbook.read(package) if form == "ods" else _convert(package.pack(), form)
    if "xl/workbook.xml" in package.parts:
        return workbook.read(package)
    charts.mend(package)
    if "ppt/presentation.xml" in package.parts:
        slides.mend(package)
        return _convert(package.pack(), "pptx")
    word.mend(package)
    return _convert(package.pack(), "docx")


def _read_compound(data: bytes) -> Article:
    """The formats from before 2007, and any encrypted file from since."""
    import olefile

    from knowledge_base.readers.documents.office import old_word, old_workbook

    try:
        file = olefile.OleFileIO(io.BytesIO(data))
    except (OSError, ValueError) as error:
        raise Unreadable("it is damaged, or protected by a password") from error
    with file:
        if file.exists("EncryptedPackage"):
            raise Unreadable("it is protected by a password")
        is_word, is_workbook = file.exists("WordDocument"), file.exists("Workbook") or file.exists("Book")
    if is_workbook:
        return old_workbook.read(data)
    if is_word:
        mended = old_word.mend(data)
        return _convert(
            mended.data, "doc", lambda text: text.translate(mended.stand_ins), margins=mended.margins
        )
    return _convert(data, "ppt")


def _convert(data: bytes, form: "Format", finish: Callable[[str], str] = str, margins: str = "") -> Article:
    import anydoc

    try:
        document = anydoc.to_document(data, form)
    except anydoc.EncryptedError as error:
        raise Unreadable("it is protected by a password") from error
    except anydoc.ResourceLimitError as error:
        raise Unreadable("it is too large, or too deeply nested, to be read safely") from error
    except anydoc.ConvertError as error:
        raise Damaged from error
    return Writer(document, form, finish).article(margins)
