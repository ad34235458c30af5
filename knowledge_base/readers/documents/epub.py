"""EPUB books, with their chapters in reading order."""

import posixpath
from contextlib import closing
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring

from selectolax.lexbor import LexborHTMLParser

from knowledge_base.articles import Article
from knowledge_base.readers.documents.dates import stated_date
from knowledge_base.readers.documents.limits import Archive, Unreadable
from knowledge_base.readers.documents.webpage import html_text
from knowledge_base.readers.html import articles_from_pages
from knowledge_base.readers.markup.rendering import apply_style_sheet
from knowledge_base.readers.text import tidy

_ENCRYPTION = "META-INF/encryption.xml"


def read(data: bytes) -> Article:
    with closing(Archive(data)) as archive:
        roots = fromstring(archive.read("META-INF/container.xml")).iterfind(".//{*}rootfile")
        package_name = next((root.attrib["full-path"] for root in roots), "")
        package = fromstring(archive.read(package_name))
        title = tidy(package.findtext(".//{*}title", ""))
        chapters = _chapters(package, posixpath.dirname(package_name))
        # Free books use the same file to list their obfuscated fonts.
        if _ENCRYPTION in archive.names:
            locked = fromstring(archive.read(_ENCRYPTION)).iterfind(".//{*}CipherReference")
            if any(unquote(reference.get("URI", "")) in chapters for reference in locked):
                raise Unreadable("it is encrypted (DRM)")
        pages = {chapter: LexborHTMLParser(html_text(archive.read(chapter))) for chapter in chapters}
        sheets = {name: archive.read(name) for name in archive.names if name.endswith(".css")}
    for chapter, page in pages.items():
        for link in page.css("link[href]"):
            name = posixpath.normpath(posixpath.join(posixpath.dirname(chapter), link.attrs["href"] or ""))
            apply_style_sheet(page, sheets.get(unquote(name), b"").decode(errors="replace"))
    sections = (section for article in articles_from_pages(pages, title) for section in article.sections)
    return Article(title, tuple(sections), date=stated_date(package.findtext(".//{*}date", "")))


def _chapters(package: Element, folder: str) -> list[str]:
    files = {
        item.get("id"): posixpath.normpath(posixpath.join(folder, unquote(item.get("href", ""))))
        for item in package.iterfind(".//{*}item")
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    }
    order = dict.fromkeys(reference.get("idref") for reference in package.iterfind(".//{*}itemref"))
    return [files[key] for key in order if key in files]
