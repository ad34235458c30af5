"""MediaWiki XML exports, such as Wikipedia's dumps."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

from knowledge_base.articles import Redirect
from knowledge_base.readers.base import Batch, Item, Skipped, SourceInfo
from knowledge_base.readers.errors import cut_short
from knowledge_base.readers.streams import Block, blocks, head
from knowledge_base.readers.text import tidy
from knowledge_base.readers.wikitext import Site, article_from_wikitext
from knowledge_base.readers.workers import WorkerFailed, Workers, in_order
from knowledge_base.tables.building import with_tables

MAX_PAGE_CHARACTERS = 5_000_000  # MediaWiki itself stops at 2 MB
BLOCK_SECONDS = 60
PAGE_SECONDS = 20
_PAGE_END = b"</page>"
_OTHER_NAMESPACE = re.compile(rb"<ns>\s*-?[1-9]")
_REDIRECT = re.compile(r"\s*#REDIRECT\s*:?\s*\[\[([^\]|]+)", re.IGNORECASE)
_WIKIMEDIA = re.compile(r"\.(?:wikipedia|wikibooks|wikiquote|wikisource|wikivoyage|wiktionary)\.org/")


def info(path: Path) -> SourceInfo:
    site = _site(path)
    date = re.search(r"(?<!\d)(20\d\d)-?(0[1-9]|1[0-2])-?([0-3]\d)(?!\d)", path.name)
    licence = "CC BY-SA 4.0" if _WIKIMEDIA.search(site.address) else ""
    return SourceInfo("mediawiki", site.language, "-".join(date.groups()) if date else "", licence)


def read(path: Path, position: str, workers: Workers) -> Iterator[Batch]:
    site = _site(path)

    def parse_alone(page: bytes) -> list[Item]:
        try:
            return workers.call(PAGE_SECONDS, _items, [page], site)
        except WorkerFailed as error:
            return [Skipped(_name(page), str(error))]

    def parse(block: Block) -> Batch:
        *pages, rest = block.data.split(_PAGE_END)
        if block.is_tail and (b"</mediawiki>" not in rest or b"<page>" in rest):
            raise cut_short(path)
        pages = [page[max(page.rfind(b"<page>"), 0) :] for page in pages]
        pages = [page for page in pages if not _OTHER_NAMESPACE.search(page, 0, 1000)]
        try:
            items = workers.call(BLOCK_SECONDS, _items, pages, site) if pages else []
        except WorkerFailed:
            items = [item for page in pages for item in parse_alone(page)]
        return Batch(tuple(items), block.position, block.done)

    return in_order(parse, blocks(path, _PAGE_END, position))


def _site(path: Path) -> Site:
    header = head(path).partition(b"<page>")[0].decode(errors="replace")
    language = re.search(r"xml:lang=[\"']([\w-]+)", header)
    base = re.search(r"<base>\s*(https?://[^<\s]*/)", header)
    names = {
        key: name.lower() for key, name in re.findall(r'<namespace key="(-?\d+)"[^>/]*>([^<]+)<', header)
    }
    return Site(
        language=language[1] if language else "",
        address=base[1] if base else "",
        namespaces=frozenset(names.values()),
        hidden_namespaces=frozenset(names[key] for key in ("6", "14") if key in names),
        capitalises_titles="<case>case-sensitive</case>" not in header,
    )


def _items(pages: list[bytes], site: Site) -> list[Item]:
    items = []
    for page in pages:
        try:
            item = _item(ElementTree.fromstring((page + _PAGE_END).decode(errors="replace")), site)
        except ElementTree.ParseError:
            item = Skipped(_name(page), "its XML is damaged")
        except Exception as error:  # one odd page among millions must not end a night's import
            item = Skipped(_name(page), f"its markup could not be read ({type(error).__name__})")
        if item:
            items.append(item)
    return items


def _item(page: ElementTree.Element, site: Site) -> Item | None:
    title = tidy(page.findtext("title", ""))
    prefix, colon, _ = title.partition(":")
    if page.find("ns") is None and colon and prefix.lower() in site.namespaces:
        return None
    if not title:
        return Skipped(f"page {page.findtext('id', '')}", "it has no title")
    text = page.findtext("revision[last()]/text", "")
    redirect, written = page.find("redirect"), _REDIRECT.match(text)
    if redirect is not None or written:
        link = re.search(r"\[\[([^\]|]+)", text)
        target = (redirect is not None and redirect.get("title")) or (link[1] if link else "")
        target = site.title(target)
        return Redirect(title, target) if target and target != title else None
    if len(text) > MAX_PAGE_CHARACTERS:
        return Skipped(title, f"it is longer than {MAX_PAGE_CHARACTERS:,} characters")
    url = site.address and site.address + quote(title.replace(" ", "_"), safe="/:(),")
    article = article_from_wikitext(title, text, site, url)
    return with_tables(article) if article.sections else Skipped(title, "it has no text outside templates")


def _name(page: bytes) -> str:
    title = re.search(rb"<title>([^<]{1,500})", page)
    return tidy(html.unescape(title[1].decode(errors="replace"))) if title else "a page without a title"
