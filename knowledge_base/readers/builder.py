"""Gives articles of every format the same shape."""

import re

from knowledge_base.articles import Article, Section
from knowledge_base.readers.notes import place_notes
from knowledge_base.readers.tables import reworded, section_of
from knowledge_base.readers.text import tidy

INFOBOX = "Infobox"
_LONGEST_CAPTION = 60

# Sections of a wiki page that only point elsewhere.
_APPARATUS = re.compile(
    "references|(foot|end)notes|citations|(notes|references|sources) and (references|notes|further reading)"
    "|works cited|further reading|external links?|see also|einzelnachweise|anmerkungen|weblinks|siehe auch"
    "|collegamenti esterni|altri progetti|voci correlate"
    "|(notes et )?références|liens externes|voir aussi|articles connexes"
    "|referencias|notas|enlaces externos|véase también|referências|ligações externas|ver também"
    "|примечания|ссылки|см\\. также|הערות שוליים|קישורים חיצוניים|ראו גם|לקריאה נוספת"
    "|脚注|出典|注釈|参考文献|関連項目|外部リンク|参考资料|參考資料|參考文獻|外部链接|外部連結|参见|參見",
    re.IGNORECASE,
)
# These do so only at the end of a page. Earlier they may be about the sources of a river or a vitamin.
_CLOSING_APPARATUS = re.compile("(notes?|sources|quellen|literatur|литература)(: .*)?", re.IGNORECASE)
_DISAMBIGUATION_TITLE = re.compile(
    r"\((disambiguation|begriffsklärung|disambigua|homonymie|desambiguación|значения|פירושונים|曖昧さ回避)\)$",
    re.IGNORECASE,
)
_DISAMBIGUATION_OPENING = re.compile(r"\b(?:may|can) refer to\b[^.]{0,40}:$")
# What is left of a parenthesis once its pronunciation guide or note is gone.
_EMPTY_BRACKETS = re.compile(r" ?[(（][ ,;:、，]*[)）](?!\w)|（[ 、，]*）")
_DANGLING = re.compile(
    r"(?<=\()[ ,;]+|[ ,;]{1,8}(?=\))| (?=[,;.](?: |$))|[,;](?= ?[,;] )|、(?=[、）])|(?<=（)、"
)
_NEEDS_MENDING = re.compile(r"[ (（,;、][,;.)）、]|\( ")
# A footnote's number that an editor pasted into the prose, where no markup gives it away.
_PASTED_NOTE = re.compile(r"(?<=[.,;!?\"”])(?:\[\d{1,3}\])+(?= |$)")
_ALPHANUMERIC = re.compile(r"[^\W_]")


class ArticleBuilder:
    """Collects an article in reading order. The infobox is put after the opening, wherever it stood."""

    def __init__(self, is_wiki: bool) -> None:
        self.is_wiki = is_wiki
        self._sections: list[tuple[str, list[str]]] = [("", [])]
        self._outline: list[tuple[int, str]] = []
        self._facts: list[str] = []
        self._links: list[str] = []
        self._is_dropping = False

    @property
    def is_blank(self) -> bool:
        """Whether neither prose nor a heading has come yet."""
        return not self._outline and not self._sections[0][1]

    def heading(self, text: str, level: int) -> None:
        if not (text := tidy(place_notes(text))):
            return
        self._outline = [entry for entry in self._outline if entry[0] < level] + [(level, text)]
        names = [name for _, name in self._outline]
        self._is_dropping = self.is_wiki and bool(_APPARATUS.fullmatch(names[0]))
        if not self._is_dropping:
            self._sections.append((": ".join(names), []))

    def line(self, text: str) -> None:
        if not self._is_dropping and (clean := self._clean(text)):
            self._sections[-1][1].append(reworded(text, clean))

    def table(self, rows: list[str]) -> None:
        # Many wikis lay out their infoboxes as ordinary tables above the opening.
        is_infobox = self.is_wiki and self.is_blank
        for row in rows:
            if not is_infobox:
                self.line(row)
            elif ": " in row or "; " in row or len(row) > _LONGEST_CAPTION:
                self.fact(row)

    def fact(self, text: str) -> None:
        if text := self._clean(text):
            self._facts.append(text)

    def links(self, titles: list[str]) -> None:
        self._links += titles

    def article(self, title: str, url: str = "", is_disambiguation: bool = False) -> Article:
        sections = [section_of(lines, heading) for heading, lines in self._kept_sections()]
        if self._facts:
            sections.insert(1, Section("\n".join(dict.fromkeys(self._facts)), INFOBOX))
        opening = sections[0].text.partition("\n")[0] if sections else ""
        is_disambiguation = is_disambiguation or (
            self.is_wiki
            and bool(_DISAMBIGUATION_TITLE.search(title) or _DISAMBIGUATION_OPENING.search(opening))
        )
        links = tuple(link for link in dict.fromkeys(self._links) if link and link != title)
        return Article(title, tuple(sections), links, url, is_disambiguation)

    def _kept_sections(self) -> list[tuple[str, list[str]]]:
        """The sections with text. In a user's document a heading with nothing under it counts as text."""
        kept = []
        following = [heading for heading, _ in self._sections[1:]] + [""]
        for (heading, lines), after in zip(self._sections, following, strict=True):
            if lines:
                kept.append((heading, lines))
            elif heading and not self.is_wiki and not after.startswith(f"{heading}: "):
                kept.append(("", [heading]))
        while self.is_wiki and len(kept) > 1 and _CLOSING_APPARATUS.fullmatch(kept[-1][0]):
            kept.pop()
        return kept

    def _clean(self, text: str) -> str:
        text = tidy(place_notes(text))
        if self.is_wiki and "[" in text:
            text = _PASTED_NOTE.sub("", text)
        if self.is_wiki and _NEEDS_MENDING.search(text):
            text = _DANGLING.sub("", _EMPTY_BRACKETS.sub("", text)).lstrip(" ,;")
        return text if _ALPHANUMERIC.search(text) else ""
