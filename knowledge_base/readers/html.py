"""An HTML page as an article: rendered wiki pages of any vintage, and ordinary pages."""

import re
from collections.abc import Callable
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from knowledge_base.articles import Article
from knowledge_base.readers.builder import ArticleBuilder
from knowledge_base.readers.formulas import from_latex, subscript, superscript
from knowledge_base.readers.headings import unmarked_table_lines
from knowledge_base.readers.lists import BULLET, list_item, numeral
from knowledge_base.readers.markup.mathml import to_latex
from knowledge_base.readers.markup.notes import tie_notes
from knowledge_base.readers.markup.rendering import show_as_rendered
from knowledge_base.readers.notes import place_notes
from knowledge_base.readers.tables import Cell, one_line, span, table_lines
from knowledge_base.readers.text import tidy

MAX_DEPTH = 120  # below this, text is kept and its structure is not

_WIKI = "#mw-content-text, .mw-parser-output, .mw-body-content, body.mediawiki, [data-mw-section-id]"
_DISAMBIGUATION = (
    '[property="mw:PageProp/disambiguation"], #disambigbox, #disambig, .dmbox-disambig, .disambig, '
    "#Vorlage_Begriffsklaerung, #homonymie, .avviso-disambigua"
)
_NEVER_TEXT = (
    "script, style, noscript, template, svg, iframe, object, audio, video, button, select, textarea, nav, "
    'del, s, strike, [style*="line-through"], [role="doc-pagebreak"], '
    'rt, rp, [hidden], [role="navigation"], [style*="display:none"], [style*="display: none"]'
)
_PAGE_FURNITURE = 'body > footer, [role="banner"], [role="contentinfo"], [role="search"], .headerlink'
_WIKI_FURNITURE = (
    'h1, figure, footer, [role="note"], sup[id^="cite_ref"], [typeof~="mw:Extension/ref"], #toc, '
    "#coordinates, #catlinks, #siteSub, ."
) + ", .".join(
    re.findall(
        r"\S+",
        """reference mw-ref references reflist refbegin mw-references-wrap mw-editsection noprint navbox
        vertical-navbox sidebar navbar NavFrame navigation-not-searchable hatnote dablink rellink metadata
        ambox mbox-small sistersitebox side-box shortdescription thumb gallery toc infobox-image
        infobox-caption sortkey error geo-nondefault geo-multi-punct mw-kartographer-map printfooter
        zim-footer mw-indicators Inline-Template ext-phonos noexcerpt succession-box locmap""",
    )
)
_BLOCK = re.compile(
    "p|div|section|article|main|aside|header|footer|ul|ol|li|dl|dt|dd|blockquote|pre|hr|br|details|summary"
    "|figure|figcaption|address|center|form|fieldset|table|caption|tr|td|th|h[1-6]"
)
_LIST_STYLES = {"lower-alpha": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}
_LIST_STYLE = re.compile("|".join(_LIST_STYLES))
_INFOBOX_CLASS = re.compile(r"\b(?:infobox|sinottico|taxobox)(?![-\w])|infobox_v\d")
_KIWIX_FOOTER = re.compile(r"<!--htdig_noindex-->.{0,5000}?<!--/htdig_noindex-->", re.DOTALL)
_NOT_AN_ARTICLE = re.compile(r"[a-z][a-z+.-]*:|//|#|(?:\.?/|/wiki/)?(?:File|Category|Help|Special|Template):")
_NAMESPACE = re.compile(r"(?:File|Category|Help|Special|Template|Wikipedia|Portal|Talk|Template talk):")


def article_from_html(html: str, title: str = "") -> Article:
    """The page's text. Without a title, it takes its own. A page with no text has no sections."""
    return articles_from_pages({"": LexborHTMLParser(_KIWIX_FOOTER.sub("", html))}, title)[0]


def articles_from_pages(pages: dict[str, LexborHTMLParser], title: str = "") -> list[Article]:
    """Pages that may hold each other's footnotes, by their paths."""
    ordinary = {name: page for name, page in pages.items() if page.css_first(_WIKI) is None}
    tie_notes(ordinary, lambda note: _article(note, "", is_wiki=False).text)
    return [_article(page, title, is_wiki=name not in ordinary) for name, page in pages.items()]


def _article(page: LexborHTMLParser, title: str, is_wiki: bool) -> Article:
    is_disambiguation = is_wiki and page.css_first(_DISAMBIGUATION) is not None
    title = title or _title(page, is_wiki)
    builder = ArticleBuilder(is_wiki)
    root = page.css_first("#mw-content-text") or page.css_first("main") or page.body
    if root is not None:
        for formula in reversed(root.css(".mwe-math-element, .katex")):
            math, image = formula.css_first("math"), formula.css_first("img")
            latex = to_latex(math) if math else image and image.attrs.get("alt")
            formula.replace_with(from_latex(latex or ""))
        if not is_wiki:
            show_as_rendered(page)
        # Last to first, so that no node is removed after its ancestor.
        for node in reversed(root.css(f"{_NEVER_TEXT}, {_WIKI_FURNITURE if is_wiki else _PAGE_FURNITURE}")):
            # Mobile pages fold whole sections away until they are tapped.
            if node.tag != "section" and node.mem_id != root.mem_id:
                node.decompose(recursive=False)
        walker = _Walker(builder, title)
        walker.read(root)
        builder.links(walker.links + walker.infobox_links)
    return builder.article(title, is_disambiguation=is_disambiguation)


def _title(page: LexborHTMLParser, is_wiki: bool) -> str:
    for selector in ("h1#firstHeading", "title", "h1") if is_wiki else ("title", "h1"):
        if (node := page.css_first(selector)) and (title := tidy(node.text())):
            return title
    return ""


class _Walker:
    def __init__(self, builder: ArticleBuilder, title: str) -> None:
        self.builder, self.title = builder, title
        self.links: list[str] = []
        self.infobox_links: list[str] = []
        self._pieces: list[str] = []
        self._emit: Callable[[str], None] = self._line
        self._is_in_cell = False
        self._marks: dict[int, str] = {}
        self._clauses: dict[int, str] = {}
        self._mark = ""  # of a list item whose first line is yet to come

    def read(self, root: LexborNode) -> None:
        self._children(root, 0)
        self._flush()

    def _line(self, text: str) -> None:
        # Archives made before 2017 do not mark their footer.
        if not (self.builder.is_wiki and text.lstrip().startswith("This article is issued from")):
            self.builder.line(text)

    def _flush(self) -> None:
        text, self._pieces = "".join(self._pieces), []
        if text.strip():
            self._emit(list_item(self._mark, text))
            self._mark = ""

    def _children(self, parent: LexborNode, depth: int) -> None:
        if depth > MAX_DEPTH:
            self._pieces.append(parent.text(separator=" "))
            return
        for node in parent.iter(include_text=True):
            tag = node.tag or ""
            if tag == "-text":
                self._pieces.append(node.text_content or "")
            elif tag == "sup":
                self._pieces.append(superscript(node.text()))
            elif tag == "sub" and not self.builder.is_wiki:
                self._pieces.append(subscript(node.text()))
            elif tag == "math":
                self._pieces.append(from_latex(to_latex(node)))
            elif tag == "br" and not self._is_in_cell and not self.builder.is_wiki:
                self._flush()
            elif tag == "br" and not self._is_in_cell:
                self._pieces.append(" ")
            elif _BLOCK.fullmatch(tag):
                self._flush()
                self._block(node, tag, depth + 1)
                self._flush()
                self._mark = "" if tag == "li" else self._mark
            else:
                if tag == "a" and self.builder.is_wiki:
                    self.links.append(_linked_title(node))
                self._children(node, depth + 1)

    def _block(self, node: LexborNode, tag: str, depth: int) -> None:
        if tag == "li":
            self._mark = self._marks.pop(node.mem_id, "")
        if tag == "pre":
            for line in node.text().splitlines():
                self._emit(line)
        elif tag in ("ol", "ul") and not self.builder.is_wiki:
            self._list(node, depth)
        elif self._is_in_cell and tag == "tr":
            cells = [text for cell in node.iter() if (text := self._text(cell, depth))]
            self._emit(" ".join(cells))
        elif self._is_in_cell:
            self._children(node, depth)
        elif tag[0] == "h" and tag[1].isdigit():
            text = self._text(node, depth)
            if not (tag == "h1" and text == self.title and self.builder.is_blank):
                self.builder.heading(text, int(tag[1]))
        elif self.builder.is_wiki and _INFOBOX_CLASS.search(node.attrs.get("class") or ""):
            start = len(self.links)
            for table in [node] if tag == "table" else node.css("table"):
                self._infobox(table, depth)
            self.infobox_links += self.links[start:]
            del self.links[start:]
        elif tag == "table" and not _is_layout(node):
            caption = next((self._text(c, depth) for c in node.iter() if c.tag == "caption"), "")
            rows = [[self._cell(cell, depth) for cell in row] for row in _rows(node)]
            self.builder.table((table_lines if self.builder.is_wiki else unmarked_table_lines)(rows, caption))
        else:
            self._children(node, depth)

    def _list(self, node: LexborNode, depth: int) -> None:
        items = [item for item in node.iter() if item.tag == "li"]
        step = -1 if "reversed" in node.attrs else 1
        number = _integer(node.attrs.get("start"), 1 if step > 0 else len(items))
        named = _LIST_STYLE.search(node.attrs.get("style") or "")
        style = _LIST_STYLES[named[0]] if named else node.attrs.get("type") or "1"
        # A clause is cited by its whole number, as 1.6, unless its list has letters to tell it apart.
        outer = self._clauses.get(node.parent.mem_id, "") if node.parent and style == "1" else ""
        for item in items:
            number = _integer(item.attrs.get("value"), number)
            self._marks[item.mem_id] = f"{outer}{numeral(number, style)}." if node.tag == "ol" else BULLET
            if node.tag == "ol" and style == "1":
                self._clauses[item.mem_id] = self._marks[item.mem_id]
            number += step
        self._children(node, depth)

    def _cell(self, node: LexborNode, depth: int) -> Cell:
        is_header = node.tag == "th"
        text = " ".join(self._lines(node, depth)) if is_header else self._text(node, depth)
        rows, columns = span(node.attrs.get("rowspan")), span(node.attrs.get("colspan"))
        if self.builder.is_wiki:
            return Cell(tidy(text), is_header, rows, columns)
        is_header = is_header or bool(
            node.parent and node.parent.parent and node.parent.parent.tag == "thead"
        )
        return Cell(tidy(place_notes(text)), is_header, rows, columns, _is_bold(node))

    def _text(self, node: LexborNode, depth: int) -> str:
        return one_line(self._lines(node, depth))

    def _lines(self, node: LexborNode, depth: int) -> list[str]:
        lines: list[str] = []
        outer = self._emit, self._is_in_cell
        self._emit, self._is_in_cell = lines.append, True
        self._children(node, depth + 1)
        self._flush()
        self._emit, self._is_in_cell = outer
        return lines

    def _infobox(self, table: LexborNode, depth: int) -> None:
        """A row such as "• Total" means nothing alone, so it is named after the heading or row above it."""
        heading = parent = ""
        for number, row in enumerate(_rows(table)):
            if len(row) == 1 and (inner := row[0].css_first("table")) and depth < MAX_DEPTH:
                self._infobox(inner, depth + 3)
            elif len(row) == 1 and row[0].tag == "th":
                heading = parent = self._text(row[0], depth) if number else ""
            elif len(row) == 1 and (text := self._text(row[0], depth)):
                if ": " in text or (heading and not row[0].css_first("img")):
                    self.builder.fact(f"{heading}: {text}" if heading else text)
            # A longer row without a label is a grid of pictures, or "previous, this, next".
            elif len(row) == 2 or (len(row) > 2 and row[0].tag == "th"):
                raw_label = tidy(" ".join(self._lines(row[0], depth)))
                label = raw_label.strip("•-–: ")
                value = "; ".join(filter(None, (self._text(cell, depth) for cell in row[1:])))
                if raw_label.startswith(("•", "-", "–")):
                    label = f"{parent}, {label}" if parent else label
                else:
                    parent = label
                    if len(label) < 5 and heading and not label.istitle():
                        label = f"{heading}, {label}" if label else heading
                if label and value:
                    self.builder.fact(f"{label}: {value}")


def _rows(table: LexborNode) -> list[list[LexborNode]]:
    return [
        [cell for cell in row.iter() if cell.tag in ("td", "th")]
        for group in table.iter()
        for row in group.iter()
        if row.tag == "tr"
    ]


def _integer(attribute: str | None, default: int) -> int:
    return int(attribute) if attribute and re.fullmatch("-?[0-9]{1,9}", attribute) else default


def _is_bold(cell: LexborNode) -> bool:
    bold = cell.css_first('b, strong, [style*="bold"], [style*="weight:700"]')
    return bold is not None and bold.text(strip=True) == cell.text(strip=True)


def _is_layout(table: LexborNode) -> bool:
    """Whether a table only arranges other content on the page."""
    if table.attrs.get("role") == "presentation":
        return True
    rows = _rows(table)
    if any(cell.tag == "th" for row in rows[:2] for cell in row):
        return False
    return len(rows) == 1 or any(cell.css_first("table, h1, h2, h3, p + p") for row in rows for cell in row)


def _linked_title(link: LexborNode) -> str:
    address = link.attrs.get("href") or "#"
    if _NOT_AN_ARTICLE.match(address) or "redlink=1" in address:
        return ""
    path = re.sub(r"^(?:\.{0,2}/)*(?:wiki/|A/)?|\.html$", "", re.split("[#?]", address)[0])
    title = tidy(link.attrs.get("title") or unquote(path).replace("_", " "))
    return "" if _NAMESPACE.match(title) else title
