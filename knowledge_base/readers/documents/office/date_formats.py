"""Dates and times as a spreadsheet's format shows them, with English names."""

import re
from datetime import datetime, timedelta

_MONTHS = re.findall(
    r"\w+", "January February March April May June July August September October November December"
)
_DAYS = re.findall(r"\w+", "Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\[\]]*\]|general|am/pm|a/p|y+|m+|d+|h+|s+(?:\.0+)?|.', re.IGNORECASE | re.DOTALL
)
_FIELD = re.compile(r"\[?(?:y+|m+|d+|h+|s+(?:\.0+)?)\]?")
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_LAST_DAY = 2_957_000
_LONGEST_CODE = 255


def is_date_format(code: str) -> bool:
    tokens = [token.lower() for token in _tokens(code)]
    return any(map(_FIELD.fullmatch, tokens)) and not {"0", "#", "general"} & set(tokens)


def is_time_format(code: str) -> bool:
    """Whether a date's format shows only hours, minutes and seconds."""
    units = {token.lower().lstrip("[")[0] for token in _tokens(code) if _FIELD.fullmatch(token.lower())}
    return not units & {"y", "d"} and (units != {"m"} or "[m" in code.lower())


def moment_of(serial: float, is_from_1904: bool) -> datetime | None:
    if not 0 <= serial <= _LAST_DAY:
        return None
    # Excel counts a 29 February 1900.
    start = datetime(1904, 1, 1) if is_from_1904 else datetime(1899, 12, 31 if serial < 60 else 30)
    return start + timedelta(seconds=round(serial * 86400, 3))


def shown_date(serial: float, code: str, is_from_1904: bool) -> str:
    """In another calendar or era, it is the ISO date."""
    tokens = _tokens(code)
    if {"e", "g", "b"} & {token.lower() for token in tokens}:
        tokens = _tokens("yyyy-mm-dd")
    lowered = [token.lower() for token in tokens]
    seconds = round(serial * 86400, 3 if any("s.0" in token for token in lowered) else 0)
    if not (moment := moment_of(seconds / 86400, is_from_1904)):
        return f"{serial:.15g}"
    fields = [place for place, token in enumerate(lowered) if _FIELD.fullmatch(token)]
    units = ["", *(lowered[place].lstrip("[")[0] for place in fields), ""]
    is_twelve_hour = "am/pm" in lowered or "a/p" in lowered
    pieces = [_literal(token, moment) for token in tokens]
    for number, place in enumerate(fields):
        token = lowered[place]
        if token.startswith("["):
            pieces[place] = str(int(seconds // _SECONDS.get(token[1], 86400))).zfill(len(token) - 2)
        elif token in ("m", "mm") and (units[number] == "h" or units[number + 2] == "s"):
            pieces[place] = str(moment.minute).zfill(len(token))
        else:
            pieces[place] = _field(token, moment, is_twelve_hour)
    return "".join(pieces)


def _tokens(code: str) -> list[str]:
    tokens: list[str] = _TOKEN.findall(code[:_LONGEST_CODE])
    return tokens[: tokens.index(";")] if ";" in tokens else tokens


def _literal(token: str, moment: datetime) -> str:
    if token.lower() in ("am/pm", "a/p"):
        return token.split("/")[moment.hour >= 12]
    if len(token) == 1:
        return token
    return {'"': token[1:-1], "\\": token[1:], "_": " "}.get(token[0], "")


def _field(token: str, moment: datetime, is_twelve_hour: bool) -> str:
    unit, width = token[0], len(token)
    if unit == "y":
        return str(moment.year) if width > 2 else f"{moment.year % 100:02}"
    if unit in "md" and width > 2:
        name: str = _MONTHS[moment.month - 1] if unit == "m" else _DAYS[moment.weekday()]
        return name[:3] if width == 3 else name
    if unit == "s":
        whole, point, decimals = token.partition(".")
        return str(moment.second).zfill(len(whole)) + point + f"{moment.microsecond:06}"[: len(decimals)]
    hour = (moment.hour % 12 or 12) if is_twelve_hour else moment.hour
    return str({"m": moment.month, "d": moment.day, "h": hour}[unit]).zfill(min(width, 2))
