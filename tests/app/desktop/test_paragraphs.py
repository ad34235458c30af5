import random

import pytest

from app.desktop.children.paragraphs import paragraphs_of
from knowledge_base.articles import Article, Section


def lay_out(text, quote=""):
    section = Section(text)
    return list(paragraphs_of(Article("T", (section,)), section if quote else None, quote))


def rows(table):
    texts = [cell.text for cell in table.cells]
    return [texts[at : at + table.columns] for at in range(0, len(texts), table.columns)]


def test_rows_become_a_table_with_their_blank_cells_and_the_quote_marked():
    text = (
        "Ledger\nItem: Oars; Paid in: 5\nItem: Rope; tar; Paid out: 7; Paid in: 2\nItem: Gift\nThat is all."
    )
    title, table, end = lay_out(text, "tar; Paid out: 7")
    assert (title.text, end.text) == ("Ledger", "That is all.")
    assert rows(table) == [
        ["Item", "Paid out", "Paid in"],
        ["Oars", "", "5"],
        ["Rope; tar", "7", "2"],
        ["Gift", "", ""],
    ]
    assert [cell.text[slice(*cell.mark)] for cell in table.cells if cell.mark[1]] == ["tar", "7"]


def test_a_first_column_or_a_whole_table_may_lack_headings():
    assert rows(*lay_out("Oslo; Jan: 1\nRome; Jan: 9")) == [["", "Jan"], ["Oslo", "1"], ["Rome", "9"]]
    assert rows(*lay_out("a; 1\nb; 2\nc; 3")) == [["a", "1"], ["b", "2"], ["c", "3"]]


@pytest.mark.parametrize(
    "text",
    [
        "From: Ann\nTo: Bo\nSubject: Re: oars",
        "From: ann@harbour.example; To: bo@harbour.example; Date: 2031-04-18",
        "Note: it rained; we stayed in.\nNote: it cleared; we left.",
        "It rained; we stayed.\nIt cleared; we left.\nIt froze; we slid.",
        "He had one rule: row; she had another: steer.",
    ],
)
def test_prose_stays_prose(text):
    assert [paragraph.text for paragraph in lay_out(text)] == text.splitlines()


def test_a_long_table_comes_in_pieces_under_its_headings():
    pieces = [rows(table) for table in lay_out("\n".join(f"N: {n}; Twice: {2 * n}" for n in range(400)))]
    assert len(pieces) > 1 and all(piece[0] == ["N", "Twice"] for piece in pieces)
    assert [row[0] for piece in pieces for row in piece[1:]] == list(map(str, range(400)))


def test_no_word_is_lost_whatever_the_text():
    chance = random.Random(1)
    for _ in range(300):
        parts = [chance.choice(["; ", "; ", ": ", "A: ", "B: ", "\n", f" w{n} "]) for n in range(40)]
        shown = " ".join(piece.text for paragraph in lay_out("".join(parts)) for piece in paragraph.pieces)
        assert all(part.strip() in shown for part in parts if "w" in part)
