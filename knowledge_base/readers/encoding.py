"""Text from bytes whose encoding nobody stated."""

import codecs
import re
from contextlib import suppress

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE_BYTES = 65536
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
_LETTER_RUN = re.compile(rb"[A-Za-z\x80-\xff]+")
# Each multi-byte encoding accepts most of the others' text, but only the right one yields common characters.
_COMMON_CHARACTERS = {
    "gb18030": "的一是不了在人有我他这中大来上国个到说们为子和你地出道也时年于会文京都北，。、",
    "cp950": "的一是不了在人有我他這中大來上國個到說們為子和你地出道也時年於會文京都北，。、",
    "cp932": "のにはをたがでてとしれさるいかなすまンルスー",
    "euc_jp": "のにはをたがでてとしれさるいかなすまンルスー",
    "cp949": "이다의는에을를하한고가지서로기은사대도니",
}
_OTHER_ALPHABETS = ["cp1251", "koi8_r", "cp1253", "cp1255", "cp1256", "cp874", *_COMMON_CHARACTERS]
# Western text has no such signs inside words; Central European text read as Western does.
_MISREAD_LETTER = re.compile(r"[a-z][³¹¿¾¼][a-z]|\ufffd[a-z]")


def decode(data: bytes, declared: str = "") -> str:
    """Decode UTF-8, UTF-16 or UTF-32, or else the likeliest legacy encoding. Never fails.

    An encoding that the file declares is believed only where the file is not UTF-8 and fits it.
    """
    if wide := wide_encoding(data):
        return data.decode(wide, errors="replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        start = data.rfind(b"\n", max(0, error.start - 1000), error.start) + 1
    # Browsers read Latin-1 as its superset, and so pages rely on that.
    with suppress(LookupError, ValueError):
        if declared and not (name := codecs.lookup(declared).name).startswith("utf"):
            return data.decode("cp1252" if name == "iso8859-1" else name)
    damaged = data.decode(errors="replace")
    faults = damaged.count("\ufffd")
    non_ascii = len(damaged) - len(damaged.encode("ascii", errors="ignore"))
    if faults * 4 <= non_ascii:
        return damaged
    return data.decode(_legacy_encoding(data[start : start + _SAMPLE_BYTES]), errors="replace")


def wide_encoding(head: bytes) -> str | None:
    """The codec, where the bytes are UTF-16 or UTF-32."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    head = head[:4096]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 16 and min(even, odd) * 8 <= max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _legacy_encoding(sample: bytes) -> str:
    shares = {encoding: _common_share(sample, encoding) for encoding in _COMMON_CHARACTERS}
    best = max(shares, key=shares.__getitem__)
    high = sum(map(len, _HIGH_RUN.findall(sample)))
    in_foreign_words = sum(
        len(run) for word in _LETTER_RUN.findall(sample) for run in _HIGH_RUN.findall(word) if len(run) >= 4
    )
    if in_foreign_words * 3 < high and shares[best] < 0.15:
        western = sample.decode("cp1252", errors="replace")
        return "cp1250" if len(_MISREAD_LETTER.findall(western)) * 20 > high else "cp1252"
    if shares[best] >= 0.08:
        return best

    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=_OTHER_ALPHABETS).best()
    return match.encoding if match and (match.coherence or shares["gb18030"] < 0) else _fallback(shares)


def _fallback(shares: dict[str, float]) -> str:
    return "gb18030" if shares["gb18030"] >= 0 else "cp1252"


def _common_share(sample: bytes, encoding: str) -> float:
    """How much of the non-ASCII text is common characters; negative where the codec refuses it."""
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(sample)
    except UnicodeDecodeError:
        return -1
    foreign = [character for character in text if not character.isascii()]
    return sum(character in _COMMON_CHARACTERS[encoding] for character in foreign) / max(len(foreign), 1)
