"""Parts a mail's own words from those that it quotes or forwards."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from selectolax.lexbor import LexborHTMLParser

from knowledge_base.readers.documents.webpage import bounded
from knowledge_base.readers.documents.wrapping import unwrap
from knowledge_base.readers.html import articles_from_pages

_MARKS = re.compile(r"(?:> ?)*")
# They pass through the reader of HTML as words, and so tell where each quote began and ended.
_OPENS, _CLOSES = "\U000f0001in\U000f0001", "\U000f0001out\U000f0001"
_EDGE = re.compile(f"({_OPENS}|{_CLOSES})")
_ONLY_INDENTS = re.compile(r"border\s*:\s*(?:medium\s+)?none(?!.*border-left)", re.IGNORECASE)
# Outlook, and every forward, repeats the earlier mail's header in place of marks.
_FROM = re.compile(r"\*?(?:From|Von|De|Da|Van|Fra|Från|Od|От|Kimden|发件人|差出人) ?[:：]\*? ?(\S.*)")
_SUBJECT = re.compile(
    r"\*?(?:Subject|Betreff|Objet|Asunto|Oggetto|Onderwerp|Assunto"
    r"|Emne|Ämne|Temat|Тема|Konu|主题|件名) ?[:：]"
)
_LONGEST_HEADER = 10  # lines
_DEEPEST = 9


@dataclass(frozen=True)
class Line:
    text: str
    depth: int = 0  # how many mails back it was written


@dataclass(frozen=True)
class Passage:
    text: str
    is_quoted: bool = False
    author: str = ""  # of quoted words, where their header is repeated


def lines_of_text(text: str) -> list[Line]:
    lines = [(len(marks[0]), line) for line in text.splitlines() if (marks := _MARKS.match(line))]
    return [Line(line[start:], line.count(">", 0, start)) for start, line in lines]


def lines_of_html(html: str, subject: str) -> list[Line]:
    page = LexborHTMLParser(bounded(html))
    for quote in page.css("blockquote, div.yahoo_quoted"):
        if not _ONLY_INDENTS.search(quote.attrs.get("style") or ""):
            quote.insert_before(_OPENS)
            quote.insert_after(_CLOSES)
    lines, depth = [], 0
    for piece in _EDGE.split(articles_from_pages({"": page}, subject or " ")[0].text):
        if piece in (_OPENS, _CLOSES):
            depth = max(depth + (1 if piece == _OPENS else -1), 0)
        else:
            lines += [Line(line.text, depth + line.depth) for line in lines_of_text(piece) if line.text]
    return lines


def passages(lines: list[Line], is_wrapped: bool) -> Iterator[Passage]:
    """Each quoted line begins with >, as in plain mail."""
    for (depth, author), group in groupby(_attributed(lines), key=lambda pair: pair[0]):
        text = "\n".join(line for _, line in group)
        paragraphs = filter(str.strip, (unwrap(text) if is_wrapped else text).splitlines())
        if marked := "\n".join(f"{'>' * depth} {paragraph}".strip() for paragraph in paragraphs):
            yield Passage(marked, depth > 0, author)


def _attributed(lines: list[Line]) -> Iterator[tuple[tuple[int, str], str]]:
    """Each line's true depth and author. A repeated header governs until its level of marks ends."""
    headers: list[Line] = []
    for number, line in enumerate(lines):
        while headers and headers[-1].depth > line.depth:
            headers.pop()
        following = lines[number + 1 : number + _LONGEST_HEADER]
        if (sender := _FROM.match(line.text)) and any(_SUBJECT.match(other.text) for other in following):
            headers = [*(one for one in headers if one.depth < line.depth), Line(sender[1], line.depth)]
        author = headers[-1].text if headers and headers[-1].depth == line.depth else ""
        yield (min(line.depth or int(bool(headers)), _DEEPEST), author), line.text
