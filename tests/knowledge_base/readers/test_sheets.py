import csv
import io
import random

import pytest

from knowledge_base.readers.documents import limits
from knowledge_base.readers.documents.office.date_formats import shown_date
from tests.knowledge_base.readers.office_samples import (
    article_of,
    items_of,
    lines_of,
    opendocument,
    pptx,
    shape,
    xls,
    xlsx,
)

ROWS = [["Boat", "In", "Out"], ["Gull", "", "40"], ["Tern, Old", "1,5", ""]]
LINES = ["Boat: Gull; Out: 40", "Boat: Tern, Old; In: 1,5"]


def separated(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    ("above", "shown"),
    [
        ([], []),
        ([["Dues, spring"]], ["Dues, spring"]),
        ([["Dues", "", ""], ["", "", ""], ["Account:", "12", ""], []], ["Dues", "Account: 12"]),
    ],
)
def test_a_table_gives_the_same_rows_however_it_is_saved(tmp_path, separator, above, shown):
    assert (
        lines_of(tmp_path, "a.csv", separated(above + ROWS, separator).encode("utf-8-sig")) == shown + LINES
    )


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('sep=:\nBoat:Code\nGull:="007"', ["Boat: Gull; Code: 007"]),
        ("Boat,Feet\n\nGull,20\n\nTern,21", ["Boat: Gull; Feet: 20", "Boat: Tern; Feet: 21"]),
        ("Gull,20,Esk\nTern,21,Ayr", ["Gull; 20; Esk", "Tern; 21; Ayr"]),
        ("Boat,2025,2026\nGull,2010,7", ["Boat: Gull; 2025: 2010; 2026: 7"]),
        (",Dues\nGull,20\nTern,21", ["Gull; Dues: 20", "Tern; Dues: 21"]),
        ("Owner,Ann\nPort,Esk\nBerth,4", ["Owner: Ann", "Port: Esk", "Berth: 4"]),
        ("Boat,Feet\nGull,20\n\nHand,Age\nAnn,31", ["Boat: Gull; Feet: 20", "Hand: Ann; Age: 31"]),
        ("Boat,Feet,,Boat,Age\nGull,20,,Tern,31", ["Boat: Gull; Feet: 20", "Boat: Tern; Age: 31"]),
        (
            "Boat,May,,June,\n,In,Out,In,Out\nGull,1,2,3,4",
            ["Boat: Gull; May In: 1; May Out: 2; June In: 3; June Out: 4"],
        ),
        ("Boat,,Feet,Age\nGull,,20,31", ["Boat: Gull; Feet: 20; Age: 31"]),
        ('Boat,Log,Feet\nGull,"Calm\nWind",20', ["Boat: Gull; Log: Calm, Wind; Feet: 20"]),
    ],
)
def test_headings_are_found_and_never_invented(tmp_path, text, lines):
    assert lines_of(tmp_path, "a.csv", text) == lines


def test_every_value_stays_under_its_own_heading(tmp_path):
    chance = random.Random(7)
    for _ in range(100):
        names = [f"Head {letter}" for letter in "abcdef"[: chance.randint(3, 6)]]
        rows = [
            [f"Boat {chance.choice('xyz')}"] + [chance.choice(["", "7", "1,200", "-3.5"]) for _ in names[1:]]
            for _ in range(chance.randint(1, 8))
        ]
        spaced = [line for row in rows for line in [[]] * (chance.random() < 0.2) + [row]]
        text = separated([names, *spaced], chance.choice(",;\t"))
        assert lines_of(tmp_path, "a.csv", text) == [
            "; ".join(f"{name}: {value}" for name, value in zip(names, row, strict=True) if value)
            for row in rows
        ], text


@pytest.mark.parametrize(
    ("serial", "code", "shown"),
    [
        (46000, "dd/mm/yyyy", "09/12/2025"),
        (46000, '[$-409]dddd\\, mmmm d", "yy;@', "Tuesday, December 9, 25"),
        (46000.7604166, "d mmm h:mm AM/PM", "9 Dec 6:15 PM"),
        (1.5, "[h]:mm", "36:00"),
        (61.25 / 86400, "mm:ss.00", "01:01.25"),
    ],
)
def test_dates_read_as_their_format_shows_them(serial, code, shown):
    assert shown_date(serial, code, False) == shown


def test_a_workbook_reads_as_the_sheet_shows_it(tmp_path):
    raised = '<r><rPr><vertAlign val="superscript"/></rPr><t>4</t></r>'
    rich = f'<c t="inlineStr"><is><r><t>10</t></r>{raised}</is></c>'
    rows = [
        ["Boat", "Due", "Fee", "Share"],
        ["Gull", (46000, 0), (1234.5, 1), (0.125, 2)],
        '<row r="3" hidden="1"><c><v>1</v></c></row>',
        ["Tern", '<c s="1"><v>30</v></c>', rich, "<c><f>D2*2</f><v/></c>"],
    ]
    comment = '<comment ref="C2"><text><t>Late.</t></text></comment>'
    assert lines_of(
        tmp_path, "a.xlsx", xlsx(rows, ["d mmm yyyy", '"£"#,##0.00', "0.0%"], comments=comment)
    ) == [
        "Boats",
        "Boat: Gull; Due: 9 Dec 2025; Fee: £1,234.50; Share: 12.5% [Comment on C2: Late.]",
        "Boat: Tern; Fee: 10⁴; Share: =D2*2",
    ]


def test_merged_headings_filtered_rows_and_the_1904_calendar(tmp_path):
    rows = [
        ["Boat", "Hire", ""],
        ["", "From", "Days"],
        ["Gull", (1, 0), 3],
        '<row r="4" hidden="1"><c r="C4"><v>9</v></c></row>',
    ]
    after = "<autoFilter><filterColumn/></autoFilter>"
    after += '<mergeCells><mergeCell ref="A1:A2"/><mergeCell ref="B1:C1"/></mergeCells>'
    file = xlsx(rows, ["yyyy-mm-dd"], after, settings='<workbookPr date1904="1"/>')
    assert lines_of(tmp_path, "a.xlsx", file)[1:] == [
        "Boat: Gull; Hire From: 1904-01-02; Hire Days: 3",
        "Hire Days: 9",
    ]


def test_excel_97(tmp_path):
    file = xls([["Boat", "Due"], ["Gull & Co", 46000]], "d mmm yyyy")
    assert lines_of(tmp_path, "a.xls", file) == ["Boats", "Boat: Gull & Co; Due: 9 Dec 2025"]


@pytest.mark.parametrize(
    "content", [separated(ROWS, "\t"), "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in ROWS)]
)
def test_an_export_that_only_calls_itself_xls(tmp_path, content):
    assert lines_of(tmp_path, "a.xls", content) == LINES


def test_opendocument_spreadsheet(tmp_path):
    def row(cells, settings=""):
        content = "".join(
            f"<table:table-cell><text:p>{text}</text:p></table:table-cell>" for text in ["Unseen", *cells]
        )
        return f"<table:table-row {settings}>{content}</table:table-row>"

    hidden = 'table:visibility="collapse"'
    rows = "".join(map(row, ROWS)) + row(["Skua", 1, 2], hidden)
    body = f'<table:table table:name="Dues"><table:table-column {hidden}/>{rows}</table:table>'
    assert lines_of(tmp_path, "a.ods", opendocument("spreadsheet", body)) == ["Dues", *LINES]


def test_too_many_cells_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 5)
    monkeypatch.setattr(limits, "MAX_FIELDS", 5)
    for name, content in {"a.csv": separated(ROWS), "a.xlsx": xlsx(ROWS), "a.xls": xls(ROWS, "d")}.items():
        assert items_of(tmp_path, name, content)[0].reason.startswith("its tables have more than 5 cells")


def test_each_slide_is_a_section_with_its_title_and_number(tmp_path):
    power = '<a:r><a:t>10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>4</a:t></a:r>'
    file = pptx(shape(power) + shape("Plan", "title"), shape("Unseen"), shape("No title"), hidden=2)
    sections = article_of(tmp_path, "a.pptx", file).sections
    assert [(s.page, s.heading, s.text) for s in sections] == [(1, "Plan", "10⁴"), (3, "", "No title")]


def test_opendocument_slides(tmp_path):
    def frame(text, kind):
        box = f"<draw:text-box><text:p>{text}</text:p></draw:text-box>"
        return f'<draw:frame presentation:class="{kind}">{box}</draw:frame>'

    body = f"<draw:page>{frame('Sail', 'outline')}{frame('Plan', 'title')}</draw:page>"
    body += f"<draw:page>{frame('No title', 'outline')}</draw:page>"
    sections = article_of(tmp_path, "a.odp", opendocument("presentation", body)).sections
    assert [(s.page, s.heading, s.text) for s in sections] == [(1, "Plan", "Sail"), (2, "", "No title")]
