"""Opens a PDF, and reads each page from its text layer, from its picture, or from both."""

import threading
from bisect import bisect_left
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import IO, Any

import pypdfium2

from knowledge_base.readers.documents import ocr
from knowledge_base.readers.documents.layout import lines
from knowledge_base.readers.documents.layout.page import Box, Page, Span, usual_size
from knowledge_base.readers.documents.limits import MAX_PAGES, Unreadable
from knowledge_base.readers.documents.pdf import fields
from knowledge_base.readers.documents.pdf.drawings import Drawings, read_drawings
from knowledge_base.readers.documents.pdf.frame import Frame, frame_of
from knowledge_base.readers.documents.pdf.glyphs import TextLayer, characters
from knowledge_base.readers.documents.pdf.ligatures import Ligatures
from knowledge_base.readers.passwords import PROTECTED
from knowledge_base.readers.workers import still_working

_LITTLE_TEXT = 300  # characters: a stamp, a caption or a running head
_OUTLINED_LETTERS = 40  # curves that may be text turned into shapes
_SCAN_PIXELS = 2400  # along the longer side: 200 to the inch on A4
_MOST_CHARACTERS = 500_000  # on one page
_PDFIUM = threading.RLock()  # it is not safe to call from two threads, even for different files


@contextmanager
def opened(file: IO[bytes], password: str = "") -> Iterator[Any]:
    with _PDFIUM:
        try:
            with closing(pypdfium2.PdfDocument(file, password or None)) as document:
                if len(document) > MAX_PAGES:
                    raise Unreadable(f"it has more than {MAX_PAGES:,} pages")
                document.init_forms()
                yield document
        except pypdfium2.PdfiumError as error:
            if "password" in str(error).lower():
                raise Unreadable(PROTECTED) from error
            if "security" in str(error).lower():
                raise Unreadable("it is encrypted with a certificate, or in an unknown way") from error
            raise Unreadable("it is damaged, or not really PDF") from error


def read_pages(
    file: IO[bytes], most_scans: int, password: str = ""
) -> Generator[tuple[int, Page | None, str], None, None]:
    """Each page's number, what was read of it, and the reason if that is not all."""
    with opened(file, password) as document:
        scans, ligatures = 0, Ligatures()
        for number in range(1, len(document) + 1):
            still_working()
            try:
                with closing(document[number - 1]) as source:
                    page, frame, is_scan = _typed(source, number, ligatures)
                    scans += is_scan
                    problem = ""
                    if is_scan and scans > most_scans:
                        problem = ocr.past_limit(most_scans)
                    elif is_scan:
                        page, problem = _with_scanned(source, page, frame)
                yield number, lines.joined(page), problem
            except pypdfium2.PdfiumError:
                yield number, None, "it is damaged"
            except Unreadable as error:
                yield number, None, str(error)


def _typed(source: Any, number: int, ligatures: Ligatures) -> tuple[Page, Frame, bool]:
    """The page's text layer, and whether more of its text may be in a picture."""
    with closing(source.get_textpage()) as text:
        if text.count_chars() > _MOST_CHARACTERS:
            raise Unreadable(f"it has more than {_MOST_CHARACTERS:,} characters")
        frame = frame_of(text)
        box = frame.box(*source.get_bbox())
        drawings, additions = read_drawings(source, frame), fields.read_additions(source, frame)
        struck = replace(drawings, across=sorted(drawings.across + additions.strikes))
        layer = TextLayer(text, frame, box, struck)
        layer.read(ligatures.restore(characters(text), source, text))
    pieces = layer.pieces
    typed = sum(len(piece.text) for piece in pieces)
    lines.level_scripts(pieces)
    ticked = [place for value, place in additions.values if len(value) == 1]
    drawn = [] if ticked else fields.drawn_marks(drawings, pieces)
    added = list(fields.placed(additions.values + drawn, pieces, usual_size(pieces) if typed else 10))
    page = Page(number, box, pieces + added, drawings.across, drawings.down)
    for line, start in layer.slanted:
        x, y = start.left + start.width / 2, start.top + start.height / 2
        if _is_in_narrow_cell(x, y, drawings):
            page.spans.append(Span(line, x - 0.5, x + 0.5, y, start.width or 1, is_bold=True, is_spaced=True))
        else:
            page.feet.append(line)
    page.feet += additions.comments
    page.is_ocr = layer.recognised * 2 > typed
    return page, frame, layer.is_garbled or (not page.is_ocr and _may_be_scan(page, drawings, typed))


def _is_in_narrow_cell(x: float, y: float, drawings: Drawings) -> bool:
    """Whether text on its side is a column's heading."""
    near = drawings.down[bisect_left(drawings.down, (x - 60,)) : bisect_left(drawings.down, (x + 60,))]
    return len({rule.position < x for rule in near if rule.start < y < rule.end}) == 2


def _may_be_scan(page: Page, drawings: Drawings, typed: int) -> bool:
    if not typed:
        return bool(drawings.pictures) or drawings.curves > _OUTLINED_LETTERS or not drawings.is_complete
    area = page.box.width * page.box.height
    if typed < _LITTLE_TEXT:
        return sum(box.width * box.height for box in drawings.pictures) > 0.15 * area
    return any(
        sum(len(span.text) for span in page.spans if box.holds(span.centre, span.middle)) < _LITTLE_TEXT
        for box in drawings.pictures[:20]
        if box.width * box.height > 0.5 * area
    )


def scanned(source: Any, rotation: int = 0) -> Any:
    """The page as a picture that is fine enough to read."""
    scale = min(_SCAN_PIXELS / max(*source.get_size(), 1), 8)
    return source.render(scale=scale, rotation=rotation, may_draw_forms=False).to_pil().convert("RGB")


def _with_scanned(source: Any, page: Page, frame: Frame) -> tuple[Page, str]:
    if not page.spans:
        reading = ocr.read(scanned(source))
        return replace(reading.page(page.number), feet=page.feet), reading.problem or (
            "" if reading.spans else ocr.NO_TEXT
        )
    from PIL import ImageDraw

    turn = {(1, 0): 0, (0, 1): 90, (-1, 0): 180, (0, -1): 270}[frame.cosine, frame.sine]
    picture = scanned(source, (turn - source.get_rotation()) % 360)
    scale = picture.width / page.box.width
    # Typed text is exact, so it is painted out and only the rest is read.
    for span in page.spans:
        left, top = (span.left - page.box.left) * scale, (span.baseline - span.size - page.box.top) * scale
        width, height = max(span.right - span.left, 0) * scale, 1.3 * span.size * scale
        ImageDraw.Draw(picture).rectangle((left, top, left + width, top + height), "white")
    reading = ocr.read(picture)
    spans = [_on_page(span, page.box, scale) for span in reading.spans]
    if spans and reading.is_turned:
        typed = [span.text for span in lines.joined(page).spans]
        return replace(reading.page(page.number), feet=typed + page.feet), reading.problem
    return replace(page, spans=page.spans + spans, is_ocr=bool(spans)), reading.problem


def _on_page(span: Span, box: Box, scale: float) -> Span:
    left, right = box.left + span.left / scale, box.left + span.right / scale
    return replace(
        span, left=left, right=right, baseline=box.top + span.baseline / scale, size=span.size / scale
    )
