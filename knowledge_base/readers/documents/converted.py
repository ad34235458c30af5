"""The formats that anydoc parses: workbooks, slides, OpenDocument, RTF and Word before 2007.

Only `to_document` is called. It works on bytes in memory, and has no hosted mode.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from knowledge_base.articles import Article
from knowledge_base.readers.builder import ArticleBuilder
from knowledge_base.readers.documents.limits import Unreadable, check_cells
from knowledge_base.readers.documents.sheets import sheet_lines
from knowledge_base.readers.formulas import from_latex
from knowledge_base.readers.headings import grid_lines
from knowledge_base.readers.lists import BULLET, TICKS, numeral
from knowledge_base.readers.notes import anchored, place_notes
from knowledge_base.readers.tables import Cell, one_line

if TYPE_CHECKING:
    from anydoc import Block, Document, Format, Inline, List, Table

_NUMERALS = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_BLANK = Cell("")


def read(data: bytes) -> Article:
    import anydoc

    form = anydoc.format_from_bytes(data)
    if form in (None, "pdf"):
        raise anydoc.MalformedError
    builder = ArticleBuilder(is_wiki=False)
    document = parse(data, form)
    Writer(document, form).write(document.blocks, builder)
    return builder.article("")


def parse(data: bytes, form: "Format | None") -> "Document":
    import anydoc

    try:
        return anydoc.to_document(data, form)
    except anydoc.EncryptedError as error:
        raise Unreadable("it is protected by a password") from error
    except anydoc.ResourceLimitError as error:
        raise Unreadable(f"it is too large or too deeply nested to read safely ({error.limit})") from error


class Writer:
    def __init__(self, document: "Document", form: "Format | None") -> None:
        self._notes = {note.id: note for note in document.notes}
        self._is_workbook = form in ("xlsx", "ods")
        self._is_deck = form in ("pptx", "ppt", "odp")
        self._cells = 0

    def write(self, blocks: "list[Block]", builder: ArticleBuilder) -> None:
        for block in blocks:
            if block.kind == "heading":
                builder.heading(self._text(block.content), block.level or 1)
            else:
                builder.table(list(self._lines([block])))

    def _lines(self, blocks: "list[Block] | None") -> Iterator[str]:
        for block in blocks or []:
            if (content := block.content) is not None:
                yield from self._text(content).split("\n")
            elif (items := block.list) is not None:
                yield from self._list(items)
            elif (table := block.table) is not None:
                yield from self._table(table)
            elif block.kind == "block_quote":
                label = "Speaker's notes: " if self._is_deck else ""
                yield from (label + line for line in self._lines(block.blocks) if line.strip())
            elif block.kind == "math":
                yield from_latex(block.text or "")
            else:
                yield from (block.text or "").split("\n")

    def _list(self, items: "List") -> Iterator[str]:
        for number, item in enumerate(items.items, items.start):
            mark = item.marker_label or f"{numeral(number, _NUMERALS.get(items.marker, '1'))}."
            blocks = item.blocks
            if blocks and blocks[0].content is not None:
                if text := " ".join(self._lines(blocks[:1])).strip():
                    yield f"{BULLET if items.marker == 'bullet' else mark} {text}"
                blocks = blocks[1:]
            yield from self._lines(blocks)

    def _table(self, table: "Table") -> list[str]:
        rows: list[list[Cell]] = []
        for slots in table.grid:
            self._cells += len(slots)
            check_cells(self._cells)
            rows.append(row := [])
            for slot in slots:
                if (cell := slot.cell) is None:
                    row.append(rows[slot.origin_row or 0][slot.origin_col or 0])
                elif blocks := cell.blocks:
                    text = one_line(map(place_notes, self._lines(blocks)))
                    row.append(Cell(text, False, cell.row_span, cell.col_span, _is_bold(blocks)))
                else:
                    row.append(_BLANK if self._is_workbook else Cell(""))
        return sheet_lines(rows) if self._is_workbook else grid_lines(rows, is_data=self._is_deck)

    def _text(self, inlines: "list[Inline] | None") -> str:
        return "".join(map(self._inline, inlines or []))

    def _inline(self, inline: "Inline") -> str:
        match inline.kind:
            case "text":
                return "" if (style := inline.style) and style.strike else inline.text or ""
            case "link":
                return self._text(inline.content)
            case "line_break":
                return "\n"
            case "math":
                return from_latex(inline.text or "")
            case "checkbox":
                return f"{TICKS[bool(inline.checked)]} "
            case "note_ref" if note := self._notes.pop(inline.note_id or "", None):
                text = anchored(" ".join(self._lines(note.blocks)))
                self._notes[note.id] = note  # withheld meanwhile, since a note may refer to itself
                return text
        return ""


def _is_bold(blocks: "list[Block]") -> bool:
    styles = [inline.style for inline in blocks[0].content or [] if (inline.text or "").strip()]
    return bool(styles) and all(style and style.bold for style in styles)
