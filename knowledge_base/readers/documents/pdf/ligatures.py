"""Glyphs such as "fi" that a PDF draws rightly but names wrongly or not at all. They are read by shape."""

import re
from typing import Any

import pypdfium2.raw as pdfium

from knowledge_base.readers.documents import ocr
from knowledge_base.readers.documents.limits import Unreadable
from knowledge_base.readers.documents.pdf.fonts import LIGATURES

_BESIDE_A_LETTER = re.compile(r"[^a-z \r\n](?=[a-z])|(?<=[A-Za-z]{2})[^A-Za-z \r\n]")
_NO_LETTER = re.compile("[\ue000-\uefff\ufffd]")
_LETTERS_BEFORE, _LETTERS_AFTER = re.compile(r"[A-Za-z]{0,6}$"), re.compile(r"[a-z]{0,6}")
_MOST_READINGS = 3000  # for one file
_PIXELS_HIGH = 48


class Ligatures:
    """For one file, in which each such word is read once."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str, str, float], str] = {}

    def restore(self, characters: str, page: Any, text: Any) -> str:
        """Each character keeps its index. One that cannot be read is shown to be missing."""

        def restored(found: re.Match[str]) -> str:
            index = found.start()
            if not _is_doubtful(found[0], index, text):
                return found[0]
            before = _LETTERS_BEFORE.findall(characters[max(index - 6, 0) : index])[0]
            after = _LETTERS_AFTER.findall(characters[index + 1 : index + 7])[0]
            left, bottom, right, top = text.get_charbox(index)
            key = (before, found[0], after, round((right - left) / (top - bottom or 1), 3))
            if key not in self._known and len(self._known) < _MOST_READINGS:
                self._known[key] = _by_shape(before, found[0], after, index, page, text)
            # Another control code may still be one of TeX's, and a printed sign may be what it seems.
            return self._known.get(key) or ("\ufffd" if found[0] == "\x02" else found[0])

        return _BESIDE_A_LETTER.sub(restored, characters)


def _is_doubtful(character: str, index: int, text: Any) -> bool:
    if character == "-":
        left, bottom, right, top = text.get_charbox(index)
        return bool(top - bottom > right - left > 0)  # a real one is flat
    if character == "\x02":  # a hyphen at the end of a line, or a glyph that is named U+0000
        return not pdfium.FPDFText_IsHyphen(text, index)
    if _NO_LETTER.match(character):
        return True
    is_unnamed = pdfium.FPDFText_HasUnicodeMapError
    # Where its neighbours have no names either, the whole font is judged elsewhere.
    return is_unnamed(text, index) == 1 and not (is_unnamed(text, index + 1) and is_unnamed(text, index - 1))


def _by_shape(before: str, own: str, after: str, index: int, page: Any, text: Any) -> str:
    """What OCR sees in its place, if it reads the letters around it as they are known to be."""
    left, bottom, _, top = text.get_charbox(index - len(before), loose=True)
    right = text.get_charbox(index + len(after), loose=True)[2]
    box, margin = page.get_bbox(), 0.1 * (top - bottom)
    crop = (left - box[0], bottom - margin - box[1], box[2] - right, box[3] - top - margin)
    if not (1 < top - bottom < 10 * (right - left) < 200 * (top - bottom)) or min(crop) < 0:
        return ""
    drawn = page.render(scale=_PIXELS_HIGH / (top - bottom), rotation=-page.get_rotation() % 360, crop=crop)
    try:
        word = ocr.read_word(drawn.to_pil().convert("RGB"))
    except Unreadable:
        return ""
    found = re.fullmatch(f"{before}(.+){after}", word, re.IGNORECASE)
    if found and found[1] == own:
        return found[1]
    return LIGATURES.get(found[1], "") if found else ""
