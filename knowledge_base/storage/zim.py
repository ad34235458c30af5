"""A Kiwix archive, read in place. libzim lives here."""

import html
import io
import posixpath
import re
from collections.abc import Iterator
from contextlib import closing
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
from knowledge_base.readers.workers import WorkerFailed, Workers
from knowledge_base.text import words
from knowledge_base.text.language import THREE_LETTER_CODES
from knowledge_base.text.passages import split_passages

_LANGUAGES = {three: two for two, three in THREE_LETTER_CODES.items()} | {"nor": "no"}
# Kiwix stores a redirect to a section as a tiny page that refreshes.
_REFRESH = re.compile(rb"""http-equiv=["']?refresh["']?[^>]*?url='?([^"#>]+)""", re.IGNORECASE)
_LONGEST_REFRESH_PAGE = 1500
# A wiki's lists of pages, which Kiwix stores beside the articles.
_CATEGORY = re.compile(
    "(?:[AU]/)?(?:_categories_partials_|(?:Category|Kategorie|Kategoria|Kategori|Kategória|Catégorie|Categoría"
    "|Categoria|Categorie|Luokka|Thể_loại|Категория|Категорія|Катэгорыя|Категорија|Κατηγορία|קטגוריה|تصنيف"
    "|رده|श्रेणी|분류):)"
)
_FIRST_HEADING = re.compile(r"</p>.*?(?=<h2\b)", re.DOTALL)
_BATCH_ENTRIES = 250
_CLUSTER_CACHE_BYTES = 128_000_000
_MOST_REDIRECTS = 5
_SAMPLED_ENTRIES = 400
_PDF_SECONDS = 120
_MAX_PDF_BYTES = 200_000_000
_MOST_SCANNED_PAGES = 20  # of one PDF: an archive may hold thousands of scanned books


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
        """Pages and PDFs. An estimate where many pages are only redirects or categories."""
        pages = min(self._tally("text/html") or self._archive.article_count, self._archive.article_count)
        return int(round(pages * self._share_of_articles()) + self.pdf_count)

    @property
    def pdf_count(self) -> int:
        return self._tally("application/pdf")

    def _tally(self, kind: str) -> int:
        return sum(map(int, re.findall(rf"{kind}(?:; ?charset=[\w-]+)?=(\d+)", self.metadata("Counter"))))

    def _share_of_articles(self) -> float:
        step = self.entry_count // _SAMPLED_ENTRIES + 1
        try:
            entries = map(self._archive._get_entry_by_id, range(0, self.entry_count, step))
            pages = [entry for entry in entries if not entry.is_redirect and _is_html(entry)]
            articles = sum(self._redirect_target(e) is None and not _CATEGORY.match(e.path) for e in pages)
        except RuntimeError:  # indexing reports each damaged entry
            return 1
        return articles / len(pages) if articles else 1

    def metadata(self, name: str) -> str:
        if name not in self._archive.metadata_keys:
            return ""
        return str(self._archive.get_metadata(name).decode(errors="replace"))

    def find(self, title: str) -> str | None:
        """The page with exactly this title, or the one that it redirects to."""
        # The entry of that title may be a PDF that has a page of the same name.
        if self._archive.has_entry_by_title(title) and (
            page := self.resolve(self._archive.get_entry_by_title(title).path)
        ):
            return page
        return self.resolve(title.replace(" ", "_"))

    def resolve(self, page: str) -> str | None:
        """The article that a page is or leads to."""
        for _ in range(_MOST_REDIRECTS):
            if not page or not self._archive.has_entry_by_path(page):
                return None
            entry = self._archive.get_entry_by_path(page)
            if (target := self._redirect_target(entry)) is None:
                return str(entry.path) if _is_html(entry) and not _CATEGORY.match(entry.path) else None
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
        first = tuple(replace(section, text=split_passages(section.text)[0], rows=()) for section in sections)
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
        """Redirects, PDFs and openings; whole articles where the archive has no text index of its own."""
        items: list[Item] = []
        with closing(Workers()) as workers:
            for number in range(start, self.entry_count):
                found = self._items(number, workers)
                items += found
                # A PDF is slow to read, so each ends its batch.
                is_pdf = any(
                    isinstance(item, Article) and item.sections[:1] and item.sections[0].page
                    for item in found
                )
                if is_pdf or (number + 1) % _BATCH_ENTRIES == 0 or number + 1 == self.entry_count:
                    yield Batch(tuple(items), str(number + 1), number + 1)
                    items = []

    def _items(self, number: int, workers: Workers) -> list[Item]:
        name = f"entry {number}"
        try:
            entry = self._archive._get_entry_by_id(number)
            name = entry.title
            if not entry.is_redirect and entry.get_item().mimetype.startswith("application/pdf"):
                return self._pdf_items(entry, workers)
            if not self._archive.has_new_namespace_scheme and not entry.path.startswith("A/"):
                return []
            if (page := self.resolve(entry.path)) is None:
                return []
            if page != entry.path:
                return [Redirect(entry.title, self.title(page))]
            return [self.opening(page) if self.has_text_index else self.article(page)]
        except (RuntimeError, KnowledgeBaseError) as error:
            if not self.path.exists():
                raise KnowledgeBaseError(f"{self.path} is gone. Plug its drive in and try again.") from error
            return [Skipped(name, f"it cannot be read ({error})")]

    def _pdf_items(self, entry: Any, workers: Workers) -> list[Item]:
        if entry.get_item().size > _MAX_PDF_BYTES:
            return [Skipped(entry.path, f"it is larger than {_MAX_PDF_BYTES // 10**6} MB")]
        try:
            read = workers.call(_PDF_SECONDS, _read_pdf, bytes(entry.get_item().content))
        except WorkerFailed as error:
            read = str(error)
        if isinstance(read, str):
            return [Skipped(entry.path, read)]
        # An entry without a title gives its path for one.
        title = posixpath.basename(entry.path) if entry.title == entry.path else entry.title
        title = re.sub(r"(?i)\.pdf$", "", title) or entry.path
        return [
            replace(read, title=f"{title} (PDF)" if self.find(title) else title),
            *(Skipped(f"{entry.path}, page {number}", reason) for number, reason in read.unread),
        ]

    def _redirect_target(self, entry: Any) -> str | None:
        if entry.is_redirect:
            return str(entry.get_redirect_entry().path)
        if not _is_html(entry) or entry.get_item().size > _LONGEST_REFRESH_PAGE:
            return None
        if not (refresh := _REFRESH.search(bytes(entry.get_item().content))):
            return None
        target = unquote(html.unescape(refresh[1].decode(errors="replace")).removesuffix("'"))
        return posixpath.normpath(posixpath.join(posixpath.dirname(entry.path), target))


def _read_pdf(data: bytes) -> Article | str:
    """The article, or the reason for skipping it. This runs in a worker process."""
    from knowledge_base.readers.documents import pdf
    from knowledge_base.readers.documents.limits import Unreadable

    try:
        return pdf.read_file(io.BytesIO(data), _MOST_SCANNED_PAGES)
    except Unreadable as error:
        return str(error)
    except Exception as error:  # parsers fail on damaged files in more ways than they document
        return f"it could not be read ({type(error).__name__}), so it is probably damaged"


def _is_html(entry: Any) -> bool:
    return bool(entry.get_item().mimetype.startswith("text/html"))


def _html(entry: Any) -> str:
    return bytes(entry.get_item().content).decode(errors="replace")
