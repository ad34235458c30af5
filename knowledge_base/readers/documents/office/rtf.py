"""Rich Text Format."""

import re
from dataclasses import dataclass, replace

from knowledge_base.readers.documents.limits import MAX_NESTING, Unreadable
from knowledge_base.readers.documents.office.marks import END, LOWERED, MARGINS, RAISED, Look
from knowledge_base.readers.documents.office.symbols import in_font, is_symbol_font

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|(?:\\'[0-9a-fA-F]{2})+|\\.|[{}]|[^\\{}]++", re.DOTALL
)
_CHARACTER = re.compile(rb"[\r\n]*+(?:\\'[0-9a-fA-F]{2}|[^\\{}])")
_FONT = re.compile(rb"\\f(\d{1,10})(?>(?:\\[a-z]++-?\d*+ ?|\{[^{}]*+\}|\s){0,30})([^\\{};]{1,40})")
_SYMBOL_FIELD = re.compile(rb'SYMBOL (\d{2,5}) \\\\f "([\w ]{1,20})"')
_NOT_TEXT = frozenset(
    re.findall(
        rb"\w+",
        b"fonttbl colortbl stylesheet info pict objdata listtable listoverridetable listtext pntext fldinst",
    )
)
_MARGIN = re.compile(rb"(?:header|footer)[lrf]?")
_SIGNS = (b"endash", b"emdash")


@dataclass(frozen=True)
class _State:
    look: Look = Look()  # noqa: RUF009
    is_deleted: bool = False
    is_text: bool = True
    is_margin: bool = False
    fallback: int = 1  # characters after each \u that are meant for older readers


def mend(data: bytes) -> bytes:
    fonts = {
        int(font[1]): font[2].decode("latin-1") for font in reversed(list(_FONT.finditer(data, 0, 200_000)))
    }
    fonts = {number: name for number, name in fonts.items() if is_symbol_font(name)}
    body: list[bytes] = []
    margins: list[bytes] = []
    stack: list[_State] = []
    state, position, field_symbol = _State(), 0, ""
    while token := _TOKEN.match(data, position):
        piece, word, position = token[0], token[1], token.end()
        number = int(token[2]) if token[2] else None
        output = margins if state.is_margin else body
        if piece == b"{":
            stack.append(state)
            if len(stack) > MAX_NESTING:
                raise Unreadable(f"its groups are nested more than {MAX_NESTING:,} deep")
        elif piece == b"}":
            if len(stack) <= 1:
                break
            state = stack.pop()
            if output is margins and not state.is_margin:
                piece = rb"\par}"
        elif word == b"bin":
            position += max(number or 0, 0)
            piece = b""
        elif word and _MARGIN.fullmatch(word) and not state.is_margin and body[-1:] == [b"{"]:
            body.pop()
            output, piece, state = margins, rb"{\pard\plain ", replace(state, look=Look(), is_margin=True)
        elif word == b"fldinst":
            state = replace(state, is_text=False)
            found = _SYMBOL_FIELD.search(data, position, position + 200)
            is_own = found and b"fldrslt" not in data[position : found.start()]
            field_symbol = in_font(chr(int(found[1])), found[2].decode()) if found and is_own else ""
        elif word == b"fldrslt" and field_symbol:
            piece += _escaped(_shown(state).apply(field_symbol))
            state, field_symbol = replace(state, is_deleted=True), ""
        elif word == b"u":
            for _ in range(state.fallback):
                if skipped := _CHARACTER.match(data, position):
                    position = skipped.end()
            piece = _text(data[token.start() : position], chr((number or 0) % 0x10000), state)
        elif word in _SIGNS or piece in (rb"\_", rb"\~", rb"\{", rb"\}", rb"\\"):
            piece = _text(piece, "", state)
        elif word:
            state = _changed(state, word, number, fonts)
        elif piece.startswith(rb"\'"):
            piece = _text(
                piece,
                bytes.fromhex(piece.replace(rb"\'", b"").decode()).decode("latin-1")
                if len(piece) > 2
                else "",
                state,
            )
        elif not piece.startswith(b"\\") and piece.strip(b"\r\n"):
            piece = _text(piece, piece.translate(None, b"\r\n").decode("latin-1"), state)
        output.append(piece)
    if margins:
        body += [rb"\par\pard\plain ", _escaped(MARGINS), rb"\par ", *margins]
    return b"".join([*body, b"}"])


def _changed(state: _State, word: bytes, number: int | None, fonts: dict[int, str]) -> _State:
    look = state.look
    match word:
        case b"super" | b"sub" | b"nosupersub":
            look = replace(
                look, shift="" if number == 0 else {b"super": RAISED, b"sub": LOWERED}.get(word, "")
            )
        case b"v":
            look = replace(look, is_hidden=number != 0)
        case b"f" if look.font or number in fonts:
            look = replace(look, font=fonts.get(number or 0, ""))
        case b"plain":
            return replace(state, look=Look(), is_deleted=False)
        case b"deleted":
            return replace(state, is_deleted=number != 0)
        case b"uc":
            return replace(state, fallback=min(number or 0, 8))
        case _ if word in _NOT_TEXT:
            return replace(state, is_text=False)
    return state if look is state.look else replace(state, look=look)


def _shown(state: _State) -> Look:
    return replace(state.look, font="", is_struck=state.is_deleted)


def _text(source: bytes, characters: str, state: _State) -> bytes:
    """The source is kept where it can be, since only anydoc knows its code page."""
    look = state.look
    if not state.is_text:
        return source
    if look.is_hidden or state.is_deleted:
        return b"{}"
    if look.font and characters:
        source = _escaped(in_font(characters, look.font))
    return _escaped(look.shift) + source + _escaped(END) if look.shift else source


def _escaped(text: str) -> bytes:
    units = memoryview(text.encode("utf-16", "surrogatepass")[2:]).cast("h")
    return rb"{\uc0" + b"".join(rb"\u%d " % unit for unit in units) + b"}"
