"""The tests of a statement that need no model: its figures and its names."""

import random

import pytest

from app.research.check.figures import figures_for, missing_figures, with_bounds_in_words
from app.research.check.names import missing_names


@pytest.mark.parametrize(
    ("statement", "backing"),
    [
        ("It costs £1,200.", "The price is 1200 pounds."),
        ("It has 5.5 million people.", "Population: 5,503,000"),
        ("It cost $2m.", "It cost $2,000,000."),
        ("Sales were $4.2 million.", "Sales, in thousands: 4,200"),
        ("Notice is 3 months.", "It ends on three months' notice."),
        ("Notice is twenty-one days.", "Notice is 21 working days."),
        ("Es kostet 1.200,50 €.", "It costs €1,200.50."),
        ("It has 12 000 seats.", "It has 12,000 seats."),
        ("It rose by 5 per cent.", "It rose by 5%."),
        ("Store it at minus 20 C.", "Store it at −20 °C."),
        ("It ran from 1990 to 1995.", "It ran 1990-1995."),
        ("It opened on 4 March 2025.", "Date: 2025-03-04"),
        ("One of them left.", "A partner left."),
    ],
)
def test_a_figure_is_found_in_another_spelling(statement, backing):
    assert missing_figures(statement, backing) == []


@pytest.mark.parametrize(
    ("statement", "backing", "missing"),
    [
        ("It opened in 1931.", "It opened in 1932.", "1931"),
        ("It has 12 seats.", "It has 120 seats.", "12"),
        ("Take 50 mg.", "Take 50 µg daily.", "50 mg"),
        ("Notice is 30 weeks.", "Notice is 30 days.", "30 weeks"),
        ("Notice is four weeks.", "Notice is six weeks.", "four weeks"),
        ("It costs $415.", "It costs £415.", "$415"),
        ("It costs £5 billion.", "It costs £5 million.", "£5 billion"),
        ("It has 5.6 million people.", "Population: 5,503,000", "5.6 million"),
        ("Store it at 20 C.", "Store it at -20 C.", "20 c"),
        ("The balance is £40.", "The balance is -£40.", "£40"),
        ("It weighs >5 kg.", "It weighs <5 kg.", ">5 kg"),
        ("It weighs 3 kg.", "It weighs 3.4 kg.", "3 kg"),
    ],
)
def test_another_value_sign_unit_or_bound_is_missing(statement, backing, missing):
    assert missing_figures(statement, backing) == [missing]


def test_only_a_calculated_value_may_be_stated_rounded():
    assert missing_figures("It rose by 9.5%.", "", calculated="9.5238") == []
    assert missing_figures("It rose by 9.6%.", "", calculated="9.5238") == ["9.6%"]
    assert missing_figures("It rose by 9.5%.", "It rose by 9.5238%.") == ["9.5%"]


def test_a_calculated_value_keeps_the_currency_of_its_inputs():
    backing = "It costs £415. 415 * 4 = 1660"
    assert missing_figures("It costs £1,660.", backing, calculated="1660") == []
    assert missing_figures("It costs $1,660.", backing, calculated="1660") == ["$1,660"]


def test_a_calculated_value_is_found_as_the_statement_writes_it():
    assert figures_for("4 quarters cost £1,660.", "1660") == ["£1,660"]
    assert figures_for("4 quarters cost £1,600.", "1660") == []


def test_bounds_are_put_in_words_and_other_signs_are_left():
    assert with_bounds_in_words("<5 kg, >= £3, a > b") == "under 5 kg, at least £3, a > b"


def test_a_changed_sign_unit_or_value_is_always_missing():
    chance = random.Random(1)
    forms = ["£{}", "${}", "{} €", "{} kg", "{} mg", "{} days", "{} weeks", "{}%", "{} km", "{} litres"]
    for _ in range(300):
        value, (form, other) = chance.randint(1, 10 ** chance.randint(1, 7)), chance.sample(forms, 2)
        spelling = chance.choice(["{}", "{:,}", "{}.25"]).format
        backing = f"The figure is {form.format(spelling(value))} now."
        assert not missing_figures(backing, backing)
        for changed in (
            other.format(spelling(value)),
            "-" + form.format(spelling(value)),
            form.format(spelling(value + chance.randint(1, 9))),
            form.format(spelling(value * 10)),
        ):
            assert missing_figures(f"The figure is {changed} now.", backing), (changed, backing)


@pytest.mark.parametrize("text", ["1.2.3.4", "1,2,3.4.5", "0,0,0", "٣٤ ½", "9" * 400, "1.5,3", "£", "10²"])
def test_whatever_looks_like_a_figure_agrees_with_itself(text):
    assert missing_figures(text, text) == []


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        ("It was written by Mary Shelly.", []),
        ("It was written by Percy Shelley.", ["Percy Shelley"]),
        ("Apparently Mary Shelley wrote it.", []),
    ],
)
def test_a_name_must_be_in_the_backing(text, missing):
    assert missing_names(text, "Mary Shelley, of England, wrote it.") == missing
