"""Wikitext as an article, without the wiki's templates at hand.

A full parser is several times too slow for a dump, so this is a series of scans: tags whose content is
not wikitext, then templates, then links and inline markup, then lines and tables.
"""

import html
import re

from knowledge_base.articles import Article
from knowledge_base.readers.builder import ArticleBuilder
from knowledge_base.readers.tables import one_line
from knowledge_base.readers.wikitext.markup import SOFT_BREAK, plain, without_extensions
from knowledge_base.readers.wikitext.site import Site
from knowledge_base.readers.wikitext.tables import read_table
from knowledge_base.readers.wikitext.templates import Expansion

__all__ = ["Site", "article_from_wikitext"]

_HEADING = re.compile(r"(={1,6})(.+?)={1,6}\s*$")
_LIST_MARKS = "*#:; \t"


def article_from_wikitext(title: str, wikitext: str, site: Site, url: str = "") -> Article:
    expansion = Expansion(title, site)
    text = expansion.expand(without_extensions(wikitext))
    builder = ArticleBuilder(is_wiki=True)
    links: list[str] = []
    lines = iter(plain(text, site, links).split("\n"))
    paragraph: list[str] = []
    for line in lines:
        if line and line[0] not in "=*#:; \t{|!-":
            paragraph.append(line)
            continue
        if paragraph:
            builder.line(html.unescape(" ".join(paragraph)))
            paragraph = []
        if line.startswith("=") and (heading := _HEADING.match(line)):
            builder.heading(html.unescape(heading[2]), len(heading[1]))
            continue
        line = line.replace("==", "").lstrip("=") if line.startswith("==") else line.lstrip(_LIST_MARKS)
        if line.startswith("{|"):
            builder.table(read_table(lines))
        # Rows without a table belong to one that a template opened.
        elif line.startswith(("|", "!")):
            builder.table(read_table(iter([line])))
        elif line:
            builder.line(html.unescape(line))
    builder.line(html.unescape(" ".join(paragraph)))
    for label, value in expansion.facts:
        if value := _value(value, site, links):
            builder.fact(f"{_value(label, site, [])}: {value}".lstrip(": "))
    builder.links(links)
    return builder.article(title, url, expansion.is_disambiguation or "__DISAMBIG__" in text)


def _value(wikitext: str, site: Site, links: list[str]) -> str:
    lines = iter(plain(wikitext, site, links).split("\n"))
    kept = []
    for line in lines:
        line = line.lstrip(_LIST_MARKS)
        kept += read_table(lines) if line.startswith("{|") else html.unescape(line).split(SOFT_BREAK)
    value = one_line(kept)
    return value if any(map(str.isalnum, value)) else ""
