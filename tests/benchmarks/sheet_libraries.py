"""What each spreadsheet library gives of a cell, and how fast. It needs python-calamine beside the project:

./run --with python-calamine python -m tests.benchmarks.sheet_libraries
"""

import io
import time

import anydoc
import openpyxl
from openpyxl.styles import Font
from python_calamine import CalamineWorkbook

ROWS = 10_000
# What a table needs, and what shows it in a library's account of the second row.
FACTS = {"true value": "-400.257", "format": "[Red]", "formula": "SUM(", "bold": "bold=True"}


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Item", "Net", "Sum", "Day", "Note"])
    for row in range(2, ROWS + 2):
        book.active.append([f"Item {row}", -400.257, f"=SUM(B$2:B{row})", row, "Paid"])
        book.active.cell(row, 2).number_format = "0.00;[Red]0.00"
    book.active["A2"].font = Font(bold=True)
    book.save(file := io.BytesIO())
    return file.getvalue()


def with_openpyxl(data):
    rows = list(openpyxl.load_workbook(io.BytesIO(data), read_only=True).active.rows)
    return [f"{cell.value} {cell.number_format} bold={cell.font.b}" for cell in rows[1]]


def with_calamine(data):
    return CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_index(0).to_python()[1]


def with_anydoc(data):
    grid = next(block.table for block in anydoc.to_document(data, "xlsx").blocks if block.table).grid
    inlines = [inline for slot in grid[1] for block in slot.cell.blocks for inline in block.content]
    return [f"{inline.text} bold={bool(inline.style and inline.style.bold)}" for inline in inlines]


if __name__ == "__main__":
    content = workbook()
    for read in (with_openpyxl, with_calamine, with_anydoc):
        began = time.process_time()
        told = str(read(content))
        given = ", ".join(fact for fact, sign in FACTS.items() if sign in told) or "only the shown text"
        print(f"{read.__name__[5:]}: {time.process_time() - began:.2f} s for {5 * ROWS:,} cells; {given}")
