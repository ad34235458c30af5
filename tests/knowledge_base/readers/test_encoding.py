import pytest

from knowledge_base.readers.encoding import decode

MIXED = "Zoë’s café in 北京 costs €5."


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((MIXED, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        ("Café", "cp1252"),
        ("The rent for Zoë’s “garden room” is £950 a month – bills included.", "cp1252"),
        ("Příští schůze výboru se uskuteční ve čtvrtek v městské knihovně.", "cp1250"),
        ("A következő ülést csütörtökön tartják a művelődési házban.", "cp1250"),
        ("北京是中国的首都，有很多名胜古迹。", "gb18030"),
        ("熊猫喜欢吃竹子", "gb18030"),
        ("臺北是一個很大的城市，這裡有很多人。", "cp950"),
        ("東京は日本の首都であり、多くの人が住んでいます。", "cp932"),
        ("서울은 대한민국의 수도이고 가장 큰 도시이다.", "cp949"),
        ("Москва является столицей России и самым большим городом страны.", "cp1251"),
        ("Mała łódź płynęła wzdłuż brzegu, a słońce świeciło.", "cp1250"),
    ],
)
def test_text_comes_back_as_written(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_a_byte_order_mark_outweighs_a_stray_byte():
    assert decode(MIXED.encode("utf-8-sig") + b"\xff") == MIXED + "\ufffd"


def test_an_accent_late_in_a_long_file_counts():
    text = "The tide is in. " * 20_000 + MIXED
    assert decode(text.encode()) == text


def test_a_page_is_read_as_it_declares():
    page = '<meta charset="iso-8859-7">Ωμέγα'
    assert decode(page.encode("iso8859-7")) == page
    assert decode(page.encode()) == page
