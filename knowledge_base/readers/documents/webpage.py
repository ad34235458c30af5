"""HTML files, made safe for the parser."""

import re
from collections import Counter
from dataclasses import replace

from knowledge_base.articles import Article
from knowledge_base.readers.documents.dates import stated_date
from knowledge_base.readers.documents.limits import MAX_NESTING, Unreadable
from knowledge_base.readers.documents.plain import text_of
from knowledge_base.readers.html import article_from_html

_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]*+)([^<>]*+)>")
_VOID = frozenset(re.findall(r"\w+", "area base br col embed hr img input link meta param source track wbr"))
_CLOSED_BY_THE_NEXT = frozenset(
    re.findall(
        r"\w+", "a p li dt dd td th tr tbody thead tfoot colgroup option optgroup rt rp html head body"
    )
)
_CONTAINERS = frozenset(re.findall(r"\w+", "div table ul ol dl blockquote section center article"))
_MOST_OPEN = 50
_PUBLISHED = re.compile(
    r"""<meta(?=[^<>]{0,300}["'](?:article:published_time|(?:dc\.|dcterms\.)?date)["'])"""
    r"""[^<>]{0,300}content=["']([^"'<>]{4,40})""",
    re.IGNORECASE,
)


def read(data: bytes) -> Article:
    html = html_text(data)
    published = _PUBLISHED.search(html, 0, 100_000)
    return replace(article_from_html(html), date=stated_date(published[1]) if published else "")


def html_text(data: bytes) -> str:
    return bounded(text_of(data))


def bounded(html: str) -> str:
    """Parsing time grows with the square of the depth, so tags that are never closed are capped."""
    still_open: Counter[str] = Counter()

    def mend(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        if name in _VOID:
            return tag[0]
        # XHTML may close any element at once, where an HTML parser would let it swallow the page.
        if tag[3].endswith("/") and (len(tag[3]) == 1 or tag[3][-2] in "\"' \t\n"):
            return f"<{name}{tag[3][:-1]}></{name}>"
        if name in _CLOSED_BY_THE_NEXT:
            return tag[0]
        still_open[name] = max(0, still_open[name] + (-1 if tag[1] else 1))
        if name in _CONTAINERS:
            if still_open[name] > MAX_NESTING:
                raise Unreadable(f"its elements are nested more than {MAX_NESTING:,} deep")
        elif not tag[1] and still_open[name] > _MOST_OPEN:
            return f"</{name}>{tag[0]}"
        return tag[0]

    return _TAG.sub(mend, html)
