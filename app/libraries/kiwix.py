"""Wikipedia editions from Kiwix's catalog."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlencode, urljoin, urlsplit
from xml.etree import ElementTree

from app.errors import FootnoteError
from app.system.downloads import Download, DownloadFailed, DownloadRefused, download, fetch
from app.system.progress import Report
from knowledge_base.text.language import THREE_LETTER_CODES

CATALOG = "https://opds.library.kiwix.org/catalog/v2/entries"
_MAX_MIRRORS = 4
_BARE_AMPERSAND = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)")
_DATE_SUFFIX = re.compile(r"(_\d{4}-\d\d[a-z]?)?(\.zim)?$")


@dataclass(frozen=True)
class Edition:
    name: str  # the file's name without its date, such as wikipedia_en_top_mini
    title: str
    flavour: str  # mini: openings and infoboxes; nopic: whole articles; maxi: with pictures
    size: int  # bytes
    articles: int = 0  # 0: unknown
    date: str = ""  # YYYY-MM-DD
    url: str = ""  # empty in a suggestion, whose size is approximate


SUGGESTED = (
    Edition("wikipedia_en_top_mini", "The most read articles, openings only", "mini", 330_000_000),
    Edition("wikipedia_en-simple_all_nopic", "Simple English Wikipedia", "nopic", 1_100_000_000),
    Edition("wikipedia_en_top_nopic", "The most read articles, in full", "nopic", 2_700_000_000),
    Edition("wikipedia_en_all_mini", "All of English Wikipedia, openings only", "mini", 13_000_000_000),
    Edition("wikipedia_en_all_nopic", "All of English Wikipedia, in full", "nopic", 53_000_000_000),
)


def editions(language: str) -> list[Edition]:
    """The newest issue of each Wikipedia edition in a language ("en" or "eng"), smallest first."""
    code = re.split("[-_]", language.strip().lower())[0]
    code = THREE_LETTER_CODES.get(code, code)
    if not re.fullmatch("[a-z]{3}", code):
        raise FootnoteError(
            f"{language!r} is not a language code that Footnote knows. Give one such as en, or the "
            "language's three-letter ISO 639-3 code."
        )
    return _catalog({"lang": code})


def find_edition(name: str) -> Edition:
    """Today's issue of an edition. Kiwix renames and deletes files, so a date in the name is ignored."""
    wanted = _comparable(name)
    prefix = re.match("wikipedia_([a-z]+)_", wanted)
    if not prefix:
        raise FootnoteError(f"{name!r} is not the name of an edition. Try one such as {SUGGESTED[0].name}.")
    code = THREE_LETTER_CODES.get(prefix[1])
    offered = _catalog({"lang": code} if code else {})
    if matches := [edition for edition in offered if _comparable(edition.name) == wanted]:
        return max(matches, key=lambda edition: edition.date)

    from difflib import get_close_matches

    near = get_close_matches(wanted, [edition.name for edition in offered], cutoff=0.3)
    remedy = f"The nearest are {', '.join(near)}." if near else "Check the language code in it."
    raise FootnoteError(f"Kiwix has no edition named {name}. {remedy}")


def download_edition(edition: Edition, folder: Path, report: Report) -> Path:
    """Download an edition into a folder, or go on with it, and return the checked ZIM file."""
    if not edition.url:
        edition = find_edition(edition.name)
    destination = folder / _file_name(edition.url)
    if destination.exists():
        return destination
    *others, last = _mirrors(edition)
    # An unfinished download of an earlier issue can never be completed, and may hold gigabytes.
    for partial in folder.glob(f"{edition.name}_[0-9]*.zim.part*"):
        if not partial.name.startswith(destination.name):
            partial.unlink(missing_ok=True)
    for mirror in others:
        try:
            download(mirror, destination, report, edition.name)
        except (DownloadFailed, DownloadRefused):
            continue
        return destination
    download(last, destination, report, edition.name)
    return destination


def _catalog(filters: dict[str, str]) -> list[Edition]:
    address = os.environ.get("FOOTNOTE_KIWIX_CATALOG") or CATALOG
    url = f"{address}?{urlencode({**filters, 'category': 'wikipedia', 'count': -1})}"
    found = filter(None, (_edition(entry, url) for entry in _xml(url, "feed").iterfind("{*}entry")))
    newest = {edition.name: edition for edition in sorted(found, key=lambda edition: edition.date)}
    return sorted(newest.values(), key=lambda edition: (edition.size, edition.name))


def _edition(entry: ElementTree.Element, feed_url: str) -> Edition | None:
    link = entry.find("{*}link[@type='application/x-zim'][@href]")
    if link is None:
        return None
    url = urljoin(feed_url, link.attrib["href"])
    name = _DATE_SUFFIX.sub("", _file_name(url))
    if not name.startswith("wikipedia_"):
        return None
    return Edition(
        name=name,
        title=_text(entry, "title") or name,
        flavour=_text(entry, "flavour"),
        size=_number(link.get("length", "")),
        articles=_number(_text(entry, "articleCount")),
        date=(_text(entry, "issued") or _text(entry, "updated"))[:10],
        url=url,
    )


def _mirrors(edition: Edition) -> list[Download]:
    """Where to get the file, best first. The catalog's size is rounded, so only a Metalink's is used."""
    direct = edition.url.removesuffix(".meta4")
    if direct == edition.url:
        return [Download(direct, sha256=_published_checksum(direct))]
    metalink = _xml(edition.url, "metalink")
    size = _number(_text(metalink, "file/{*}size")) or None
    sha256 = _text(metalink, "file/{*}hash[@type='sha-256']") or _published_checksum(direct)
    links = sorted(metalink.iterfind("{*}file/{*}url"), key=lambda url: _number(url.get("priority", "999")))
    urls = [url for link in links if (url := (link.text or "").strip()).startswith(("https://", "http://"))]
    return [Download(url, size, sha256) for url in urls[:_MAX_MIRRORS] or [direct]]


def _published_checksum(url: str) -> str | None:
    try:
        match = re.match(rb"\s*([0-9a-fA-F]{64})\b", fetch(f"{url}.sha256"))
    except DownloadRefused:
        return None
    return match[1].decode() if match else None


def _xml(url: str, root_name: str) -> ElementTree.Element:
    unreadable = FootnoteError(
        f"{urlsplit(url).hostname} sent something other than Kiwix's catalog. Sign in if the network asks "
        "for that, or download a ZIM file in a browser and add that.",
        "add_library",
    )
    try:
        root = ElementTree.fromstring(_BARE_AMPERSAND.sub(b"&amp;", fetch(url).strip()))
    except ElementTree.ParseError as error:
        raise unreadable from error
    if root.tag.rpartition("}")[2] != root_name:
        raise unreadable
    return root


def _file_name(url: str) -> str:
    """The name comes from the server, so it is held to characters that are safe in a path."""
    name = unquote(urlsplit(url).path.rpartition("/")[2]).removesuffix(".meta4")
    return re.sub(r"[^\w.+-]", "_", name)


def _comparable(name: str) -> str:
    return _DATE_SUFFIX.sub("", name.strip().lower()).replace("-", "_")


def _text(element: ElementTree.Element, path: str) -> str:
    return " ".join(element.findtext(f"{{*}}{path}", "").split())


def _number(text: str) -> int:
    return int(text) if text.isdecimal() else 0
