import hashlib

import pytest

from app.errors import FootnoteError
from app.libraries import kiwix
from app.system import downloads
from app.system.downloads import DownloadFailed
from app.system.progress import ignore
from tests.app.loopback import Server

ZIM = b"pretend archive " * 1000
SHA256 = hashlib.sha256(ZIM).hexdigest()
FILE = "wikipedia_en_top_mini_2026-06.zim"


def entry(file, size, date="2026-06-01"):
    return f"""<entry><title>Wikipedia &amp; more</title><updated>{date}T00:00:00Z</updated>
    <flavour>mini</flavour><articleCount>50000</articleCount><author><name>Wikipedia</name></author>
    <link rel="http://opds-spec.org/image/thumbnail" href="/illustration?size=48&scale=1" type="image/png"/>
    <link rel="http://opds-spec.org/acquisition/open-access" type="application/x-zim"
          href="/zim/{file}" length="{size}"/></entry>"""


def feed(*entries):
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{"".join(entries)}</feed>'.encode()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads, "RETRY_PAUSES", (0.001,))
    with Server() as server:
        monkeypatch.setenv("FOOTNOTE_KIWIX_CATALOG", f"{server.url}/entries")
        server.files = {
            "/entries": feed(
                entry("wikipedia_en_all_nopic_2026-06.zim.meta4", 52_000_000_000),
                entry(f"{FILE}.meta4", 16_384),
                entry("wikipedia_en_top_mini_2026-03.zim.meta4", 15_000, "2026-03-01"),
                entry("wikipedia_en_simple_all_nopic_2026-05.zim.meta4", 1_000_000_000),
                entry("wiktionary_en_all_nopic_2026-06.zim.meta4", 5),
                "<entry><title>No download</title></entry>",
            ),
            f"/zim/{FILE}.meta4": f"""<metalink xmlns="urn:ietf:params:xml:ns:metalink"><file name="{FILE}">
                <size>{len(ZIM)}</size><hash type="md5">0</hash><hash type="sha-256">{SHA256}</hash>
                <url priority="2">{server.url}/far</url><url priority="1">{server.url}/near</url>
                </file></metalink>""".encode(),
            "/near": ZIM,
            "/far": ZIM,
        }
        yield server


def test_lists_the_newest_issue_of_each_wikipedia_by_size(server):
    small, simple, large = kiwix.editions("en")
    assert (small.name, small.date, small.articles) == ("wikipedia_en_top_mini", "2026-06-01", 50000)
    assert (small.title, small.flavour) == ("Wikipedia & more", "mini")
    assert (simple.name, large.size) == ("wikipedia_en_simple_all_nopic", 52_000_000_000)
    assert "lang=eng" in server.requests[0][0] and "count=-1" in server.requests[0][0]


@pytest.mark.parametrize(
    "name", ["wikipedia_en-simple_all_nopic", "Wikipedia_en_simple_all_nopic_2024-01.zim"]
)
def test_a_name_is_resolved_whatever_its_date_or_spelling(server, name):
    assert kiwix.find_edition(name).url.endswith("simple_all_nopic_2026-05.zim.meta4")


@pytest.mark.parametrize("code", ["nb", "no"])
def test_norwegian_is_asked_for_as_bokmal(server, code):
    kiwix.editions(code)
    assert "lang=nob" in server.requests[0][0]


def test_wrong_names_and_languages_get_a_remedy(server):
    with pytest.raises(FootnoteError, match="nearest are wikipedia_en_top_mini"):
        kiwix.find_edition("wikipedia_en_top_mimi")
    with pytest.raises(FootnoteError, match="such as wikipedia_"):
        kiwix.find_edition("everything")
    with pytest.raises(FootnoteError, match="language code"):
        kiwix.editions("Klingon")


@pytest.mark.parametrize("page", [b"<html><body>Sign in</body></html>", b"<feed", b""])
def test_a_page_that_is_not_the_catalog_is_explained(server, page):
    server.files["/entries"] = page
    with pytest.raises(FootnoteError, match="other than Kiwix's catalog"):
        kiwix.editions("en")


def test_a_suggestion_is_resolved_and_replaces_an_unfinished_older_issue(server, tmp_path):
    stale = tmp_path / "wikipedia_en_top_mini_2026-03.zim.part"
    stale.write_bytes(b"old")
    path = kiwix.download_edition(kiwix.SUGGESTED[0], tmp_path, ignore)
    assert (path.name, path.read_bytes()) == (FILE, ZIM)
    assert server.requests[-1][0] == "/near"
    assert not stale.exists()


def test_the_next_mirror_goes_on_where_one_failed(server, tmp_path):
    server.faults = [None, None, "drop", 503]
    assert kiwix.download_edition(kiwix.SUGGESTED[0], tmp_path, ignore).read_bytes() == ZIM
    path, headers = server.requests[-1]
    assert (path, headers["Range"]) == ("/far", "bytes=1600-")


def test_a_mirror_with_a_corrupt_copy_is_passed_over(server, tmp_path):
    server.files["/near"] = ZIM[::-1]
    assert kiwix.download_edition(kiwix.SUGGESTED[0], tmp_path, ignore).read_bytes() == ZIM


def test_a_direct_link_is_checked_against_its_published_checksum(server, tmp_path):
    server.files |= {
        "/entries": feed(entry(FILE, len(ZIM))),
        f"/zim/{FILE}": ZIM[::-1],
        f"/zim/{FILE}.sha256": f"{SHA256}  {FILE}\n".encode(),
    }
    with pytest.raises(DownloadFailed, match="checksum"):
        kiwix.download_edition(kiwix.SUGGESTED[0], tmp_path, ignore)
    assert not (tmp_path / FILE).exists()
