import json
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from app.agent.runs import Citation, Request, Result, Run, Step
from app.history.export import export
from app.run_json import run_from_json
from tests.app.sample_runs import CITATION, answered

MARKUP = '<img src="x.png"> ![a](y.png) [b](z) <script>c</script> *d* `e` &amp; <mailto:f@g.h> \\'


def rendered(runs, format):
    text = export(runs, format)
    return LexborHTMLParser(MarkdownIt().render(text) if format == "md" else text)


@pytest.mark.parametrize("format", ["md", "html"])
def test_a_document_has_the_answer_its_sources_and_the_steps(format):
    page = rendered([answered(), answered("And Babbage?", result=Result("not_found"))], format)
    text = page.body.text()
    for part in ("London. [1]", CITATION.quote, "Life, page 3", "CC BY-SA 4.0", "2024-05-01", "Search[Ada"):
        assert part in text
    assert "And Babbage?" in text and "Not found" in text
    assert page.css_first("a[href^=https]").attributes["href"] == "https://example.org/wiki/Ada_%28writer%29"


@pytest.mark.parametrize("format", ["md", "html"])
@pytest.mark.parametrize("text", [MARKUP, "# heading", "1. item", "- item", "---"])
def test_markup_stays_text(format, text):
    citation = Citation(text, text, text, text, None, text, text, "javascript:go()")
    result = Result("answered", text, text, (citation,), (text,), notes=(text,))
    page = rendered([Run(Request(text, model=text), (Step(text, text, text, text),), result)], format)
    assert not page.css("img, script, a, code, link, iframe")
    assert page.body.text().count(text) == 16


def test_a_link_cannot_leave_its_attribute():
    run = answered()
    citation = replace(CITATION, url='https://example.org/"><img src=x>) ![a](b)')
    run = replace(run, result=replace(run.result, citations=(citation,)))
    assert not rendered([run], "md").css("img") and not rendered([run], "html").css("img")


def test_json_can_be_read_back():
    runs = [answered(), answered("北京?")]
    document = json.loads(export(runs, "json", "Two"))
    assert (document["format_version"], document["title"]) == (1, "Two")
    assert list(map(run_from_json, document["runs"])) == runs
