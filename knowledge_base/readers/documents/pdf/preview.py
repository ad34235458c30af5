"""A page of a PDF or a picture as PNG, with a quote marked on it."""

import io
from collections.abc import Sequence
from contextlib import closing
from ctypes import c_int
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pypdfium2.raw as pdfium
from PIL import Image, ImageChops, ImageDraw

from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.readers.documents import images, ocr
from knowledge_base.readers.documents.layout.page import Box
from knowledge_base.readers.documents.layout.quotes import Letter, find_quote
from knowledge_base.readers.documents.limits import Unreadable
from knowledge_base.readers.documents.pdf import fields, pages
from knowledge_base.readers.documents.pdf.drawings import read_drawings
from knowledge_base.readers.documents.pdf.frame import Frame
from knowledge_base.readers.documents.pdf.glyphs import characters
from knowledge_base.readers.passwords import PROTECTED

_MARKER = (255, 232, 102)
_LONGEST_SIDE = 4000
_LIGHTEST_INK = 200  # of 255


@dataclass(frozen=True)
class PageImage:
    png: bytes
    pages: int  # in the whole file
    # In shares of the page's width and height.
    marks: tuple[Box, ...]  # the quote's lines; none if it was not found
    printed: Box  # the page without its margins


class PasswordNeeded(KnowledgeBaseError):
    """None of the passwords opens the PDF."""


def render_page(
    path: Path, page: int, quote: str = "", width: int = 1200, passwords: Sequence[str] = ()
) -> PageImage:
    """`page` counts from 1. Finding a quote in a scan reads the page again, which takes seconds."""
    try:
        if path.suffix.lower() in images.SUFFIXES:
            shown, count, marks = _from_picture(path, page, quote, width)
        else:
            shown, count, marks = _from_pdf(path, _right_password(path, passwords), page, quote, width)
    except Unreadable as error:
        raise KnowledgeBaseError(
            f"{path.name} cannot be shown: {error}. Open it in its own program."
        ) from error
    except OSError as error:
        raise KnowledgeBaseError(
            f"{path} cannot be opened ({error.strerror or error}). Check that its drive is plugged in."
        ) from error
    ink = Image.new("RGB", shown.size, "white")
    for mark in marks:
        ImageDraw.Draw(ink).rectangle(
            [at * side for at, side in zip(mark, shown.size * 2, strict=True)], _MARKER
        )
    png = io.BytesIO()
    ImageChops.multiply(shown, ink).save(png, "PNG", compress_level=3)
    return PageImage(png.getvalue(), count, tuple(marks), _printed(shown))


def _printed(shown: Any) -> Box:
    dark = shown.convert("L").point(lambda level: 255 * (level < _LIGHTEST_INK))
    edges = dark.getbbox() or (0, 0, *shown.size)
    return Box(*(at / side for at, side in zip(edges, shown.size * 2, strict=True)))


def _right_password(path: Path, passwords: Sequence[str]) -> str:
    for password in ("", *passwords):
        try:
            with path.open("rb") as file, pages.opened(file, password):
                return password
        except Unreadable as error:
            if str(error) != PROTECTED:
                raise
    raise PasswordNeeded(f"{path.name} is protected by a password. Give it to see the page.")


def _from_pdf(path: Path, password: str, number: int, quote: str, width: int) -> tuple[Any, int, list[Box]]:
    with path.open("rb") as file, pages.opened(file, password) as document:
        count = _checked(number, len(document))
        with closing(document[number - 1]) as page:
            shown = page.render(scale=_scale(page.get_size(), width)).to_pil().convert("RGB")
            letters = _typed_letters(page) if quote else []
            marks = find_quote(quote, letters)
            is_scan = quote and not marks and (not letters or read_drawings(page, Frame()).pictures)
            scan = pages.scanned(page) if is_scan else None
    return shown, count, find_quote(quote, _scanned_letters(scan)) if scan else marks


def _from_picture(path: Path, number: int, quote: str, width: int) -> tuple[Any, int, list[Box]]:
    with path.open("rb") as stream, images.opened(stream) as (file, count):
        _checked(number, count)
        scan = images.picture(file, number)
    shown = scan.resize([max(round(side * _scale(scan.size, width)), 1) for side in scan.size])
    return shown, count, find_quote(quote, _scanned_letters(scan)) if quote else []


def _checked(number: int, count: int) -> int:
    if not 1 <= number <= count:
        raise Unreadable(f"it has no page {number}, so it has changed since it was read")
    return count


def _scale(size: tuple[float, float], width: int) -> float:
    return min(max(width, 16) / max(size[0], 1), _LONGEST_SIDE / max(*size, 1))


def _typed_letters(page: Any) -> list[Letter]:
    fine = 100_000

    def shown(left: float, bottom: float, right: float, top: float) -> Box:
        x, y, other_x, other_y = c_int(), c_int(), c_int(), c_int()
        pdfium.FPDF_PageToDevice(page, 0, 0, fine, fine, 0, left, top, x, y)
        pdfium.FPDF_PageToDevice(page, 0, 0, fine, fine, 0, right, bottom, other_x, other_y)
        xs, ys = sorted((x.value, other_x.value)), sorted((y.value, other_y.value))
        return Box(xs[0] / fine, ys[0] / fine, xs[1] / fine, ys[1] / fine)

    with closing(page.get_textpage()) as text:
        letters = [
            (character, shown(*text.get_charbox(index, loose=True)))
            for index, character in enumerate(characters(text))
            if character.isalnum()
        ]
    for value, box in fields.read_additions(page, Frame()).values:
        place = shown(box.left, -box.bottom, box.right, -box.top)
        letters += [(character, place) for character in value]
    return letters


def _scanned_letters(scan: Any) -> list[Letter]:
    """Only whole lines have a known place, so their letters are taken to be of one width."""
    reading = ocr.read(scan)
    letters = []
    for span, (start, end, _, foot) in zip(reading.spans, reading.outlines, strict=True):
        step = (end - start) / len(span.text)
        for index, character in enumerate(span.text):
            corners = [edge + step * (index + side) for edge in (start, foot) for side in (0, 1)]
            xs, ys = [at.real / scan.width for at in corners], [at.imag / scan.height for at in corners]
            letters.append((character, Box(min(xs), min(ys), max(xs), max(ys))))
    return letters
