import pytest

from app import libraries
from knowledge_base.retrieval import keyword_index
from tests.knowledge_base.shelves import HARBOUR, add_articles, random_articles, titles

WIKI = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="en">{}</mediawiki>"""
PAGE = "<page><title>{}</title><ns>0</ns>{}<revision><text>{}</text></revision></page>"


@pytest.fixture
def harbour(tmp_path):
    add_articles(tmp_path, "harbour", HARBOUR)
    with libraries.open_collection() as collection:
        yield collection


@pytest.fixture
def wiki(tmp_path):
    pages = [
        ("NYC", '<redirect title="Big Apple"/>', "#REDIRECT [[Big Apple]]"),
        ("Big Apple", '<redirect title="New York City"/>', "#REDIRECT [[New York City]]"),
        ("Loop", '<redirect title="Loop"/>', "#REDIRECT [[Loop]]"),
        ("New York City", "", "A port with [[tram]] lines.\n== Parks ==\nIt has many."),
        ("Tram", "", "A rail vehicle."),
        (
            "Crane",
            "",
            "Crane may mean:\n* [[Gruidae]], birds\n* [[Crane (machine)]]\n* [[Gone]]\n{{disambiguation}}",
        ),
        ("Gruidae", "", "Tall birds."),
        ("Crane (machine)", "", "It lifts loads."),
    ]
    dump = tmp_path / "wiki.xml"
    dump.write_text(WIKI.format("".join(PAGE.format(*page) for page in pages)))
    libraries.add_library(dump)
    with libraries.open_collection() as collection:
        yield collection


def test_the_second_hop_is_found_through_a_mention(harbour):
    question = "Where did the person behind the lighthouse grow up?"
    assert [hit.title for hit in harbour.search(question)] == ["Skerry Light", "Ingrid Mørkved"]
    assert [hit.title for hit in harbour.search(question, follow_links=False)] == ["Skerry Light"]


def test_an_excluded_article_is_neither_found_nor_followed(harbour):
    assert harbour.search("lighthouse", exclude=frozenset({"Skerry Light"})) == []
    assert len(harbour.search("lighthouse", exclude=frozenset({"Ingrid Mørkved"}))) == 1


@pytest.mark.parametrize("query", ["CAFE ZOE", "café zoë", "Cafe Zoey", "What does Caffe Zoe sell?"])
def test_search_forgives_case_accents_and_slips(harbour, query):
    assert harbour.search(query)[0].title == "Café Zoë"


@pytest.mark.parametrize(
    "query", ['herring" OR', "NEAR(herring", "title:herring*", "-herring ^ AND NOT", "herring\0'; --\udcff"]
)
def test_no_query_is_syntax(harbour, query):
    assert harbour.search(query)[0].title == "Café Zoë"


@pytest.mark.parametrize("query", ["", " ", "?*", "the of", "xylophone", "zq " * 50_000])
def test_nothing_matches(harbour, query):
    assert harbour.search(query) == []


def test_read_and_suggest(harbour):
    article = harbour.read("ingrid morkved")
    assert (article.title, article.library) == ("Ingrid Mørkved", "harbour")
    assert article.text == HARBOUR["Ingrid Mørkved"]
    assert harbour.read("Skery Light") is harbour.read("Puffin") is harbour.read("Tromsø", "other") is None
    assert harbour.suggest("Skery Light") == harbour.suggest("Zkerry Light") == ["Skerry Light"]


def test_meanings_come_from_qualified_titles(harbour):
    assert harbour.meanings("puffin") == ["Puffin (bird)", "Puffin (ship)"]
    assert harbour.meanings("Tromsø") == harbour.meanings("Nothing") == []


def test_meanings_come_from_a_disambiguation_page(wiki):
    assert wiki.meanings("crane") == ["Crane (machine)", "Gruidae"]


def test_redirects_and_links_are_followed(wiki):
    assert wiki.read("nyc").text == "A port with tram lines.\n\nParks\nIt has many."
    assert wiki.read("Loop") is None
    assert [hit.title for hit in wiki.search("NYC")] == ["New York City", "Tram"]


def test_a_fact_deep_in_an_article_is_the_hit_and_a_title_gives_the_opening(tmp_path):
    filler = " ".join(["The river flows past the river towns."] * 20)
    text = "\n".join(["The Vell is a river.", *[filler] * 20, f"{filler} Otters returned in 1994.", filler])
    add_articles(tmp_path, "rivers", {"Vell": text})
    with libraries.open_collection() as collection:
        (hit,) = collection.search("When did otters return to the Vell?")
        assert "1994" in hit.text and hit.text in collection.read("Vell").text == text
        assert collection.search("Vell")[0].text.startswith("The Vell is")


def test_several_libraries_are_ranked_together_and_link_to_each_other(tmp_path):
    add_articles(tmp_path, "lights", {"Skerry Light": HARBOUR["Skerry Light"]})
    add_articles(tmp_path, "people", {"Ingrid Mørkved": HARBOUR["Ingrid Mørkved"], "Coast": "A coast."})
    assert titles("lighthouse on the north coast")[0] == "Skerry Light"
    assert titles("lighthouse") == ["Skerry Light", "Ingrid Mørkved"]
    assert titles("lighthouse", "people") == []


@pytest.mark.parametrize(
    ("query", "text"),
    [
        (
            "Wer baute die Brücken?",
            "Die Brücke wurde von einem Maurer aus der Stadt für den König errichtet.",
        ),
        (
            "Chi ha dipinto i quadri?",
            "Il quadro della chiesa è di un pittore che la città ha amato per anni.",
        ),
        ("מה יש ירושלים", "השוק הגדול נמצא בירושלים"),
        ("首都在哪里", "北京是中国的首都，人口很多。"),
        ("猫", "猫是一种动物。"),
    ],
)
def test_other_languages(tmp_path, query, text):
    add_articles(tmp_path, "foreign", {"1": text, "2": "3"})
    assert titles(query) == ["1"]


def test_terms_too_common_to_score_still_find_their_passage(tmp_path, monkeypatch):
    articles = {f"Entry {n}": ("red", "green", "blue")[n % 3] for n in range(300)}
    add_articles(tmp_path, "colours", articles | {"Rainbow": "red green blue"})
    monkeypatch.setattr(keyword_index, "_RANKED", 10)
    assert titles("blue green red")[0] == "Rainbow"
    monkeypatch.setattr(keyword_index, "_LISTED", 10)
    assert titles("blue green red")[0] == "Rainbow"


def test_an_open_collection_sees_later_imports(tmp_path, harbour):
    assert harbour.search("mark7") == []
    add_articles(tmp_path, "harbour", HARBOUR | random_articles(10))
    assert harbour.search("mark7")[0].title == "Entry 7"


def test_a_dump_that_wrongly_calls_itself_english_gets_its_own_language(tmp_path):
    (tmp_path / "wiki.xml").write_text(WIKI.format(PAGE.format("1", "", "השוק הגדול נמצא בירושלים")), "utf-8")
    assert libraries.add_library(tmp_path / "wiki.xml").library.language == "he"


def test_one_long_article_does_not_crowd_out_the_others(tmp_path):
    add_articles(tmp_path, "zoo", {"Otter": ("An otter swims. " * 50 + "\n") * 80, "Pond": "An otter came."})
    assert titles("otter") == ["Otter", "Pond"]
