import pytest

from tests.knowledge_base.readers.drawn import lattice, lines, read_lines, row, rule, sideways, text

XS = (50, 150, 300, 400)
WALLS = (45, 145, 295, 395, 495)
HEADER = ("Date", "Item", "In", "Out")
LEDGER = [("3 May", "Rope", "", "18.00"), ("9 May", "Raffle", "75.00", ""), ("12 May", "Paint", "", "31.50")]
LINES = [
    "Date: 3 May; Item: Rope; Out: 18.00",
    "Date: 9 May; Item: Raffle; In: 75.00",
    "Date: 12 May; Item: Paint; Out: 31.50",
]


def rows(y, table, step=16):
    return "".join(row(y + step * number, XS, *cells) for number, cells in enumerate(table))


@pytest.mark.parametrize(
    "rules",
    [
        "",
        lattice(WALLS, (88, 104, 120, 136, 152)),
        lattice(WALLS, (88, 104, 152)),
        "".join(rule(45, y, 495, y) for y in (88, 104, 152)),
        "".join(rule(45, y, 495, y) for y in (88, 104, 120, 136, 152)),
    ],
    ids=["none", "all", "only down the body", "around the header", "only across"],
)
@pytest.mark.parametrize("is_drawn_by_column", [False, True])
def test_a_blank_cell_moves_nothing(rules, is_drawn_by_column):
    columns = zip(XS, zip(HEADER, *LEDGER, strict=True), strict=True)
    by_column = "".join(lines(x, 100, *cells, step=16) for x, cells in columns)
    assert read_lines(rules + (by_column if is_drawn_by_column else rows(100, [HEADER, *LEDGER]))) == LINES


@pytest.mark.parametrize(
    "rules",
    [
        "",
        lattice((45, 145, 295, 495), (88, 105, 135, 177)),
        "".join(rule(45, y, 495, y) for y in (105, 135, 177)),
    ],
    ids=["none", "all", "only across"],
)
def test_wrapped_cells_stay_in_their_row(rules):
    page = row(100, XS, "Light", "Meaning", "What to do")
    page += text(50, 118, "Red") + lines(150, 118, "The tank is empty or its", "float has stuck")
    page += lines(300, 118, "Fill the tank and tap the", "side of it twice")
    page += text(50, 148, "Amber") + lines(150, 148, "The filter has been in use", "for more than", "90 days")
    page += text(300, 148, "Change the filter")
    assert read_lines(page + rules) == [
        "Light: Red; Meaning: The tank is empty or its float has stuck; "
        "What to do: Fill the tank and tap the side of it twice",
        "Light: Amber; Meaning: The filter has been in use for more than 90 days; "
        "What to do: Change the filter",
    ]


def test_two_wrapped_columns_are_not_two_texts():
    faults = [
        ("The engine will not start when the", "night has been cold"),
        ("There is no light in the cabin or on", "the deck"),
    ]
    cures = [
        ("Warm the plugs for a minute and try", "it again"),
        ("Change the fuse that is behind the", "chart table"),
    ]
    page = row(100, (50, 250), "Fault", "Cure")
    for y, fault, cure in zip((118, 148), faults, cures, strict=True):
        page += lines(50, y, *fault) + lines(250, y, *cure)
    assert read_lines(page) == [
        f"Fault: {' '.join(fault)}; Cure: {' '.join(cure)}" for fault, cure in zip(faults, cures, strict=True)
    ]


def test_a_sum_at_the_foot_of_a_wrapped_row():
    page = rows(100, [HEADER, LEDGER[1], ("9 May", "DIRECT DEBIT")]) + row(
        144, XS, "", "WATER CO", "", "30.00"
    )
    assert read_lines(page + rows(160, LEDGER[2:])) == [
        LINES[1],
        "Date: 9 May; Item: DIRECT DEBIT WATER CO; Out: 30.00",
        LINES[2],
    ]


def test_merged_cells_stand_for_all_that_they_cover():
    page = lattice((45, 145, 295, 495), (88, 120, 152)) + rule(395, 104, 395, 152)
    page += rule(295, 104, 495, 104) + rule(145, 136, 495, 136)
    page += row(108, XS, "Port", "Boat") + text(380, 100, "Catch") + row(116, XS, "", "", "Cod", "Ling")
    page += text(50, 140, "Wick") + rows(132, [("", "Tern", "12", "3"), ("", "Skua", "", "8")])
    assert read_lines(page) == [
        "Port: Wick; Boat: Tern; Catch Cod: 12; Catch Ling: 3",
        "Port: Wick; Boat: Skua; Catch Ling: 8",
    ]


def test_figures_on_the_right_belong_to_a_heading_on_the_left():
    table = [("Rope", "12", "18.00"), ("Paint", "40", "31.50")]
    page = row(100, (50, 200, 320), "Item", "Qty", "Price")
    page += "".join(row(116 + 16 * n, (50, 260, 380), *cells) for n, cells in enumerate(table))
    assert read_lines(page) == ["Item: Rope; Qty: 12; Price: 18.00", "Item: Paint; Qty: 40; Price: 31.50"]


@pytest.mark.parametrize("is_ruled", [False, True])
@pytest.mark.parametrize("repeats_header", [False, True])
def test_a_table_keeps_its_header_over_page_breaks(is_ruled, repeats_header):
    pages = []
    for number in range(4):
        table = [HEADER, *LEDGER] if repeats_header or not number else LEDGER
        rules = lattice(WALLS, range(48, 49 + 16 * len(table), 16)) if is_ruled else ""
        pages.append(rules + rows(60, table))
    assert read_lines(*pages) == LINES * 4


def test_a_subheading_does_not_end_a_table():
    page = row(100, XS, "", "", "2024", "2025", font="Bold") + row(116, XS, "Sales", "", "410", "455")
    page += row(132, XS, "Grants", "", "20", "25") + text(50, 156, "Costs", font="Bold")
    page += row(172, XS, "Wages", "", "300", "320") + row(188, XS, "Fuel", "", "41", "39")
    assert read_lines(page) == [
        "Sales; 2024: 410; 2025: 455",
        "Grants; 2024: 20; 2025: 25",
        "Costs",
        "Wages; 2024: 300; 2025: 320",
        "Fuel; 2024: 41; 2025: 39",
    ]


def test_headings_on_their_side():
    page = lattice((45, 145, 170, 195), (50, 104, 120, 136)) + text(50, 100, "Task", font="Bold")
    page += sideways(160, 100, "Skipper") + sideways(185, 100, "Mate")
    page += row(116, (50, 153, 178), "Steer", "X", "X") + row(132, (50, 153, 178), "Cook", "", "X")
    assert read_lines(page) == ["Task: Steer; Skipper: X; Mate: X", "Task: Cook; Mate: X"]


def test_figures_that_one_command_spreads_over_cells_are_not_fused():
    page = row(100, (50, 150, 190), "Boat", "Cod", "Ling") + text(50, 116, "Tern")
    assert read_lines(page + text(150, 116, "47", before="35 Tc")) == ["Boat: Tern; Cod: 4; Ling: 7"]


def test_labels_and_values_have_no_header():
    table = [("Owner:", "Edda Voss", "Berth:", "14"), ("Boat:", "Tern", "Length:", "21 ft")]
    assert read_lines(rows(100, table)) == ["Owner: Edda Voss; Berth: 14", "Boat: Tern; Length: 21 ft"]


def test_an_invoice():
    page = lines(50, 100, "Voss Marine", "2 Quay Road", "Wick", "KW1 5EP")
    page += lines(400, 100, "Invoice: 5120", "Due: 4 June")
    page += row(180, XS, "Item", "Description", "Qty", "Amount", font="Bold")
    page += rows(196, [("R-12", "Rope", "2", "36.00"), ("P-40", "Paint", "1", "31.50")])
    page += row(240, XS, "", "", "Total", "67.50", font="Bold") + text(50, 280, "Thank you for your order.")
    assert read_lines(page) == [
        *("Voss Marine", "2 Quay Road", "Wick", "KW1 5EP", "Invoice: 5120", "Due: 4 June"),
        "Item: R-12; Description: Rope; Qty: 2; Amount: 36.00",
        "Item: P-40; Description: Paint; Qty: 1; Amount: 31.50",
        "Total: 67.50",
        "Thank you for your order.",
    ]
