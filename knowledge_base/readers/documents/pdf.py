"""PDF, with a section for each page so that a citation can give the page."""

import re
from collections import Counter
from contextlib import closing
from pathlib import Path

from knowledge_base.articles import Article, Section
from knowledge_base.readers.documents import ocr
from knowledge_base.readers.documents.limits import MAX_PAGES, Unreadable
from knowledge_base.readers.documents.wrapping import unwrap

# PDFium marks a hyphen that only breaks a word across lines.
_LINE_HYPHEN = re.compile("[\x02\ufffe\xad](?:\r?\n)?")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_PAGE_NUMBER = re.compile(r"^\W*\d+\b|\b\d+(?: ?(?:of|/) ?\d+)?\W*$")
_FEWEST_PAGES_WITH_HEADERS = 4


def read(path: Path) -> Article:
    found = _page_texts(path)
    pages = _without_running_heads([text.strip().splitlines() for text, _ in found])
    texts = (unwrap("\n".join(lines)) for lines in pages)
    sections = tuple(
        Section(text, page=number, is_ocr=found[number - 1][1])
        for number, text in enumerate(texts, 1)
        if text
    )
    if not sections:
        raise Unreadable("it has no text, whether typed or scanned")
    return Article("", sections)


def _page_texts(path: Path) -> list[tuple[str, bool]]:
    import pypdfium2

    try:
        with path.open("rb") as file, closing(pypdfium2.PdfDocument(file)) as document:
            if len(document) > MAX_PAGES:
                raise Unreadable(f"it has more than {MAX_PAGES:,} pages")
            texts = []
            for page in document:
                with closing(page), closing(page.get_textpage()) as content:
                    text = _LINE_HYPHEN.sub("", content.get_text_range()).translate(_LIGATURES)
                    if is_scan := not text.strip() and any(page.get_objects()):
                        picture = page.render(scale=1600 / max(page.get_size())).to_pil()
                        text = "\n".join(ocr.lines(picture))
                    texts.append((text, is_scan))
            return texts
    except pypdfium2.PdfiumError as error:
        if re.search("password|security", str(error), re.IGNORECASE):
            raise Unreadable("it is encrypted with a password") from error
        raise Unreadable("it is damaged, or not really PDF") from error


def _without_running_heads(pages: list[list[str]]) -> list[list[str]]:
    """Keep only once a first or last line that most pages share, apart from its page number."""

    def pattern(line: str, number: int) -> str:
        return _PAGE_NUMBER.sub(lambda figure: "" if str(number) in figure[0] else figure[0], line.strip())

    counts = Counter(
        edge
        for number, lines in enumerate(pages, 1)
        for edge in {pattern(x, number) for x in lines[:1] + lines[-1:]}
    )
    running = {
        edge for edge, count in counts.items() if count >= max(_FEWEST_PAGES_WITH_HEADERS, len(pages) / 2)
    }
    seen = {""}
    for number, lines in enumerate(pages, 1):
        for index in (0, -1):
            if len(lines) > 1 and (edge := pattern(lines[index], number)) in running:
                if edge in seen:
                    del lines[index]
                seen.add(edge)
    return pages
