"""Markdown, with the additions of GitHub and Obsidian."""

import re
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from knowledge_base.articles import Article, Section
from knowledge_base.readers.documents.dates import stated_date
from knowledge_base.readers.documents.front_matter import split_front_matter
from knowledge_base.readers.documents.plain import text_of
from knowledge_base.readers.documents.webpage import bounded
from knowledge_base.readers.formulas import from_latex
from knowledge_base.readers.html import article_from_html
from knowledge_base.readers.lists import TICKS

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

# Any other word in angle brackets is a placeholder, or a tag that the prose is talking about.
_SINGLE_TAGS = frozenset(("br", "hr", "img", "wbr", "col", "source"))
_PAIRED_TAGS = frozenset(
    re.findall(
        r"\w+",
        """a abbr b big blockquote caption center cite code dd del details div dl dt em figcaption figure font
        h1 h2 h3 h4 h5 h6 i ins kbd li mark ol p picture pre q s samp small span strike strong sub summary
        sup table tbody td tfoot th thead tr tt u ul var""",
    )
)
_EMBEDDED_TAGS = frozenset(("script", "style", "svg", "iframe", "video", "audio", "math"))
_IMPLIED_END = frozenset(("li", "p", "td", "th", "tr", "dd", "dt"))
_TAG_START = re.compile(r"<(/?)([A-Za-z][\w-]*+|!--|[!?])")
_CLOSING_TAG = re.compile(r"</([A-Za-z][\w-]*+)\s*>|(-->)")
_WIKI_LINK = re.compile(r"!?\[\[([^\[\]|\n]{1,300}?)(?:\\?\|([^\[\]\n]{0,300}))?\]\](?!\()")
_FORMULA = re.compile(r"\$\$([^$]{1,2000})\$\$|\$(?=[^$\n]{0,500}[\\^])([^\s$][^$\n]{0,500})(?<!\s)\$(?!\d)")
_TASK = re.compile(r"(<li>\s*(?:<p>)?)\[([ xX])\] ")
_CALLOUT = re.compile(r"(<blockquote>\s*<p>)\[!(\w+)\][-+]?")
_HIGHLIGHT = re.compile(r"(?<![\w=])==(?=\w)([^=\n]{1,500})(?<!\s)==(?![\w=])")
_COMMENT = re.compile(r"%%(?!%)(?>(?:[^%]|%(?!%)){1,2000})%%")
_CLAUSE = re.compile(r"\d{1,3}(?:\.\d{1,3})+(?:\.? [A-Z(“\"]|\.? $|\. )|\((?:[a-z]|[ivx]{2,4})\) ")
_DATE_KEYS = ("date", "created", "published")


def read(data: bytes) -> Article:
    properties, text = split_front_matter(text_of(data))
    named = {key.lower(): value for key, value in properties.items()}
    title = named.get("title", "")
    closed = {(tag[1] or "!--").lower() for tag in _CLOSING_TAG.finditer(text)}
    links: list[str] = []
    environment = {"closed": closed, "links": links}
    tokens = _parser().parse(text, environment)
    _number_clauses(tokens)
    html = _parser().renderer.render(tokens, _parser().options, environment)
    html = _TASK.sub(lambda task: f"{task[1]}{TICKS[task[2] != ' ']} ", html)
    html = _CALLOUT.sub(lambda callout: f"{callout[1]}{callout[2].capitalize()}:", html)
    article = article_from_html(f"<body>{bounded(html)}", title)
    sections = list(article.sections)
    # Only a heading on the first line is the title of the whole file.
    title = title or (article.title if html.startswith("<h1") else "")
    if lines := [
        f"{key}: {_WIKI_LINK.sub(_link_text, value)}"
        for key, value in properties.items()
        if key.lower() != "title"
    ]:
        sections.insert(
            1 if sections and not sections[0].heading else 0, Section("\n".join(lines), "Properties")
        )
    return replace(
        article,
        title=title,
        sections=tuple(sections) or ((Section(title),) if title else ()),
        links=tuple(dict.fromkeys(links)),
        date=next(filter(None, (stated_date(named.get(key, "")) for key in _DATE_KEYS)), ""),
    )


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin

    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin)
    parser.block.ruler.at("html_block", _html_block, {"alt": ["paragraph", "reference", "blockquote"]})
    parser.inline.ruler.at("html_inline", _html_inline)
    parser.inline.ruler.before("link", "additions", _additions)
    return parser


def _number_clauses(tokens: "list[Token]") -> None:
    """Markdown renumbers a list and knows no "1.2", but a contract is cited by the numbers that it has."""
    lists: list[int] = []  # the last number written in each open list
    for token in tokens:
        if token.type == "ordered_list_open":
            lists.append(-1)
        elif token.type == "ordered_list_close":
            lists.pop()
        elif token.type == "list_item_open" and token.info:
            # "1." on every line leaves the counting to the program.
            lists[-1] = max(int(token.info), lists[-1] + 1)
            token.attrSet("value", lists[-1])
        for before, after in pairwise(token.children or ()):
            if before.type == "softbreak" and _CLAUSE.match(after.content):
                before.type = "hardbreak"


def _is_markup(tag: re.Match[str], closed: set[str]) -> bool:
    name = tag[2].lower()
    return name in _SINGLE_TAGS or (name in closed and (name in _PAIRED_TAGS or name == "!--"))


def _html_block(state: "StateBlock", start: int, end: int, silent: bool) -> bool:
    from markdown_it.rules_block import html_block

    closed = state.env["closed"]
    tag = _TAG_START.match(state.src, state.bMarks[start] + state.tShift[start])
    if not tag or not (_is_markup(tag, closed) or tag[2].lower() in _EMBEDDED_TAGS & closed):
        return False
    if not html_block(state, start, end, silent):
        return False
    if not silent:
        block = state.tokens[-1]
        here = {found[1].lower() for found in _CLOSING_TAG.finditer(block.content) if found[1]}
        # Whatever is closed within the block is markup, and can hide nothing beyond it.
        block.content = _TAG_START.sub(
            lambda inner: (
                inner[0]
                if inner[2].lower() in here - {"main"} | _IMPLIED_END or _is_markup(inner, closed)
                else f"&lt;{inner[0][1:]}"
            ),
            block.content,
        )
    return True


def _html_inline(state: "StateInline", silent: bool) -> bool:
    from markdown_it.rules_inline import html_inline

    tag = _TAG_START.match(state.src, state.pos)
    if not tag or not _is_markup(tag, state.env["closed"]):
        return False
    name = tag[2].lower()
    is_whole = (
        name in _SINGLE_TAGS or name == "!--" or tag[1] or state.src.find(f"</{tag[2]}", state.pos) >= 0
    )
    return bool(is_whole) and html_inline(state, silent)


def _additions(state: "StateInline", silent: bool) -> bool:
    """Wiki links, formulas, highlights and comments."""
    patterns = {"[": _WIKI_LINK, "!": _WIKI_LINK, "$": _FORMULA, "=": _HIGHLIGHT, "%": _COMMENT}
    pattern = patterns.get(state.src[state.pos])
    if not pattern or not (found := pattern.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        if pattern is _WIKI_LINK:
            state.pending += _link_text(found)
            if not found[0].startswith("!") and (target := _link_target(found)):
                state.env["links"].append(target)
        elif pattern is _FORMULA:
            state.pending += from_latex(found[1] or found[2])
        elif pattern is _HIGHLIGHT:
            state.pending += found[1]
    state.pos = found.end()
    return True


def _link_target(link: re.Match[str]) -> str:
    return link[1].partition("#")[0].rpartition("/")[2].removesuffix(".md").strip()


def _link_text(link: re.Match[str]) -> str:
    # After a picture's name, the bar gives its size.
    if link[2] and not link[0].startswith("!"):
        return link[2]
    heading = link[1].partition("#")[2]
    return " > ".join(filter(None, (_link_target(link), "" if heading.startswith("^") else heading)))
