"""Replaces each template by the text that it would show, as far as that can be told from its use."""

import re
from functools import lru_cache

from knowledge_base.readers.wikitext import infoboxes, quantities
from knowledge_base.readers.wikitext.call import Call, parse_call, split_arguments
from knowledge_base.readers.wikitext.markup import MEDIA_FILE
from knowledge_base.readers.wikitext.renderers import CONSTANTS, RENDERERS, family_renderer
from knowledge_base.readers.wikitext.site import Site

MAX_NESTING = 40
_BRACES = re.compile(r"(\{\{|\}\})")
_PARAMETER = re.compile(r"\{\{\{[^{}|]*(?:\|([^{}]*))?\}\}\}")
_FIRST_HEADING = re.compile(r"\n==")
_DISAMBIGUATION = re.compile(
    r"(?:[\w -]+ )?disambiguation(?: cleanup)?|disambig|disamb|dab|hndis|geodis|numberdis|begriffsklärung"
    r"|disambigua|homonymie|desambiguación|неоднозначность|פירושונים|aimai|曖昧さ回避|消歧义"
    r"|zeimeibu škiršona"
)
_INFOBOX = re.compile(
    r"info(?:box|skreine)|(?:ta[xs]s?o|species|chem|drug|geo|star)box|基礎情報|^ficha de|карточка"
)
# Matched at the start of a name.
_SILENT = re.compile(
    # Citations and notes
    r"v?cit[ae]|citation|sfn|harv|efn|refn?$|ref(?:list|begin|end| |improve)|not[ae]|rp?$|r |webarchive"
    r"|google books|internetquelle|literatur|הערה|הערות|קישור"
    # Pronunciation
    r"|ipa|respell|pronunciation|audio|listen|lautschrift|אודיו"
    # Pointers to other pages
    r"|main|see ?also|further|details|about|for$|for multi|other ?(?:uses|people|places)|redirect|distinguish"
    r"|hatnote|portal|commons|wik[it]|sister|s-|succession|navbox|hauptartikel|siehe auch|vedi anche"
    r"|interprogetto|box successione|הפניה|פירוש|enlink|link |.*(?:sidebar|hinweis)$"
    # Maintenance
    r"|short description|use |pp-|clarify|cn$|fact$|dubious|when$|who$|which$|where$|by whom|according to"
    r"|update|expand|multiple|more |personendaten|normdaten|מקור|要出典|inflation[/-]"
    r"|.*(?:needed|stub|inline|verification| source\??)$"
    # Pictures and layout
    r"|anchor|anker|flagicon|flagdeco|bandiera|legend|farblegende|clade|chart|bar |pie chart|weather|col-"
    r"|location map|positionskarte|toc|clear|absatz|mehrere|galerie|coordinate|0$|in lang|hs$|ntsh$"
    r"|.*(?: icon|image| map)$"
)
# Figures that the wiki computes or looks up. Their arguments are keys, which must not pass for the figure.
_LOOKUP = re.compile(
    r"inflation|format ?price|metadaten|ewz|ewd|fldez|pop |population |wikidata|current|age$|age |aktuelle"
    r"|numberof"
)
_FIGURE = re.compile(r"\d[\d.,-]*")
_WORDS = re.compile(r"[^\W\d_]{2}")
_CODE = re.compile(r"[a-z]{2,3}|[A-Z]{2}|\d+px|left|right|center|none|thumb|yes")


class Expansion:
    """The templates of one page. Infoboxes leave the text and are gathered in `facts`."""

    def __init__(self, title: str, site: Site) -> None:
        self.title, self.site = title, site
        self.facts: list[tuple[str, str]] = []
        self.is_disambiguation = False
        self._fact_marks: list[int] = []  # for each open template, the number of facts before it

    def expand(self, text: str) -> str:
        if "{{{" in text:
            text = _PARAMETER.sub(r"\1", text)
        pieces = _BRACES.split(text)
        outer: list[list[str]] = []
        current = [pieces[0]]
        in_opening = not _FIRST_HEADING.search(pieces[0])
        starts_line = pieces[0].rstrip(" ")[-1:] in ("", "\n")
        for brace, following in zip(pieces[1::2], pieces[2::2], strict=True):
            if brace == "{{":
                outer.append(current)
                self._fact_marks.append(len(self.facts))
                current = [following]
                continue
            if outer:
                source, current = "".join(current), outer.pop()
                is_alone = not outer and starts_line and following.lstrip(" ")[:1] in ("", "\n")
                shown = self._render(source, is_alone, in_opening) if len(outer) < MAX_NESTING else ""
                self._fact_marks.pop()
                # An equals sign that a template shows does not name an argument of the one around it.
                current.append(shown.replace("=", "&#61;") if outer and "<" not in shown else shown)
                starts_line = starts_line and (bool(outer) or not shown)
            current.append(following)
            if not outer and (ending := following.rstrip(" ")):
                starts_line = ending[-1] == "\n"
                in_opening = in_opening and not _FIRST_HEADING.search(following)
        # A template that is never closed shows as text, less its name and parameters.
        first, *unclosed = ("".join(level) for level in [*outer, current])
        return first + "".join(level.partition("\n")[2] or level for level in unclosed)

    def _render(self, source: str, is_alone: bool, in_opening: bool) -> str:
        written, _, arguments = source.partition("|")
        name, kind = _classify(written[:200])
        if kind == "silent":
            return ""
        if kind == "constant":
            return CONSTANTS[name]
        if kind == "function":
            return self._function(name.partition(":")[0], split_arguments(source.partition(":")[2]))
        if kind == "disambiguation":
            self.is_disambiguation = True
            return ""
        if kind == "lookup":
            return "" if is_alone else quantities.UNKNOWN
        if name in ("pagename", "pagenamebase", "basepagename"):
            return self.title
        call = parse_call(name, arguments, self.site.language)
        if renderer := RENDERERS.get(name) or family_renderer(name):
            return renderer(call)
        # Each language names its infoboxes differently, but they all stand above the first heading.
        if kind == "infobox" or (in_opening and len(call.named) >= 4 and source.count("\n") >= 4):
            # Before those of the infoboxes embedded in it, which were rendered first.
            self.facts[self._fact_marks[-1] : self._fact_marks[-1]] = infoboxes.facts(call)
            return ""
        return "" if is_alone else _guess(call, written.strip())

    def _function(self, name: str, arguments: list[str]) -> str:
        first, second, third, fourth = [*map(str.strip, arguments), "", "", ""][:4]
        if name == "formatnum":
            return first.replace(",", "") if second == "R" else quantities.number(first, self.site.language)
        if name == "#expr":
            return quantities.expression(first)
        if name == "#if":
            return second if first else third
        if name == "#ifeq":
            return third if first == second else fourth
        if name in ("#property", "#statements", "#time"):
            return quantities.UNKNOWN
        return first if name in ("lc", "uc", "lcfirst", "ucfirst", "#dateformat", "#formatdate") else ""


@lru_cache(maxsize=50_000)
def _classify(written: str) -> tuple[str, str]:
    name = " ".join(written.replace("_", " ").lower().split()).removeprefix("template:")
    if name in CONSTANTS:
        return name, "constant"
    if name in RENDERERS:
        return name, "other"
    if ":" in name:
        return name, "function"
    if _DISAMBIGUATION.fullmatch(name):
        return name, "disambiguation"
    if _INFOBOX.search(name):
        return name, "infobox"
    if _SILENT.match(name):
        return name, "silent"
    return name, "lookup" if _LOOKUP.match(name) else "other"


def _guess(call: Call, written: str) -> str:
    """An unknown template inside a sentence most often wraps some words, or is a country's code."""
    if not call.values:
        return written if len(written) == 3 and written.isupper() and written.isalpha() else ""
    if quantities.UNKNOWN in call.values:
        return quantities.UNKNOWN
    # The name says what a lone figure is: {{GBP|5}}, {{OCLC|1234}}.
    if len(call.values) == 1 and _FIGURE.fullmatch(call[0]) and len(written) <= 6:
        return f"{written} {call[0]}"
    if len(call.values) > 3 or len(call.named) > 2:
        return ""
    shown = (
        value
        for value in call.values
        if _WORDS.search(value) and not (_CODE.fullmatch(value) or MEDIA_FILE.search(value) or "//" in value)
    )
    return next(shown, quantities.UNKNOWN if _FIGURE.fullmatch(call[0]) else "")
