import json
import re
import zipfile
from dataclasses import replace

import docx
import pypdfium2
import pytest
from lxml import etree
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from selectolax.lexbor import LexborHTMLParser

from app.agent.run_json import run_from_json
from app.agent.runs import Citation, Request, Result, Run, Step
from app.errors import FootnoteError
from app.export import export, pdf, save_export
from tests.app.sample_runs import CITATION, answered, reported

MARKUP = '<img src="x.png"> ![a](y.png) [b](z) <script>c</script> *d* `e` &amp; <mailto:f@g.h> \\ [^1]'
DOCUMENTS = ["md", "html", "docx", "pdf"]
WORD = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}


def rendered(runs, format):
    text = export(runs, format)
    reader = MarkdownIt().enable("table").use(footnote_plugin)
    return LexborHTMLParser(reader.render(text) if format == "md" else text)


@pytest.fixture
def saved(tmp_path):
    def save(runs, format):
        save_export(runs, path := tmp_path / f"export.{format}")
        return path

    return save


def word_part(path, name):
    with zipfile.ZipFile(path) as archive:
        return etree.fromstring(archive.read(f"word/{name}.xml"))


def pages(path):
    with pypdfium2.PdfDocument(path) as file:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in file]


@pytest.fixture
def text_of(saved):
    def read(runs, format):
        if format == "pdf":
            return " ".join(pages(saved(runs, format)))
        if format == "docx":
            parts = [word_part(saved(runs, format), name) for name in ("document", "footnotes")]
            return "".join(text for part in parts for text in part.xpath("//w:t/text()", namespaces=WORD))
        return rendered(runs, format).body.text()

    return read


@pytest.mark.parametrize("format", DOCUMENTS)
def test_a_document_has_the_answers_and_their_sources(format, text_of):
    missed = Result("not_found", closest=(Citation("Engines", "He built none."),))
    text = text_of([answered(), answered("And Babbage?", result=missed)], format)
    for part in (
        "born in London.",
        "Life, page 3",
        "CC BY-SA 4.0",
        "2024-05-01",
        "And Babbage?",
        "Not found",
    ):
        assert part in text
    assert "closest passages" in text and "He built none." in text
    assert ("Search[Ada" in text) == (format in ("md", "html"))


@pytest.mark.parametrize("format", DOCUMENTS)
def test_what_was_not_confirmed_checked_or_finished_says_so(format, text_of):
    whole = reported()
    text = text_of([whole], format)
    assert re.search(r"Checked: .*Unconfirmed: .*The hall is listed", text, re.DOTALL)
    assert "Unchecked" not in text and "Unfinished" not in text and "I look her up" not in text
    result = replace(whole.result, outcome="stopped", checked=False)
    text = text_of([reported(result=result, outline=replace(whole.outline, share=0.4))], format)
    assert "stopped at 40%" in text and "Unchecked: " in text and "Checked: " not in text


@pytest.mark.parametrize("format", ["md", "html"])
def test_a_report_keeps_its_structure_and_each_mark_leads_to_its_quote(format):
    page = rendered([reported()], format)
    assert [one.text() for one in page.css("h2, h3")][:3] == ["Roof survey", "In brief", "What to do"]
    assert [one.text() for one in page.css("th")] == ["", "Slate", "Felt"]
    assert page.css_first('ol[start="3"]').text().strip().startswith("Order the slates.")
    quotes = [page.css_first(mark.attributes["href"]).text() for mark in page.css("sup a")]
    wanted = [reported().result.citations[at - 1].quote for at in (1, 2, 3, 1, 3, 2, 4, 4)]
    assert all(one in quote for one, quote in zip(wanted, quotes, strict=True))


@pytest.mark.parametrize("format", ["md", "html"])
def test_notes_are_numbered_through_a_conversation_and_no_source_is_lost(format):
    unmarked = Result("answered", "Paris", "It is Paris.", (Citation("France", "Its capital is Paris."),))
    page = rendered([answered(), answered("And France?", result=unmarked)], format)
    first, second = (page.css_first(mark.attributes["href"]) for mark in page.css("sup a"))
    assert "Its capital is Paris." in second.text()
    assert first.css_first("a[href^=https]").attributes["href"].endswith("/wiki/Ada_%28writer%29")


def test_word_gets_its_own_footnotes_headings_lists_and_tables(saved):
    path = saved([reported()], "docx")
    body, notes = word_part(path, "document"), word_part(path, "footnotes")
    assert body.xpath("//w:footnoteReference/@w:id", namespaces=WORD) == ["1", "2", "3", "4"]
    for number, citation in enumerate(reported().result.citations, 1):
        assert citation.quote in notes.xpath(f"string(w:footnote[@w:id={number}])", namespaces=WORD)
    repeated = [field.split()[1] for field in body.xpath("//w:instrText/text()", namespaces=WORD)]
    assert len(repeated) == 4 and set(repeated) <= set(body.xpath("//@w:name", namespaces=WORD))
    file = docx.Document(path)
    styles = {one.text: one.style.name for one in file.paragraphs}
    assert (styles["Roof survey"], styles["In brief"]) == ("Heading 1", "Heading 2")
    assert styles["The roof leaks above the stage."] == "List Bullet"
    assert word_part(path, "numbering").xpath("//w:startOverride/@w:val", namespaces=WORD) == ["1", "3"]
    assert [cell.text for cell in file.tables[0].rows[0].cells] == ["", "Slate", "Felt"]


def test_a_pdf_has_each_note_below_the_text_of_the_page_that_refers_to_it(saved):
    numbers = range(1, 61)
    citations = tuple(Citation("Log", f"Quote {at}.") for at in numbers)
    result = Result("answered", None, "\n".join(f"- Fact {at}. [{at}]" for at in numbers), citations)
    found = pages(saved([reported(result=result)], "pdf"))
    assert len(found) > 1
    for page in found:
        assert re.findall(r"Fact (\d+)\.", page) == re.findall(r"Quote (\d+)\.", page)
        assert "Fact" not in page.partition("Quote")[2]


def test_a_pdf_holds_other_alphabets_and_owns_up_to_a_character_without_a_font(text_of):
    text = text_of([answered(answer="Łódź, Αθήνα и Москва")], "pdf")
    assert "Łódź, Αθήνα и Москва" in text and "show as boxes" not in text
    assert pdf.MISSING_FONT in text_of([answered(answer="\u0378")], "pdf")  # it is unassigned


def test_right_to_left_text_is_marked_so_in_word(saved):
    result = Result("answered", "לונדון")
    assert (
        len(word_part(saved([answered(result=result)], "docx"), "document").findall(".//w:bidi", WORD)) == 1
    )


def everywhere(text):
    citation = Citation(text, text, text, text, None, text, text, "javascript:go()")
    result = Result("answered", text, f"Said {text} [1]{text}", (citation,), (text,), notes=(text,))
    return [Run(Request(text, model=text), (Step(text, text, text, text),), result)]


@pytest.mark.parametrize("format", ["md", "html"])
@pytest.mark.parametrize("text", [MARKUP, "# heading", "1. item", "- item", "---", "(x.png)"])
def test_markup_stays_text(format, text):
    page = rendered(everywhere(text), format)
    assert not page.css("img, script, a:not([href^='#']), code, link, iframe")
    assert page.body.text().count(text) == 16


@pytest.mark.parametrize("format", ["docx", "pdf"])
def test_code_stays_text_and_control_characters_do_no_harm(format, text_of):
    text = '#panic("x")$a$</w:t>&amp;'
    assert text_of(everywhere(text), format).count(text) == 12
    assert "cd" in text_of(everywhere("a\x00b\x1b\ud800\uffffcd"), format)


@pytest.mark.parametrize("format", DOCUMENTS)
def test_a_ragged_table_with_a_mark_in_its_header_loses_no_cell(format, text_of):
    result = Result("answered", None, "| A [1] |\n| B | Extra [9] |\n||", (CITATION,))
    text = text_of([answered(result=result)], format)
    assert "Extra [9]" in text and CITATION.quote in text


def test_a_link_cannot_leave_its_attribute():
    run = answered()
    citation = replace(CITATION, url='https://example.org/"><img src=x>) ![a](b)')
    run = replace(run, result=replace(run.result, citations=(citation,)))
    assert not rendered([run], "md").css("img") and not rendered([run], "html").css("img")


def test_a_file_of_no_known_format_is_refused(tmp_path):
    with pytest.raises(FootnoteError, match=r"\.pdf, \.docx, \.md"):
        save_export([answered()], tmp_path / "report.odt")


def test_json_can_be_read_back():
    runs = [answered(), answered("北京?")]
    document = json.loads(export(runs, "json", "Two"))
    assert (document["format_version"], document["title"]) == (1, "Two")
    assert list(map(run_from_json, document["runs"])) == runs


def test_a_pdf_keeps_a_long_code_as_it_is_and_within_the_page(saved):
    code, address = "MT84MALT011000012345MTLCAST001S", "https://example.invalid/" + "x1" * 200
    result = Result(
        "answered", None, f"{'Pay now. ' * 9}{code} or {address} [1]", (Citation("Letter", code),)
    )
    with pypdfium2.PdfDocument(saved([Run(Request("Which account?"), result=result)], "pdf")) as file:
        text = file[0].get_textpage()
        assert max(text.get_charbox(at)[2] for at in range(text.count_chars())) < file[0].get_width() - 50
        read = text.get_text_range()
    assert read.count(code) == 2 and address in read.replace("\r\n", "")


@pytest.mark.parametrize(
    ("head", "line"), [("", "{0}. Point{0} [{0}]"), ("| Point |\n|---|\n", "| Point{0} [{0}] |")]
)
def test_a_long_list_or_table_is_set_in_parts_and_loses_nothing(saved, head, line):
    numbers = range(1, 121)
    citations = tuple(Citation("Minutes", f"Quote{number}.") for number in numbers)
    result = Result("answered", None, head + "\n".join(map(line.format, numbers)), citations)
    text = " ".join(pages(saved([Run(Request("List them"), result=result)], "pdf")))
    assert all(f"Point{number}" in text and f"Quote{number}." in text for number in numbers)
    assert head or "120. Point120" in text
