"""Synthetic inputs for the library benchmarks, made from real ones."""

import bz2
import gzip
import html
import itertools
import json
import re
from pathlib import Path

from libzim.writer import Creator, Hint, Item, StringProvider

from knowledge_base.text.passages import split_passages

VARIANTS = [
    "",
    " in fiction",
    " (overview)",
    " in Norway",
    " and society",
    " (history)",
    " in art",
    " studies",
]


def records(paths):
    for path in paths:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            yield from map(json.loads, file)


def multiply_articles(paths, destination: Path, passages: int) -> None:
    """Repeats the articles under varied titles until they make about that many passages."""
    with destination.open("w", encoding="utf-8") as file:
        for copy in itertools.count():
            suffix = VARIANTS[copy] if copy < len(VARIANTS) else f" ({copy})"
            for record in records(paths):
                file.write(json.dumps({"title": record["title"] + suffix, "text": record["text"]}) + "\n")
                passages -= len(split_passages(record["text"]))
                if passages <= 0:
                    return


def multiply_dump(dump: Path, destination: Path, copies: int) -> int:
    """Writes a multistream dump, one stream to 100 pages as Wikimedia does. Returns the bytes of wikitext."""
    xml = bz2.decompress(dump.read_bytes()).decode()
    pages = re.findall(r"<page>.*?</page>", xml, re.DOTALL)
    with destination.open("wb") as file:
        file.write(bz2.compress(xml[: xml.index("<page>")].encode()))
        for copy, start in itertools.product(range(copies), range(0, len(pages), 100)):
            stream = "\n".join(pages[start : start + 100]).replace("</title>", f" {copy}</title>")
            file.write(bz2.compress(stream.encode()))
        file.write(bz2.compress(b"</mediawiki>\n"))
    texts = re.findall(r"<text[^>]*>(.*?)</text>", xml, re.DOTALL)
    return copies * sum(len(html.unescape(text).encode()) for text in texts)


def pack_zim(paths, destination: Path) -> None:
    """Plain paragraphs without links, with the full-text index that Kiwix's archives have."""
    with Creator(destination).config_indexing(True, "eng").config_nbworkers(2) as creator:
        creator.add_metadata("Language", "eng")
        for number, record in enumerate(records(paths)):
            creator.add_item(_Page(str(number), html.unescape(record["title"]), record["text"]))


class _Page(Item):
    def __init__(self, path, title, text):
        super().__init__()
        body = "".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines() if line)
        self._path, self._title = path, title
        self._markup = f"<html><head><title>{html.escape(title)}</title></head><body>{body}</body></html>"

    def get_path(self):
        return self._path

    def get_title(self):
        return self._title

    def get_mimetype(self):
        return "text/html"

    def get_contentprovider(self):
        return StringProvider(self._markup)

    def get_hints(self):
        return {Hint.FRONT_ARTICLE: True}
