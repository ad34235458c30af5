import bz2
import gzip
import io
import json
import random
import re
import tarfile

import pytest

from knowledge_base.articles import Article, Redirect
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.readers import Skipped, SourceInfo, open_source, streams
from tests.knowledge_base.readers.samples import FOOTER, HEADER, page, read_all

TEXTS = [random.Random(number).randbytes(600).hex() for number in range(300)]
LINES = [
    json.dumps({"title": f"É{n}", "text": text}, ensure_ascii=False) + "\n" for n, text in enumerate(TEXTS)
]
PAGES = [HEADER, *(page(f"É{n}", text) for n, text in enumerate(TEXTS)), FOOTER]
TITLES = [f"É{number}" for number in range(300)]
PACKINGS = {
    "plain": lambda records: "".join(records).encode(),
    "utf-16": lambda records: "".join(records).encode("utf-16"),
    "gzip": lambda records: gzip.compress("".join(records).encode()),
    "bzip2": lambda records: bz2.compress("".join(records).encode(), 1),
    "multistream": lambda records: b"".join(
        bz2.compress("".join(records[start : start + 20]).encode()) for start in range(0, len(records), 20)
    ),
}
every_dump = pytest.mark.parametrize(
    ("records", "packing"),
    [pytest.param(records, packing, id=f"{kind}-{packing}")
     for kind, records in (("jsonl", LINES), ("xml", PAGES)) for packing in PACKINGS],
)  # fmt: skip


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 30_000)
    return tmp_path / "dump"


@every_dump
def test_every_position_resumes_with_nothing_lost_or_doubled(path, records, packing):
    path.write_bytes(PACKINGS[packing](records))
    with open_source(path) as source:
        [part] = source.parts()
        batches = list(source.read(part))
        assert len(batches) > 4 and batches[-1].done == part.size
        assert [batch.done for batch in batches] == sorted(batch.done for batch in batches)
        titles = []
        for batch in batches:
            titles += [item.title for item in batch.items]
            rest = [item.title for later in source.read(part, batch.position) for item in later.items]
            assert titles + rest == TITLES


@pytest.mark.parametrize("packing", ["plain", "multistream"])
def test_resuming_does_not_read_what_came_before(path, packing):
    data = PACKINGS[packing](LINES)
    path.write_bytes(data)
    position = list(streams.blocks(path, b"\n"))[3].position
    expected = list(streams.blocks(path, b"\n", position))
    path.write_bytes(data[:3] + b"?" * 50_000 + data[50_003:])
    assert list(streams.blocks(path, b"\n", position)) == expected


@every_dump
def test_a_cut_file_delivers_its_start_and_then_fails(path, records, packing):
    data = PACKINGS[packing](records)
    path.write_bytes(data[: len(data) * 3 // 4 + 77])
    titles = []
    with open_source(path) as source, pytest.raises(KnowledgeBaseError, match=r"cut short.*Download"):
        for batch in source.read(source.parts()[0]):
            titles += [item.title for item in batch.items]
    assert len(titles) > 100 and titles == TITLES[: len(titles)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "does not exist"),
        (b"", "empty"),
        (gzip.compress(b""), "empty"),
        (b"BZh9 not really", "damaged"),
        (b"<rss></rss>", "not supported"),
        (random.Random(0).randbytes(5000), "not supported"),
        (b'[{"title": "A", "text": "B"}]', "not JSON Lines"),
        (b'{"question": "Why?"}\n', 'no "title"'),
        (gzip.compress(b"570:10:Tide\n570:12:Help:Tides\n"), "only the index"),
    ],
    ids=range(9),
)
def test_a_wrong_file_is_refused_on_opening(path, content, cause):
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(KnowledgeBaseError, match=cause):
        open_source(path)


def test_an_endless_record_is_refused(path, monkeypatch):
    monkeypatch.setattr(streams, "MAX_RECORD_BYTES", 100_000)
    path.write_text('{"title": "A", "text": "' + "a" * 300_000)
    with pytest.raises(KnowledgeBaseError, match="record of over"):
        read_all(path)


def test_json_lines_with_entities_sections_and_bad_records(path):
    path.write_bytes(
        b'\xef\xbb\xbf{"title": "R&amp;B&notes", "text": "One.\\n\\n## Later\\nTwo \\ud800."}\r\n\r\n'
        b'{"title": "No text"}\r\nnonsense\r\n{"title": 1984, "text": "Caf\xe9."}'
    )
    first, untexted, nonsense, last = read_all(path)
    assert (first.title, first.text) == ("R&B&notes", "One.\n\nLater\nTwo .")
    assert untexted == Skipped("dump, line 3 (No text)", 'it has no "text"')
    assert nonsense.name == "dump, line 4"
    assert (last.title, last.text) == ("1984", "Café.")


def test_an_export_gives_articles_and_redirects_only(tmp_path):
    path = tmp_path / "enwiki-20261101-pages-articles.xml"
    path.write_text(
        HEADER
        + page("Salt & pepper", "New.", extra="<revision><text>Old.</text></revision>")
        + page("Talk:Salt", "Chatter.", namespace=1)
        + page("NaCl", "#WEITERLEITUNG [[Salt]]", extra='<redirect title="Salt" />')
        + page("Halite", "#redirect [[rock_salt#Mining]]")
        + page("Blank", "{{stub}}")
        + page("Broken", "Text.", extra="<unclosed>")
        + FOOTER
    )
    assert open_source(path).info == SourceInfo("mediawiki", "en", "2026-11-01", "CC BY-SA 4.0")
    article, *rest = read_all(path)
    assert (article.text, article.url) == ("New.", "https://en.wikipedia.org/wiki/Salt_%26_pepper")
    assert rest[:2] == [Redirect("NaCl", "Salt"), Redirect("Halite", "Rock salt")]
    assert [skipped.name for skipped in rest[2:]] == ["Blank", "Broken"]


def test_a_dump_in_parts_goes_on_past_a_cut_one(tmp_path):
    for name, text in {"p2p9": page("A", "a") + "<page>", "p10p19": page("B", "b") + FOOTER}.items():
        (tmp_path / f"wiki.xml-{name}.bz2").write_bytes(bz2.compress((HEADER + text).encode()))
    (tmp_path / "wiki-multistream-index.txt.bz2").write_bytes(bz2.compress(b"1:1:A"))
    first, cut, second = read_all(tmp_path)
    assert (first.title, cut.name, second.title) == ("A", "wiki.xml-p2p9.bz2", "B")


def test_an_enterprise_snapshot(tmp_path):
    path = tmp_path / "snapshot.tar.gz"
    with tarfile.open(path, "w:gz") as archive:
        for name in ("Eins", "Zwei"):
            record = {
                "name": name,
                "in_language": {"identifier": "de"},
                "redirects": [{"name": name.upper()}],
                "article_body": {"html": f"<body class='mediawiki'><p>{name} ist eine Zahl.</p>"},
                "license": [{"identifier": "CC-BY-SA-4.0"}],
            }
            member, data = tarfile.TarInfo(f"{name}.ndjson"), json.dumps(record).encode()
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    assert open_source(path).info == SourceInfo("enterprise", "de", licence="CC-BY-SA-4.0")
    _, redirect, second, _ = read_all(path)
    assert (redirect, second.text) == (Redirect("EINS", "Eins"), "Zwei ist eine Zahl.")


@pytest.mark.parametrize(
    "name",
    [
        "enwiki-pages-articles-multistream",
        "enwiki-table-markup",
        "dewiki-minidump",
        "hewiki-minidump",
        "jawiki-minidump",
    ],
)
def test_real_dumps_leave_no_markup(real_data, name):
    articles = [
        i for i in read_all(real_data / "dumps" / "xml" / f"{name}.xml.bz2") if isinstance(i, Article)
    ]
    markup = re.compile(r"\{\{|\}\}|\[\[|\]\]|\{\||'''|</?(?:ref|span|br|div)\b|&nbsp;|style=|thumb\|")
    assert articles
    assert [article.title for article in articles if markup.search(article.text)] == []
