"""A font of a page, and what its characters really are."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field

from knowledge_base.readers.documents.layout.page import Span
from knowledge_base.readers.documents.office.symbols import in_font
from knowledge_base.readers.lists import BULLET
from knowledge_base.readers.text import tidy

_BOLD = re.compile(r"bold|black|heavy|demi|-medi|-bd|cmbx|sfbx", re.IGNORECASE)
_SYMBOLS = re.compile(r"symbol|wingdings|webdings", re.IGNORECASE)
_UNNAMED = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_PRIVATE = re.compile("[\uf020-\uf0ff]+")
# Each as one character. Those for which Unicode has none borrow from its last private plane.
LIGATURES = {"ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ", "ffi": "ﬃ", "ffl": "ﬄ"} | {
    letters: chr(0x10FF00 + at) for at, letters in enumerate(("ft", "fj", "ti", "tt", "tti", "tf", "Th"))
}
_SPELLING = str.maketrans({"\x02": "-"} | {glyph: letters for letters, glyph in LIGATURES.items()})
# TeX draws an accent, and then the letter beneath it.
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c", "˚": "\u030a"}
_ACCENTED = re.compile("([¨ˆ˜ˇ˚]|´(?=[aeiouıAEIOU]))([A-Za-zı])")
# TeX's bitmap fonts keep ligatures and the dash of a range among the control codes.
_TEX_CODES = dict(zip("\x0b\x0c\x0e\x0f\x1b\x1c\x1d\x1e\x1f\x15", "ﬀﬁﬃﬄﬀﬁﬂﬃﬄ–", strict=True))
_TEX_CODE = re.compile("[\x0b\x0c\x0e\x0f\x1b-\x1f](?:(?=[a-z])|(?<=[a-z]{2}.))|\x15(?<=[0-9].)")
_UNKNOWN_SIGN = re.compile("(?<=[0-9])[\x00\x01\x03-\x08\x0e-\x1f](?=[0-9])")
_FEWEST_TO_JUDGE = 20


@dataclass(eq=False)
class Font:
    name: str
    is_unmapped: bool  # it does not say which letter its first character is, so PDFium guessed
    pieces: list[Span] = field(default_factory=list)
    is_bold: bool = field(init=False)

    def __post_init__(self) -> None:
        self.is_bold = bool(_BOLD.search(self.name))

    def spell(self) -> None:
        is_one_sign = self.is_unmapped and len(self.pieces) > 1 and len({p.text for p in self.pieces}) == 1
        for piece in self.pieces:
            if (
                is_one_sign
                and len(tidy(piece.text)) == 1
                and not piece.is_spaced
                and not _SYMBOLS.search(self.name)
            ):
                piece.text = BULLET
            else:
                piece.text = spelt(self._symbols(piece.text))

    @property
    def is_garbled(self) -> bool:
        """Whether it draws words, but what it calls their letters is noise."""
        text = "".join(piece.text for piece in self.pieces).replace(" ", "")
        if len(text) < max(_FEWEST_TO_JUDGE, 2 * len(self.pieces)):
            return False
        unnamed = len(_UNNAMED.findall(text)) / len(text)
        is_noise = unnamed > 0.08 or sum(map(str.isalnum, text)) < 0.6 * len(text)
        return unnamed > 0.5 or (self.is_unmapped and is_noise)

    def _symbols(self, text: str) -> str:
        if not (family := _SYMBOLS.search(self.name)):
            return text
        name = family[0] + (f" {digit[1]}" if (digit := re.search(r"dings\W?([23])", self.name)) else "")
        if "dings" in name:  # these have no letters, whatever the PDF says
            return in_font(text, name)
        return _PRIVATE.sub(lambda found: in_font(found[0], name), text)


def with_ligatures(text: str, is_bitmap_font: Callable[[int], bool]) -> str:
    """In any other font such a code could be any letter, so it is only shown to be missing."""
    return _TEX_CODE.sub(lambda code: _TEX_CODES[code[0]] if is_bitmap_font(code.start()) else "\ufffd", text)


def spelt(text: str) -> str:
    text = _UNKNOWN_SIGN.sub("\ufffd", text)  # dropping it would make one figure of two
    if text.isascii():
        return text.replace("\x02", "-")
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_SPELLING)
    text = _ACCENTED.sub(lambda found: found[2].replace("ı", "i") + _ACCENTS[found[1]], text)
    return unicodedata.normalize("NFC", text)
