"""Markdown, Org, HTML and EPUB read as they are shown."""

import pytest

from knowledge_base.readers.formulas import from_latex
from knowledge_base.readers.html import article_from_html
from tests.knowledge_base.readers.office_samples import article_of, lines_of, zipped
from tests.knowledge_base.readers.samples import epub_files


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("It costs ~~30~~ 65.", "It costs 65."),
        (
            "3. Boil\n4. Rinse\n   - twice\n- [x] Dry\n- [ ] Store",
            "3. Boil\n4. Rinse\n• twice\n☒ Dry\n☐ Store",
        ),
        (
            "See [[Ports/Esk#Dues]], [[Ayr|the town]] and `[[code]]`.",
            "See Esk > Dues, the town and [[code]].",
        ),
        ("In 1990[^a] it sank. So.\n\n[^a]: Or *1991*.", "In 1990 it sank. [Note: Or 1991.] So."),
        ("Mail <name> a List<String>, x<sup>2</sup> or <b>.", "Mail <name> a List<String>, x² or <b>."),
        ("<script>\n\nA **tag**.", "<script>\nA tag."),
        ("Put <style> before </style>.", "Put <style> before </style>."),
        ("<!-- open\n\nText.", "<!-- open\nText."),
        ("<!-- unseen -->\n<style>\np {}\n</style>\n\nText. %%unseen%%", "Text."),
        ("<details><summary>More</summary>Use <select> here.</details>", "More\nUse <select> here."),
        ("From $5 to $6, $\\frac{a+b}{2}$ is ==due==.", "From $5 to $6, (a+b)/2 is due."),
        ("> [!warning] Hot\n> surface", "Warning: Hot surface"),
        ("---\nJust a rule\n\n---\nText.", "Just a rule\nText."),
    ],
)
def test_markdown(tmp_path, source, text):
    assert article_of(tmp_path, "a.md", source).text == text


@pytest.mark.parametrize(
    "front",
    [
        '---\nowner: "[[Ann]]"\ndate: 2030-05-06\ntags:\n  - sea\n  - no\n---',
        '+++\nowner = "Ann"\ndate = 2030-05-06\ntags = ["sea", "no"]\n+++',
    ],
)
def test_front_matter_is_text_and_gives_the_date(tmp_path, front):
    article = article_of(tmp_path, "a.md", f"{front}\nSee [[Esk]].")
    assert article.text == "See Esk.\n\nProperties\nowner: Ann\ndate: 2030-05-06\ntags: sea, no"
    assert (article.date, article.links) == ("2030-05-06", ("Esk",))


def test_front_matter_that_is_not_yaml_or_multiplies_itself(tmp_path):
    assert lines_of(tmp_path, "a.md", "---\nnote: a: b\n---\n") == ["Properties", "note: a: b"]
    levels = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n},' * 9}]\n" for n in range(12))
    assert len(article_of(tmp_path, "a.md", f"---\nk0: &k0 [x]\n{levels}---\n").text) < 50_000


def test_org(tmp_path):
    source = """#+TITLE: Harbour
#+DATE: <2030-05-06 Mon>
# unseen
* TODO Dues :money:
:PROPERTIES:
:Owner: Ann
:END:
Pay +30+ *65* at [[https://esk.test][the office]][fn:1] for
10^{4} m/s or a/b.
2. [X] Boil
- Rinse
| Boat | Port |
|------+------|
| Gull | Esk  |
#+begin_src sh
ls *a*
#+end_src

[fn:1] By the /quay/.
"""
    article = article_of(tmp_path, "a.org", source)
    assert (article.title, article.date, article.sections[1].heading) == (
        "Harbour",
        "2030-05-06",
        "TODO Dues (money)",
    )
    assert article.sections[1].text.splitlines() == [
        "Owner: Ann",
        "Pay 65 at the office for 10⁴ m/s or a/b. [Note: By the quay.]",
        "2. ☒ Boil",
        "• Rinse",
        "Boat: Gull; Port: Esk",
        "ls *a*",
    ]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("Pay <del>30</del><ins>65</ins><span style='visibility: hidden'>0</span>", "Pay 65"),
        (
            "<style>.a{text-decoration:line-through}.b{vertical-align:super}</style>"
            "<i class=a>3</i>10<span class=b>4</span>",
            "10⁴",
        ),
        ("<ol type=a start=2><li><p>Boil</p><p>well</p><li value=5>Rinse</ol>", "b. Boil\nwell\ne. Rinse"),
        (
            "<input type=checkbox checked>Yes <input value=Ann><select><option>A<option selected>B</select>",
            "☒ Yes Ann B",
        ),
        ("<table><tr><td>Boat<td>In<td>Out<tr><td>Gull<td><td>40</table>", "Boat: Gull; Out: 40"),
        ("<table><tr><th>Owner<td>Ann<th>Port<td>Esk</table>", "Owner: Ann; Port: Esk"),
        ("<table><tr><th><th>May<th>June<tr><th>Fee<td colspan=2>4</table>", "Fee; May, June: 4"),
        (
            "<p>In 1990<sup><a id=r href=#n>1</a></sup>.<p id=n><a href=#r><sup>1</sup></a> Or so.",
            "In 1990. [Note: Or so.]",
        ),
        ("In 1990<a role=doc-noteref href=gone.html#n>1</a>", "In 1990¹"),
        ("".join(f"<font id={n}>{n}<br>" for n in range(300)), "\n".join(map(str, range(300)))),
    ],
    ids=range(10),
)
def test_html(tmp_path, source, text):
    assert article_of(tmp_path, "a.html", source).text == text


@pytest.mark.parametrize("body", ["<body>", '<body class="mediawiki">'])
def test_mathml_without_its_source(body):
    area = "<mrow><mi>π</mi><msup><mi>r</mi><mn>2</mn></msup></mrow>"
    math = f"<math><mfrac>{area}<msqrt><mn>2</mn></msqrt></mfrac></math>"
    assert (
        article_from_html(f'{body}It is <span class="mwe-math-element">{math}</span>.').text
        == "It is πr²/(√2)."
    )


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"{\frac{x-c}{v}}^{2}", "((x-c)/v)²"),
        (r"\mathrm{2\times}{\mathrm{10}}^{\mathrm{-4}}", "2×10⁻⁴"),
        (r"2\frac{1}{2}", "2 1/2"),
        (r"\frac{1}{2a}", "1/(2a)"),
        (r"\sqrt[3]{x+1}", "³√(x+1)"),
        (r"\sum_{n=1}^{9}n", "∑_(n=1)^9 n"),
        (r"{a+b \over c}", "(a+b)/c"),
    ],
)
def test_a_formula_keeps_its_meaning(source, text):
    assert from_latex(source) == text


def test_epub_notes_page_breaks_and_self_closed_media(tmp_path):
    files = epub_files() | {
        "OEBPS/part one.xhtml": '<p>In 1990<a epub:type="noteref" href="two.xhtml#n">1</a> it had 4'
        '<span epub:type="pagebreak">17</span> boats.</p><audio src="a.mp3"/><p>The end.</p>',
        "OEBPS/two.xhtml": '<aside id="n"><p>1. Or so.</p></aside>',
    }
    assert lines_of(tmp_path, "a.epub", zipped(files)) == [
        "In 1990 it had 4 boats. [Note: Or so.]",
        "The end.",
    ]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (
            "1. Rent\n   1. Due\n   6. Late\n      1. Fee\n2. End",
            "1. Rent|1.1. Due|1.6. Late|1.6.1. Fee|2. End",
        ),
        ("1. Rent\n1. Keys\n   - Two\n1. End", "1. Rent|2. Keys|• Two|3. End"),
        (
            "1. Rent\n   1.1 It is due.\n   1.2 It rises by\n   1.5 percent.",
            "1. Rent|1.1 It is due.|1.2 It rises by 1.5 percent.",
        ),
    ],
)
def test_a_clause_keeps_its_whole_number(tmp_path, text, lines):
    assert lines_of(tmp_path, "a.md", text) == lines.split("|")


def test_tags_stay_apart_and_drawn_tick_boxes_are_read(tmp_path):
    page = (
        "<style>.tag{display:inline-block}</style>"
        "<p><span class=tag>shed</span><span class=tag>loft</span></p>"
        "<ul><li><div class='checkbox checkbox-on'></div>Oil"
        "<li><div class='checkbox checkbox-off'></div>Sharpen"
    )
    assert lines_of(tmp_path, "a.html", page) == ["shed, loft", "☒ Oil", "☐ Sharpen"]
