"""Which of a statement's figures a text lacks, with their signs and units."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from app.research.dates import spelt_out
from knowledge_base.text import fold

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_CARDINALS = {word: at for at, word in enumerate(_SMALL.split())}
_CARDINALS |= {word: 10 * at for at, word in enumerate(_TENS.split(), 2)}
_SPELT = _CARDINALS | {word: at for at, word in enumerate(_ORDINALS.split(), 1)}
_IN_WORDS = re.compile(rf"\b(?:({'|'.join(_TENS.split())})[ -])?({'|'.join(_SPELT)})\b")
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "bn": 10**9}
_SCALES |= {
    "millionen": 10**6,
    "millones": 10**6,
    "millions": 10**6,
    "milliarden": 10**9,
    "万": 10**4,
    "亿": 10**8,
}
_LETTER_SCALES = {"k": 10**3, "m": 10**6}  # which may be units too
_SCALE = re.compile(rf" ?({'|'.join(_SCALES | _LETTER_SCALES)})(?![a-z0-9])")
_HEADING_SCALE = re.compile(r"\b(thousand|million|billion)s\b")
_NUMBER = re.compile(r"\d{1,3}(?: \d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*")
# Each unit's spellings are parted by slashes.
_UNIT_SPELLINGS = """second minute/min hour/hr day week month year µg/mcg/microgram mg/milligram g/gram
    kg/kilogram tonne/ton lb mm/millimetre/millimeter cm/centimetre/centimeter m/metre/meter
    km/kilometre/kilometer mile/mi ft/feet/foot ml/millilitre/milliliter l/litre/liter c/celsius f/fahrenheit
    $/usd/dollar €/eur/euro £/gbp/pound ¥/jpy/yen pence/p cent %/percent"""
_UNITS = {name: unit.split("/")[0] for unit in _UNIT_SPELLINGS.split() for name in fold(unit).split("/")}
_CURRENCIES = set("$€£¥")
_UNIT_AFTER = re.compile(r"\)?[ -]?(?:working |business |calendar |degrees |° ?)?(per cent|[^\W\d]+|[%€£$¥])")
_BEFORE = re.compile(
    r"(?P<bound>[<>≤≥])?=? ?(?P<sign>(?<![a-z0-9%)])[-−–]|\bminus )?"
    r"(?:(?P<unit>[$€£¥]|\busd|\beur|\bgbp) ?(?P<inner>[-−–])?)?$"
)
_BOUNDS = {"<=": "at most", ">=": "at least", "≤": "at most", "≥": "at least", "<": "under", ">": "over"}


@dataclass(frozen=True)
class _Figure:
    written: str
    values: tuple[Decimal, ...]  # its readings, with their sign
    unit: str = ""
    bound: str = ""
    is_rounded: bool = False  # as "5.5 million" is
    is_in_words: bool = False


def missing_figures(statement: str, backing: str, calculated: str = "") -> list[str]:
    """Those that the backing lacks, or has only with another sign, unit or bound.

    A `calculated` value may also be stated rounded.
    """
    known, results = list(_known(backing)), list(_figures(calculated))
    # "One" and "two" are too often no figure to be tested without a unit.
    stated = [one for one in _figures(statement) if one.unit or not one.is_in_words]
    return [
        figure.written
        for figure in stated
        if _is_another_currency(figure, [*known, *results])
        or not (
            any(_agree(figure, other, figure.is_rounded) for other in known)
            or any(_agree(figure, other, may_round=True) for other in results)
        )
    ]


def figures_for(statement: str, value: str) -> list[str]:
    """How the statement writes a calculated value, if it does."""
    results = list(_figures(value))
    return [one.written for one in _figures(statement) if any(_agree(one, other, True) for other in results)]


def numbers_in_words(text: str) -> list[str]:
    """In digits."""
    return [str(one.values[0]) for one in _figures(text) if one.is_in_words]


def with_bounds_in_words(text: str) -> str:
    """An entailment model does not know what the signs mean."""
    return re.sub(r"([<>]=?|[≤≥]) ?(?=[-−$€£¥]?\d)", lambda sign: f"{_BOUNDS[sign[1]]} ", text)


def _agree(stated: _Figure, known: _Figure, may_round: bool) -> bool:
    if (stated.unit and known.unit and stated.unit != known.unit) or stated.bound not in ("", known.bound):
        return False
    return any(
        ours == theirs or (may_round and abs(ours - theirs) <= _last_place(ours) / 2)
        for ours in stated.values
        for theirs in known.values
    )


def _is_another_currency(stated: _Figure, known: list[_Figure]) -> bool:
    """A bare number agrees with any unit, but a sum of pounds is no sum of dollars."""
    currencies = {one.unit for one in known} & _CURRENCIES
    return bool(currencies) and stated.unit in _CURRENCIES - currencies


def _last_place(value: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(value.as_tuple().exponent))


def _known(backing: str) -> Iterator[_Figure]:
    scales = [_SCALES[word] for word in _HEADING_SCALE.findall(backing.lower())]
    for figure in _figures(spelt_out(backing)):
        yield figure
        yield from (_Figure("", tuple(v * scale for v in figure.values), figure.unit) for scale in scales)
    # Numbers that merely stand side by side, as in "1,2,3" or "in 1990 120 came".
    for run in re.findall(r"\d+(?: \d+)+|\d+(?:,\d{1,2}\b){2,}", backing):
        yield from (_Figure(part, (Decimal(part),)) for part in re.split("[ ,]", run))


def _figures(text: str) -> Iterator[_Figure]:
    text = fold(text)
    for found in _NUMBER.finditer(text):
        yield _figure(found, _readings(found[0]))
    for found in _IN_WORDS.finditer(text):
        figure = _figure(found, [Decimal(_SPELT.get(found[1], 0) + _SPELT[found[2]])])
        yield _Figure(figure.written, figure.values, figure.unit * (found[2] in _CARDINALS), is_in_words=True)


def _figure(found: re.Match[str], values: list[Decimal]) -> _Figure:
    text, end = found.string, found.end()
    before = _BEFORE.search(text, max(0, found.start() - 12), found.start())
    assert before  # every part of it is optional
    scale = _SCALE.match(text, end)
    if scale:
        factor = (_SCALES | _LETTER_SCALES)[scale[1]]
        scaled = [value.scaleb(len(str(factor)) - 1) for value in values]
        is_certain = scale[1] in _SCALES or bool(before["unit"])
        values, end = (scaled, scale.end()) if is_certain else (values + scaled, end)
    after = _UNIT_AFTER.match(text, end)
    name = (before["unit"] or (after[1] if after else "")).replace(" ", "")
    unit = _UNITS.get(name) or _UNITS.get(name.removesuffix("s"), "")
    if before["sign"] or before["inner"]:
        values = [-value for value in values]
    written = text[before.start() : after.end() if after and unit and not before["unit"] else end].strip()
    return _Figure(written, tuple(values), unit, before["bound"] or "", bool(scale and scale[1] in _SCALES))


def _readings(written: str) -> list[Decimal]:
    """As English writes numbers, and as German does."""
    bare = written.replace(" ", "")
    readings = [] if re.fullmatch(r"\d+,\d{1,2}", bare) else [bare.replace(",", "")]
    if re.fullmatch(r"\d{1,3}(\.\d{3})+(,\d+)?|\d+,\d{1,2}", bare):
        readings.append(bare.replace(".", "").replace(",", "."))
    return [Decimal(one) if one.count(".") < 2 else Decimal(one.replace(".", "")) for one in readings]
