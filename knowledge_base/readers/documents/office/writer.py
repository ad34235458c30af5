"""anydoc's tree of blocks as an article."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from knowledge_base.articles import Article, Section
from knowledge_base.readers.builder import ArticleBuilder
from knowledge_base.readers.documents.limits import check_cells
from knowledge_base.readers.documents.office.marks import END, MARGINS, SLIDE, resolve
from knowledge_base.readers.formulas import from_latex
from knowledge_base.readers.headings import grid_lines
from knowledge_base.readers.lists import BULLET, TICKS, list_item, numeral
from knowledge_base.readers.notes import anchored, place_notes
from knowledge_base.readers.tables import Cell, one_line
from knowledge_base.readers.text import tidy

if TYPE_CHECKING:
    from anydoc import Block, Document, Format, Inline, List, Table

_NUMERALS = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_SLIDE = re.compile(rf"{SLIDE}(\d{{1,6}}){END}")
_PAGE_NUMBER = re.compile(
    r"(?:page|p\.|seite|página|pagina)?[\W\d]{0,9}(?:(?:of|von|sur|de|di)[\W\d]{0,9})?", re.I
)
_TYPED_NUMBER = re.compile(r"\d|\w[.)]")


class Writer:
    def __init__(self, document: "Document", form: "Format", finish: Callable[[str], str]) -> None:
        """`finish` resolves the marks that are particular to the format."""
        self._document, self._finish = document, finish
        self._notes = {note.id: note for note in document.notes}
        self._note_texts: dict[str, str] = {}
        self._is_deck = form in ("pptx", "ppt", "odp")
        self._cells = 0

    def article(self, margins: str) -> Article:
        builder = ArticleBuilder(is_wiki=False)
        builders: list[tuple[ArticleBuilder, int | None]] = [(builder, None)]
        blocks = self._document.blocks
        for number, block in enumerate(blocks):
            if (content := block.content) is None:
                builder.table(list(self._lines([block])))
                continue
            text = self._text(content)
            if MARGINS in text:
                margins = "\n".join(self._lines(blocks[number + 1 :]))
                break
            if slide := _SLIDE.search(text):
                builders.append((builder := ArticleBuilder(is_wiki=False), int(slide[1])))
                text = text.replace(slide[0], "")
            if block.kind == "heading":
                builder.heading(text, block.level or 1)
            else:
                builder.table(text.split("\n"))
        sections = [
            replace(section, page=page) for part, page in builders for section in part.article("").sections
        ]
        lines = dict.fromkeys(tidy(place_notes(line)) for line in margins.split("\n"))
        if kept := [line for line in lines if not _PAGE_NUMBER.fullmatch(line) or re.search(r"\d{4}", line)]:
            sections.append(Section("\n".join(kept), "Page header and footer"))
        return Article("", tuple(sections))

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
                yield from resolve(self._finish(block.text or "")).split("\n")

    def _list(self, items: "List") -> Iterator[str]:
        for number, item in enumerate(items.items, items.start):
            mark = item.marker_label or f"{numeral(number, _NUMERALS.get(items.marker, '1'))}."
            if items.marker == "bullet" and not _TYPED_NUMBER.search(item.marker_label or ""):
                mark = BULLET
            blocks = item.blocks
            if blocks and blocks[0].content is not None:
                if text := " ".join(self._lines(blocks[:1])).strip():
                    yield list_item(mark, text)
                blocks = blocks[1:]
            yield from self._lines(blocks)

    def _table(self, table: "Table") -> list[str]:
        grid = table.grid
        self._cells += sum(map(len, grid))
        check_cells(self._cells)
        if len(grid) == 1 and (table.kind == "layout" or len(grid[0]) == 1):
            return [line for slot in grid[0] if slot.cell for line in self._lines(slot.cell.blocks)]
        rows: list[list[Cell]] = []
        for slots in grid:
            rows.append(row := [])
            for slot in slots:
                if (cell := slot.cell) is None:
                    row.append(rows[slot.origin_row or 0][slot.origin_col or 0])
                    continue
                blocks = cell.blocks
                lines = list(self._lines(blocks))
                is_bold = bool(lines) and _is_bold(blocks)
                row.append(Cell(one_line(lines), False, cell.row_span, cell.col_span, is_bold))
        return grid_lines(rows, is_data=self._is_deck)

    def _text(self, inlines: "list[Inline]") -> str:
        return resolve("".join(map(self._inline, inlines)))

    def _inline(self, inline: "Inline") -> str:
        match inline.kind:
            case "text":
                return "" if (style := inline.style) and style.strike else self._finish(inline.text or "")
            case "link":
                return "".join(map(self._inline, inline.content or []))
            case "line_break":
                return "\n"
            case "math":
                return from_latex(inline.text or "")
            case "checkbox":
                return f"{TICKS[bool(inline.checked)]} "
            case "note_ref":
                # Taken out first, since a note may refer to itself.
                if note := self._notes.pop(key := inline.note_id or "", None):
                    self._note_texts[key] = anchored(" ".join(self._lines(note.blocks)))
                return self._note_texts.get(key, "")
        return ""


def _is_bold(blocks: "list[Block]") -> bool:
    styles = [inline.style for inline in blocks[0].content or [] if (inline.text or "").strip()]
    return bool(styles) and all(style and style.bold for style in styles)
