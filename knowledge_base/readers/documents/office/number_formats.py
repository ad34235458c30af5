"""Numbers as a spreadsheet's format shows them, except that a loss always has a sign: text has no colours."""

import operator
import re
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

_DATE = "yyyy-mm-dd"
_WHOLE, _CENTS = "#,##0;(#,##0)", "#,##0.00;(#,##0.00)"
# The dates and currencies among these follow the region of whoever opens the file, so they are left neutral.
BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 48: "0.0E+0"},
    **dict.fromkeys((5, 6, 37, 38, 41, 42), _WHOLE),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), _CENTS),
    **dict.fromkeys((14, *range(27, 32), 34, 35, 36, *range(50, 59)), _DATE),
    **{15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm"},
    **{21: "h:mm:ss", 22: f"{_DATE} hh:mm", 32: "h:mm", 33: "h:mm:ss", 45: "mm:ss", 46: "[h]:mm:ss"},
    47: "mm:ss.0",
}
_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\[\]]*\]|general|e[-+]0+|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d{1,20}(?:\.\d{1,9})?)\]")
_COMPARISONS = {
    **{"<=": operator.le, ">=": operator.ge, "<>": operator.ne},
    **{"<": operator.lt, ">": operator.gt, "=": operator.eq},
}
_PLACES = ("0", "#", "?")
_LONGEST_CODE = 255
_LARGEST, _MOST_DECIMALS = Decimal("1e15"), 12


def shown_number(value: Decimal, code: str) -> str:
    text = " ".join(_rendered(abs(value), _section(value, _sections(code))).split())
    is_signed = not text or re.search(r"^\D*[-−–(]|[-−–]$", text)
    return f"-{text}" if value < 0 and not is_signed else text


@lru_cache(1000)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:_LONGEST_CODE] or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections[:3]


def _section(value: Decimal, sections: list[list[str]]) -> list[str]:
    conditions = [next(filter(None, map(_CONDITION.fullmatch, tokens)), None) for tokens in sections]
    if any(conditions):
        for tokens, found in zip(sections, conditions, strict=True):
            if not found or _COMPARISONS[found[1]](value, Decimal(found[2])):
                return tokens
        return ["General"]
    place = 1 if value < 0 else 2 if not value else 0
    return sections[place] if place < len(sections) and "@" not in sections[place] else sections[0]


def _rendered(size: Decimal, tokens: list[str]) -> str:
    size *= 100 ** min(tokens.count("%"), 2)
    pieces = [_general(size) if token.lower() in ("general", "@") else _literal(token) for token in tokens]
    if not (places := [at for at, token in enumerate(tokens) if token in _PLACES]):
        return "".join(pieces)
    if "/" in tokens[places[0] : places[-1]] or "?/" in "".join(tokens) or size >= _LARGEST:
        return _general(size)  # a fraction is given in decimals
    point = tokens.index(".") if "." in tokens[: places[-1] + 2] else len(tokens)
    whole, decimals = (
        [at for at in places if at < point],
        [at for at in places if at > point][:_MOST_DECIMALS],
    )
    if any(token[:2].lower() in ("e+", "e-") for token in tokens):
        return f"{float(size):.{len(decimals)}E}"
    commas = [at for at, token in enumerate(tokens) if token == "," and at > places[0]]
    # A comma with no digit after it divides by a thousand.
    scaling = [at for at in commas if at > places[-1] or (whole and whole[-1] < at < point)]
    rounded = (size / 1000 ** len(scaling)).quantize(Decimal(1).scaleb(-len(decimals)), ROUND_HALF_UP)
    digits, _, fraction = f"{rounded:f}".partition(".")
    digits = digits.lstrip("0").zfill(sum(tokens[at] == "0" for at in whole))
    for at in (*places, *commas):
        pieces[at] = ""
    if digits and len(commas) > len(scaling):
        digits = f"{int(digits):,}"
    for at in reversed(whole[1:]):
        digits, pieces[at] = digits[:-1], digits[-1:]
    first = whole[0] if whole else point
    pieces[first] = digits + ("" if whole else ".")
    fraction = fraction.rstrip("0").ljust(sum(tokens[at] == "0" for at in decimals), "0")
    if point < len(tokens):
        pieces[point] = pieces[point].removesuffix(".") + (f".{fraction}" if fraction else "")
    return "".join(pieces)


def _general(size: Decimal) -> str:
    return f"{size.normalize():f}" if not size or Decimal("1e-9") <= size < _LARGEST**2 else f"{size:.9G}"


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if len(token) == 1:
        return token
    return {'"': token[1:-1], "\\": token[1:], "_": " "}.get(token[0], "")
