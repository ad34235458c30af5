import os
import textwrap

import pytest

from knowledge_base.articles import Article, Redirect
from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.readers import Skipped, documents, open_source
from knowledge_base.readers.documents import limits, read_document
from knowledge_base.readers.documents.wrapping import unwrap
from tests.knowledge_base.readers.samples import epub_files, pdf, read_all, write_zip

PROSE = (
    "The harbour at Esk was dug by hand in 1790. It silted up twice, and was cleared each time by the "
    "town's own fishermen, who were paid in salt. Captain Ann Lee wrote its first rules. They still apply."
)


def read(path, content=None):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_document(path, path.name, "", False)[0]


@pytest.mark.parametrize("width", [40, 60, 72, 100])
def test_wrapped_lines_are_rejoined(width):
    wrapped = textwrap.fill(PROSE, width)
    assert unwrap(f"Esk\n===\n{wrapped}\n\n{wrapped}\n- one\n- two") == f"Esk\n{PROSE}\n{PROSE}\n- one\n- two"


def test_chinese_is_rejoined_without_spaces():
    text = "北京是中国的首都也是一座有三千年历史的古城" * 3
    assert unwrap(textwrap.fill(text, 25)) == text


@pytest.mark.parametrize(
    "text",
    [
        "eggs\nmilk\nflour",
        f"{PROSE}\n{PROSE}",
        "Owner: the harbour board of the town\nKeeper: the eldest of the fishermen",
        "Ann Lee, 12 Harbour Street, Old Esk\nBo Chan, 14 Harbour Street, New Esk",
        "bin seven on the quay has 4 nets\nshed two by the slip has 12 oars",
        "Ann Lee borrowed the long ladder\nBo Chan returned the small anchor\nCy Dunn lost the brass lantern",
        "\n".join(f"12:0{n} pump started. It ran well and then" for n in range(4)),
    ],
)
def test_lines_that_stand_alone_stay_apart(text):
    assert unwrap(text) == text


def test_markdown(tmp_path):
    text = (
        "# Esk\r\n\r\nA **small**\r\n[town](x.md).\r\n\r\n## Boats\r\n\r\n|Name|Feet|\r\n|-|-|\r\n|Gull|20|"
    )
    article = read(tmp_path / "a.MD", text.encode("utf-16"))
    assert (article.title, article.text) == ("Esk", "A small town.\n\nBoats\nName: Gull; Feet: 20")
    article = read(tmp_path / "b.md", "---\ntitle: 'Log'\ntags: [a]\n---\nCalm.")
    assert (article.title, article.text) == ("Log", "Calm.\n\nProperties\ntags: a")
    article = read(tmp_path / "c.md", "Calm.\n\n# Later\nWind.")
    assert (article.title, article.text) == ("c", "Calm.\n\nLater\nWind.")


def test_a_pdf_gives_pages_without_their_running_heads(tmp_path):
    bodies = [["One."], [], textwrap.wrap(PROSE, 70), ["Four."], ["Five."]]
    pages = [["Harbour report", *body, f"Page {n}"] if body else [] for n, body in enumerate(bodies, 1)]
    article = read(tmp_path / "report.pdf", pdf(*pages))
    assert [(section.page, section.text) for section in article.sections][1:] == [
        (3, PROSE),
        (4, "Four."),
        (5, "Five."),
    ]


def test_epub(tmp_path):
    article = read(write_zip(tmp_path / "a.epub", epub_files()))
    assert (article.title, article.text) == ("Tides", "Ebb\nThe sea left.\n\nFlood\nThe sea came back.")


def test_limits_refuse(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_TEXT_BYTES", 100_000)
    monkeypatch.setattr("knowledge_base.readers.documents.pdf.pages.MAX_PAGES", 1)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    assert "larger than" in read(tmp_path / "a.txt", "a" * 100_001).reason
    assert "pages" in read(tmp_path / "a.pdf", pdf(["a"], ["b"])).reason
    assert "nested" in read(tmp_path / "a.html", "<div>" * 6000).reason
    assert "unpacks" in read(write_zip(tmp_path / "a.docx", {"word/document.xml": " " * 2000})).reason


def test_a_folder_names_each_bad_file_and_goes_on(tmp_path):
    folder = tmp_path / "Mes données 文档"
    folder.mkdir()
    files = {
        "broken.pdf": (pdf(["Text"])[:200], "damaged"),
        "locked.pdf": (pdf(["Text"], password="sesame"), "password"),
        "scan.pdf": (pdf([]), "scanned"),
        "empty.txt": (b"", "empty"),
        "blank.md": (b" \n", "no text"),
        "binary.txt": (bytes(range(256)), "binary"),
        "fake.docx": (b"words", "damaged"),
        "secret.docx": (b"\xd0\xcf\x11\xe0....", "password"),
        "sheet.xlsx": (b"PK", "damaged"),
        "plan.dwg": (b"AC1032", "not supported"),
    }
    for name, (content, _) in files.items():
        (folder / name).write_bytes(content)
    lock = '<encryption><CipherReference URI="OEBPS/two.xhtml"/></encryption>'
    write_zip(folder / "bought.epub", epub_files() | {"META-INF/encryption.xml": lock})
    causes = {name: cause for name, (_, cause) in files.items()} | {"bought.epub": "DRM"}
    if os.name == "posix":
        os.mkfifo(folder / "pipe.txt")
        (folder / "loop").symlink_to(folder)
        causes["pipe.txt"] = "pipe"
    (folder / ".hidden.txt").write_text("Secret.")
    (folder / "Zürich.TXT").write_bytes("Grüße aus Zürich.".encode("cp1252"))
    *skipped, article = sorted(read_all(folder), key=lambda item: isinstance(item, Article))
    assert (article.title, article.text) == ("Zürich", "Grüße aus Zürich.")
    assert {item.name: causes[item.name] in item.reason for item in skipped} == dict.fromkeys(causes, True)


def test_a_single_bad_file_and_an_empty_folder_are_errors(tmp_path):
    with pytest.raises(KnowledgeBaseError, match="holds nothing"):
        open_source(tmp_path)
    (tmp_path / "scan.pdf").write_bytes(pdf([]))
    with pytest.raises(KnowledgeBaseError, match=r"scan\.pdf.*scanned"):
        read_all(tmp_path / "scan.pdf")


def test_titles_in_a_folder_are_distinct(tmp_path):
    for name in ("a/notes.txt", "b/Notes.txt", "one.md", "two.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"# Log\nCalm in {name}.")
    items = read_all(tmp_path)
    titles = [item.title for item in items if isinstance(item, Article)]
    assert titles == ["notes (a/notes.txt)", "Notes (b/Notes.txt)", "Log (one)", "Log (two)"]
    assert Redirect("one", "Log (one)") in items
    assert not any(isinstance(item, Skipped) for item in items)


def test_only_changed_files_get_a_new_fingerprint(tmp_path):
    def fingerprints():
        return {part.key: part.fingerprint for part in open_source(tmp_path).parts()}

    for name in ("same.txt", "edited.txt", "deleted.txt", "twin.txt"):
        (tmp_path / name).write_text("Text.")
    before = fingerprints()
    (tmp_path / "edited.txt").write_text("Other text.")
    (tmp_path / "deleted.txt").unlink()
    (tmp_path / "twin.md").write_text("Its name changes the title of twin.txt.")
    after = fingerprints()
    assert "deleted.txt" not in after
    assert [key for key in after if after[key] == before.get(key)] == ["same.txt"]


def test_an_unplugged_folder_stops_the_import(tmp_path):
    (tmp_path / "stick").mkdir()
    (tmp_path / "stick" / "a.txt").write_text("Text.")
    with open_source(tmp_path / "stick") as source:
        (tmp_path / "stick").rename(tmp_path / "elsewhere")
        with pytest.raises(KnowledgeBaseError, match="is gone"):
            list(source.read(source.parts()[0]))


@pytest.mark.parametrize("name", ["log.txt", "log.md"])
def test_colour_codes_and_padding_are_dropped(tmp_path, name):
    text = f"The \x1b[32mtide\x1b[0m is\0 in. {PROSE}"
    assert read(tmp_path / name, text).text == f"The tide is in. {PROSE}"
