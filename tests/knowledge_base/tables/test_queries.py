import pytest

from knowledge_base.tables.query import Refusal, parse
from tests.knowledge_base.tables.asking import outcome_of, shown, table_of

CARD = """Day,Shop,Place,Tag,Amount,Currency,"Paid: by whom, and where?"
2 May 2031,Corner Deli,"4 Mill Lane, Leeds",Food,12.50,EUR,Al
9 May 2031,Noodle bar,Leeds,food,2400,JPY,Bo
1 June 2031,Tea and Cake,New York,FOOD,4,EUR,Al
tbc,Garage,York,Car,55,EUR,
3 July 2031,Café Rose,Hull,Car,tbc,EUR,Bo"""


@pytest.fixture
def card(tmp_path):
    return table_of(tmp_path, CARD)


@pytest.mark.parametrize(
    ("query", "figures"),
    [
        ("sum Amount", ["71.5 EUR", "2400 JPY"]),
        ("SUM amount by tag where currency=EUR", ["Car: 55 EUR", "Food: 16.5 EUR"]),
        ("count where Place = leeds", ["2"]),
        ('count where Place = "York"', ["1"]),
        ("count where Place = York and Tag = Car", ["1"]),
        ("count where Shop = Deli", ["1"]),
        ("count where Shop has cafe", ["1"]),
        ("count where Shop = Tea and Cake and Amount < 5", ["1"]),
        ("count where Day = 2031-05", ["2"]),
        ("count where Day has May", ["2"]),
        ("count where Day > 2031-05", ["2"]),
        ("count where Day <= 9 May 2031", ["2"]),
        ("count by month of Day", ["2031-05: 2", "2031-06: 1", "2031-07: 1", "no Day: 1"]),
        ("max Day", ["3 July 2031"]),
        ("count where Paid: by whom, and where? = blank", ["1"]),
        ("sum Amount where Tag = Boat", []),
    ],
)
def test_queries(card, query, figures):
    assert shown(card, query) == figures
    assert parse(str(parse(query, card)), card) == parse(query, card)


def test_no_row_is_left_out_unsaid(card, tmp_path):
    assert outcome_of(card, "sum Amount where Day > 2031-01-01").left_out == {
        3: "no date under Day",
        4: "no figure under Amount",
    }
    bills = table_of(tmp_path, "Bill,State,Sum\nGas,Paid,4\nRent,Not paid,9")
    assert "among other words" in outcome_of(bills, "sum Sum where State = Paid").left_out[1]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("total Amount", "begins with sum"),
        ("sum", "Name a column"),
        ("sum Cost", "The columns are"),
        ("count where Tag = Car and Cost > 5", "The columns are"),
        ("count where Place = York", "both “York” and “New York”"),
        ("sum Day", "holds dates"),
        ("count where Tag > Car", "cannot be compared"),
        ("count where Day > 01/02/2031", "YYYY-MM-DD"),
        ("count by month of Tag", "holds no dates"),
    ],
)
def test_a_refusal_names_its_cause(card, query, cause):
    with pytest.raises(Refusal, match=cause):
        shown(card, query)
