"""Text in reading order from words and rules at their places on pages, whether typed or scanned."""

from collections.abc import Iterator
from dataclasses import replace

from knowledge_base.articles import Section
from knowledge_base.readers.documents.layout import aligned, ruled
from knowledge_base.readers.documents.layout.cells import Table
from knowledge_base.readers.documents.layout.columns import regions
from knowledge_base.readers.documents.layout.footnotes import take_notes
from knowledge_base.readers.documents.layout.hyphens import Spelling, join_lines
from knowledge_base.readers.documents.layout.margins import remove_running_text
from knowledge_base.readers.documents.layout.outline import ReadPage, sections_of
from knowledge_base.readers.documents.layout.page import Page, Span, usual_size
from knowledge_base.readers.documents.layout.paragraphs import (
    Paragraph,
    breaks_sentence,
    paragraphs,
    starts_item,
)
from knowledge_base.readers.notes import place_notes
from knowledge_base.readers.tables import drafts_of
from knowledge_base.readers.text import tidy_lines
from knowledge_base.readers.workers import still_working
from knowledge_base.text import split_sentences

_TABLE = "\ufffc"  # the text of a span that keeps a drawn table's place
_LONGEST_SUBHEADING = 40


def sections(pages: list[Page]) -> tuple[Section, ...]:
    """The pages must have been through `lines.joined`."""
    body_size = usual_size(span for page in pages if not page.is_ocr for span in page.spans)
    remove_running_text(pages, body_size if body_size > 1 else 12)
    read: list[ReadPage] = []
    open_table = None
    for page in pages:
        still_working()
        size = _body_size(page, body_size)
        found, open_table = _with_rows(list(_blocks(page)), open_table)
        found, notes = take_notes(page, found, size)
        page.feet[:0] = notes
        read.append(ReadPage(page, _across_columns(found), size))
        if len(read) > 1 and read[-2].page.number == page.number - 1 and read[-2].page.is_ocr == page.is_ocr:
            _finish_sentence(read[-2].paragraphs, read[-1].paragraphs)
    flow = [paragraph for one in read for paragraph in one.paragraphs]
    spelling = Spelling((paragraph.text for paragraph in flow), sum(paragraph.lines for paragraph in flow))

    def finished(text: str) -> str:
        return tidy_lines("\n".join(map(place_notes, spelling.settle(text).split("\n"))))

    for draft in drafts_of(paragraph.row for paragraph in flow):
        draft.rewrite(finished)
    return tuple(sections_of(read, finished))


def _body_size(page: Page, document_size: float) -> float:
    own = usual_size(page.spans)
    is_full = sum(len(span.text) for span in page.spans) > 400
    return own if page.is_ocr else max(own, document_size) if is_full else document_size


def _blocks(page: Page) -> Iterator[Paragraph | Table]:
    drawn = {
        Span(_TABLE, table.columns[0][0], table.columns[-1][1], table.top + 5, 5, order=table.order): table
        for table in ruled.take_tables(page)
    }
    for rows in regions([*page.spans, *drawn], page.across):
        margin = max((span.right for row in rows for span in row if span not in drawn), default=0)
        blocks: list[Paragraph | Table] = []
        start = 0
        for end in [*(n for n, row in enumerate(rows) if not drawn.keys().isdisjoint(row)), len(rows)]:
            between = [[span for span in row if span not in drawn] for row in rows[start:end]]
            for part in aligned.parts([row for row in between if row], page.across):
                blocks += [part] if isinstance(part, Table) else paragraphs(part, margin)
            blocks += [drawn[span] for row in rows[end : end + 1] for span in row if span in drawn]
            start = end
        if isinstance(blocks[0], Paragraph):
            blocks[0].opens_column = True
        yield from blocks


def _with_rows(
    blocks: list[Paragraph | Table], earlier: Table | None
) -> tuple[list[Paragraph], Table | None]:
    """The blocks with each table as its rows, and the table that the next page may continue."""
    found: list[Paragraph] = []
    interruptions = 0
    for block in blocks:
        if isinstance(block, Table):
            # Below other text, a table with rules of its own is another table.
            if earlier and not (block.is_ruled and found):
                block.continue_from(earlier)
            found += [Paragraph(line, row=line) for line in block.lines()]
            earlier, interruptions = block, 0
        else:
            found.append(block)
            interruptions += 1
            if interruptions > 1 or len(block.text) > _LONGEST_SUBHEADING:
                earlier = None
    return found, earlier


def _runs_on(before: Paragraph, after: Paragraph) -> bool:
    return (
        before.ends_full
        and after.opens_column
        and abs(before.size - after.size) < 0.1 * before.size
        and before.is_bold == after.is_bold
        and not starts_item(after.text)
        and breaks_sentence(before.text, after.text)
        and (before.lines > 1 or after.text[0].islower())
    )


def _across_columns(found: list[Paragraph]) -> list[Paragraph]:
    joined: list[Paragraph] = []
    for paragraph in found:
        if joined and _runs_on(last := joined[-1], paragraph):
            text, lines = join_lines([last.text, paragraph.text]), last.lines + paragraph.lines
            joined[-1] = replace(last, text=text, lines=lines, ends_full=paragraph.ends_full)
        else:
            joined.append(paragraph)
    return joined


def _finish_sentence(page: list[Paragraph], following: list[Paragraph]) -> None:
    """A sentence that runs over a page break is kept whole, on the page where it starts."""
    if not (page and following and _runs_on(page[-1], following[0])):
        return
    text = following[0].text
    end = split_sentences(text)[0]
    # The end of a sentence inside an anchored note is not the end of this one.
    end = text if end.count("\ufdd0") != end.count("\ufdd1") else end
    page[-1].text = join_lines([page[-1].text, end])
    following[0].text = text.removeprefix(end).strip()
    if not following[0].text:
        del following[0]
