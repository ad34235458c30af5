"""Text, Markdown and HTML files."""

import re
from dataclasses import replace

from knowledge_base.articles import Article, Section
from knowledge_base.readers.documents.limits import Unreadable, check_nesting
from knowledge_base.readers.documents.wrapping import unwrap
from knowledge_base.readers.encoding import decode
from knowledge_base.readers.html import article_from_html
from knowledge_base.readers.text import tidy

_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f\ufffd]")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(\w[\w -]*:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_DECLARED_ENCODING = re.compile(rb"""<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)""", re.I)
_SELF_CLOSED = re.compile(r"<(title|script|style|textarea|iframe|a|div|span)((?:\s[^<>]*)?)/>", re.IGNORECASE)


def read_text(data: bytes) -> Article:
    text = unwrap(text_of(data))
    return Article("", (Section(text),) if text else ())


def read_markdown(data: bytes) -> Article:
    from markdown_it import MarkdownIt

    text, title = text_of(data), ""
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        if named := re.search(r"^title:(.+)", front[1], re.MULTILINE):
            title = tidy(named[1]).strip("\"'")
    html = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"]).render(text)
    check_nesting(html)
    article = article_from_html(f"<body>{html}", title)
    # Only a heading on the first line is the title of the whole file.
    if not title and not html.startswith("<h1"):
        return replace(article, title="")
    return (
        article
        if article.sections or not article.title
        else replace(article, sections=(Section(article.title),))
    )


def read_html(data: bytes) -> Article:
    return article_from_html(html_text(data))


def html_text(data: bytes) -> str:
    declared = _DECLARED_ENCODING.search(data, 0, 4096)
    # XHTML may close any element at once, where an HTML parser would let it swallow the page.
    html = _SELF_CLOSED.sub(r"<\1\2></\1>", text_of(data, declared[1].decode() if declared else ""))
    check_nesting(html)
    return html


def text_of(data: bytes, declared: str = "") -> str:
    text = decode(data, declared)
    sample = text[:8192].rstrip("\0")
    if len(_CONTROL.findall(sample)) > max(2, len(sample) / 20) or text.startswith(("%PDF-", "PK\x03\x04")):
        raise Unreadable("it holds binary data, not text")
    return re.sub(r"\r{0,2}\n|\r", "\n", text.replace("\0", ""))
