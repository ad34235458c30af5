"""A page's text layer as pieces of text at their places, without what is hidden or struck out."""

import math
import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from ctypes import c_double, c_uint, create_string_buffer
from dataclasses import dataclass
from itertools import groupby, product
from typing import Any

import pypdfium2.raw as pdfium

from knowledge_base.readers.documents.layout import rtl
from knowledge_base.readers.documents.layout.page import Box, Rule, Span
from knowledge_base.readers.documents.pdf.drawings import Drawings
from knowledge_base.readers.documents.pdf.fonts import Font, spelt, with_ligatures
from knowledge_base.readers.documents.pdf.frame import Frame, direction

# PDFium gives a hyphen at the end of a line as \x02, and no line break after it.
_LINE = re.compile("[^\r\n\x02]+\x02?|\x02")
_WORD = re.compile(r"\S+")
_LEADER = re.compile(r"_{3,}|\.(?: ?\.){4,}|…{2,}")
_PLAIN_WORD = re.compile(r"[^\W\d][a-z]+[.,;:]?")
_LONGEST_PIECE = 1_000
_LAM_ALEF = re.compile("ل[اأإآ]|الله")


@dataclass(slots=True)
class _Style:
    size: float
    baseline: float
    is_bold: bool
    is_upright: bool
    is_invisible: bool
    is_white: bool
    font: Font
    rules: list[Rule]  # those at the height of its small letters
    covers: list[Box]  # what was painted over that height afterwards


class TextLayer:
    def __init__(self, text: Any, frame: Frame, page: Box, drawings: Drawings) -> None:
        self._text, self._frame, self._page, self._drawings = text.raw, frame, page, drawings
        self._rectangle, self._matrix = pdfium.FS_RECTF(), pdfium.FS_MATRIX()
        self._fonts: dict[bytes, Font] = {}
        self._marks: list[Span] = []
        self._struck: dict[Span, Rule] = {}
        self.pieces: list[Span] = []
        self.slanted: list[tuple[str, Box]] = []  # lines that run in another direction than the page
        self.recognised = 0  # characters that a scanner laid invisibly over its picture
        self.is_garbled = False  # some of the text can be read only from its shapes

    def read(self, characters: str) -> None:
        text = with_ligatures(characters, lambda index: not self._style(index).font.name)
        text = _LEADER.sub(lambda leader: " " * len(leader[0]), text)
        for line in _LINE.finditer(text):
            if rtl.LETTER.search(line[0]):
                self._read_glyphs(text, line.start(), line.end())
            else:
                self._read_words(text, line.start(), line.end())
        self._remove_struck()
        self._attach_marks()
        for font in self._fonts.values():
            font.spell()
            if font.is_garbled:
                self.is_garbled, noise = True, set(font.pieces)
                self.pieces = [piece for piece in self.pieces if piece not in noise]

    def _read_words(self, text: str, start: int, end: int) -> None:
        last_object, style, slanted = b"", None, []
        only_object = self._owner(start) if self._owner(start) == self._owner(end - 1) else b""
        for word in _WORD.finditer(text, start, end):
            if only_object and style and self._appended(word, style, start):
                continue
            for first, stop, owner in self._even_runs(word, only_object):
                is_same_object = owner == last_object
                if style is None or not is_same_object:
                    style, last_object = self._style(first), owner
                is_spaced = first > start and text[first - 1].isspace()
                if not style.is_upright:
                    if not style.is_invisible:
                        slanted.append((first, " " * is_spaced + text[first:stop]))
                    continue
                own = style.font.pieces
                for run in self._pieces(text, first, stop, style):
                    run.is_spaced, is_spaced = is_spaced, False
                    is_next = own and own[-1] is self.pieces[-1] and own[-1].order >= start
                    if is_next and self._extends(own[-1], run, is_same_object):
                        own[-1].text += " " * run.is_spaced + run.text
                        own[-1].right = run.right
                    else:
                        own.append(run)
                        self.pieces.append(run)
        if slanted:
            self.slanted.append(
                (spelt("".join(part for _, part in slanted)).strip(), self._box(slanted[0][0]))
            )

    def _appended(self, word: re.Match[str], style: _Style, line_start: int) -> bool:
        """The short way for most words: plain ones that follow another of the same object after one space."""
        is_plain = self._frame.cosine == 1 and style.is_upright and not (style.is_white or style.is_invisible)
        if (
            not (is_plain and style.font.pieces and _PLAIN_WORD.fullmatch(word[0]))
            or style.rules
            or style.covers
        ):
            return False
        piece, found = style.font.pieces[-1], self._rectangle
        pdfium.FPDFText_GetLooseCharBox(self._text, word.start(), found)
        gap = (found.left - piece.right) / style.size
        if piece.order < line_start or not 0 < gap < 0.35 or len(piece.text) > _LONGEST_PIECE:
            return False
        pdfium.FPDFText_GetLooseCharBox(self._text, word.end() - 1, found)
        if is_on_page := found.right < self._page.right:
            piece.text, piece.right = f"{piece.text} {word[0]}", found.right
        return bool(is_on_page)

    def _even_runs(self, word: re.Match[str], only_object: bytes) -> Iterator[tuple[int, int, bytes]]:
        """A word's stretches in one type and without gaps, each with the object that draws it."""
        start, end = word.span()
        owner = only_object or self._owner(start)
        # PDFium runs the figures of a crowded table together, so only plain words are taken on trust.
        if end - start == 1 or (
            _PLAIN_WORD.fullmatch(word[0]) and (only_object or owner == self._owner(end - 1))
        ):
            yield start, end, owner
            return
        first, before = start, self._box(start)
        for index in range(start + 1, end):
            box = self._box(index)
            is_level = abs(box.top - before.top) + abs(box.bottom - before.bottom) < 0.1
            if not is_level or abs(box.left - before.right) > 0.33 * box.height:
                yield first, index, owner
                first, owner = index, self._owner(index)
            before = box
        yield first, end, owner

    def _pieces(self, text: str, start: int, end: int, style: _Style) -> Iterator[Span]:
        """The visible stretch as one piece, or as several where a line strikes out part of it."""
        first, last = self._box(start), self._box(end - 1)
        left, right = min(first.left, last.left), max(first.right, last.right)
        if not self._is_seen((left + right) / 2, style, end - start):
            return
        size, baseline = style.size, style.baseline
        through = style.rules and [rule for rule in style.rules if rule.start < right and left < rule.end]
        if not through:
            yield Span(text[start:end], left, right, baseline, size, style.is_bold, start)
            return
        for rule, group in groupby(range(start, end), lambda index: self._rule_at(index, through)):
            indices = list(group)
            left, right = self._box(indices[0]).left, self._box(indices[-1]).right
            part = text[indices[0] : indices[-1] + 1]
            piece = Span(part, left, right, baseline, size, style.is_bold, indices[0])
            if rule:
                self._struck[piece] = rule
            yield piece

    def _rule_at(self, index: int, rules: list[Rule]) -> Rule | None:
        box = self._box(index)
        return next((rule for rule in rules if rule.start < (box.left + box.right) / 2 < rule.end), None)

    def _extends(self, piece: Span, run: Span, is_same_object: bool) -> bool:
        gap = (run.left - piece.right) / run.size
        return (
            -0.3 < gap < (0.65 if is_same_object and run.is_spaced and not self._drawings.down else 0.35)
            and abs(run.baseline - piece.baseline) < 0.05 * run.size
            and (run.size, run.is_bold) == (piece.size, piece.is_bold)
            and (is_same_object or not self._drawings.down or not run.is_spaced)
            and len(piece.text) < _LONGEST_PIECE
            and self._struck.get(run) == self._struck.get(piece)
        )

    def _read_glyphs(self, text: str, start: int, end: int) -> None:
        """One piece a glyph, since PDFium's order cannot be trusted where two directions meet."""
        drawn = [index for index in range(start, end) if not pdfium.FPDFText_IsGenerated(self._text, index)]
        last_object, style = b"", None
        for box, group in groupby(drawn, self._box):
            indices = list(group)
            owner = self._owner(indices[0])
            if style is None or owner != last_object:
                style, last_object = self._style(indices[0]), owner
            glyph = "".join(text[index] for index in indices)
            # PDFium reverses the letters of a ligature along with the line.
            if rtl.LETTER.match(glyph) and not _LAM_ALEF.fullmatch(glyph):
                glyph = glyph[::-1]
            if self._is_seen(box.left, style, len(glyph)):
                piece = Span(glyph, box.left, box.right, style.baseline, style.size, style.is_bold, start)
                if unicodedata.combining(glyph[0]):
                    self._marks.append(piece)
                else:
                    style.font.pieces.append(piece)
                    self.pieces.append(piece)

    def _attach_marks(self) -> None:
        """A vowel sign may be drawn at any time and any height. It belongs to the letter at its place."""
        letters: dict[tuple[int, int], list[Span]] = defaultdict(list)
        for piece in self.pieces if self._marks else ():
            if rtl.LETTER.match(piece.text):
                letters[round(piece.centre / 20), round(piece.baseline / 20)].append(piece)
        for mark in self._marks:
            x, y = round(mark.centre / 20), round(mark.baseline / 20)
            near = [
                piece
                for place in product((x - 1, x, x + 1), (y - 1, y, y + 1))
                for piece in letters[place][:50]
            ]
            distances = [math.hypot(p.centre - mark.centre, p.baseline - mark.baseline) for p in near]
            if near:
                near[distances.index(min(distances))].text += mark.text

    def _is_seen(self, x: float, style: _Style, count: int) -> bool:
        y, drawings = style.baseline - 0.3 * style.size, self._drawings
        if not self._page.holds(x, y) or any(cover.holds(x, y) for cover in style.covers):
            return False
        if style.is_invisible:
            is_over_picture = any(picture.holds(x, y) for picture in drawings.pictures[:50])
            self.recognised += count * is_over_picture
            return is_over_picture
        if style.is_white and drawings.is_complete and len(drawings.backgrounds) < 500:
            return any(box.holds(x, y) for box in drawings.backgrounds)
        return True

    def _remove_struck(self) -> None:
        """A line strikes text out only if it ends with that text. A chart's grid runs on."""
        covered: Counter[Rule] = Counter()
        struck = [piece for piece in self.pieces if piece in self._struck]
        for piece in struck:
            covered[self._struck[piece]] += round(piece.right - piece.left + 0.6 * piece.size)
        for piece in struck:
            rule = self._struck[piece]
            if covered[rule] > 0.8 * (rule.end - rule.start):
                piece.text = ""

    def _owner(self, index: int) -> bytes:
        """The address of the object that draws a character. Empty for a space that PDFium made up."""
        found = pdfium.FPDFText_GetTextObject(self._text, index)
        return bytes(found) if found else b""

    def _box(self, index: int) -> Box:
        found = self._rectangle
        pdfium.FPDFText_GetLooseCharBox(self._text, index, found)
        if self._frame.cosine == 1:
            return Box(found.left, -found.top, found.right, -found.bottom)
        return self._frame.box(found.left, found.bottom, found.right, found.top)

    def _style(self, index: int) -> _Style:
        text, matrix = self._text, self._matrix
        owner = pdfium.FPDFText_GetTextObject(text, index)
        pdfium.FPDFText_GetMatrix(text, index, matrix)
        nominal = pdfium.FPDFText_GetFontSize(text, index)
        scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
        size = abs(nominal) * scale
        if not size > 2:  # a bitmap font keeps its scale to itself
            size = max(1.3 * self._box(index).height, size, 1)
        x, y, colour = c_double(), c_double(), [c_uint() for _ in range(4)]
        pdfium.FPDFText_GetCharOrigin(text, index, x, y)
        mode = pdfium.FPDFTextObj_GetTextRenderMode(owner)
        is_filled = mode == pdfium.FPDF_TEXTRENDERMODE_FILL and pdfium.FPDFText_GetFillColor(
            text, index, *colour
        )
        font = self._font(pdfium.FPDFTextObj_GetFont(owner), index)
        across, baseline = self._drawings.across, self._frame.point(x.value, y.value)[1]
        first, last = (bisect_left(across, (baseline - rise * size,)) for rise in (0.5, 0.14))
        drawn = self._drawings.text_order.get(bytes(owner), math.inf)
        return _Style(
            size=round(size, 2),
            baseline=baseline,
            is_bold=font.is_bold or mode == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE,
            is_upright=direction(matrix, nominal) == self._frame,
            is_invisible=mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
            or bool(is_filled and not colour[3].value),
            is_white=bool(is_filled) and bool(font.name) and min(part.value for part in colour[:3]) >= 250,
            font=font,
            rules=across[first:last],
            covers=[
                box
                for order, box in self._drawings.covers
                if box.top < baseline - 0.6 * size and baseline < box.bottom and order > drawn
            ],
        )

    def _font(self, font: Any, index: int) -> Font:
        if (key := bytes(font)) not in self._fonts:
            name = create_string_buffer(128)
            pdfium.FPDFFont_GetBaseFontName(font, name, len(name))
            is_unmapped = pdfium.FPDFText_HasUnicodeMapError(self._text, index) == 1
            self._fonts[key] = Font(name.value.decode(errors="replace"), is_unmapped)
        return self._fonts[key]


def characters(text: Any) -> str:
    """The page's characters, one for each of PDFium's indices."""
    count = text.count_chars()
    whole: str = text.get_text_range(errors="surrogatepass") if count > 0 else ""
    # The quick way leaves out control codes, and then its indices are off.
    if len(whole) != count:
        whole = "".join([chr(min(pdfium.FPDFText_GetUnicode(text.raw, n), 0x10FFFF)) for n in range(count)])
    return whole.replace("\ufffe", "\x02")
