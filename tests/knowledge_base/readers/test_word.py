import struct

import pytest

from tests.knowledge_base.readers.office_samples import (
    compound,
    doc,
    docx,
    items_of,
    lines_of,
    opendocument,
    paragraph,
    run,
)

RAISED = '<w:vertAlign w:val="superscript"/>'
SYMBOL = '<w:rFonts w:ascii="Symbol"/>'
STYLES = (
    '<w:style w:type="character" w:styleId="Base"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:type="character" w:styleId="Unseen"><w:basedOn w:val="Base"/></w:style>'
    '<w:style w:type="paragraph" w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>'
)
FAITHFUL = "Use 10⁴ cells and 20 µl for 65 days."


def field(data):
    marks = (
        f'<w:r><w:fldChar w:fldCharType="{kind}">{inner}</w:fldChar></w:r>' for kind, inner in data.items()
    )
    return "<w:r><w:instrText>FORM</w:instrText></w:r>".join(marks)


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (["10", run("−", RAISED), run("4", RAISED + "<w:i/>")], "10⁻⁴"),
        (["101", run("2", '<w:vertAlign w:val="subscript"/>')], "101₂"),
        (["the 1", run("st", RAISED)], "the 1st"),
        (["20 ", run("m", SYMBOL), "l ", run("\uf0b1", SYMBOL), " 1"], "20 µl ± 1"),
        (['<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>', " Paid"], "☑ Paid"),
        ([run("30", "<w:strike/>"), run("31", "<w:dstrike/>"), run("65", '<w:strike w:val="0"/>')], "65"),
        ([run("30", "<w:vanish/>"), run("31", '<w:rStyle w:val="Unseen"/>'), "65"], "65"),
        (["<w:del><w:r><w:delText>4</w:delText></w:r></w:del>", f"<w:ins>{run('5')}</w:ins>"], "5"),
        (
            [
                "Add ",
                "<m:oMath><m:f><m:num><m:r><m:t>a+1</m:t></m:r></m:num><m:den><m:r><m:t>4</m:t></m:r></m:den>"
                "</m:f></m:oMath>",
            ],
            "Add (a+1)/4",
        ),
        (
            [
                field({"begin": "<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>", "end": ""}),
                "Yes",
            ],
            "☒ Yes",
        ),
        (
            [
                field(
                    {
                        "begin": '<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="Oak"/>'
                        '<w:listEntry w:val="Elm"/></w:ddList></w:ffData>',
                        "end": "",
                    }
                )
            ],
            "Elm",
        ),
    ],
)
def test_a_paragraph_reads_as_word_shows_it(tmp_path, runs, text):
    assert lines_of(tmp_path, "a.docx", docx(paragraph(*runs), styles=STYLES)) == [text]


def test_notes_and_comments_follow_their_sentence(tmp_path):
    note, comment = '<w:r><w:footnoteReference w:id="2"/></w:r>', '<w:r><w:commentReference w:id="0"/></w:r>'
    file = docx(
        paragraph("It cost 5", note, " marks. It sank.", comment, " The end."),
        footnotes=f'<w:footnote w:id="2">{paragraph("In salt.")}</w:footnote>',
        comments=f'<w:comment w:id="0" w:author="Ann">{paragraph("Twice?")}</w:comment>',
    )
    assert lines_of(tmp_path, "a.docx", file) == [
        "It cost 5 marks. [Note: In salt.] It sank. [Comment by Ann: Twice?] The end."
    ]


def test_clauses_are_numbered_by_their_styles_and_a_deleted_one_takes_no_number(tmp_path):
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for level, (kind, text) in enumerate(
            [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")]
        )
    )
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="L{level}"><w:pPr><w:numPr><w:ilvl w:val="{level}"/>'
        '<w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
        for level in range(3)
    )
    clauses = [paragraph("Text", settings=f'<w:pStyle w:val="L{level}"/>') for level in (0, 1, 1, 2, 0, 1)]
    clauses.insert(
        2,
        paragraph(f"<w:del>{run('Gone')}</w:del>", settings='<w:pStyle w:val="L1"/><w:rPr><w:del/></w:rPr>'),
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    lines = lines_of(tmp_path, "a.docx", docx("".join(clauses), styles=styles, numbering=numbering))
    assert lines == [f"{number} Text" for number in ("1.", "1.1", "1.2", "(a)", "2.", "2.1")]


def test_page_headers_are_read_where_they_are_shown(tmp_path):
    references = (
        '<w:headerReference w:type="default" r:id="header1"/>'
        '<w:headerReference w:type="first" r:id="header2"/>'
        '<w:footerReference w:type="default" r:id="footer"/>'
    )
    file = docx(
        f"{paragraph('Calm.')}<w:sectPr>{references}</w:sectPr>",
        header1=paragraph("Offer 77"),
        header2=paragraph("Switched off"),
        footer=paragraph("Page 1 of 3"),
    )
    assert lines_of(tmp_path, "a.docx", file) == ["Calm.", "Page header and footer", "Offer 77"]


def test_tables(tmp_path):
    def table(*rows):
        def cell(text):
            settings = {
                "^": "<w:vMerge/>",
                "Gull": '<w:vMerge w:val="restart"/>',
                "#": '<w:shd w:fill="DDDDDD"/>',
            }
            setting = settings.get(text) or settings.get(text[0], "")
            return f"<w:tc><w:tcPr>{setting}</w:tcPr>{paragraph(text.strip('^#'))}</w:tc>"

        return (
            "<w:tbl>"
            + "".join(f"<w:tr>{''.join(map(cell, row.split()))}</w:tr>" for row in rows)
            + "</w:tbl>"
        )

    body = paragraph("Boats", settings='<w:pStyle w:val="Titre1"/>')
    body += table("Name Feet Crew", "Gull 20 3", "^ 21") + table("#Owner Ann #Port Esk", "#Mate Bo #Berth 4")
    assert lines_of(tmp_path, "a.docx", docx(body, styles=STYLES)) == [
        "Boats",
        "Name: Gull; Feet: 20; Crew: 3",
        "Name: Gull; Feet: 21",
        "Owner: Ann; Port: Esk",
        "Mate: Bo; Berth: 4",
    ]


def test_opendocument_text(tmp_path):
    def span(style, text):
        return f'<text:span text:style-name="{style}">{text}</text:span>'

    body = (
        f"<text:p>Use 10{span('up', 4)} cells and 20 {span('greek', 'm')}l for {span('out', 30)}"
        f"{span('unseen', 31)}65<office:annotation><dc:creator>Ann</dc:creator><text:p>Sure?</text:p>"
        "</office:annotation> days.</text:p>"
        '<office:forms><form:form><form:checkbox form:id="c" form:current-state="checked"/></form:form>'
        '</office:forms><text:p><draw:control draw:control="c"/>Agreed</text:p>'
    )
    assert lines_of(tmp_path, "a.odt", opendocument("text", body, "<text:p>Offer 77</text:p>")) == [
        f"{FAITHFUL} [Comment by Ann: Sure?]",
        "☒ Agreed",
        "Page header and footer",
        "Offer 77",
    ]


@pytest.mark.parametrize("name", ["a.rtf", "a.doc"])
@pytest.mark.parametrize(
    "micro",
    [r"{\f1 m}", r"{\f1\'6d}", r"\u181?", r'{\field{\*\fldinst SYMBOL 109 \\f "Symbol"}{\fldrslt\f1 m}}'],
)
def test_rtf(tmp_path, name, micro):
    file = (
        r"{\rtf1\ansi\ansicpg1250{\fonttbl{\f0 Arial;}{\f1\froman\fcharset2{\*\panose 05}Symbol;}}"
        r"{\header Offer 77\par}Use 10\super 4\nosupersub  cells and 20 " + micro + r"l for {\strike 30}"
        r"{\v 31}{\deleted 32}65 days.{\footnote P\'f8\'edli\'9a.}\par{\listtext 2.2\tab}Rinse\par}"
    )
    lines = [f"{FAITHFUL} [Note: Příliš.]", "2.2 Rinse", "Page header and footer", "Offer 77"]
    assert lines_of(tmp_path, name, file) == lines


@pytest.mark.parametrize("is_wide", [False, True])
@pytest.mark.parametrize(
    "micro", [("m", struct.pack("<HH", 0x4A4F, 1)), ("(", struct.pack("<3H", 0x6A09, 1, 0xF06D))]
)
def test_word_97(tmp_path, is_wide, micro):
    def on(sprm):
        return struct.pack("<HB", sprm, 1)

    runs = [("Use 10", b""), ("4", on(0x2A48)), (" cells and 20 ", b""), micro, ("l for ", b"")]
    runs += [("30", on(0x0837)), ("31", on(0x083C)), ("32", on(0x0800)), ("65 days.\rAÿ þ\r", b"")]
    file = doc(runs, "Offer \x13 REF x \x1477\x15\r", is_wide)
    assert lines_of(tmp_path, "a.doc", file) == [FAITHFUL, "Aÿ þ", "Page header and footer", "Offer 77"]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.doc", doc([("Text\r", b"")], flags=0x100)), ("a.xlsx", compound({"EncryptedPackage": b"x"}))],
)
def test_a_locked_file_says_so(tmp_path, name, content):
    assert items_of(tmp_path, name, content)[0].reason == "it is protected by a password"
