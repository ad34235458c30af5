import random

import pytest

from knowledge_base.text import fold, keywords, split_sentences
from knowledge_base.text.language import main_language
from knowledge_base.text.passages import split_passages
from knowledge_base.text.terms import bare_title, terms, title_key


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. J. R. R. Tolkien wrote it.", "It sold well."],
        ["She wore Chanel No. 5 in St. Louis.", "Was it 3.5 ml?", "Yes!"],
        ["He moved to the U.S.", "The U.S. Navy hired him."],
        ["Ann Lee (b. 1950. Retired) paints.", 'She said "Go."', "Warner Bros. Pictures left."],
        ["It ended in World War I.", "The peace was short."],
        ["Er kam am 3. Mai 1920.", "Dann ging er."],
        ["1. Boil the water.", "Add salt, e.g. Maldon."],
        ["北京是首都。", "它很大！", "对吗？"],
    ],
)
def test_sentences(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_line_breaks_end_sentences():
    assert split_sentences("  Born: 1930\r\n\nDied: 2004 ") == ["Born: 1930", "Died: 2004"]


def test_folding_drops_case_and_accents_but_not_spelling():
    assert fold("Łódź STRAẞE Gödel שָׁלוֹם") == "lodz strasse godel שלום"
    assert fold("がっこう हिन्दी 한국") == "がっこう हिन्दी 한국"


def test_keywords_leave_out_filler_and_pair_ideographs():
    assert keywords("Who was Gödel's teacher in 北京市?") == ["godel", "teacher", "北京", "京市"]


def test_terms_are_stemmed_in_the_language():
    assert terms("Häuser", "de") == terms("das Haus", "de")
    assert terms("i gatti", "it") == terms("gatto", "it")
    assert "ירושלים" in terms("ובירושלים", "he")


def test_titles():
    assert title_key("AT&amp;T Café!") == title_key("at&t cafe") == "at t cafe"
    assert title_key("!!!") == "!!!"
    assert [bare_title(title) for title in ("Mars (god)", "Paris, Texas", "(What)")] == [
        "Mars",
        "Paris",
        "(What)",
    ]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "The cat sat on a mat in the hall, and it was warm."),
        ("en", "Invoice 12"),
        ("de", "Die Katze sitzt auf der Matte, und sie ist mit dem Hund im Haus."),
        ("it", "Il gatto dorme sul tappeto e la casa è calda per il sole della sera."),
        ("nl", "De kat slaapt op het kleed en het huis is warm door de avondzon."),
        ("en", "Name: Niccolò Bellini; City: Forlì\nName: Giosuè Carducci; City: Cantù"),
        ("he", "החתול ישן על השטיח"),
        ("zh", "猫在垫子上睡觉"),
        ("ja", "猫はマットの上で寝ています"),
    ],
)
def test_language_is_guessed(language, text):
    assert main_language([text]) == language


def test_passages_join_to_the_text_and_stay_short():
    chance = random.Random(0)
    pieces = ["word ", "Long sentence here. ", "\n", "\n\n", "北京很大。", "x" * 400, "y " * 500, "\r\n"]
    for _ in range(200):
        text = "".join(chance.choices(pieces, k=chance.randrange(80)))
        passages = split_passages(text)
        assert "".join(passages) == text
        assert all(len(passage) < 2500 for passage in passages)


def test_a_long_paragraph_is_cut_between_sentences():
    passages = split_passages("The tide comes in twice a day. " * 100)
    assert len(passages) > 2
    assert all(passage.strip().startswith("The") and passage.strip().endswith(".") for passage in passages)
