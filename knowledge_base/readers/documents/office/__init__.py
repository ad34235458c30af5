"""Word, Excel, PowerPoint, OpenDocument and RTF files.

anydoc parses them all, but it loses raised text, symbol fonts, page headers, comments and the way a date is
shown, and it keeps hidden text. So a module for each format first rewrites a copy in memory, in which all
that is plain text or a mark. Only `to_document` is called, which has no hosted mode.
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
    from knowledge_base.readers.documents.office import opendocument, slides, word, workbook
    from knowledge_base.readers.documents.office.package import Package

    package = Package.unpack(data)
    if "content.xml" in package.parts:
        form = opendocument.mend(package)
        return _convert(package.pack(), form, heading=opendocument.lone_sheet(package))
    if "xl/workbook.xml" in package.parts:
        finish_dates = workbook.mend(package)
        return _convert(package.pack(), "xlsx", finish_dates, workbook.lone_sheet(package))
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
        return _read_package(old_workbook.as_xlsx(data))
    if is_word:
        mended = old_word.mend(data)
        return _convert(
            mended.data, "doc", lambda text: text.translate(mended.stand_ins), margins=mended.margins
        )
    return _convert(data, "ppt")


def _convert(
    data: bytes, form: "Format", finish: Callable[[str], str] = str, heading: str = "", margins: str = ""
) -> Article:
    import anydoc

    try:
        document = anydoc.to_document(data, form)
    except anydoc.EncryptedError as error:
        raise Unreadable("it is protected by a password") from error
    except anydoc.ResourceLimitError as error:
        raise Unreadable("it is too large, or too deeply nested, to be read safely") from error
    except anydoc.ConvertError as error:
        raise Damaged from error
    return Writer(document, form, finish).article(heading, margins)
