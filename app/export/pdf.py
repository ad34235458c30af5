"""PDF, set by Typst, which puts each note at the foot of its page and shapes every script.

Typst runs pdf.typ and nothing else. The document reaches it as JSON, so no text is ever read as its code.
"""

import json
from dataclasses import asdict, replace
from pathlib import Path

import typst

from app.errors import FootnoteError
from app.export.document import (
    COLOURS,
    Claim,
    Document,
    Element,
    Heading,
    Items,
    Mark,
    Paragraph,
    Table,
    Text,
    is_right_to_left,
    plain,
)

_TEMPLATE = Path(__file__).with_name("pdf.typ")
MISSING_FONT = (
    "Some characters show as boxes, because the computer that made this file has no font for them. "
    "Install one, such as Noto, and export again, or export as Word or HTML."
)


def to_pdf(document: Document) -> bytes:
    try:
        # Only for PDF/A does Typst tell of a character that no font has.
        return _set(document, ["a-2b"])
    except typst.TypstError as error:
        if "font" in error.message and "display" in error.message:
            document = replace(document, elements=[Paragraph((MISSING_FONT,), "warning"), *document.elements])
    try:
        return _set(document, [])
    except typst.TypstError as error:
        raise FootnoteError(f"The PDF could not be made ({error}). Export as Word or HTML.") from error


def _set(document: Document, standards: "typst.PDFStandards") -> bytes:
    data = {
        "title": document.title,
        "heading": _text((document.title,)),
        "elements": list(filter(None, map(_element, document.elements))),
        "notes": [asdict(note) | {"rtl": is_right_to_left(note.quote)} for note in document.notes],
    }
    compiler = typst.Compiler(_TEMPLATE, _TEMPLATE.parent, sys_inputs={"document": json.dumps(data)})
    made = compiler.compile(format="pdf", pdf_standards=standards)
    assert isinstance(made, bytes)
    return made


def _element(element: Element) -> dict[str, object] | None:
    match element:
        case Heading(level, text):
            return {"kind": "heading", "level": level, "text": _text((text,))}
        case Paragraph(text, style):
            return {"kind": style, "text": _text(text)}
        case Items(items, start):
            is_rtl = is_right_to_left(plain(items[0]))
            return {"kind": "items", "start": start, "items": list(map(_text, items)), "rtl": is_rtl}
        case Table(rows):
            return {
                "kind": "table",
                "shares": element.shares,
                "rows": [list(map(_text, row)) for row in rows],
            }
    return None


def _text(text: Text) -> dict[str, object]:
    return {"pieces": list(map(_piece, text)), "rtl": is_right_to_left(plain(text))}


def _piece(piece: str | Mark | Claim) -> object:
    if isinstance(piece, Claim):
        wash, ink = COLOURS[piece.verdict]
        # What needs the writer's attention is told in words too, for a page that is printed in grey.
        return asdict(piece) | {
            "wash": wash,
            "ink": ink,
            "label": piece.label * (piece.verdict != "supported"),
        }
    return asdict(piece) if isinstance(piece, Mark) else piece
