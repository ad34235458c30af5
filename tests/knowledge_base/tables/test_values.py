from decimal import Decimal

import pytest

from knowledge_base.readers.documents.office.number_formats import shown_number
from knowledge_base.tables.dates import day_of
from knowledge_base.tables.query import Refusal
from tests.knowledge_base.readers.office_samples import lines_of, opendocument, xlsx
from tests.knowledge_base.tables.asking import amounts, outcome_of, shown, table_of

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("texts", "total"),
    [
        (["10", "4.50-", "–2", "(1.25)", "−1"], "1.25"),
        (["１，４１０．２５", "2"], "1412.25"),
        ([".50", "1.25"], "1.75"),
        (["$(400.00)", "$1,000", "-$5", "$-5"], "590 $"),
        (["1.200 €", "850 €"], "2050 €"),
        (["1.200", "12,50"], "1212.5"),
        (["1,200", "12,5"], "13.7"),
        (["£1,200", "£2,350"], "3550 £"),
        (["1 200,50", "1'300", "50,-"], "2550.5"),
        (["₹12,34,567", "₹3"], "1234570 ₹"),
        (["12 EUR", "€3", "4"], "19 €"),
        (["100.00 CR", "30.00 DR"], "70"),
        (["1.5E+3", "2"], "1502"),
        (["7:30", "1:15:00", "45 min", "1h 30m"], "11 hours (11:00)"),
        (["12 (estimate)", "5*", "n/a", "n/a", "-"], "17"),
    ],
)
def test_amounts_as_people_write_them(tmp_path, texts, total):
    assert shown(table_of(tmp_path, amounts(*texts)), "sum Amount") == [total]


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["1.200", "2.350"], "decimals or thousands"),
        (["1,200", "2,350"], "decimals or thousands"),
        (["1.50", "2,50", "1,200"], "decimals or thousands"),
        (["12", "10-15", "7"], "Row 2 has “10-15”"),
        (["12", "=B2*2", "7"], "Row 2 has no result"),
        (["007", "0012"], "holds text"),
    ],
)
def test_what_has_two_readings_or_none_is_refused(tmp_path, texts, cause):
    with pytest.raises(Refusal, match=cause):
        shown(table_of(tmp_path, amounts(*texts)), "sum Amount")


def test_another_column_settles_the_convention(tmp_path):
    table = table_of(tmp_path, "Day;Paid;Rate;Due\n01/02/2031;1.200;0,5;25/02/2031\n03/02/2031;2.350;1;")
    assert shown(table, "sum Paid by month of Day") == ["2031-02: 3550"]


def test_an_unclear_date_stops_only_the_queries_that_depend_on_it(tmp_path):
    table = table_of(tmp_path, "Day,Paid\n01/02/2031,5\n03/04/2031,7")
    assert shown(table, "sum Paid") == shown(table, "sum Paid where Day < 2031-06-01") == ["12"]
    with pytest.raises(Refusal, match="day or its month first"):
        shown(table, "sum Paid where Day < 2031-02-01")


@pytest.mark.parametrize(
    "text",
    [
        "2025-03-04",
        "2025/3/4",
        "4.3.25",
        "4-Mar-25",
        "04MAR2025",
        "4th March 2025",
        "March 4, 2025",
        "Tue, 4 Mar 2025",
        "Tuesday, March 4, 2025",
        "4. März 2025",
        "4 de marzo de 2025",
        "2025年3月4日",
        "2025-03-04T10:00:00Z",
    ],
)
def test_dates_as_people_write_them(text):
    assert {reading[:10] for reading in day_of(text)} == {"2025-03-04"}


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        ("-400", '"£"#,##0.00;[Red]"£"#,##0.00', "-£400.00"),
        ("-1400", ACCOUNTING, "$(1,400.00)"),
        ("0", ACCOUNTING, "$-"),
        ("4.5", "£#,##0.00", "£4.50"),
        ("-1234.5", "#,##0.00\\ [$€-407]", "-1,234.50 €"),
        ("61200", '#,##0,"k"', "61k"),
        ("2500000", '[>=1000000]0.0,,"m";0', "2.5m"),
        ("0.125", "0.0%", "12.5%"),
        ("2.5", "0", "3"),
        ("0.5", "#.##", ".5"),
        ("42", "000-000", "000-042"),
        ("12345", "0.00E+00", "1.23E+04"),
        ("1.5", "# ?/?", "1.5"),
        ("1200", "General", "1200"),
    ],
)
def test_numbers_read_as_their_format_shows_them(value, code, text):
    assert shown_number(Decimal(value), code) == text


@pytest.mark.parametrize("code", ["0", "#,##0,", '#,##0,"k"', "0.00;[Red]0.00", "0.00_);(0.00)"])
def test_a_format_changes_no_value(tmp_path, code):
    rows = [["Item", "Amount"], ["a", (61200.5, 0)], ["b", (-400.25, 0)], ["c", (7000, 0)]]
    [figure] = outcome_of(table_of(tmp_path, xlsx(rows, [code]), "a.xlsx"), "sum Amount").figures
    assert (figure.value, figure.unit) == (Decimal("67800.25"), "")


def test_a_formula_that_was_never_computed_is_no_zero(tmp_path):
    rows = [["Item", "Cost", "Gross"], ["a", 5, "<c><f>B2*2</f><v>0</v></c>"], ["b", 8, 16]]
    rows.append(["All", "<c><f>SUM(B2:B3)</f><v>0</v></c>"])
    file = xlsx(rows, settings='<calcPr fullCalcOnLoad="1"/>')
    assert lines_of(tmp_path, "a.xlsx", file)[-1] == "Item: All; Cost: =SUM(B2:B3)"
    table = table_of(tmp_path, file, "a.xlsx")
    assert shown(table, "sum Cost") == ["13"]
    with pytest.raises(Refusal, match="Row 1 has no result under Gross"):
        shown(table, "sum Gross")


def test_escapes_errors_hidden_rows_and_a_stray_cell(tmp_path):
    rows = [["Item", "Cost", "Rate"], ["l1_x000D_l2", 5, '<c t="e"><v>#DIV/0!</v></c>'], ["b", 8, 2]]
    rows.append('<row r="4" hidden="1"><c r="B4"><v>9</v></c></row>')
    rows.append('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>')
    table = table_of(tmp_path, xlsx(rows), "a.xlsx")
    assert shown(table, "sum Cost by Item") == ["b: 8", "l1, l2: 5"]
    assert table.notes == ["Left out: what is hidden or struck out in the sheet's row 4."]
    with pytest.raises(Refusal, match="#DIV/0!"):
        shown(table, "mean Rate")


def test_opendocument_cells_have_their_true_values(tmp_path):
    def cell(text, settings=""):
        return f"<table:table-cell {settings}><text:p>{text}</text:p></table:table-cell>"

    rows = [
        cell("Day") + cell("Net") + cell("Time"),
        cell("1/2/31", 'office:date-value="2031-02-01"')
        + cell("8", 'office:value="-7.5"')
        + cell("02:30", 'office:time-value="PT26H30M00S"'),
        cell("1/3/31", 'office:date-value="2031-03-01"') + cell("1", 'office:value="1.25"'),
        cell("") + cell("9", 'table:formula="of:=SUM([.B2:.B3])" office:value="9"'),
    ]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    table = table_of(tmp_path, opendocument("spreadsheet", f"<table:table>{body}</table:table>"), "a.ods")
    assert shown(table, "sum Net by month of Day") == ["2031-02: -7.5", "2031-03: 1.25"]
    assert shown(table, "sum Time") == ["26.5 hours (26:30)"] and table.column("Net").texts[0] == "-8"
