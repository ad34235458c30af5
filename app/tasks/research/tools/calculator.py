"""The Calculate action: arithmetic, the time between dates, and comparisons. Nothing is evaluated as code."""

import operator
import re
from datetime import date
from fractions import Fraction

from grammars.actions import Pattern

_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_MONTH = f"(?:{'|'.join(_MONTHS)})"
_DATE = rf"\d{{1,2}} {_MONTH} \d{{3,4}}|{_MONTH} \d{{1,2}},? \d{{3,4}}|\d{{4}}-\d\d-\d\d"
_NUMBER = r"\d{1,3}(?:,\d{3}){1,6}(?:\.\d{1,12})?|\d{1,20}(?:\.\d{1,12})?"
_TOKEN = re.compile(rf"\s*({_DATE}|{_NUMBER}|[-+*/<>=()])")
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_COMPARISONS = {"<": operator.lt, ">": operator.gt, "=": operator.eq}
_MAX_TOKENS = 60
_ASKS_FOR_A_SUM = re.compile(
    r"how (?:many|much) (?:\w+ ){0,3}(?:more|fewer|less|older|younger|longer|taller|higher|earlier|later"
    r"|after|before|between|apart|passed)\b|how old (?:was|were) .* when|how long did .* (?:live|last)"
    r"|the (?:age )?difference in|\b(?:sum|product) of|\b(?:combined|altogether|in total)\b"
    r"|\d\s*(?:[+*×÷]|plus|minus|times|divided by| [-/] )\s*\d",
    re.IGNORECASE,
)


class CalculationError(ValueError):
    pass


def needs_calculation(question: str) -> bool:
    return bool(_ASKS_FOR_A_SUM.search(question))


def calculation_grammar(text: str) -> Pattern | None:
    """Expressions over the numbers and dates in the text, so that no operand is invented."""
    dates, numbers = (
        "|".join(map(re.escape, dict.fromkeys(re.findall(kind, text)))) for kind in (_DATE, _NUMBER)
    )
    if not numbers:
        return None
    forms = [rf"({numbers})( [-+*/] ({numbers})){{1,3}}", f"({numbers}) [<>=] ({numbers})"]
    if dates:
        forms.append(f"({dates}) [-<>=] ({dates})")
    return Pattern("|".join(forms).replace("\\ ", " "))


def calculate(expression: str) -> str:
    expression = expression.strip().translate(str.maketrans("×÷−", "*/-"))
    tokens = _TOKEN.findall(expression)
    if _TOKEN.sub("", expression) or not 0 < len(tokens) <= _MAX_TOKENS:
        raise CalculationError("Use numbers or dates with + - * / < > = and brackets.")
    try:
        return _evaluate(tokens)
    except ZeroDivisionError:
        raise CalculationError("Division by zero.") from None
    except (IndexError, ValueError, OverflowError):
        raise CalculationError("That is not a complete calculation with valid numbers and dates.") from None


def _evaluate(tokens: list[str]) -> str:
    if len(tokens) == 3 and re.fullmatch(_DATE, tokens[0]) and re.fullmatch(_DATE, tokens[2]):
        first, second = _date(tokens[0]), _date(tokens[2])
        if tokens[1] == "-":
            return _time_between(*sorted([first, second]))
        if tokens[1] in _COMPARISONS:
            return "yes" if _COMPARISONS[tokens[1]](first, second) else "no"
    value = _sum(tokens)
    if tokens and tokens[0] in _COMPARISONS:
        result = "yes" if _COMPARISONS[tokens.pop(0)](value, _sum(tokens)) else "no"
    elif value.denominator == 1:
        result = str(value)
    else:
        result = (
            f"{float(value):.4f}".rstrip("0").rstrip(".") if abs(value) >= 0.01 else f"{float(value):.4g}"
        )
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
    if token != "(":
        return Fraction(token.replace(",", ""))
    value = _sum(tokens)
    if tokens.pop(0) != ")":
        raise ValueError(token)
    return value


def _date(text: str) -> date:
    if "-" in text:
        return date.fromisoformat(text)
    day, year = map(int, re.findall(r"\d+", text))
    return date(year, next(at for at, month in enumerate(_MONTHS, 1) if month in text), day)


def _time_between(start: date, end: date) -> str:
    years = end.year - start.year - ((end.month, end.day) < (start.month, start.day))
    days = f"{(end - start).days} days"
    return f"{years} years ({days})" if years else days
