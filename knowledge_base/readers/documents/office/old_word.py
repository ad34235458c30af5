"""Word documents from 97 to 2003, whose structures are named here as in Microsoft's [MS-DOC].

Every offset in such a file is fixed, so no mark can be inserted. Instead each character that looks special is
overwritten with one that the document does not use, which stands in for it until anydoc has finished.
"""

import io
import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace

import olefile

from knowledge_base.readers.documents.limits import Damaged, Unreadable
from knowledge_base.readers.documents.office.marks import LOWERED, RAISED, Look, resolve

_WORD_97 = 0xC0
_ENCRYPTED, _SECOND_TABLE = 0x100, 0x200
# Places in the FIB.
_LENGTHS, _CHPX_PAGES, _FONTS, _PIECES = 0x4C, 0xFA, 0x112, 0x1A2
# The sprms that set a character's look.
_DELETED, _HIDDEN, _DOUBLE_STRIKE, _SHIFT, _FONT, _SYMBOL = 0x0800, 0x083C, 0x2A53, 0x2A48, 0x4A4F, 0x6A09
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)
_PAGE_BYTES = 512
_FIELD_CODE = re.compile("\x13[^\x13-\x15]*[\x14\x15]")


@dataclass(frozen=True)
class Mended:
    data: bytes
    stand_ins: dict[int, str]
    margins: str


@dataclass(frozen=True)
class _Piece:
    start: int
    end: int
    width: int  # bytes a character

    def text(self, stream: bytes | bytearray) -> str:
        """One character for each position, so the halves of a pair stay apart."""
        data = stream[self.start : self.end]
        if self.width == 1:
            return data.decode("cp1252", "replace")
        return "".join(chr(unit) for (unit,) in struct.iter_unpack("<H", data[: len(data) // 2 * 2]))


def mend(data: bytes) -> Mended:
    copy = io.BytesIO(data)
    file = olefile.OleFileIO(copy, write_mode=True)
    stream = bytearray(file.openstream("WordDocument").read())
    version, flags = struct.unpack_from("<2xH6xH", stream)
    if version < _WORD_97:
        raise Unreadable("it is in the format of Word 95 or earlier; save it again as DOCX")
    if flags & _ENCRYPTED:
        raise Unreadable("it is protected by a password")
    table = file.openstream("1Table" if flags & _SECOND_TABLE else "0Table").read()

    def structure(place: int) -> bytes:
        start, size = struct.unpack_from("<II", stream, place)
        return bytes(table[start : start + size])

    pieces = _pieces(structure(_PIECES))
    if sum(piece.end - piece.start for piece in pieces) > 2 * len(stream):
        raise Damaged
    runs = _special_runs(bytes(stream), structure(_CHPX_PAGES), _font_names(structure(_FONTS)))
    stand_ins = _overwrite(stream, pieces, runs)
    file.write_stream("WordDocument", bytes(stream))
    body, notes, margins = struct.unpack_from("<3I", stream, _LENGTHS)
    text = "".join(piece.text(stream) for piece in pieces)[body + notes : body + notes + margins]
    text = resolve(_FIELD_CODE.sub("", text).translate(stand_ins))
    return Mended(copy.getvalue(), stand_ins, re.sub("[\r\x07\x0b]", "\n", text))


def _overwrite(
    stream: bytearray, pieces: list[_Piece], runs: Iterator[tuple[int, int, Look, str]]
) -> dict[int, str]:
    used = set().union(*(piece.text(stream) for piece in pieces))
    # These have the same code in both widths. List numbers, which anydoc adds, use none of them.
    spare = [code for code in range(0xBC, 0x100) if chr(code) not in used]
    codes: dict[str, int] = {}
    pieces = sorted(pieces, key=lambda piece: piece.start)
    ends = [piece.end for piece in pieces]
    for start, end, look, symbol in runs:
        for index in range(bisect_right(ends, start), len(pieces)):
            piece = pieces[index]
            if piece.start >= end:
                break
            part = replace(piece, start=max(start, piece.start), end=min(end, piece.end))
            for place, character in zip(
                range(part.start, part.end, part.width), part.text(stream), strict=False
            ):
                shown = look.apply(symbol or character)
                # Control characters give the document its structure.
                if character >= " " and shown != character and (shown in codes or spare):
                    codes[shown] = codes.get(shown) or spare.pop()
                    stream[place : place + part.width] = codes[shown].to_bytes(part.width, "little")
    return {code: shown for shown, code in codes.items()}


def _pieces(clx: bytes) -> list[_Piece]:
    start = 0
    while clx[start : start + 1] == b"\x01":
        start += 3 + int.from_bytes(clx[start + 1 : start + 3], "little")
    plc = clx[start + 5 :]
    count = max(len(plc) - 4, 0) // 12
    pieces = []
    for number in range(count):
        first, last = struct.unpack_from("<II", plc, 4 * number)
        (place,) = struct.unpack_from("<I", plc, 4 * (count + 1) + 8 * number + 2)
        place, width = ((place & 0x3FFFFFFF) // 2, 1) if place & 0x40000000 else (place, 2)
        pieces.append(_Piece(place, place + max(last - first, 0) * width, width))
    return pieces


def _font_names(sttbf: bytes) -> dict[int, str]:
    names: dict[int, str] = {}
    start = 4
    while start < len(sttbf):
        end = start + 1 + sttbf[start]
        names[len(names)] = sttbf[start + 40 : end].decode("utf-16-le", "replace").partition("\0")[0]
        start = end
    return names


def _special_runs(stream: bytes, plc: bytes, fonts: dict[int, str]) -> Iterator[tuple[int, int, Look, str]]:
    """Where each run starts and ends, its look, and the symbol that its characters stand for, if any."""
    count = max(len(plc) - 4, 0) // 8
    reached = 0
    for number in struct.unpack_from(f"<{count}I", plc, 4 * (count + 1)) if count else ():
        offset = (number & 0x3FFFFF) * _PAGE_BYTES
        page = stream[offset : offset + _PAGE_BYTES]
        runs = page[-1]
        for run in range(runs):
            start, end = struct.unpack_from("<II", page, 4 * run)
            if (place := 2 * page[4 * (runs + 1) + run]) and end > reached:
                look, symbol = _look(page[place + 1 : place + 1 + page[place]], fonts)
                if symbol or look.apply("m") != "m":
                    yield max(start, reached), end, look, symbol
                reached = end


def _look(grpprl: bytes, fonts: dict[int, str]) -> tuple[Look, str]:
    sprms = {}
    start = 0
    while start + 3 <= len(grpprl):
        sprm = int.from_bytes(grpprl[start : start + 2], "little")
        end = start + 2 + (_OPERAND_BYTES[sprm >> 13] or 1 + grpprl[start + 2])
        sprms[sprm] = int.from_bytes(grpprl[start + 2 : end], "little")
        start = end
    character, font = divmod(sprms[_SYMBOL], 0x10000) if _SYMBOL in sprms else (0, sprms.get(_FONT, -1))
    shift = {1: RAISED, 2: LOWERED}.get(sprms.get(_SHIFT, 0), "")
    is_gone = any(sprms.get(sprm, 0) & 1 for sprm in (_DELETED, _HIDDEN, _DOUBLE_STRIKE))
    return Look(shift, fonts.get(font, ""), is_gone), chr(character) if character else ""
