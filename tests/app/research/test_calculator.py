import re

import pytest

from app.research.actions.calculator import CalculationError, calculate, calculation_grammar


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("2 + 3 * 4", "14"),
        ("(2 + 3) × -4", "-20"),
        ("0.1 + 0.2", "0.3"),
        ("1,250,000 / 3", "416666.6667"),
        ("1834 < 1840", "yes"),
        ("2 * 3 = 7", "no"),
        ("19 November 1828 - 31 January 1797", "31 years (11614 days)"),
        ("March 1, 2024 - 2024-02-28", "2 days"),
        ("1 May 1900 > 2 April 1900", "yes"),
    ],
)
def test_results(expression, value):
    assert calculate(expression) == value


@pytest.mark.parametrize(
    "expression",
    [
        "",
        "1 / 0",
        "2 ** 99",
        "__import__('os')",
        "1 +",
        "(1",
        "1 2",
        "30 February 2000 - 1 May 1900",
        "(" * 999,
    ],
)
def test_anything_else_is_refused(expression):
    with pytest.raises(CalculationError):
        calculate(expression)


def test_the_grammar_admits_only_operands_that_were_read():
    regex = calculation_grammar("Opened on 17 November 1869, 193.3 km long, until 2 May 1914.").regex
    assert re.fullmatch(regex, "1914 - 1869") and re.fullmatch(regex, "2 May 1914 - 17 November 1869")
    assert not re.fullmatch(regex, "1915 - 1869") and not re.fullmatch(regex, "19313 * 2")
    assert calculation_grammar("no figures") is None
