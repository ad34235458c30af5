from dataclasses import replace

import docx
import pypdfium2
from selectolax.lexbor import LexborHTMLParser

from app.agent.runs import Citation, Request, Result, Run, Statement
from app.export import export, save_export
from app.research.review.draft import UserDraft, review_request

LINES = [
    "Fees",
    "Dear <b>Ida</b>,",
    "The fee is £40 [1]. It is due in #May. The hall is *blue*.",
    "- The fee is £40 [1].",
]
STATEMENTS = (
    Statement("Fees", (), "no claim"),
    Statement("Dear <b>Ida</b>,", (), "no claim"),
    Statement("The fee is £40 [1].", (1,), "supported"),
    Statement("It is due in #May.", (2,), "contradicted"),
    Statement("The hall is *blue*."),
    Statement("The fee is £40 [1].", (1,), "supported"),
)
CITATIONS = (
    Citation("Rules", "Members pay £40.", "club"),
    Citation("Minutes", "Fees fall due in June.", "club"),
)
RUN = Run(
    review_request(UserDraft("letter.docx", "\n".join(LINES), (0,)), Request("")),
    result=Result("answered", citations=CITATIONS, statements=STATEMENTS),
)
SUMMARY = "4 claims: 2 supported, 1 contradicted, 1 not in the libraries"


def test_word_has_the_text_unchanged_and_a_comment_on_each_claim(tmp_path):
    save_export([RUN], path := tmp_path / "review.docx")
    file = docx.Document(path)
    texts = [paragraph.text for paragraph in file.paragraphs]
    assert texts[1] == SUMMARY and texts[3:7] == LINES and file.paragraphs[3].style.name == "Heading 1"
    assert [comment.text for comment in file.comments][:3] == [
        "Supported\n“Members pay £40.” Rules (club)",
        "Contradicted\n“Fees fall due in June.” Minutes (club)",
        "Not in the libraries\nNo passage was found that confirms or denies this.",
    ]
    anchored = file.element.xpath("//w:commentRangeStart/following-sibling::w:r[1]")
    assert [run.text for run in anchored] == [one.text for one in STATEMENTS[2:]]


def test_a_pdf_tells_the_verdicts_in_words_with_the_quotes_as_footnotes(tmp_path):
    save_export([RUN], path := tmp_path / "review.pdf")
    with pypdfium2.PdfDocument(path) as file:
        text = " ".join(file[0].get_textpage().get_text_range().split())
    assert "It is due in #May. CONTRADICTED" in text and "*blue*. NOT IN THE LIBRARIES" in text
    assert SUMMARY in text and text.count("Members pay £40.") == 1


def test_the_draft_stays_text_in_html_and_markdown():
    page = LexborHTMLParser(export([RUN], "html"))
    marks = [(one.attributes["class"], one.text()) for one in page.css("mark")]
    assert marks == [(one.verdict, one.text) for one in STATEMENTS[2:]] and LINES[1] in page.body.text()
    assert r"It is due in \#May. **(Contradicted)**[^2] The hall is \*blue\*." in export([RUN], "md")


def test_a_stopped_review_says_so_and_still_holds_the_whole_text():
    stopped = replace(RUN, result=Result("stopped", citations=CITATIONS[:1], statements=STATEMENTS[:3]))
    page = LexborHTMLParser(export([stopped], "html"))
    assert len(page.css("mark")) == 1 and "Unfinished" in page.body.text()
    assert "The hall is *blue*." in page.body.text()
