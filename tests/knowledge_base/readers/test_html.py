import pytest

from knowledge_base.readers.html import article_from_html

WIKI_PAGE = """<title>Esk</title><body class="mediawiki"><h1>Esk</h1><div id="mw-content-text">
<div class="hatnote">For the river, see <a href="River_Esk">River Esk</a>.</div>
<table class="infobox"><tr><th colspan=2>Esk</th></tr>
<tr><th>Founded</th><td><span style="display:none">(1200-01-01)</span>1200<br>
<a href="./Old_Realm">Realm</a></td></tr>
<tr><th colspan=2>Area</th></tr><tr><th>• Total</th><td>6 km<sup>2</sup></td></tr></table>
<p><b>Esk</b> is a <a href="../A/Market_town.html#Use">town</a>.<sup
class="reference"><a href="#n">[1]</a></sup>
It has a <a class="external" href="https://x.test">site</a>.</p>
<figure><img src="a.png"><figcaption>A view</figcaption></figure>
<details><summary><h2>People<span class="mw-editsection">[edit]</span></h2></summary>
<table><tr><th>Year</th><th>Count</th></tr><tr><td>1900</td><td>12</td></tr></table></details>
<div class="mw-heading"><h2>Growth</h2></div><section hidden="until-found"><p>It is
<span class="mwe-math-element"><math alttext="{\\displaystyle x^{2}}"><mi>x</mi></math></span>.</p></section>
<h2>External links</h2><ul><li>Elsewhere</li></ul><div class="navbox"><a href="Other">Other</a></div>
<!--htdig_noindex--><div>Licence</div><!--/htdig_noindex--></div>"""


def test_a_wiki_page():
    article = article_from_html(WIKI_PAGE)
    assert [(section.heading, section.text) for section in article.sections] == [
        ("", "Esk is a town. It has a site."),
        ("Infobox", "Founded: 1200, Realm\nArea, Total: 6 km²"),
        ("People", "Year: 1900; Count: 12"),
        ("Growth", "It is x²."),
    ]
    assert (article.title, article.links) == ("Esk", ("Market town", "Old Realm"))
    assert not article.is_disambiguation


def test_footnote_numbers_pasted_into_a_wiki_page_are_dropped():
    prose = "<p>It peaked at No. 17.[36] It sold,[4][5] as a[0] and [2] show.[7]</p>"
    wiki = article_from_html(f'<body class="mediawiki">{prose}', "Hit")
    assert wiki.text == "It peaked at No. 17. It sold, as a[0] and [2] show."
    assert "17.[36]" in article_from_html(prose, "Hit").text


def test_a_disambiguation_page():
    page = '<body class="mediawiki"><p>Bank:</p><meta property="mw:PageProp/disambiguation">'
    assert article_from_html(page, "Bank").is_disambiguation


def test_an_ordinary_page_keeps_what_a_wiki_would_drop():
    article = article_from_html(
        "<nav>Menu</nav><h1>Trip</h1><script>x()</script><p class='reference'>Pack<br>early.</p>"
        "<h2>References</h2><table><tr><td><p>Call f().</p></td></tr></table><footer>Legal</footer>"
    )
    assert (article.title, article.text) == ("Trip", "Pack\nearly.\n\nReferences\nCall f().")


@pytest.mark.parametrize("opening", ["<div>", "<b>", "<table><tr><th>", "<table class='infobox'><tr><td>"])
def test_deep_nesting_keeps_the_text(opening):
    assert "deep" in article_from_html(f"<body class='mediawiki'>Top.{opening * 1500}Very: deep").text


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("wikipedia_en_ray_charles_maxi_2023-09.zim", "A/Ray_Charles"),
        ("split/wikipedia_en_ray_charles_2015-06.zim", "A/Ray_Charles.html"),
    ],
)
def test_real_archives(real_data, name, path):
    from libzim.reader import Archive

    entry = Archive(real_data / "dumps" / "zim" / name).get_entry_by_path(path)
    article = article_from_html(bytes(entry.get_item().content).decode())
    assert article.text.startswith("Ray Charles Robinson")
    assert "\nDied: June 10, 2004" in article.sections[1].text
    assert "[1]" not in article.text and "issued from" not in article.text
    assert "Mess Around" in article.links
