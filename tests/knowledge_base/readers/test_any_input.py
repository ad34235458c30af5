"""Seeded properties of every parser of our own. FUZZ_ROUNDS makes the run longer."""

import io
import os
import random
import re
import struct
import zipfile

import pytest

from knowledge_base.articles import Article
from knowledge_base.readers import Skipped
from knowledge_base.readers.documents.wrapping import unwrap
from knowledge_base.readers.notes import anchored, place_notes
from tests.knowledge_base.readers import office_samples as samples
from tests.knowledge_base.readers.samples import epub_files

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "25"))
WORDS = [
    "tide",
    "Esk",
    "12",
    "3.5",
    "2030-05-06",
    ". ",
    " ",
    " ",
    "\n",
    "\n",
    "\n\n",
    "é",
    "北",
    "\ufdd0",
    "\ufdd2",
]
SYNTAX = {
    "txt": "-|1.|:|,|\t|\r",
    "csv": ',|,|;|"|\t|sep=|="|:',
    "md": "#|*|~~|[[|]]|[^1]|[^1]: |<b>|<script>|</script>|<!--|-->|$|$$|\\frac{|}|^"
    "|---\n|a: |- [x] |`|%%|==|> ",
    "org": "* |- |1. |[X] |:a:|[fn:1]|[fn::|]|[[|]]|+|/|#+begin_src|#+end_src|#+date:|\\(|\\)|^{|}|\\sqrt[",
    "html": "<table>|<tr>|<td rowspan=2>|<th colspan=3>|</table>|<ol start=²>|<li>|<sup>|</sup>"
    "|<a href=#n>|</a>"
    "|<p id=n>|<math>|<mfrac>|<mi>|<del>|<input type=radio>|<select>"
    "|<span style='vertical-align:sub'>|</span>"
    "|<style>.a{line-through}</style>|<i class=katex>|<a role=doc-noteref href=#n>1</a>|<main>",
    "rtf": "{|{|}|\\super |\\v |\\f1 |\\u-3?|\\uc2 |\\'e9|\\'|\\bin3 |\\header "
    "|\\footnote |\\par |\\fldinst |\\",
    "eml": "To: |Date: |Subject: =?utf-8?b?|?=|Content-Type: |multipart/mixed; boundary=b"
    "|\n--b\n|message/rfc822"
    "|text/html; charset=|; name*=|Content-Transfer-Encoding: base64|> ",
    "ics": "\nDTSTART:|\nRRULE:FREQ=WEEKLY|;BYDAY=|\nEXDATE:|20300506|T1200|\nEND:VEVENT\nEND:VCALENDAR\n",
}
STARTS = {
    "rtf": "{\\rtf1{\\fonttbl{\\f1 Symbol;}}",
    "eml": "From: Ann\n",
    "ics": "BEGIN:VCALENDAR\nBEGIN:VEVENT\n",
}
NOTE = '<w:r><w:footnoteReference w:id="2"/></w:r>'
CELL = "<table:table-cell><text:p>4</text:p></table:table-cell>"
FILES = {
    "docx": samples.docx(
        samples.paragraph("10", samples.run("4", '<w:vertAlign w:val="superscript"/>'), NOTE),
        footnotes=f'<w:footnote w:id="2">{samples.paragraph("Loop", NOTE)}</w:footnote>',
    ),
    "xlsx": samples.xlsx([["Boat", "Due"], ["Gull", (46000, 0)]], ["d mmm yyyy h:mm"]),
    "pptx": samples.pptx(samples.shape("Plan", "title") + samples.shape("Sail")),
    "ods": samples.opendocument(
        "spreadsheet", f"<table:table><table:table-row>{CELL * 2}</table:table-row></table:table>"
    ),
    "epub": samples.zipped(epub_files()),
    "doc": samples.doc([("10", b""), ("4", struct.pack("<HB", 0x2A48, 1)), ("\r", b"")], "Head\r"),
    "xls": samples.xls([["Boat", "Due"], ["Gull", 46000]], "d mmm"),
    "msg": samples.compound(samples.outlook_properties({0x37: "Dues", 0x1000: "Pay."}, {0x39: 10**17}, 32)),
}


def check(items):
    for item in items:
        if isinstance(item, Article):
            assert not re.search("[\ufdd0-\ufdef\0\ud800-\udfff]", item.title + item.text)
            assert all(line == line.strip() != "" for s in item.sections for line in s.text.split("\n"))
    assert isinstance(items[0], Article | Skipped)


def damaged(data, chance):
    data = bytearray(data)
    places = [place for place, byte in enumerate(data) if byte not in (0, 255)]
    for place in chance.choices(places, k=chance.randint(1, 3)):
        data[place] = chance.choice([0, 255, *b"0123456789-x", chance.randrange(256)])
    return bytes(data)


@pytest.mark.parametrize("suffix", SYNTAX)
def test_any_text_gives_clean_lines_and_no_failure(tmp_path, suffix):
    chance = random.Random(suffix)
    pieces = [*WORDS, "|", *SYNTAX[suffix].split("|")]
    for _ in range(ROUNDS):
        text = STARTS.get(suffix, "") + "".join(chance.choices(pieces, k=chance.randint(1, 80)))
        check(items := samples.items_of(tmp_path, f"a.{suffix}", text))
        assert "could not be read" not in getattr(items[0], "reason", ""), text


@pytest.mark.parametrize("suffix", FILES)
def test_a_damaged_file_gives_clean_lines_or_a_reason(tmp_path, suffix):
    chance = random.Random(suffix)
    whole = FILES[suffix]
    assert isinstance(samples.items_of(tmp_path, f"a.{suffix}", whole)[0], Article)
    for _ in range(ROUNDS):
        if whole.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(whole))
            parts = {name: archive.read(name) for name in archive.namelist()}
            name = chance.choice(list(parts))
            data = samples.zipped(parts | {name: damaged(parts[name], chance)})
        else:
            data = damaged(whole, chance)
        check(samples.items_of(tmp_path, f"a.{suffix}", data[: chance.choice([None] * 9 + [len(data) // 2])]))


def test_rejoining_lines_and_placing_notes_lose_no_character():
    chance = random.Random(1)
    for _ in range(ROUNDS * 4):
        words = chance.choices(WORDS[:-2], k=chance.randint(0, 60))
        text = "".join(words)
        assert "".join(unwrap(text).split()) == "".join(text.split())
        noted = [word + (anchored(f"n{n}") if chance.random() < 0.2 else "") for n, word in enumerate(words)]
        placed = place_notes("".join(noted))
        assert re.sub(r" \[Note: n\d+\]", "", placed) == text
        assert re.findall(r"n\d+", placed) == re.findall(r"n\d+", "".join(noted))
