"""Exact tests: which of a statement's numbers, units and names a text lacks."""

import re
from decimal import Decimal
from itertools import pairwise

from rapidfuzz import fuzz, process

from app.research.dates import MONTHS, spelt_out
from app.research.terms import names
from knowledge_base.text import fold, keywords, words

_UNITS_WORDS = """zero one two three four five six seven eight nine ten
eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen"""
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELT = {
    **{word: at for at, word in enumerate(_UNITS_WORDS.split())},
    **{word: at for at, word in enumerate(_ORDINALS.split(), 1)},
    **{word: 10 * at for at, word in enumerate(_TENS.split(), 2)},
}
_SCALES = {"thousand": 10**3, "k": 10**3, "million": 10**6, "m": 10**6, "billion": 10**9, "bn": 10**9}
_NUMBER = re.compile(r"\d{1,3}(?:[ \u00a0\u202f]\d{3})+(?!\d)|\d+(?:[.,]\d+)*")
_SCALE = re.compile(rf" ?({'|'.join(_SCALES)})\b")
_SCALE_WORD = re.compile(r"\b(thousand|million|billion)s\b")
# Units that are mistaken for each other. Each has its spellings, parted by slashes.
_KINDS = (
    "second minute hour day week month year",
    "µg/mcg/microgram mg/milligram g/gram kg/kilogram tonne/ton lb",
    "mm/millimetre/millimeter cm/centimetre/centimeter m/metre/meter km/kilometre/kilometer"
    " mile/mi ft/feet/foot",
    "ml/millilitre/milliliter l/litre/liter",
    "$/usd/dollar €/eur/euro £/gbp/pound pence/p cent %/percent",
)
_UNITS = {
    spelling: (kind, unit)
    for kind, units in enumerate(_KINDS)
    for unit in units.split()
    for spelling in fold(unit).split("/")
}
_UNIT_AFTER = re.compile(r"\)?[ -]?(?:(?:working|business|calendar) )?([^\W\d]+|[%€£$])")
_UNIT_BEFORE = re.compile(r"([$€£]|usd|eur|gbp) ?$")
# "By Stoker, not by Dickens" claims nothing of Dickens that a quote could hold.
_DENIED = re.compile(r"(?:,|\band|\bbut) not\b[^,.;]*|\brather than\b[^,.;]*")
_DENIAL = re.compile(r"\b(?:did|was|were|is) not\b|\bnever\b")
_SAME_SPELLING = 84
# Those that a changed ending does not explain.
_PEOPLES = """welsh/wales dutch/netherlands french/france english/england
    british/britain/uk/kingdom irish/ireland
    scottish/scotland/scots swiss/switzerland spanish/spain danish/denmark polish/poland greek/greece/hellenic
    finnish/finland swedish/sweden norwegian/norway turkish/turkey thai/thailand chinese/china
    american/us/usa/states portuguese/portugal"""
_KIN = {word: set(group.split("/")) for group in _PEOPLES.split() for word in group.split("/")}


def missing_quantities(statement: str, backing: str) -> list[str]:
    """Numbers that the backing lacks, or has only with another unit of the same kind."""
    backing, statement = fold(spelt_out(backing)), fold(_DENIED.sub("", statement))
    scales = [_SCALES[word] for word in _SCALE_WORD.findall(backing)]  # as in a table's heading
    units: dict[Decimal, set[tuple[int, str] | None]] = {value: {None} for value in _spelt_values(backing)}
    for found in _NUMBER.finditer(backing):
        parts = [value for part in re.split(r"[, ]", found[0]) for value in _values(part)]
        for value in [*_readings(found), *parts, *(v * scale for v in _readings(found) for scale in scales)]:
            units[value] = units.get(value, set()) - {None} | {_unit(found)}
    missing = []
    for found in _NUMBER.finditer(statement):
        held = {
            unit
            for value in _readings(found)
            for known in units
            if _rounds_to(known, value)
            for unit in units[known]
        }
        own = _unit(found)
        if not held or (own and own not in held and all(unit and unit[0] == own[0] for unit in held)):
            missing.append(f"{found[0]} {own[1].split('/')[0]}" if held and own else found[0])
    return missing


def missing_names(text: str, backing: str) -> list[str]:
    """The names of which the backing lacks a word. A slip or another ending is forgiven."""
    present = set(words(fold(spelt_out(backing))))
    initials = "".join(word[0] for word in words(backing) if word[0].isupper())
    openings = {word[:4] for word in present}

    def is_there(word: str) -> bool:
        is_month = word.capitalize() in MONTHS
        return (
            not present.isdisjoint(_KIN.get(word, [word]))
            or (word[:3] in present if is_month else len(word) > 1 and word.upper() in initials)
            or (word in _UNITS or word.removesuffix("s") in _UNITS)
            or (word.isalpha() and len(word) > 4 and word[:4] in openings and _is_near(word, present))
        )

    text = _DENIED.sub("", text)
    # A sentence's first word has its capital whether it is a name or not.
    found = [name.partition(" ")[2] if text.startswith(name) else name for name in names(text)]
    return [name for name in found if not all(map(is_there, keywords(name)))]


def with_unit(figure: str, text: str) -> str:
    """A bare figure with the scale or the unit that follows it in the text."""
    if not _NUMBER.fullmatch(figure) or re.fullmatch(r"(1[0-9]|20)\d\d", figure):
        return figure
    after = rf"(?<![\d.,]){re.escape(figure)}\)?( (?:thousand|million|billion))?( [^\W\d]+)?"
    found = re.search(rf"{after}(?![.,]?\d)", text)
    scale, word = (found[1] or "", found[2] or "") if found else ("", "")
    return figure + scale + word * (fold(word).strip().removesuffix("s") in _UNITS)


def currencies(text: str) -> set[str]:
    """The signs of those that it names, in any spelling."""
    found = re.findall(r"[$€£]|[a-z]+", fold(text))
    return {_UNITS[word][1][0] for one in found if (word := one.removesuffix("s")) in _UNITS} & set("$€£")


def in_scale_of(backing: str, statement: str) -> str:
    """With "498,000" as "498 thousand" where a table counts in thousands, which no entailment model sees."""
    for word in _SCALE_WORD.findall(fold(backing))[:1]:
        zeros = f"{_SCALES[word]:,}"[1:]
        for found in set(re.findall(rf"(\d[\d,]*){zeros}\b(?!,\d)", statement)):
            if f"{found}{zeros}" not in backing:
                statement = statement.replace(f"{found}{zeros}", f"{found} {word}")
    return statement


def denials(statement: str) -> str:
    """The parts of a statement that rule something out."""
    return statement if _DENIAL.search(statement) else " ".join(_DENIED.findall(statement))


def _is_near(word: str, present: set[str]) -> bool:
    shares_stem = any(len(other) > 4 and other[:5] == word[:5] for other in present)
    return shares_stem or bool(
        process.extractOne(word, present, scorer=fuzz.ratio, score_cutoff=_SAME_SPELLING)
    )


def _values(written: str) -> list[Decimal]:
    """As English writes numbers, and as German does."""
    bare = re.sub(r"\s", "", written)
    readings = [bare.replace(",", "")]
    if re.fullmatch(r"\d{1,3}(\.\d{3})+(,\d+)?|\d+,\d{1,2}", bare):
        readings.append(bare.replace(".", "").replace(",", "."))
    return [Decimal(one) if one.count(".") < 2 else Decimal(one.replace(".", "")) for one in readings if one]


def _readings(found: re.Match[str]) -> list[Decimal]:
    values = _values(found[0])
    scale = _SCALE.match(found.string, found.end())
    return values + [(value * _SCALES[scale[1]]).normalize() for value in values if scale]


def _rounds_to(known: Decimal, stated: Decimal) -> bool:
    """5.53 may be stated as 5.5, and 5,503,000 as 5.5 million. A whole number must be exact."""
    step = Decimal(1).scaleb(int(stated.as_tuple().exponent))
    return known == stated or ((step != 1 or known % 1 != 0) and abs(known - stated) <= step / 2)


def _spelt_values(text: str) -> list[Decimal]:
    found = [_SPELT.get(word) for word in words(text)]
    sums = [a + b for a, b in pairwise(found) if a and b and a >= 20 > b]
    return [Decimal(value) for value in [*found, *sums] if value is not None]


def _unit(found: re.Match[str]) -> tuple[int, str] | None:
    text = found.string
    written = _UNIT_BEFORE.search(text, max(0, found.start() - 4), found.start()) or _UNIT_AFTER.match(
        text, found.end()
    )
    return (_UNITS.get(written[1]) or _UNITS.get(written[1].removesuffix("s"))) if written else None
