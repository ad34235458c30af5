"""The Calculate action: arithmetic, percentages, maxima, dates and comparisons. Nothing is run as code."""

import calendar
import operator
import re
from collections.abc import Callable
from datetime import date, timedelta
from fractions import Fraction

from app.research.check.figures import missing_figures, numbers_in_words
from app.research.dates import DATE, in_words, parse_date
from app.research.evidence import Calculation, Evidence
from app.research.sentences import Sentence
from grammars.actions import Pattern

_NUMBER = r"\d{1,3}(?:,\d{3}){1,6}(?:\.\d{1,12})?|\d{1,20}(?:\.\d{1,12})?"
_FUNCTIONS: dict[str, Callable[[list[Fraction]], Fraction]] = {
    "max": max,
    "min": min,
    "sum": lambda values: sum(values, Fraction()),
    "mean": lambda values: sum(values, Fraction()) / len(values),
    "percent_change": lambda values: 100 * (values[-1] - values[0]) / abs(values[0]),
}
_CONSTANTS = "1 2 3 4 7 12 24 52 60 100 365 1000"  # which turn one unit into another
_TOKEN = re.compile(rf"\s*({DATE}|{_NUMBER}|[-+*/<>=(),%]|{'|'.join(_FUNCTIONS)}|(?:day|week|month|year)s?)")
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_COMPARISONS = {"<": operator.lt, ">": operator.gt, "=": operator.eq}
_MAX_TOKENS = 60


class CalculationError(ValueError):
    pass


def calculation_grammar(text: str, done: tuple[str, ...] = ()) -> Pattern | None:
    """Expressions over the numbers and dates in the text, so that no operand is invented."""
    if not (found := [*re.findall(_NUMBER, text), *numbers_in_words(text)]):
        return None
    spellings = [*found, *(number.replace(",", "") for number in found), *_CONSTANTS.split()]
    number = f"({'|'.join(map(re.escape, dict.fromkeys(spellings)))})"
    term = rf"({number}%?|\({number}%?( [-+*/] {number}%?){{1,3}}\))"
    forms = [rf"{term}( [-+*/] {term}){{1,11}}", rf"({'|'.join(_FUNCTIONS)})\({number}(, {number}){{1,11}}\)"]
    if dates := "|".join(dict.fromkeys(re.findall(DATE, text))):
        forms.append(f"({dates}) (- ({dates})|[-+] {number} (day|week|month|year)s?)")
    return Pattern("|".join(forms), done)


def calculate(expression: str) -> str:
    expression = expression.strip().translate(str.maketrans("×÷−", "*/-"))
    tokens = _TOKEN.findall(expression)
    if _TOKEN.sub("", expression) or not 0 < len(tokens) <= _MAX_TOKENS:
        raise CalculationError("Use numbers or dates with + - * / < > = and brackets.")
    if re.fullmatch(r"(.+) [-/] \1|percent_change\((.+), \2\)", expression):
        raise CalculationError("That sets a number against itself. Give two different values, or answer.")
    try:
        return _evaluate(tokens)
    except ZeroDivisionError:
        raise CalculationError("Division by zero.") from None
    except (IndexError, ValueError, OverflowError):
        raise CalculationError("That is not a complete calculation with valid numbers and dates.") from None


def calculation(expression: str, given: str, evidence: Evidence) -> Calculation:
    """With the sentences that hold its operands. Those in the `given` text, the user's own, need none."""
    wanted = [one for one in _operands(expression) if not _holds(given, one)]
    # A unit is turned by a product. In a plain sum, 52 needs a source like any other number.
    constants = _CONSTANTS.split() if re.search("[*/%]", expression) else ["1"]
    if set(_operands(expression)) - set(constants):
        # Some sentence holds a 12 or a 100 by chance.
        wanted = [one for one in wanted if one not in constants]
    inputs: list[Sentence] = []
    for operand in wanted:
        held = (one for one in [*inputs, *evidence.sentences] if _holds(one.shown, operand))
        earlier = (one.inputs for one in evidence.calculations if _holds(one.value, operand))
        if holder := next(held, None):
            inputs.append(holder)
        elif (own := next(earlier, None)) is not None:
            inputs += own
        elif operand not in constants and not _holds(evidence.text, operand):
            raise CalculationError(f"{operand} is neither in the request nor in what was read.")
    text = f"{expression} = {calculate(expression)}"
    return Calculation(text, tuple(dict.fromkeys(inputs)), f"Calculated: {text}")


def _operands(expression: str) -> list[str]:
    return re.findall(f"{DATE}|{_NUMBER}", expression)


def _holds(text: str, operand: str) -> bool:
    return operand in text if re.fullmatch(DATE, operand) else not missing_figures(operand, text)


def in_figures(value: Fraction) -> str:
    if value.denominator == 1:
        return str(value)
    return f"{float(value):.4f}".rstrip("0").rstrip(".") if abs(value) >= 0.01 else f"{float(value):.4g}"


def _evaluate(tokens: list[str]) -> str:
    if len(tokens) == 3 and re.fullmatch(DATE, tokens[0]) and re.fullmatch(DATE, tokens[2]):
        first, second = parse_date(tokens[0]), parse_date(tokens[2])
        if tokens[1] == "-":
            return _time_between(*sorted([first, second]))
        if tokens[1] in _COMPARISONS:
            return "yes" if _COMPARISONS[tokens[1]](first, second) else "no"
    if len(tokens) == 4 and re.fullmatch(DATE, tokens[0]) and tokens[1] in ("+", "-"):
        return in_words(
            _shifted(parse_date(tokens[0]), int(tokens[1] + tokens[2]), tokens[3].removesuffix("s"))
        )
    value = _sum(tokens)
    if tokens and tokens[0] in _COMPARISONS:
        result = "yes" if _COMPARISONS[tokens.pop(0)](value, _sum(tokens)) else "no"
    else:
        result = in_figures(value)
    if tokens:
        raise ValueError(tokens)
    return result


def _sum(tokens: list[str]) -> Fraction:
    value = _product(tokens)
    while tokens and tokens[0] in ("+", "-"):
        value = _ARITHMETIC[tokens.pop(0)](value, _product(tokens))
    return value


def _product(tokens: list[str]) -> Fraction:
    value = _operand(tokens)
    while tokens and tokens[0] in ("*", "/"):
        value = _ARITHMETIC[tokens.pop(0)](value, _operand(tokens))
    return value


def _operand(tokens: list[str]) -> Fraction:
    token = tokens.pop(0)
    if token == "-":
        return -_operand(tokens)
    if token != "(" and token not in _FUNCTIONS:
        is_share = tokens[:1] == ["%"] and tokens.pop(0)
        return Fraction(token.replace(",", "")) / (100 if is_share else 1)
    if token in _FUNCTIONS and tokens.pop(0) != "(":
        raise ValueError(token)
    values = [_sum(tokens)]
    while (closing := tokens.pop(0)) == "," and token in _FUNCTIONS:
        values.append(_sum(tokens))
    if closing != ")":
        raise ValueError(token)
    return _FUNCTIONS[token](values) if token in _FUNCTIONS else values[0]


def _shifted(start: date, count: int, unit: str) -> date:
    if unit in ("day", "week"):
        return start + timedelta(count * (7 if unit == "week" else 1))
    if unit not in ("month", "year"):
        raise ValueError(unit)
    year, month = divmod(start.year * 12 + start.month - 1 + count * (12 if unit == "year" else 1), 12)
    return date(year, month + 1, min(start.day, calendar.monthrange(year, month + 1)[1]))


def _time_between(start: date, end: date) -> str:
    years = end.year - start.year - ((end.month, end.day) < (start.month, start.day))
    days = f"{(end - start).days} days"
    return f"{years} years ({days})" if years else days
