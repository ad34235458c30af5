"""A Kiwix archive, read in place. libzim lives here."""

import html
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from libzim.reader import Archive, set_cluster_cache_max_size
from libzim.search import Query, Searcher
from libzim.suggestion import SuggestionSearcher

from knowledge_base.articles import Article, Redirect
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.readers import Batch, Item, Skipped
from knowledge_base.readers.html import article_from_html
from knowledge_base.text import words
from knowledge_base.text.passages import split_passages

_LANGUAGES = dict(
    re.findall(
        r"(\w+):(\w+)",
        """ara:ar bel:be cat:ca ces:cs dan:da deu:de ell:el eng:en fas:fa fin:fi fra:fr heb:he hin:hi hun:hu
        ind:id ita:it jpn:ja kor:ko nld:nl nob:no nor:no pol:pl por:pt ron:ro rus:ru spa:es srp:sr swe:sv
        tur:tr ukr:uk vie:vi zho:zh""",
    )
)
# Kiwix stores a redirect to a section as a tiny page that refreshes.
_REFRESH = re.compile(rb"""http-equiv=["']?refresh["']?[^>]*?url='?([^"#>]+)""", re.IGNORECASE)
_LONGEST_REFRESH_PAGE = 1500
_FIRST_HEADING = re.compile(r"</p>.*?(?=<h2\b)", re.DOTALL)
_BATCH_ENTRIES = 250
_CLUSTER_CACHE_BYTES = 128_000_000
_MOST_REDIRECTS = 5


class Zim:
    """Pages are named by their paths inside the archive. Not for use from two threads at once."""

    def __init__(self, path: Path) -> None:
        self.path = path
        set_cluster_cache_max_size(_CLUSTER_CACHE_BYTES)
        try:
            self._archive = Archive(path)
            self.uuid = str(self._archive.uuid)
            self.entry_count: int = self._archive.entry_count
            self.has_text_index: bool = self._archive.has_fulltext_index
            self._searcher = Searcher(self._archive) if self.has_text_index else None
            self._suggester = SuggestionSearcher(self._archive)
        except RuntimeError as error:
            raise KnowledgeBaseError(
                f"{path.name} is cut short, lacks a part, or is not a ZIM file. Download or copy it again."
            ) from error

    @property
    def language(self) -> str:
        code = self.metadata("Language").partition(",")[0]
        return _LANGUAGES.get(code, code) or "en"

    @property
    def licence(self) -> str:
        return self.metadata("License") or (
            "CC BY-SA 4.0" if self.metadata("Creator").startswith("Wiki") else ""
        )

    @property
    def article_count(self) -> int:
        """The archive's own count may include redirects; its tally of pages does not."""
        tally = re.search(r"text/html=(\d+)", self.metadata("Counter"))
        return min(int(tally[1]), self._archive.article_count) if tally else int(self._archive.article_count)

    def metadata(self, name: str) -> str:
        if name not in self._archive.metadata_keys:
            return ""
        return str(self._archive.get_metadata(name).decode(errors="replace"))

    def find(self, title: str) -> str | None:
        """The page with exactly this title, or the one that it redirects to."""
        if self._archive.has_entry_by_title(title):
            return self.resolve(self._archive.get_entry_by_title(title).path)
        return self.resolve(title.replace(" ", "_"))

    def resolve(self, page: str) -> str | None:
        """The article that a page is or leads to."""
        for _ in range(_MOST_REDIRECTS):
            if not page or not self._archive.has_entry_by_path(page):
                return None
            entry = self._archive.get_entry_by_path(page)
            if (target := self._redirect_target(entry)) is None:
                return str(entry.path) if _is_html(entry) else None
            page = target
        return None

    def title(self, page: str) -> str:
        return str(self._archive.get_entry_by_path(page).title)

    def size(self, page: str) -> int:
        return int(self._archive.get_entry_by_path(page).get_item().size)

    def article(self, page: str) -> Article:
        entry = self._archive.get_entry_by_path(page)
        return replace(article_from_html(_html(entry), entry.title), title=entry.title)

    def opening(self, page: str) -> Article:
        """The article's first passage alone, without the cost of parsing the rest."""
        entry = self._archive.get_entry_by_path(page)
        markup = _html(entry)
        heading = _FIRST_HEADING.search(markup, max(markup.find("</p>"), 0)) if "<h2" in markup else None
        article = article_from_html(markup[: heading.end()] if heading else markup, entry.title)
        if heading and not article.text.strip():
            article = self.article(page)
        sections = [section for section in article.sections if section.text.strip()][:1]
        first = tuple(replace(section, text=split_passages(section.text)[0]) for section in sections)
        return replace(article, title=entry.title, sections=first)

    def count(self, word: str) -> int:
        """About how many articles hold the word."""
        return (
            int(self._searcher.search(Query().set_query(word)).getEstimatedMatches()) if self._searcher else 0
        )

    def search(self, all_of: list[str], limit: int) -> list[str]:
        """Articles that hold every one of the words, best first."""
        if not self._searcher:
            return []
        return list(self._searcher.search(Query().set_query(" ".join(all_of))).getResults(0, limit))

    def suggest(self, text: str, limit: int) -> list[str]:
        """Pages, redirects among them, whose titles hold these words or, in old archives, begin so."""
        plain = " ".join(words(text)).lower() if self._archive.has_title_index and text.isascii() else text
        return list(self._suggester.suggest(plain).getResults(0, limit)) if plain else []

    def batches(self, start: int) -> Iterator[Batch]:
        """Redirects and openings; whole articles where the archive has no text index of its own."""
        for first in range(start, self.entry_count, _BATCH_ENTRIES):
            end = min(first + _BATCH_ENTRIES, self.entry_count)
            yield Batch(tuple(filter(None, map(self._item, range(first, end)))), str(end), end)

    def _item(self, number: int) -> Item | None:
        name = f"entry {number}"
        try:
            entry = self._archive._get_entry_by_id(number)
            name = entry.title
            if not self._archive.has_new_namespace_scheme and not entry.path.startswith("A/"):
                return None
            if (page := self.resolve(entry.path)) is None:
                return None
            if page != entry.path:
                return Redirect(entry.title, self.title(page))
            return self.opening(page) if self.has_text_index else self.article(page)
        except (RuntimeError, KnowledgeBaseError) as error:
            if not self.path.exists():
                raise KnowledgeBaseError(f"{self.path} is gone. Plug its drive in and try again.") from error
            return Skipped(name, f"it cannot be read ({error})")

    def _redirect_target(self, entry: Any) -> str | None:
        if entry.is_redirect:
            return str(entry.get_redirect_entry().path)
        if not _is_html(entry) or entry.get_item().size > _LONGEST_REFRESH_PAGE:
            return None
        if not (refresh := _REFRESH.search(bytes(entry.get_item().content))):
            return None
        target = unquote(html.unescape(refresh[1].decode(errors="replace")).removesuffix("'"))
        return posixpath.normpath(posixpath.join(posixpath.dirname(entry.path), target))


def _is_html(entry: Any) -> bool:
    return bool(entry.get_item().mimetype.startswith("text/html"))


def _html(entry: Any) -> str:
    return bytes(entry.get_item().content).decode(errors="replace")
