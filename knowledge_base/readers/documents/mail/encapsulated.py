"""The HTML that Outlook keeps inside a message's RTF, as Microsoft's [MS-OXRTFEX] describes."""

import re
from dataclasses import dataclass, replace
from itertools import groupby

_TOKEN = re.compile(
    rb"\\([a-z]{1,32})(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.DOTALL
)
_CODE_PAGE = re.compile(rb"\\ansicpg(\d{3,5})")
_WORDS = {
    **{b"par": "\n", b"line": "\n", b"tab": "\t", b"bullet": "•", b"endash": "–", b"emdash": "—"},
    **{b"lquote": "‘", b"rquote": "’", b"ldblquote": "“", b"rdblquote": "”"},
}
_SYMBOLS = {b"\\": "\\", b"{": "{", b"}": "}", b"~": "\xa0", b"_": "-"}
_NOT_TEXT = (b"fonttbl", b"colortbl", b"stylesheet", b"pict")


@dataclass(frozen=True)
class _Group:
    is_ignored: bool = False
    is_only_rtf: bool = False  # it imitates what the HTML shows
    stand_ins: int = 1  # characters that follow each Unicode one, for old readers


def holds_html(rtf: bytes) -> bool:
    return b"\\fromhtml" in rtf[:200]


def html_in(rtf: bytes) -> str:
    pieces: list[str | bytes] = []
    groups, to_skip = [_Group()], 0
    for word, number, code, symbol, brace, text in _TOKEN.findall(rtf):
        group = groups[-1]
        if brace == b"{":
            groups.append(group)
        elif brace:
            groups[1:] = groups[1:-1]
        elif symbol == b"*" or word in _NOT_TEXT:
            groups[-1] = replace(group, is_ignored=True)
        elif word == b"htmltag":
            groups[-1] = replace(group, is_ignored=False, is_only_rtf=False)
        elif word == b"htmlrtf":
            groups[-1] = replace(group, is_only_rtf=number != b"0")
        elif word == b"uc":
            groups[-1] = replace(group, stand_ins=int(number or 1))
        elif group.is_ignored or group.is_only_rtf:
            to_skip = 0
        elif word == b"u" and number:
            pieces.append(chr(int(number) % 0x10000))
            to_skip = group.stand_ins
        elif data := bytes.fromhex(code.decode()) or text:
            pieces.append(data[to_skip:])
            to_skip = max(to_skip - len(data), 0)
        else:
            pieces.append(_WORDS.get(word) or _SYMBOLS.get(symbol, ""))
    return _joined(pieces, f"cp{page[1].decode()}" if (page := _CODE_PAGE.search(rtf)) else "cp1252")


def _joined(pieces: list[str | bytes], encoding: str) -> str:
    """A character may take several bytes, or two halves."""
    texts = []
    for is_bytes, run in groupby(pieces, lambda piece: isinstance(piece, bytes)):
        if is_bytes:
            texts.append(b"".join(one for one in run if isinstance(one, bytes)).decode(encoding, "replace"))
        else:
            texts += map(str, run)
    return "".join(texts).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
