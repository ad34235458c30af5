"""Tags, links and emphasis. Entities stay escaped until the end, so that they are never taken for markup."""

import html
import re

from knowledge_base.readers.formulas import from_latex, superscript
from knowledge_base.readers.wikitext.site import Site

# Stands for <br>: it parts the items of a cell without ending the line, and is tidied into a space.
SOFT_BREAK = "\x85"

_COMMENT = re.compile(r"\n[ \t]*<!--(?>(?:(?!-->)[^\n])*)-->[ \t]*(?=\n)|<!--.*?(?:-->|\Z)", re.DOTALL)
_VERBATIM = {"nowiki", "pre", "source", "syntaxhighlight"}
_FORMULAS = {"math", "chem", "ce"}
_EXTENSION = re.compile(
    r"<(ref|references|gallery|imagemap|timeline|score|graph|hiero|mapframe|maplink|templatedata|inputbox"
    r"|categorytree|includeonly|indicator|style|script|nowiki|pre|source|syntaxhighlight|math|chem|ce)"
    r"(?=[\s/>])[^<>]*>",
    re.IGNORECASE,
)
_ESCAPES = {ord(character): f"&#{ord(character)};" for character in "[]{}|<>'=*!_"}

_INNERMOST_LINK = re.compile(
    r"\[\[([^\[\]|\n]*+)(?:\|((?>(?:[^\[\]]++|\[(?!\[)[^\[\]]*+\]|\](?!\]))*)))?\]\]"
)
_LINK_NESTING = 4
_HIDDEN_NAMESPACES = re.compile(
    "file|image|category|datei|bild|kategorie|immagine|categor[ií]a|fichier|catégorie|archivo|файл|категория"
    "|קובץ|תמונה|קטגוריה|ファイル|画像|カテゴリ"
)
_SISTER_PROJECTS = re.compile(
    "[wsqbnvmdc]|wik[a-z]+|commons|species|meta|doi|wp|help|portal|template|special"
)
_LANGUAGE = re.compile("[a-z]{2,3}(?:-[a-z-]+)?|simple")
MEDIA_FILE = re.compile(
    r"\.(?:jpe?g|png|svg|gif|tiff?|webp|og[gav]|webm|wav|mid|mp3)[\s\u200e\u200f]*$", re.IGNORECASE
)
_EXTERNAL_LINK = re.compile(r"\[(?:https?:|ftp:|mailto:|(?=//))[^\s\[\]]*+[ \t]*+([^\]\n]{0,1000})\]")
_UNCLOSED_LINK = re.compile(r"\[\[(?:[^\[\]|\n]{0,200}\|)?")
_EMPHASIS = re.compile("''+")
_SWITCH = re.compile(r"__[^\W\d_a-z]+(?:_[^\W\d_a-z]+)*__")
_HIDDEN = re.compile(r"<(span|div)\b[^<>]*display:\s*none[^<>]*>[^<]*</\1>", re.IGNORECASE)
_SUPERSCRIPT = re.compile(r"<sup\b[^<>]*>([^<]*)</sup>", re.IGNORECASE)
_TAG = re.compile(
    r"<(/?)(?:(br|hr|p|div|li|ul|ol|dl|dt|dd|blockquote|center|poem|table|tr|td|th|caption|h[1-6])"
    r"|a|b|i|u|s|q|em|strong|small|big|sub|sup|span|font|code|tt|kbd|var|samp|cite|abbr|dfn|del|ins|strike|mark"
    r"|bdi|bdo|time|data|wbr|ruby|r[btp]|tbody|thead|tfoot|section|noinclude|onlyinclude|templatestyles"
    r"|ref|references|nowiki|gallery|math|pre)(?=[\s/>;])([^<>]*)>",
    re.IGNORECASE,
)
_TABLE_TAGS = {"table": "\n{|\n", "/table": "\n|}\n", "tr": "\n|-\n", "caption": "\n|+ "}
_LANGUAGE_VARIANTS = re.compile(r"-\{(?:[A-Za-z]\|)?(?:zh[\w-]*:([^;{}]*)[^{}]*|([^{}]*))\}-")


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def without_extensions(text: str) -> str:
    """Drop comments, footnotes and galleries, and turn formulas and code into inert text."""
    if "<!--" in text:
        text = _COMMENT.sub("", text)
    pieces = []
    position = 0
    unclosed = set()
    while opening := _EXTENSION.search(text, position):
        pieces.append(text[position : opening.start()])
        position = opening.end()
        name = opening[1].lower()
        if opening[0].endswith("/>") or name in unclosed:
            continue
        closing = re.compile(rf"</{name}\s*>", re.IGNORECASE).search(text, position)
        if not closing:
            unclosed.add(name)
            continue
        content, position = text[position : closing.start()], closing.end()
        if name in _FORMULAS:
            pieces.append(escape(from_latex(content)))
        elif name in _VERBATIM:
            pieces.append(escape(content).replace("\n", " " if name == "nowiki" else "\n "))
    pieces.append(text[position:])
    return "".join(pieces)


def plain(text: str, site: Site, links: list[str]) -> str:
    """Leave only the markup of lines and tables. The titles linked to are added to `links`."""

    def link(match: re.Match[str]) -> str:
        target, label = match.groups()
        if ":" in target:
            prefix, _, rest = target.strip().partition(":")
            name = prefix.strip().lower()
            if name in site.hidden_namespaces or _HIDDEN_NAMESPACES.fullmatch(name):
                return ""
            if name and name != "media" and MEDIA_FILE.search(rest):
                return ""
            if _LANGUAGE.fullmatch(prefix) and name not in ("doi", "wp"):
                return label or ""
            if not name or name in site.namespaces or _SISTER_PROJECTS.fullmatch(name):
                return label or rest
        links.append(site.title(target))
        return label or (target if label is None else target.partition(" (")[0])

    def tag(match: re.Match[str]) -> str:
        name = (match[2] or "").lower()
        if not name:
            return ""
        if name == "br":
            return SOFT_BREAK
        if name in ("td", "th") and not match[1]:
            return f"\n{'|' if name == 'td' else '!'} {match[3].strip()} | "
        return _TABLE_TAGS.get(match[1] + name, "\n")

    for _ in range(_LINK_NESTING):
        if "[[" not in text:
            break
        text = _INNERMOST_LINK.sub(link, text)
    if "[" in text:
        text = _UNCLOSED_LINK.sub("", _EXTERNAL_LINK.sub(r"\1", text))
    if "''" in text:
        text = _EMPHASIS.sub(lambda quotes: "'" if len(quotes[0]) == 4 else "", text)
    if "<" in text:
        text = _HIDDEN.sub("", text) if "display" in text else text
        text = _SUPERSCRIPT.sub(lambda match: superscript(html.unescape(match[1])), text)
        text = _TAG.sub(tag, text)
    if "-{" in text:
        text = _LANGUAGE_VARIANTS.sub(r"\1\2", text)
    return (_SWITCH.sub("", text) if "__" in text else text).replace("]]", "")
