import contextlib
import io
import random
import textwrap

import pytest

from knowledge_base.readers.documents import pdf
from knowledge_base.readers.documents.limits import Unreadable
from tests.knowledge_base.readers.drawn import (
    annotation,
    document,
    lattice,
    lines,
    read,
    read_lines,
    rectangle,
    row,
    rule,
    runs,
    sideways,
    text,
)

FERRY = (
    "The ferry leaves the north quay at six and calls at both islands before it turns for home, "
    "unless the wind is too strong for the narrow sound between them."
)
MARKET = (
    "The market moves to the old drill hall in winter and stays there until the clocks change, "
    "when the stalls go back to the square beside the town pump."
)


def test_raised_and_lowered_figures_stay_so():
    page = runs(
        50, 100, "It holds 2 x 10", ("-6", 7, 4), " g of H", ("2", 7, -2), "O per m", ("3", 7, 4), "."
    )
    page += runs(50, 140, "Due on the 3", ("rd", 7, 4), ", at 10", ("5", 10, 4), " Pa.")
    assert read_lines(page) == ["It holds 2 x 10⁻⁶ g of H₂O per m³.", "Due on the 3rd, at 10⁵ Pa."]


def test_an_exponent_in_two_fonts_is_one():
    page = runs(
        50, 100, "It is 10", ("-", 7, 4, "Symbol"), ("6", 7, 4), " or 2", ("n", 7, 4, "Bold"), ("+1", 7, 4)
    )
    assert read_lines(page) == ["It is 10⁻⁶ or 2^(n+1)"]


def test_symbols_are_what_they_show():
    [line] = read_lines(
        runs(50, 100, "Add 50 ", ("m", 10, 0, "Symbol"), "g ", ("\xb1", 10, 0, "Symbol"), " 2.")
    )
    assert line.replace("μ", "µ") == "Add 50 µg ± 2."


def test_a_note_follows_its_sentence_and_a_power_is_no_note():
    page = runs(50, 100, "The plot of 90 m", ("2", 7, 4), " cost 1,850", ("2", 7, 4), " in all. It was sold.")
    page += runs(50, 780, ("2", 6, 3), (" Before tax.", 8, 0))
    assert read_lines(page) == ["The plot of 90 m² cost 1,850 in all. [Note: Before tax.] It was sold."]


def test_a_note_with_two_marks_keeps_its_number():
    page = runs(50, 100, "Oats", ("1", 7, 4), " and barley", ("1", 7, 4), " are sown in the spring.")
    page += runs(50, 780, ("1", 6, 3), (" Organic.", 8, 0))
    assert read_lines(page) == ["Oats¹ and barley¹ are sown in the spring.", "¹ Organic."]


def test_struck_text_is_left_out_but_underlined_text_is_not():
    page = text(50, 100, "The fee is 4055 euros.") + rule(94.5, 97, 105.5, 97) + rule(50, 101.5, 90, 101.5)
    page += text(50, 140, "Grid line") + rule(20, 137, 500, 137) + text(50, 180, "Old rule. New rule.")
    marked = annotation(50, 172, 38, 10, "/Subtype/StrikeOut/QuadPoints[50 670 88 670 50 660 88 660]")
    assert read_lines(page, annotations=[marked]) == ["The fee is 55 euros.", "Grid line", "New rule."]


def test_text_that_nobody_sees_is_left_out():
    page = text(50, 100, "Seen.") + text(50, 130, "White.", before="1 g") + text(700, 160, "Off the page.")
    page += text(50, 190, "Invisible.", before="3 Tr")
    page += rectangle(40, 205, 200, 25, "f") + text(50, 220, "White on black.", before="1 g")
    assert read_lines(page) == ["Seen.", "White on black."]


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("mainte-", "nance", "maintenance"),
        ("QR-", "7720", "QR-7720"),
        ("Marsh-", "Okoro", "Marsh-Okoro"),
        ("12-", "month", "12-month"),
        ("self-", "service", "self-service"),
        ("re-", "cover", "re-cover"),
        ("pre-", "and post-war", "pre- and post-war"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(end, start, joined):
    page = lines(50, 100, f"We re-cover seats, and the office has asked about the {end}", f"{start} again.")
    assert read_lines(page) == [f"We re-cover seats, and the office has asked about the {joined} again."]


@pytest.mark.parametrize("is_drawn_by_row", [False, True])
def test_columns_are_read_one_after_the_other(is_drawn_by_row):
    left, right = textwrap.wrap(FERRY, 45), textwrap.wrap(MARKET, 45)
    by_row = "".join(
        row(100 + 12 * n, (50, 300), *pair) for n, pair in enumerate(zip(left, right, strict=True))
    )
    body = by_row if is_drawn_by_row else lines(50, 100, *left) + lines(300, 100, *right)
    title = "News from the harbour and the town, for everyone who lives here"
    assert read_lines(text(50, 60, title, 14) + body) == [title, FERRY, MARKET]


def test_columns_whose_lines_start_with_names():
    left = [
        "The Mayor opened the new slipway on",
        "Monday with Councillor Hale and",
        "Mrs Okoro of the Trust.",
    ]
    right = [
        "Tickets for the Ball go on sale in",
        "November at the Town Hall and cost",
        "12 pounds for each member.",
    ]
    page = "".join(
        row(100 + 14 * n, (50, 300), *pair) for n, pair in enumerate(zip(left, right, strict=True))
    )
    assert read_lines(page) == [" ".join(left), " ".join(right)]


def test_a_sentence_runs_through_three_columns():
    wrapped = textwrap.wrap(f"{FERRY[:-1]}, and t{MARKET[1:]}", 30)
    page = "".join(lines(40 + 180 * n, 100, *wrapped[4 * n : 4 * n + 4]) for n in range(3))
    assert read_lines(page) == [" ".join(wrapped)]


def test_running_text_is_kept_once_and_a_sentence_crosses_the_page_break():
    wrapped = textwrap.wrap(f"{FERRY} {MARKET}", 60)
    pages = [
        lines(50, 30, "Harbour Trust", "Notes for visitors", size=8)
        + lines(50, 100, *wrapped[2 * n : 2 * n + 2])
        + row(810, (50, 500), "Printed in the town", f"Page {n + 7} of 20", size=8)
        for n in range(3)
    ]
    assert [(section.page, section.text) for section in read(*pages).sections] == [
        (1, f"Harbour Trust\nNotes for visitors\n{FERRY}\nPrinted in the town"),
        (2, MARKET),
    ]


def test_a_number_that_counts_along_with_the_pages_is_not_a_page_number():
    pages = [
        text(50, 50, f"Invoice {n}") + text(50, 200, f"{7 * n} crates were sent.") for n in range(101, 106)
    ]
    assert [line for line in read_lines(*pages) if "Invoice" in line] == [
        f"Invoice {n}" for n in range(101, 106)
    ]


def test_headings_name_their_sections_on_every_page():
    first = text(50, 60, "Boat rules", 20) + text(50, 100, "1 Moorings", 14)
    first += text(50, 130, "1.1 Fees", font="Bold") + text(
        50, 150, "Fees are paid to the harbour office in May."
    )
    first += text(50, 180, "Total due: 40.00", font="Bold") + text(50, 200, "Late fees are doubled.")
    second = text(50, 100, "Nobody is exempt.") + text(50, 140, "2 Fuel", 14) + text(50, 160, "None is sold.")
    assert [(s.page, s.heading, s.text) for s in read(first, second).sections] == [
        (1, "", "Boat rules"),
        (
            1,
            "1 Moorings: 1.1 Fees",
            "Fees are paid to the harbour office in May.\nTotal due: 40.00\nLate fees are doubled.",
        ),
        (2, "1 Moorings: 1.1 Fees", "Nobody is exempt."),
        (2, "2 Fuel", "None is sold."),
    ]


def test_each_item_of_a_list_is_one_line_with_its_number():
    page = row(100, (50, 80), "1.", "The mooring is let for an initial term of no more than twelve")
    page += text(80, 112, "(12) months from the day on which it is first used.")
    page += row(124, (50, 80), "2.", "The owner must:") + row(136, (80, 110), "(a)", "insure the boat; and")
    page += row(148, (80, 110), "(b)", "keep it afloat.") + row(160, (50, 80), "•", "No fires")
    assert read_lines(page) == [
        "1. The mooring is let for an initial term of no more than twelve (12) months from the day on which "
        "it is first used.",
        "2. The owner must:",
        "(a) insure the boat; and",
        "(b) keep it afloat.",
        "• No fires",
    ]


def test_arabic_is_in_reading_order_with_its_ligatures_and_figures():
    # Drawn from the left, as it is seen.
    page = runs(400, 100, "2024 ", ("ced", 10, 0, "Arabic"), " ", ("cab", 10, 0, "Arabic"))
    assert read_lines(page) == ["سلام عام 2024"]


@pytest.mark.parametrize("rotate", [0, 90])
def test_a_page_on_its_side(rotate):
    page = (
        sideways(100, 700, "The first line.")
        + sideways(130, 700, "The second line.")
        + text(50, 800, "Stamp")
    )
    assert read_lines(page, rotate=rotate) == ["The first line.", "The second line.", "Stamp"]


@pytest.mark.parametrize("has_form", [True, False])
def test_a_filled_form(has_form):
    page = text(50, 100, "Name ______________________ Boat ____________") + text(50, 140, "Insured?")
    page += row(140, (136, 216), "Yes", "No") + text(50, 180, "Signed:")
    fields = [
        annotation(82, 88, 110, 16, "/Subtype/Widget/FT/Tx/T(a)/V(Edda Voss)"),
        annotation(230, 88, 70, 16, "/Subtype/Widget/FT/Tx/T(b)/V(Tern)"),
        annotation(120, 130, 12, 12, "/Subtype/Widget/FT/Btn/T(c)/V/Off/AS/Off"),
        annotation(200, 130, 12, 12, "/Subtype/Widget/FT/Btn/T(d)/V/On/AS/On"),
        annotation(100, 168, 90, 16, "/Subtype/FreeText/Contents(E. Voss)"),
        annotation(400, 300, 20, 20, "/Subtype/Text/Contents(Ask for proof.)"),
    ]
    assert read_lines(page, annotations=fields, has_form=has_form) == [
        "Name: Edda Voss; Boat: Tern",
        "Insured? ☐ Yes; ☒ No",
        "Signed: E. Voss",
        "[Comment: Ask for proof.]",
    ]


@pytest.mark.parametrize(("right", "down"), [(70, -13), (0, 4)], ids=["beside", "below"])
def test_a_field_belongs_to_its_label(right, down):
    filled = {(50, 100): ("Surname", "Voss"), (300, 100): ("Boat", "Tern")}
    filled |= {(50, 150): ("Town", "Wick"), (300, 150): ("Berth", "14")}
    page = "".join(text(x, y, label) for (x, y), (label, _) in filled.items())
    fields = [
        annotation(x + right, y + down, 120, 18, f"/Subtype/Widget/FT/Tx/T({label})/V({value})")
        for (x, y), (label, value) in filled.items()
    ]
    assert read_lines(page, annotations=fields) == ["Surname: Voss; Boat: Tern", "Town: Wick; Berth: 14"]


@pytest.mark.parametrize("tick", [rule(201, 132, 209, 140), text(201, 140, "4", font="Dingbats")])
def test_ticks_on_a_form_that_was_printed_to_pdf(tick):
    page = row(140, (50, 136, 216), "Insured?", "Yes", "No") + rectangle(120, 131, 10, 10)
    assert read_lines(page + rectangle(200, 131, 10, 10) + tick) == ["Insured? ☐ Yes; ☒ No"]


def test_no_word_is_lost_or_invented_wherever_it_stands():
    chance = random.Random(15)
    for _ in range(60):
        places = chance.sample([(x, y) for x in range(50, 500, 75) for y in range(150, 400, 13)], 60)
        words = [f"{chance.choice(['w', 'W', ''])}{7000 + n}" for n in range(len(places))]
        page = "".join(
            text(x + chance.choice([0, 0, 20]), y, word, font=chance.choice(["Plain", "Plain", "Bold"]))
            for (x, y), word in zip(places, words, strict=True)
        )
        xs, ys = chance.sample(range(45, 560, 75), 4), chance.sample(range(153, 400, 13), 5)
        page += chance.choice(["", lattice(sorted(xs), sorted(ys))])
        page += "".join(rule(x, min(ys), x, chance.choice(ys)) for x in chance.sample(range(45, 560, 75), 2))
        assert {word.strip(":;,") for word in read(page).text.split()} == set(words)


def test_a_damaged_file_is_read_or_refused():
    chance = random.Random(15)
    page = lines(50, 100, *textwrap.wrap(FERRY, 50)) + lattice((45, 145, 245), (200, 215, 230))
    whole = document(page + row(211, (50, 150), "Boat", "Feet") + row(226, (50, 150), "Tern", "21"))
    outcomes = set()
    for _ in range(150):
        data = bytearray(whole)
        for _ in range(chance.randint(1, 12)):
            data[chance.randrange(len(data))] = chance.choice(b"0123456789-. ()/\x00\xff")
        with contextlib.suppress(Unreadable):
            outcomes.add(pdf.read_file(io.BytesIO(data), most_scans=0).text)
    assert len(outcomes) > 20


@pytest.mark.parametrize(
    ("title", "first"),
    [("Invoice INV-{}", 4471), ("Annual statement for the year {}", 2020), ("Hours worked in week {}", 1)],
)
def test_a_title_that_counts_along_with_the_pages_is_no_page_number(title, first):
    pages = [
        text(50, 60, title.format(first + n))
        + text(50, 200, f"Amount: {n}.00")
        + text(280, 800, f"Page {n + 1}")
        for n in range(6)
    ]
    texts = [section.text for section in read(*pages).sections]
    assert texts == [f"{title.format(first + n)}\nAmount: {n}.00" for n in range(6)]


def test_a_head_that_comes_back_is_kept_again():
    names = ["Ann", "Ann", "Bo", "Bo", "Ann", "Ann"]
    pages = [
        text(50, 60, f"Payslip of {name}") + text(50, 200, f"Net: {n}.00") for n, name in enumerate(names)
    ]
    assert [section.page for section in read(*pages).sections if "Payslip" in section.text] == [1, 3, 5]


def test_text_that_was_painted_out_is_not_read():
    page = rectangle(40, 85, 300, 20, "0.9 g f") + text(50, 100, "The fee is 900 pounds.")
    page += rectangle(93, 90, 20, 13, "1 g f") + text(94, 100, "750")
    assert read_lines(page) == ["The fee is 750 pounds."]
