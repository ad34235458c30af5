"""Markdown, with the tables and footnotes that GitHub and Pandoc read."""

import re

from app.export.document import Claim, Document, Element, Heading, Items, Mark, Note, Paragraph, Table, Text

# At the start, "(" and ":" would turn a mark before them into a link or a note.
_SYNTAX = re.compile(r"[\\`*_\[\]<>&|~#$!{}^]|^[-+=(:]|(?<=\d)[.)](?= |$)|:(?=//)|(?<=www)\.|@")
_EMPHASIS = {"body": "", "answer": "**", "warning": "*", "remark": "*"}
# Two lists with only a blank line between them would be read as one, and numbered through.
_END_OF_LIST = "<!-- -->"


def to_markdown(document: Document) -> str:
    blocks = [f"# {_inert(document.title)}"]
    for before, element in zip([None, *document.elements], document.elements, strict=False):
        if isinstance(before, Items) and isinstance(element, Items):
            blocks.append(_END_OF_LIST)
        blocks.append(_block(element))
    blocks += [f"[^{number}]: {_note(note)}" for number, note in enumerate(document.notes, 1)]
    return "\n\n".join(blocks) + "\n"


def _block(element: Element) -> str:
    match element:
        case Heading(level, text):
            return f"{'#' * (level + 1)} {_inert(text)}"
        case Paragraph(text, style):
            return f"{_EMPHASIS[style]}{_text(text)}{_EMPHASIS[style]}"
        case Items(items, None):
            return "\n".join(f"- {_text(item)}" for item in items)
        case Items(items, start):
            return "\n".join(f"{at}. {_text(item)}" for at, item in enumerate(items, start or 0))
        case Table(rows):
            header, *lines = (f"| {' | '.join(map(_text, row))} |" for row in rows)
            return "\n".join([header, "|---" * len(rows[0]) + "|", *lines])
    parts = (f"- **{name}:** {_inert(text)}" for step in element.steps for name, text in step)
    return "\n".join(["### Steps", "", *parts])


def _note(note: Note) -> str:
    place = f"[{_inert(note.place)}]({note.link})" if note.link else _inert(note.place)
    return f"“{_inert(note.quote)}” {place}" + (f" ({_inert(note.origin)})" if note.origin else "")


def _text(text: Text) -> str:
    return "".join(map(_piece, text))


def _piece(piece: str | Mark | Claim) -> str:
    if isinstance(piece, Claim):
        emphasis = "*" if piece.verdict == "supported" else "**"
        return f"{_inert(piece.text)} {emphasis}({piece.label}){emphasis}{_text(piece.marks)}"
    return f"[^{piece.number}]" if isinstance(piece, Mark) else _inert(piece)


def _inert(text: str) -> str:
    """Markdown that shows exactly this text."""
    return _SYNTAX.sub(r"\\\g<0>", text)
