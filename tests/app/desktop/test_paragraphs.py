import pytest

from app.desktop.children.paragraphs import paragraphs_of, quoted_lines
from knowledge_base.articles import Article, Section
from tests.knowledge_base.readers.office_samples import article_of

LEDGER = """# Club
Ledger

## Spring
| Item | Paid out | Paid in |
|-|-|-|
| Oars | | 5 |
| Rope; Note: tar | 7 | 2 |
| Gift | | |

That is all."""


def rows(table):
    texts = [cell.text for cell in table.cells]
    return [texts[at : at + table.columns] for at in range(0, len(texts), table.columns)]


def test_a_table_shows_its_stored_cells_with_the_quote_marked(tmp_path):
    article, quote = article_of(tmp_path, "a.md", LEDGER), "tar; Paid out: 7"
    title, heading, table, end = paragraphs_of(article, article.tables, article.sections[1], quote)
    assert (title.text, heading.text, end.text) == ("Ledger", "Spring", "That is all.")
    assert rows(table) == [
        ["Item", "Paid out", "Paid in"],
        ["Oars", "", "5"],
        ["Rope; Note: tar", "7", "2"],
        ["Gift", "", ""],
    ]
    assert [cell.text[slice(*cell.mark)] for cell in table.cells if cell.mark[1]] == ["tar", "7"]
    assert quoted_lines(article, article.sections[1], quote) == [article.tables[0].lines[1]]


@pytest.mark.parametrize("text", ["Item: Oars; Paid: 5\nItem: Rope; Paid: 7", "a; 1\nb; 2\nc; 3"])
def test_text_without_cells_stays_text(text):
    assert [one.text for one in paragraphs_of(Article("T", (Section(text),)), ())] == text.splitlines()


def test_a_long_table_comes_in_pieces_under_its_headings(tmp_path):
    article = article_of(tmp_path, "a.csv", "\n".join(["N,Twice", *(f"{n},{2 * n}" for n in range(400))]))
    pieces = list(map(rows, paragraphs_of(article, article.tables)))
    assert len(pieces) > 1 and all(piece[0] == ["N", "Twice"] for piece in pieces)
    assert [row[0] for piece in pieces for row in piece[1:]] == list(map(str, range(400)))
