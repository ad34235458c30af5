"""Tables are found as a person sees them, and totals are told from rows."""

import pytest

from knowledge_base.readers.wikitext import Site, article_from_wikitext
from knowledge_base.tables.building import with_tables
from knowledge_base.tables.query import Refusal
from tests.knowledge_base.readers import drawn
from tests.knowledge_base.readers.office_samples import article_of, docx, lines_of, paragraph, xlsx
from tests.knowledge_base.tables.asking import amounts, outcome_of, shown, table_of


@pytest.mark.parametrize(
    ("text", "total", "asides"),
    [
        ("Item,Amount\nTea,31\nTotal Tyres,48\nJam,14", "93", []),
        ("Item,Amount\nTea,10\nJam,20\nOil,30\nEgg,40", "100", []),
        ("Item,Amount\nTea,31\nJam,48\nOil,14\nYhteensä,93", "93", [3]),
        ("Item,Amount\nTea,10\nJam,20\n,30", "30", [2]),
        ("Item,Count,Amount\nTea,4,10\nJam,3,20\nAll,7,30", "30", [2]),
        ("Item,Amount\nAll,93.78\nTea,31.53\nJam,48\nOil,14.25", "93.78", [0]),
        ("Item,Amount\nTea,10\nJam,20\nOil,30\nEgg,45\nAll,105", "105", [4]),
        ("Item,Day,Amount\nTea,Mon,31\nJam,Tue,48\nOil,Wed,15\nAll,,94\nUsual,,31.33", "94", [3, 4]),
        ("Who,Item,Amount\nAl,Tea,10\nAl,Jam,20\nAl all,,30\nBo,Oil,5\nBo all,,5\nAll,,35", "35", [2, 4, 5]),
        ("Item,Amount\nTea,12\nJam,25\nPart,37\nOil,5\nEgg,9\nPart,14\nAll,51", "51", [2, 5, 6]),
        ("Item,Qty,Amount\nTea,2,140\nJam,1,261\nNet,,401\nTax,,80.20\nDue,,481.20", "401", [2, 3, 4]),
        ("Day,Amount\n2031-01-05,10\n2031-01-06,20\nAll,30\n\nPrinted by the till", "30", [2, 3]),
        ("Item,Amount\nTea,10\nItem,Amount\nJam,25", "35", []),
        ("Item,Amount\nTea,10\nJam,25\n\nAll,35", "35", [2]),
        ("Item,Amount\nTea,10\nJam,25\n\nOil,tbc\nEgg,3", "38", [2]),
        ("Item,Qty,Amount\nTea,n/a,tbc\nJam,2,25\nEgg,1,3", "28", [0]),
        ("Item,Amount\nLoan,100\nRepaid,-100\nTea,50.25\nJam,50.25", "100.5", []),
        ("Item,Note,Amount\nRent,May,650\nRent,,650\nGas,June,12", "1312", []),
    ],
)
def test_a_total_is_told_by_its_arithmetic(tmp_path, text, total, asides):
    table = table_of(tmp_path, text)
    assert shown(table, "sum Amount") == [total]
    assert list(outcome_of(table, "sum Amount").left_out) == asides


@pytest.mark.parametrize(
    "text",
    [
        "Item,Amount\nTea,10\nJam,20\nOil,30",
        "Item,Day,Amount\nTea,Mon,31\nJam,Tue,48\nEgg,Wed,7\nOil,,79",
        "Item,Amount\nTea,140\nJam,261\nNet,401\nOil,80.20\nDue,481.20",
        "Item,Amount\nTea,100\nJam,50\nOil,150\nEgg,30\nHam,45",
    ],
    ids=["by chance", "out of date", "below a total", "a lone subtotal"],
)
def test_a_row_that_may_be_a_total_is_refused_until_the_query_leaves_it_out(tmp_path, text):
    table = table_of(tmp_path, text)
    with pytest.raises(Refusal, match="add: where Item != Oil"):
        shown(table, "sum Amount")
    assert shown(table, "sum Amount where Item != Oil")


def test_a_formula_tells_a_total_from_a_running_balance(tmp_path):
    def formula(text, value):
        return f"<c><f>{text}</f><v>{value}</v></c>"

    rows = [["Item", "Amount", "Balance"], ["a", 10, 10], ["b", 20, formula("C2+B3", 30)]]
    rows += [["c", formula("Old!B2+Old!B3", 7), formula("C3+B4", 37)], ["d", formula("B2-B3", -10)]]
    assert shown(table_of(tmp_path, xlsx(rows), "a.xlsx"), "sum Amount") == ["37"]


def test_a_merged_amount_counts_once_and_is_not_shared_out(tmp_path):
    rows = [["Item", "Carriage"], ["Flour", 18], ["Salt"], ["Cream", 12]]
    table = table_of(
        tmp_path, xlsx(rows, after='<mergeCells><mergeCell ref="B2:B3"/></mergeCells>'), "a.xlsx"
    )
    assert shown(table, "sum Carriage") == ["30"]
    with pytest.raises(Refusal, match="Rows 1 to 2 share one Carriage"):
        shown(table, "sum Carriage by Item")


def test_a_name_written_once_holds_for_its_group(tmp_path):
    text = "Kind,Item,Cost\nCar,Fuel,140\n,Tax,55\nHome,Rates,160\n,Water,35"
    assert shown(table_of(tmp_path, text), "sum Cost by Kind") == ["Car: 195", "Home: 195"]
    assert lines_of(tmp_path, "a.csv", text)[1] == "Kind: Car; Item: Tax; Cost: 55"
    with pytest.raises(Refusal, match="Row 2 is blank under Kind"):
        shown(table_of(tmp_path, "Kind,Cost\nCar,140\n,55\nHome,160\nCat,3"), "sum Cost where Kind = Car")


def test_blanks_in_a_later_column_may_be_a_group_or_missing(tmp_path):
    table = table_of(tmp_path, "No,Kind,Item,Cost\n1,Car,Fuel,10\n2,,Tax,25\n3,Home,Gas,12\n4,,Rent,5")
    assert shown(table, "sum Cost") == ["52"]
    with pytest.raises(Refusal, match="Row 2 is blank under Kind"):
        shown(table, "sum Cost by Kind")


def test_subheadings_become_a_column_and_sparse_rows_stay_rows(tmp_path):
    table = table_of(tmp_path, "Item,Cost\nCar,\nFuel,140\nTax,55\nHome,\nRates,160")
    assert shown(table, "sum Cost by Section") == ["Car: 195", "Home: 160"]
    assert shown(table_of(tmp_path, "Name,Phone,Paid\nAl,12,yes\nBo,,\nCy,45,no\nDi,,"), "count") == ["4"]


def test_a_row_of_units_is_not_counted(tmp_path):
    assert shown(table_of(tmp_path, "Day,Item,Cost\n,,$\nMon,Tea,4\nTue,Jam,7"), "count") == ["2"]


def test_stacked_tables_keep_their_captions(tmp_path):
    text = "In\nItem,Sum\nGate,82\nTeas,26\n\nOut\n\nItem,Sum\nTent,40\nBand,25"
    tables = article_of(tmp_path, "a.csv", text).tables
    assert [(table.caption, *shown(table, "sum Sum")) for table in tables] == [("In", "108"), ("Out", "65")]
    assert "2 tables with these columns" in tables[0].notes[0]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("In,Sum,,Out,Cost\nGate,82,,Tent,40", ["In: Gate; Sum: 82", "Out: Tent; Cost: 40"]),
        ("In,Sum,,All:,90\nGate,82\nTeas,8", ["In: Gate; Sum: 82", "In: Teas; Sum: 8", "All: 90"]),
        ("Wood,Price,Price\n,trade,retail\nOak,31,44", ["Wood: Oak; Price trade: 31; Price retail: 44"]),
        (
            "Shop,Sales,,Staff\n,Food,Drink,All\nPier,1,8,4",
            ["Shop: Pier; Sales Food: 1; Sales Drink: 8; Staff All: 4"],
        ),
        (",Half year,\n,2023,2022\nSales,51,47", ["Sales; Half year 2023: 51; Half year 2022: 47"]),
        (",H1 2023,\n,Actual,2022\nSales,51,47", ["Sales; H1 2023 Actual: 51; 2022: 47"]),
        ("Seen,May,By\nSeed,Bags,Live\nWoad,9,2", ["Seen; May; By", "Seed: Woad; Bags: 9; Live: 2"]),
        (
            "Owner,Al Reed\nOpening,31\n\nDay,Item,Sum\nMon,Tea,4",
            ["Owner: Al Reed", "Opening: 31", "Day: Mon; Item: Tea; Sum: 4"],
        ),
        ("To,,No,K-2207\nAl,,Due,2031-05-18", ["To: Al", "No: K-2207", "Due: 2031-05-18"]),
        ('Item\tSum\n"Heroes LP\t50\nPipe 3"\t30', ['Item: "Heroes LP; Sum: 50', 'Item: Pipe 3"; Sum: 30']),
    ],
)
def test_headers_notes_and_neighbours(tmp_path, text, lines):
    assert lines_of(tmp_path, "a.csv", text) == lines


def test_signs_in_cells_of_their_own_join_their_figures(tmp_path):
    page = "<table><tr><th>Item<th colspan=3>Net<tr><td>Tea<td>$<td>(12<td>)<tr><td>Jam<td><td>40<td></table>"
    assert lines_of(tmp_path, "a.html", page) == ["Item: Tea; Net: $(12)", "Item: Jam; Net: 40"]
    assert shown(table_of(tmp_path, page, "a.html"), "sum Net") == ["28 $"]


def test_a_comma_that_splits_a_figure_is_refused(tmp_path):
    with pytest.raises(Refusal, match="Row 2 has more cells than the header"):
        shown(table_of(tmp_path, amounts("5", "1,200", "7", separator=",")), "sum Amount")


def test_tables_in_other_documents_are_data_too(tmp_path):
    rows = [("Boat", "Fee"), ("Gull", "£1,200"), ("Tern", "£45")]
    cells = "".join(
        f"<w:tr>{''.join(f'<w:tc>{paragraph(text)}</w:tc>' for text in row)}</w:tr>" for row in rows
    )
    bars = ["|".join(["", *row, ""]) for row in rows]
    files = {
        "a.docx": docx(paragraph("Dues.") + f"<w:tbl>{cells}</w:tbl>"),
        "a.md": "\n".join(["Dues.", "", "## Boats", bars[0], "|-|-|", *bars[1:]]),
        "a.org": "\n".join([bars[0], "|-+-|", *bars[1:]]),
        "a.html": "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows),
    }
    articles = [article_of(tmp_path, name, content) for name, content in files.items()]
    wikitext = "Dues.\n{|\n! Boat !! Fee\n|-\n| Gull || &pound;1,200\n|-\n| Tern || £45\n|}"
    for article in [*articles, with_tables(article_from_wikitext("Dues", wikitext, Site()))]:
        [table] = article.tables
        lines = [line for section in article.sections for line in section.text.splitlines()]
        assert shown(table, "sum Fee") == ["1245 £"] and lines[table.lines[1]] == "Boat: Tern; Fee: £45"


XS = (50, 130, 300, 380, 460)
HEADER = ("Date", "Details", "Out", "In", "Balance")


def statement(*lines, y=60):
    return "".join(drawn.row(y + 14 * at, XS, *cells) for at, cells in enumerate(lines))


@pytest.mark.parametrize("repeats_header", [False, True])
def test_a_statement_with_entries_of_two_lines_over_two_pages(repeats_header):
    first = statement(
        HEADER,
        *(
            ("03 Mar 31", "Card"),
            ("", "Garage", "62.40"),
            ("", "Debit"),
            ("", "Water", "31.00", "", "906.60"),
        ),
        *(("07 Mar 31", "Credit"), ("", "Wages", "", "840.00", "1,746.60")),
        ("", "Carried forward", "93.40", "840.00", "1,746.60"),
    )
    second = statement(
        *[HEADER] * repeats_header,
        *(("12 Mar 31", "Card"), ("", "Books", "18.99", "", "1,727.61")),
        *(("14 Mar 31", "Order"), ("", "Club", "12.50", "", "1,715.11")),
    )
    [table] = with_tables(drawn.read(first, second)).tables
    assert shown(table, "sum Out") == ["124.89"]
    assert shown(table, "sum Out where Date = 2031-03-03 and Details has water") == ["31"]


def test_a_balance_sheet_with_headings_of_two_lines_and_signs_apart():
    page = drawn.text(310, 80, "January 29,", font="Bold") + drawn.text(410, 80, "January 30,", font="Bold")
    page += drawn.text(325, 92, "2023", font="Bold") + drawn.text(425, 92, "2022", font="Bold")
    rows = [
        ("Cash", "$", "13,296", "$", "21,208"),
        ("Stock", "", "3,827", "", "4,650"),
        ("All", "", "17,123", "", "25,858"),
    ]
    page += "".join(drawn.row(122 + 14 * at, (50, 290, 335, 390, 435), *row) for at, row in enumerate(rows))
    page += drawn.text(50, 108, "Assets:")
    [table] = with_tables(drawn.read(page)).tables
    assert shown(table, "sum January 29, 2023") == ["17123 $"]


def test_the_head_and_foot_of_a_printed_invoice():
    head = [("Bill to", "", "", "Number", "J-3318"), ("Tea Rooms", "", "", "Due", "3 June 2031")]
    items = [("Item", "", "Qty", "Price", "Amount"), ("Shelf", "", "4", "35.00", "140.00")]
    items += [
        ("Door", "", "1", "261.00", "261.00"),
        ("", "", "", "Net", "401.00"),
        ("", "", "", "VAT 20%", "80.20"),
    ]
    article = with_tables(drawn.read(statement(*head) + statement(*items, y=160)))
    assert {"Number: J-3318", "Due: 3 June 2031", "VAT 20%: 80.20"} <= set(article.text.splitlines())
    assert [shown(table, "sum Amount") for table in article.tables] == [["401"]]
