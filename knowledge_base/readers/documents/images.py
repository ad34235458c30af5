"""Scans and photographs of text."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from knowledge_base.articles import Article
from knowledge_base.readers.documents import layout, ocr
from knowledge_base.readers.documents.layout.lines import joined
from knowledge_base.readers.documents.limits import Unreadable
from knowledge_base.readers.workers import still_working

SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp")
MAX_PIXELS = 120_000_000

# Pillow would hand some other formats to outside programs, whatever the file's name.
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP")
_READING_PIXELS = 9_000_000
_TOO_LARGE = f"it has more than {MAX_PIXELS // 10**6} million pixels"


def read(path: Path) -> Article:
    with path.open("rb") as stream:
        return read_file(stream)


def read_file(stream: IO[bytes]) -> Article:
    pages, unread = [], []
    with opened(stream) as (file, count):
        for number in range(1, count + 1):
            still_working()
            reading = ocr.read(picture(file, number))
            pages.append(joined(reading.page(number)))
            if reading.problem or not reading.spans:
                unread.append((number, reading.problem or ocr.NO_TEXT))
    sections = layout.sections(pages)
    # A photograph of something else often holds a shape that passes for a letter.
    if sum(character.isalnum() for section in sections for character in section.text) < 3:
        raise Unreadable(unread[0][1] if unread else ocr.NO_TEXT)
    if count == 1:
        sections = tuple(replace(section, page=None) for section in sections)
    return Article("", sections, unread=tuple(unread))


@contextmanager
def opened(stream: IO[bytes]) -> Iterator[tuple[Any, int]]:
    """The file and its number of pages. Only a TIFF has several."""
    from PIL import Image

    with warnings.catch_warnings(action="ignore"):
        try:
            with Image.open(stream, formats=_FORMATS) as file:
                count = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1
                if count > ocr.MAX_PAGES:
                    raise Unreadable(f"it has more than {ocr.MAX_PAGES:,} pages")
                yield file, count
        except Image.DecompressionBombError as error:
            raise Unreadable(_TOO_LARGE) from error
        except (OSError, SyntaxError) as error:
            raise Unreadable("it is damaged, or not really a picture") from error


def picture(file: Any, number: int) -> Any:
    """A page in RGB as a viewer shows it: the right way up, and on white where it is transparent."""
    from PIL import Image, ImageOps

    file.seek(number - 1)
    if file.width * file.height > MAX_PIXELS:
        raise Unreadable(_TOO_LARGE)
    shown = ImageOps.exif_transpose(file)
    if shown.mode.startswith("I"):  # 16 bits a pixel, which converting would clip to white
        shown = shown.convert("I").point(lambda value: value / 256)
    if shown.has_transparency_data:
        shown = Image.alpha_composite(Image.new("RGBA", shown.size, "white"), shown.convert("RGBA"))
    shown = shown.convert("RGB")
    scale = (_READING_PIXELS / (shown.width * shown.height)) ** 0.5
    return ImageOps.scale(shown, scale) if scale < 1 else shown
