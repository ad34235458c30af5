import pytest

from knowledge_base.readers.encoding import decode

MIXED = "Zoë’s café in 北京 costs €5."


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((MIXED, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        ("Café", "cp1252"),
        ("Zoë’s “naïve” señor paid €5 for Größe ½ – à côté.", "cp1252"),
        ("北京是中国的首都，有很多名胜古迹。", "gb18030"),
        ("熊猫喜欢吃竹子", "gb18030"),
        ("Minutes of the meeting: 项目预算 was approved.", "gb18030"),
        ("臺北是一個很大的城市，這裡有很多人。", "cp950"),
        ("東京は日本の首都であり、多くの人が住んでいます。", "cp932"),
        ("서울은 대한민국의 수도이고 가장 큰 도시이다.", "cp949"),
        ("Москва является столицей России и самым большим городом страны.", "cp1251"),
        ("Mała łódź płynęła wzdłuż brzegu, a słońce świeciło.", "cp1250"),
    ],
)
def test_text_comes_back_as_written(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_one_bad_byte_does_not_garble_utf8():
    assert decode(MIXED.encode() + b"\xff") == MIXED + "\ufffd"


def test_a_declared_encoding_counts_only_where_it_fits():
    assert decode("Ωμέγα".encode("iso8859-7"), "iso-8859-7") == "Ωμέγα"
    assert decode(MIXED.encode(), "iso-8859-1") == MIXED
    assert decode(b"Caf\xe9", "no such thing") == "Café"
