"""Arabic and Hebrew, which a page holds in the order in which they are seen, not read."""

import re
import unicodedata

LETTER = re.compile("[\u05d0-\u05f2\u0620-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdcf\ufdf0-\ufefc]")
_OTHER_LETTER = re.compile("[A-Za-z\u00c0-\u052f]")
# Over a line's directions (l: letter from the left, r: from the right, d: digit, p: a figure's punctuation),
# the stretches that run against the line.
_FROM_THE_LEFT = re.compile(r"l(?:[^r]*[ld])?|(?<![^ ])d+(?=l)[^r]*[ld]|d+(?:pd+)*")
_FROM_THE_RIGHT = re.compile(r"r(?:[^l]*r)?")
_FUSED = re.compile(f"(?<=[A-Za-z])(?={LETTER.pattern})")
_MIRRORED = str.maketrans("()[]", ")(][")


def prevails(text: str) -> bool:
    count = 0 if text.isascii() else len(LETTER.findall(text))
    return count > 0 and count * 2 > len(_OTHER_LETTER.findall(text))


def logical(glyphs: list[str]) -> str:
    """The text of glyphs that are listed from the left."""
    if not prevails("".join(glyphs)):
        pieces, written = [], 0
        for run in _FROM_THE_RIGHT.finditer("".join(map(_direction, glyphs))):
            pieces += [*glyphs[written : run.start()], _from_the_right(glyphs[run.start() : run.end()])]
            written = run.end()
        return "".join(pieces + glyphs[written:])
    return _from_the_right(glyphs)


def _from_the_right(glyphs: list[str]) -> str:
    glyphs = list(glyphs)
    for run in _FROM_THE_LEFT.finditer("".join(map(_direction, glyphs))):
        glyphs[run.start() : run.end()] = reversed(glyphs[run.start() : run.end()])
    # Word draws the space after a Latin word on its other side.
    text = _FUSED.sub(" ", "".join(reversed(glyphs)))
    # Programs disagree on whether a mirrored bracket stands for its shape or its meaning.
    is_mirrored = 0 <= text.find(")") < text.find("(") or 0 <= text.find("]") < text.find("[")
    return text.translate(_MIRRORED) if is_mirrored else text


def _direction(glyph: str) -> str:
    kind = unicodedata.bidirectional(glyph[0]) if glyph else ""
    return {"R": "r", "AL": "r", "L": "l", "EN": "d", "AN": "d", "CS": "p", "ES": "p"}.get(kind, " ")
