"""PDF, in sections that each lie on one page, so that a citation can give the page."""

from contextlib import closing
from pathlib import Path
from typing import IO

from knowledge_base.articles import Article
from knowledge_base.readers.documents import layout, ocr
from knowledge_base.readers.documents.limits import MAX_TEXT_BYTES, Unreadable
from knowledge_base.readers.passwords import PROTECTED


def read(path: Path, password: str = "") -> Article:
    with path.open("rb") as file:
        return read_file(file, password=password)


def is_protected(path: Path) -> bool:
    from knowledge_base.readers.documents.pdf.pages import opened

    try:
        with path.open("rb") as file, opened(file):
            return False
    except (Unreadable, OSError) as error:
        return str(error) == PROTECTED


def read_file(file: IO[bytes], most_scans: int = ocr.MAX_PAGES, password: str = "") -> Article:
    from knowledge_base.readers.documents.pdf.pages import read_pages

    pages, unread, characters = [], [], 0
    with closing(read_pages(file, most_scans, password)) as found:
        for number, page, problem in found:
            if problem:
                unread.append((number, problem))
            if page:
                pages.append(page)
                characters += sum(len(span.text) for span in page.spans)
            if characters > MAX_TEXT_BYTES:
                raise Unreadable(f"it holds more than {MAX_TEXT_BYTES // 10**6} MB of text")
    if not (sections := layout.sections(pages)):
        raise Unreadable(unread[0][1] if unread else "it has no text, whether typed or scanned")
    return Article("", sections, unread=tuple(unread))
