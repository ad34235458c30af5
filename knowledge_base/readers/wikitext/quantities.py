"""Templates that hold dates, numbers, measures and places."""

import ast
import operator
import re
from collections.abc import Callable

from knowledge_base.readers.formulas import superscript
from knowledge_base.readers.wikitext.call import Call

# Stands where the wiki would fill in a figure that is not in the dump.
UNKNOWN = "&#91;…&#93;"

_MONTHS = {
    "en": "January February March April May June July August September October November December",
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "it": "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
}
_RANGE_WORDS = {"-": "–", "–": "–", "x": " × ", "×": " × ", "+/-": " ± ", "±": " ± ", ",": ", "} | {
    word + variant: f" {word} " for word in ("to", "and", "or", "by") for variant in ("", "(-)")
}
_UNITS = {
    "C": "°C", "F": "°F", "C-change": "°C", "F-change": "°F", "sqmi": "sq mi", "sqft": "sq ft", "sqkm": "km²",
    "cuft": "cu ft", "cumi": "cu mi", "cuin": "cu in", "acre": "acres", "kn": "knots",
    "LT": "long tons", "ST": "short tons", "MT": "tonnes", "t": "tonnes", "oilbbl": "barrels",
    "USgal": "US gallons", "impgal": "imperial gallons", "ly": "light-years", "PD": "people",
    "Moilbbl": "million barrels", "Goilbbl": "billion barrels", "koilbbl": "thousand barrels",
    "Tcuft": "trillion cu ft", "Gcuft": "billion cu ft", "nmi": "nautical miles",
}  # fmt: skip
_SCALES = {"e3": "thousand", "e6": "million", "e9": "billion", "e12": "trillion"}
_NUMBER = re.compile(r"([-−+]?)([0-9]{1,30})(?:\.([0-9]+))?")
_STARTS_AS_NUMBER = re.compile(r"[-−+]?\.?[0-9]")
_ARITHMETIC: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def number(text: str, language: str) -> str:
    """Group the digits as the language does."""
    if not (match := _NUMBER.fullmatch(text)) or (len(match[2]) > 1 and match[2][0] == "0"):
        return text
    grouped = f"{match[1]}{int(match[2]):,}" + (f".{match[3]}" if match[3] else "")
    if language in ("de", "it", "es", "pt", "nl"):
        return grouped.translate({ord(","): ".", ord("."): ","})
    return grouped if language in ("en", "he", "ja", "zh", "ko") else text


def unit(code: str) -> str:
    if (scaled := re.fullmatch(r"(e3|e6|e9|e12)(\D.*)", code)) is not None:
        return f"{_SCALES[scaled[1]]} {unit(scaled[2])}"
    parts = (_UNITS.get(part, part) for part in code.split("/"))
    return re.sub(r"(?<=m)[23]\b", lambda power: superscript(power[0]), "/".join(parts))


def convert(call: Call) -> str:
    """The measure as its author gave it. A conversion of our own would be a figure that no source states."""
    text, index = number(call[0], call.language), 1
    while call[index] in _RANGE_WORDS:
        text += _RANGE_WORDS[call[index]] + number(call[index + 1], call.language)
        index += 2
    text += f" {unit(call[index])}"
    # 6|ft|4|in, as opposed to 6|ft|0, where the figure is a precision.
    while _STARTS_AS_NUMBER.match(call[index + 1]) and call[index + 2].isalpha():
        text += f" {call[index + 1]} {unit(call[index + 2])}"
        index += 2
    return text


def named_units(call: Call) -> str:
    units = ("m", "cm", "ft", "in", "kg", "st", "lb")
    return " ".join(f"{call[name]} {name}" for name in units if call[name])


def value(call: Call) -> str:
    error = call[1] if call[1].startswith("(") or not call[1] else f" ± {call[1]}"
    power = f"×10{superscript(call['e'])}" if call["e"] else ""
    per = call.first("up", "upl")
    units = unit(call.first("u", "ul") + (f"/{per}" if per else ""))
    return f"{call['p']}{number(call[0], call.language)}{error}{power}{call['s']} {units}".strip()


def fraction(call: Call) -> str:
    if len(call.values) > 2:
        return f"{call[0]} {call[1]}/{call[2]}"
    return f"{call[0]}/{call[1]}" if call[1] else f"1/{call[0]}"


def date(call: Call) -> str:
    """Year, month and day. Any that follow are a second date, for working out an age."""
    year, month, day = call.first(0, "year"), call.first(1, "month"), call.first(2, "day")
    if iso := re.fullmatch(r"(\d{4})-(\d\d)(?:-(\d\d))?", year):
        year, month, day = iso.groups("")
    if not (year.isdecimal() and month):
        return year
    day = day.lstrip("0") if day.isdecimal() and len(day) < 3 else ""
    language = (
        "en" if re.search("date|dts|as of|dda", call.name) and call.language not in _MONTHS else call.language
    )
    if month.isdecimal():
        if len(month) > 2 or not 1 <= int(month) <= 12:
            return year
        if call.language in ("ja", "zh") or "年" in call.name:
            return f"{year}年{int(month)}月{day and day + '日'}"
        if language not in _MONTHS:
            return "-".join(part.zfill(2) for part in (year, month, day) if part)
        month = _MONTHS[language].split()[int(month) - 1]
    if not day:
        return f"{month} {year}"
    is_day_first = (
        call["df"].lower() != "us" if call.name == "as of" else call["df"][:1].lower() in ("y", "1")
    )
    if language == "en" and not is_day_first:
        return f"{month} {day}, {year}"
    return f"{day}{'.' if language == 'de' else ''} {month} {year}"


def as_of(call: Call) -> str:
    opening = "Since" if call["since"] else "As of"
    opening = "" if call["bare"] else opening.lower() if call["lc"] else opening
    return call["alt"] or " ".join(filter(None, (opening, call["pre"], date(call)))) + call["post"]


def coordinates(call: Call) -> str:
    if call["display"] in ("title", "t"):
        return ""
    parts = [part for part in call.values if part and ":" not in part]
    halves = re.findall(r"((?:[\d.]+ ){1,3})([NSEWO])\b", " ".join(parts))
    if not halves:
        return ", ".join(f"{part}°" for part in parts[:2])
    return " ".join(
        "".join(figure + mark for figure, mark in zip(figures.split(), "°′″", strict=False)) + side
        for figures, side in halves
    )


def expression(source: str) -> str:
    """The four operations and `round`, which is what articles use to work out densities and shares."""
    formula, _, digits = source.partition("round")
    try:
        result = _evaluate(ast.parse(formula.strip()[:200], mode="eval").body)
        places = min(int(digits or 6), 12)
    except (SyntaxError, ValueError, KeyError, ArithmeticError):
        return UNKNOWN
    text = f"{round(result, places):.{max(places, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _evaluate(node: ast.expr) -> float:
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        return float(node.value)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return -_evaluate(node.operand)
    if isinstance(node, ast.BinOp):
        return _ARITHMETIC[type(node.op)](_evaluate(node.left), _evaluate(node.right))
    raise ValueError("not arithmetic")
