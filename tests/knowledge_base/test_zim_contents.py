import pytest
from libzim.writer import Creator, Hint, Item, StringProvider

from app import libraries
from knowledge_base.readers import Skipped
from knowledge_base.storage.zim import Zim
from tests.knowledge_base.readers.drawn import document, text
from tests.knowledge_base.shelves import titles, write_zim


class Entry(Item):
    def __init__(self, path, title, content):
        super().__init__()
        self.path, self.title, self.content = path, title, content

    def get_path(self):
        return self.path

    def get_title(self):
        return self.title

    def get_mimetype(self):
        return "application/pdf" if self.path.endswith(".pdf") else "text/html"

    def get_contentprovider(self):
        return StringProvider(self.content)

    def get_hints(self):
        return {Hint.FRONT_ARTICLE: not self.path.endswith(".pdf")}


@pytest.mark.parametrize("indexed", [True, False])
def test_the_pdfs_of_an_archive_are_searched_and_cited_by_page(tmp_path, indexed):
    manual = document(text(50, 100, "Wells need care."), text(50, 100, "The windlass is greased each March."))
    with Creator(tmp_path / "manuals.zim").config_indexing(indexed, "eng") as creator:
        creator.add_item(Entry("Wells", "Wells", "<html><body><p>A page on boreholes.</p></body></html>"))
        creator.add_item(Entry("files/1.pdf", "Wells", manual))
        creator.add_item(Entry("files/Goats.pdf", "", document(text(50, 100, "Goats eat brambles."))))
        creator.add_item(Entry("files/cut.pdf", "Cut", manual[:60]))
    libraries.add_library(tmp_path / "manuals.zim")
    with libraries.open_collection() as collection:
        hit = collection.search("when is the windlass greased")[0]
        assert hit.title == "Wells (PDF)"
        assert collection.read(hit.title).section_of("greased each March").page == 2
        assert "boreholes" in collection.read("Wells").text
    assert titles("brambles") == ["Goats"]
    items = [item for batch in Zim(tmp_path / "manuals.zim").batches(0) for item in batch.items]
    assert Skipped("files/cut.pdf", "it is damaged, or not really PDF") in items


def test_categories_and_redirects_to_sections_are_not_articles(tmp_path):
    pages = {
        "Puffin": "<p>The puffin is a seabird.</p><h2>Diet</h2><p>It eats sand eels.</p>",
        "Puffin diet": """<meta http-equiv="refresh" content="0;URL='./Puffin#Diet'">""",
        "Category:Seabirds": "<p>Each seabird: puffin, tern.</p>",
        "_categories_partials_Seabirds_2": "<p>More of each seabird: skua.</p>",
    }
    assert libraries.add_library(write_zim(tmp_path / "birds.zim", pages)).library.articles == 1
    assert titles("seabird") == ["Puffin"]
