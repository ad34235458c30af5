import random

import pytest

from knowledge_base.readers.wikitext import Site, article_from_wikitext
from knowledge_base.readers.wikitext.renderers import RENDERERS


def article(wikitext, language="en"):
    return article_from_wikitext("Page", wikitext, Site(language))


@pytest.mark.parametrize(
    ("wikitext", "text"),
    [
        (
            "'''Bold''' and ''[[cat|feline]]s''<ref name=a>{{cite web|title=X}}</ref><ref name=a/>.",
            "Bold and felines.",
        ),
        ("A[[File:x.jpg|thumb|A [[cat]] [http://x.test y]]] b.[[Category:C]][[de:Seite]]", "A b."),
        ("One<!-- }} --> line\ngoes on.\n\n* Item\n# Other", "One line goes on.\nItem\nOther"),
        ("<nowiki>[[as]] {{is}}</nowiki>&nbsp;&lt;b&gt;", "[[as]] {{is}} <b>"),
        ("See [https://x.test the site][https://x.test].", "See the site."),
        ("{{convert|8849|m|ft|0}} or {{convert|6|ft|4|in|cm}}", "8,849 m or 6 ft 4 in"),
        (
            "{{cvt|5|to|7|km2}}, {{convert|-3|C|F}}, {{convert|2|e6acre}}",
            "5 to 7 km², -3 °C, 2 million acres",
        ),
        (
            "{{birth date and age|1930|9|23}}; {{death date|df=yes|2004|06|01}}",
            "September 23, 1930; 1 June 2004",
        ),
        ("{{As of|2010|4}}, {{formatnum:1234567}} lived there.", "As of April 2010, 1,234,567 lived there."),
        ("{{nowrap|{{lang|fr|[[Eau|l'eau]]}}}} ({{lang-de|Wasser}})", "l'eau (German: Wasser)"),
        (
            "Name ({{IPAc-en|n|eɪ|m}}; born 1900) is{{citation needed|date=May}} here.",
            "Name (born 1900) is here.",
        ),
        ("3×10<sup>8</sup>, {{val|1.5|e=-3|u=kg}}, {{frac|1|1|2}}", "3×10⁸, 1.5×10⁻³ kg, 1 1/2"),
        (r"So <math>\frac{\pi r^{2}}{2} \le \sqrt{x}</math>", "So (π r²)/2 ≤ √x"),
        ("At {{coord|48|51|N|2|17|E|type:landmark}}.", "At 48°51′N 2°17′E."),
        ("It is {{#expr: 10/3 round 1}} {{#if:x|long|short}}.", "It is 3.3 long."),
        ("{{Some navbox|state}}\nA {{unheard of|rare word}} costs {{GBP|5}}.", "A rare word costs GBP 5."),
        ("Some {{unheard of|4.2|1}} million.", "Some […] million."),
        ("Now ${{inflation|US|100|1900}} each.", "Now $[…] each."),
        ("Start {{never closed|a=b\nThe rest [[a|stays.", "Start The rest stays."),
    ],
)
def test_inline_markup(wikitext, text):
    assert article(wikitext).text == text


@pytest.mark.parametrize(
    ("language", "wikitext", "text"),
    [
        (
            "de",
            "{{formatnum:1234.5}} km auf {{Höhe|34|DE-NN}}.[[Datei:A.png|mini|B]]",
            "1.234,5 km auf 34 m.",
        ),
        ("de", "Es hat {{Metadaten Einwohnerzahl DE|11000000}} Einwohner.", "Es hat […] Einwohner."),
        ("ja", "{{生年月日と年齢|1950|1|2}}、{{仮リンク|港|de|Hafen}}", "1950年1月2日、港"),
        ("he", "עיר{{הערה|מקור}} גדולה[[קובץ:א.jpg|ממוזער|ב]]", "עיר גדולה"),
        (
            "it",
            "{{Bio|Nome=Ada|Cognome=Neri|Sesso=F|LuogoNascita=Pisa|GiornoMeseNascita=2 maggio"
            "|AnnoNascita=1900|LuogoMorte=Roma|AnnoMorte=1980"
            "|Attività=pittrice|Attività2=poetessa|Nazionalità=italiana}}",
            "Ada Neri (Pisa, 2 maggio 1900 – Roma, 1980) è stata una pittrice e poetessa italiana.",
        ),
    ],
)
def test_other_languages(language, wikitext, text):
    assert article(wikitext, language).text == text


def test_the_opening_comes_first_then_the_infobox():
    town = article("""{{Infobox settlement
| image_skyline = Town.jpg
| leader_title = [[Mayor]] | leader_name = [[Ann Lee|Ann]]
| population_total = 12345<ref>Census</ref>
| area_total_km2 = 6.5
| twins = {{plainlist|
* Arle
* Brede}}
| motto =
}}
A town on the [[river_Esk#Course|river]].
== Sources ==
Two springs.
== History ==
=== Early ===
Old.
== See also ==
* [[Village]]
== Sources ==
* A book""")
    assert [(section.heading, section.text) for section in town.sections] == [
        ("", "A town on the river."),
        ("Infobox", "Mayor: Ann\nPopulation total: 12,345\nArea total: 6.5 km²\nTwins: Arle, Brede"),
        ("Sources", "Two springs."),
        ("History: Early", "Old."),
    ]
    assert town.links == ("River Esk", "Village", "Ann Lee")
    assert not town.is_disambiguation


def test_each_table_row_stands_alone():
    text = article("""Results.
{| class="wikitable"
|+ Winners
! rowspan=2 | Year !! colspan=2 | Prize
|-
! Gold !! Silver
|-
| rowspan="2" | 1990 || [[Ann Lee|Ann]] || style="color:red" | Bo<br>Cy
|-
| Di
| {{n/a}}
|}
After.""").text
    assert text.split("\n") == [
        "Results.",
        "Winners",
        "Year: 1990; Prize Gold: Ann; Prize Silver: Bo, Cy",
        "Year: 1990; Prize Gold: Di; Prize Silver: N/A",
        "After.",
    ]


@pytest.mark.parametrize(
    "wikitext", ["Bank is:\n* A\n{{Disambiguation|geo}}", "'''Bank''' may refer to:\n* A"]
)
def test_disambiguation_pages(wikitext):
    assert article(wikitext).is_disambiguation


def test_no_jumble_of_markup_raises_or_leaves_braces():
    pieces = [
        *"|=\n*!:1a² ",
        "{{",
        "}}",
        "[[",
        "]]",
        "\n{|",
        "\n|}",
        "<ref>",
        "<math>",
        "</math>",
        "-0",
        "13",
    ]
    generator = random.Random(0)
    for name in [*RENDERERS, "infobox", "#expr:", "formatnum:"] * 10:
        jumble = "".join(generator.choices(pieces, k=generator.randrange(12)))
        assert "{{" + name not in article(f"Text {{{{{name}|{jumble}}}}} {jumble}").text
