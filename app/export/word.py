"""DOCX, whose notes are Word's own footnotes. python-docx has none, so that part is added here.

A reviewed claim gets a comment instead, so that the draft's text stays as it was.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from io import BytesIO
from itertools import pairwise
from typing import Any

import docx
from docx.enum.section import WD_HEADER_FOOTER
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import XmlPart
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Emu, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from app.export import wording
from app.export.document import (
    COLOURS,
    Claim,
    Document,
    Element,
    Heading,
    Items,
    Mark,
    Note,
    Paragraph,
    Table,
    Text,
    is_right_to_left,
    plain,
)

_PAGE, _MARGIN = (Mm(210), Mm(297)), Mm(24)
_NOTE, _MARK = "footnote text", "footnote reference"  # Word's own names
_STYLES = {"body": "Normal", "answer": "Answer", "warning": "Warning", "remark": "Remark"}
# Size in points, colour, and the points of space after it.
_LOOKS = {
    "Answer": (15, "1F2422", 8),
    "Warning": (10.5, "855600", 6),
    "Remark": (9, "626863", 4),
    "Table Text": (10, "1F2422", 2),
    _NOTE: (8.5, "1F2422", 2),
}
_NO_NOTES = (
    f"<w:footnotes {nsdecls('w', 'r')}>"
    '<w:footnote w:type="separator" w:id="-1"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>'
    '<w:footnote w:type="continuationSeparator" w:id="0">'
    "<w:p><w:r><w:continuationSeparator/></w:r></w:p></w:footnote></w:footnotes>"
)
_SEPARATORS = f'<w:footnotePr {nsdecls("w")}><w:footnote w:id="-1"/><w:footnote w:id="0"/></w:footnotePr>'
_PAGE_NUMBER = (
    f'<w:ftr {nsdecls("w")}><w:p><w:pPr><w:jc w:val="center"/></w:pPr>'
    '<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple></w:p></w:ftr>'
)


def to_docx(document: Document) -> bytes:
    writer = _Writer(document.title, document.notes)
    for element in document.elements:
        writer.add(element)
    writer.file.save(stream := BytesIO())
    return stream.getvalue()


class _Writer:
    def __init__(self, title: str, notes: Sequence[Note]) -> None:
        self.file: Any = docx.Document()
        self._quotes = notes
        self._notes = self._part("footnotes", CONTENT_TYPE.WML_FOOTNOTES, _NO_NOTES)
        self.file.part.relate_to(self._notes, RELATIONSHIP_TYPE.FOOTNOTES)
        self.file.settings.element.find(qn("w:compat")).addprevious(parse_xml(_SEPARATORS))
        self._add_styles()
        # Looking a style up by its name takes longer than all else that a paragraph needs.
        self._ids = {style.name: style.style_id for style in self.file.styles}
        self._set_up_pages()
        facts = self.file.core_properties
        facts.title, facts.author, facts.comments = title[:255], "Footnote", ""
        facts.created = facts.modified = datetime.now(UTC)
        self._write(self.file.add_paragraph(), "Title", (title,))

    def add(self, element: Element) -> None:
        match element:
            case Heading(level, text):
                self._write(self.file.add_paragraph(), f"Heading {level}", (text,))
            case Paragraph(text, style):
                self._write(self.file.add_paragraph(), _STYLES[style], text)
            case Items():
                self._add_list(element)
            case Table():
                self._add_table(element)

    def _add_note(self, number: int, note: Note) -> None:
        paragraph: Any = WordParagraph(
            _child(_child(self._notes.element, "footnote", id=number), "p"), self.file
        )
        paragraph._p.style = self._ids[_NOTE]
        _child(self._raised(paragraph), "footnoteRef")
        paragraph.add_run(" “")
        _add_text(paragraph, note.quote)
        paragraph.add_run("” " + "\N{LEFT-TO-RIGHT MARK}" * is_right_to_left(note.quote))
        place = _add_text(paragraph, note.place)
        place.italic = True
        if note.link:
            link = _child(paragraph._p, "hyperlink")
            link.set(qn("r:id"), self._notes.relate_to(note.link, RELATIONSHIP_TYPE.HYPERLINK, True))
            link.append(place._r)
        if note.origin:
            paragraph.add_run(f" ({note.origin})")

    def _add_styles(self) -> None:
        styles = self.file.styles
        styles["Title"].font.size = Pt(20)
        styles["Normal"].paragraph_format.space_after = Pt(7)
        styles.add_style(_MARK, WD_STYLE_TYPE.CHARACTER, builtin=True).font.superscript = True
        for name, (size, colour, space) in _LOOKS.items():
            style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=name == _NOTE)
            style.base_style, style.font.bold = styles["Normal"], name == "Answer"
            style.font.size, style.font.color.rgb = Pt(size), RGBColor.from_string(colour)
            style.paragraph_format.space_after, style.paragraph_format.line_spacing = Pt(space), 1
        styles["Table Text"].paragraph_format.space_before = Pt(2)
        for verdict, (wash, _) in COLOURS.items():
            style = styles.add_style(wording.MARKS[verdict], WD_STYLE_TYPE.CHARACTER)
            _child(style.element.get_or_add_rPr(), "shd", val="clear", color="auto", fill=wash)

    def _set_up_pages(self) -> None:
        section = self.file.sections[0]
        section.page_width, section.page_height = _PAGE
        section.left_margin = section.right_margin = _MARGIN
        footer = self._part("footer1", CONTENT_TYPE.WML_FOOTER, _PAGE_NUMBER)
        relation = self.file.part.relate_to(footer, RELATIONSHIP_TYPE.FOOTER)
        section._sectPr.add_footerReference(WD_HEADER_FOOTER.PRIMARY, relation)

    def _part(self, name: str, kind: str, xml: str) -> XmlPart:
        return XmlPart(PackURI(f"/word/{name}.xml"), kind, parse_xml(xml), self.file.part.package)

    def _add_list(self, listed: Items) -> None:
        style, own = "List Bullet" if listed.start is None else "List Number", None
        if listed.start is not None:
            numbering = self.file.part.numbering_part.element
            usual = numbering.num_having_numId(self.file.styles[style].element.pPr.numPr.numId.val)
            own = numbering.add_num(usual.abstractNumId.val)
            own.add_lvlOverride(0).add_startOverride(listed.start)
        for item in listed.items:
            self._write(paragraph := self.file.add_paragraph(), style, item)
            if own is not None:
                paragraph._p.pPr.get_or_add_numPr().get_or_add_numId().val = own.numId

    def _add_table(self, table: Table) -> None:
        widths = [Emu(round(share * (_PAGE[0] - 2 * _MARGIN))) for share in table.shares]
        grid = self.file.add_table(0, len(widths), "Table Grid")
        grid.autofit = False
        for column, width in zip(grid.columns, widths, strict=True):
            column.width = width
        for at, texts in enumerate(table.rows):
            row = grid.add_row()
            _child(row._tr.get_or_add_trPr(), "cantSplit")
            # Word prints no footnote whose mark stands in a header that repeats.
            if not at and not any(isinstance(piece, Mark) for text in texts for piece in text):
                _child(row._tr.trPr, "tblHeader")
            for cell, text in zip(row.cells, texts, strict=True):
                self._write(cell.paragraphs[0], "Table Text", text)
                for run in () if at else cell.paragraphs[0].runs:
                    run.bold = True
        self._write(self.file.add_paragraph(), "Table Text", ())  # or the next table would join this one

    def _write(self, paragraph: Any, style: str, text: Text) -> None:
        paragraph._p.style = self._ids[style]
        if is_right_to_left(plain(text)):
            _child(paragraph._p.pPr, "bidi")
        for before, piece in pairwise(("", *text)):
            if isinstance(piece, str):
                _add_text(paragraph, piece)
            elif isinstance(piece, Claim):
                self._add_claim(paragraph, piece)
            else:
                if isinstance(before, Mark):
                    self._raised(paragraph).text = ","
                self._add_mark(paragraph, piece)

    def _add_claim(self, paragraph: Any, claim: Claim) -> None:
        run = _add_text(paragraph, claim.text)
        run._r.style = self._ids[claim.label]
        comment = self.file.add_comment(run, author="Footnote", initials="F")
        verdict = comment.paragraphs[0].add_run(claim.label)
        verdict.bold, verdict.font.color.rgb = True, RGBColor.from_string(COLOURS[claim.verdict][1])
        for note in (self._quotes[mark.number - 1] for mark in claim.marks):
            _add_text(line := comment.add_paragraph(), f"“{note.quote}” ")
            _add_text(line, note.place).italic = True
            line.add_run(f" ({note.origin})" * bool(note.origin))
        if not claim.marks:
            comment.add_paragraph(wording.NO_QUOTE)

    def _add_mark(self, paragraph: Any, mark: Mark) -> None:
        """A later mark is a cross-reference to the first, so it follows when Word renumbers the notes."""
        bookmark = f"_Ref{mark.number:09}"
        if mark.is_first:
            _child(paragraph._p, "bookmarkStart", id=mark.number, name=bookmark)
            _child(self._raised(paragraph), "footnoteReference", id=mark.number)
            _child(paragraph._p, "bookmarkEnd", id=mark.number)
            self._add_note(mark.number, self._quotes[mark.number - 1])
            return
        _child(self._raised(paragraph), "fldChar", fldCharType="begin")
        _child(self._raised(paragraph), "instrText").text = f"NOTEREF {bookmark} \\f \\h"
        _child(self._raised(paragraph), "fldChar", fldCharType="separate")
        self._raised(paragraph).text = str(mark.number)
        _child(self._raised(paragraph), "fldChar", fldCharType="end")

    def _raised(self, paragraph: Any) -> Any:
        run = paragraph.add_run()._r
        run.style = self._ids[_MARK]
        return run


def _add_text(paragraph: Any, text: str) -> Any:
    run = paragraph.add_run(text)
    if is_right_to_left(text):
        run.font.rtl = True
    return run


def _child(parent: Any, tag: str, **attributes: object) -> Any:
    child = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    parent.append(child)
    return child
