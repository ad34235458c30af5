"""Moves each footnote of a page or a book to the link that calls it."""

import posixpath
import re
from collections.abc import Callable
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from knowledge_base.readers.formulas import superscript
from knowledge_base.readers.notes import anchored

_MARK = re.compile(r"\[?(?:[0-9]{1,4}(?::[0-9]+)?|[ivx]{1,5}|[a-z]|[*†‡§]{1,3})\]?")
_NOTE_ADDRESS = re.compile(r"#_?(?:fn|ftn|edn|sdfootnote|sdendnote|footnote|endnote|note)", re.IGNORECASE)
_NOTE_TAGS = ("aside", "li", "p", "dd", "div")
_LONGEST_NOTE = 5000


def tie_notes(pages: dict[str, LexborHTMLParser], text_of: Callable[[LexborHTMLParser], str]) -> None:
    """Pages are keyed by their path, by which they link to each other."""
    calls = [
        (name, link) for name, page in pages.items() for link in page.css('a[href*="#"]') if _is_call(link)
    ]
    if not calls:
        return
    targets = {
        (name, node.attrs.get("id") or node.attrs.get("name")): node
        for name, page in pages.items()
        for node in page.css("[id], a[name]")
    }
    notes: dict[int, tuple[LexborNode, str]] = {}
    inside_notes: set[int] = set()
    changes = []
    for name, link in calls:
        if link.mem_id in inside_notes:  # the way back from a note
            continue
        file, _, fragment = unquote(link.attrs.get("href") or "").partition("#")
        file = posixpath.normpath(posixpath.join(posixpath.dirname(name), file)) if file else name
        mark = link.text(strip=True)
        text = ""
        if (target := targets.get((file, fragment))) and (note := _note_around(target)):
            if note.mem_id not in notes:
                links = {inner.mem_id for inner in note.css("a")}
                # What holds the link itself is the running text, not a note.
                text = "" if link.mem_id in links else _note_text(note, mark, text_of)
                inside_notes |= links if text else set()
                notes[note.mem_id] = note, text
            text = notes[note.mem_id][1]
        raised = link.parent if link.parent and _is_only_child_of_sup(link) else link
        changes.append((raised, anchored(text) or superscript(mark)))
    # Hidden rather than removed, since one may lie inside another.
    for node, text in changes:
        node.insert_before(text)
        node.attrs["hidden"] = ""
    for note, text in notes.values():
        if text:
            note.attrs["hidden"] = ""


def _is_call(link: LexborNode) -> bool:
    if "noteref" in f"{link.attrs.get('epub:type')} {link.attrs.get('role')}":
        return True
    if not _MARK.fullmatch(link.text(strip=True)):
        return False
    is_raised = link.css_first("sup") is not None or (link.parent is not None and link.parent.tag == "sup")
    return is_raised or bool(_NOTE_ADDRESS.search(link.attrs.get("href") or ""))


def _is_only_child_of_sup(link: LexborNode) -> bool:
    parent = link.parent
    return parent is not None and parent.tag == "sup" and parent.text(strip=True) == link.text(strip=True)


def _note_around(target: LexborNode) -> LexborNode | None:
    node: LexborNode | None = target
    for _ in range(4):
        if node is None or node.tag in _NOTE_TAGS:
            return node
        node = node.parent
    return None


def _note_text(note: LexborNode, mark: str, text_of: Callable[[LexborHTMLParser], str]) -> str:
    """Empty where the target is too long to be a note."""
    if len(note.text()) > _LONGEST_NOTE:
        return ""
    copy = LexborHTMLParser(note.inner_html or "")
    for link in reversed(copy.css('a[href*="#"]')):
        if len(link.text(strip=True)) <= len(mark) + 2 or "backlink" in (link.attrs.get("role") or ""):
            link.decompose(recursive=False)
    text = text_of(copy)
    return re.sub(rf"^\W?{re.escape(mark.strip('[]'))}[.)\]]\s+|^[.)\]]\s+", "", text)
