"""Scans and photographs of text."""

from pathlib import Path

from knowledge_base.articles import Article, Section
from knowledge_base.readers.documents import ocr
from knowledge_base.readers.documents.limits import Unreadable
from knowledge_base.readers.documents.wrapping import unwrap

SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp")


def read(path: Path) -> Article:
    from PIL import Image, ImageOps

    with Image.open(path) as picture:
        text = unwrap("\n".join(ocr.lines(ImageOps.exif_transpose(picture))))
    if not text:
        raise Unreadable("no text was found in the picture")
    return Article("", (Section(text, is_ocr=True),))
