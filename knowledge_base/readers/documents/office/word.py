"""Word documents since 2007."""

import re
from copy import copy
from dataclasses import replace

from knowledge_base.readers.documents.limits import Damaged
from knowledge_base.readers.documents.office.marks import MARGINS, Look, resolve, shift_of
from knowledge_base.readers.documents.office.package import Element, Package, add, attribute, local
from knowledge_base.readers.documents.office.symbols import in_font, is_symbol_font
from knowledge_base.readers.lists import TICKS
from knowledge_base.readers.notes import anchored

_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_MAX_INHERITANCE = 20
_UNSHADED = ("", "AUTO", "FFFFFF")


def mend(package: Package) -> None:
    # Word for the web names it document2.xml.
    names = [*package.related("", "officeDocument").values(), "word/document.xml"]
    name = next((name for name in names if name in package.parts), "")
    if not name or (body := package.tree(name).find("{*}body")) is None:
        raise Damaged
    _append_margins(package, name, body)
    mender = _Mender(package)
    for root in (body, package.tree("word/footnotes.xml"), package.tree("word/endnotes.xml")):
        mender.mend(root)


def _append_margins(package: Package, name: str, body: Element) -> None:
    references = list(body.iter("{*}headerReference", "{*}footerReference"))
    if not references:
        return
    files = package.related(name, "header") | package.related(name, "footer")
    # Word keeps the headers of first and even pages after they are switched off.
    is_shown = {
        "first": any(map(_is_on, body.iter("{*}titlePg"))),
        "even": _is_on(package.peek("word/settings.xml").find("{*}evenAndOddHeaders")),
    }
    add(body, "p", "r", "t").text = MARGINS
    for key in dict.fromkeys(
        attribute(r, "id") for r in references if is_shown.get(attribute(r, "type"), True)
    ):
        body.extend(package.peek(files.get(key, "")))


class _Mender:
    def __init__(self, package: Package) -> None:
        self._styles = {
            attribute(s, "styleId"): s for s in package.peek("word/styles.xml").iterfind("{*}style")
        }
        self._styled: dict[tuple[Look, str], Look] = {}
        self._numbering: dict[str, dict[str, Element]] = {}
        self._comments: dict[str, str] = {}
        comments = package.peek("word/comments.xml")
        self.mend(comments)
        for comment in comments:
            text = " ".join("".join(t.text or "" for t in p.iter("{*}t")) for p in comment.iter("{*}p"))
            label = " by ".join(filter(None, ("Comment", attribute(comment, "author"))))
            self._comments[attribute(comment, "id")] = anchored(resolve(text), label)

    def mend(self, root: Element) -> None:
        for paragraph in list(root.iter("{*}p")):
            look = Look()
            if style := attribute(paragraph.find("{*}pPr/{*}pStyle"), "val"):
                look = self._with_style(look, style)
                self._state_level(paragraph)
            for run in list(paragraph.iter("{*}r")):
                if "math" not in run.tag and next(run.iterancestors("{*}p"), None) is paragraph:
                    self._mend_run(run, look)
            # A deleted or hidden item takes no number.
            marks = paragraph.iterfind("{*}pPr/{*}rPr/*")
            is_gone = look.is_hidden or any(
                local(m) in ("del", "moveFrom", "vanish") and _is_on(m) for m in marks
            )
            if is_gone and not any(map(_is_shown, paragraph.iter("{*}t", "{*}drawing", "{*}pict"))):
                paragraph.clear()
        # Bold is the only sign of a heading or label in a table that comes through.
        rows = [mark.getparent().getparent() for mark in root.iter("{*}tblHeader") if _is_on(mark)]
        shades = root.iterfind(".//{*}tcPr/{*}shd")
        cells = [s.getparent().getparent() for s in shades if attribute(s, "fill").upper() not in _UNSHADED]
        for run in (run for part in rows + cells for run in part.iter("{*}r")):
            if (properties := run.find("{*}rPr")) is None:
                run.insert(0, properties := add(run, "rPr"))
            add(properties, "b")

    def _state_level(self, paragraph: Element) -> None:
        """anydoc ignores the list level that a style gives, and would number clause 1.1 as 2."""
        properties = paragraph.find("{*}pPr")
        name = attribute(properties.find("{*}pStyle"), "val")
        if name not in self._numbering:
            inherited = self._numbering.setdefault(name, {})
            style = self._styles.get(name)
            for _ in range(_MAX_INHERITANCE):
                if style is not None:
                    for setting in style.iterfind("{*}pPr/{*}numPr/*"):
                        inherited.setdefault(local(setting), setting)
                    style = self._styles.get(attribute(style.find("{*}basedOn"), "val"))
        if "ilvl" in self._numbering[name] and properties.find("{*}numPr") is None:
            add(properties, "numPr").extend(map(copy, self._numbering[name].values()))

    def _mend_run(self, run: Element, look: Look) -> None:
        for child in list(run):
            name = local(child)
            if name == "rPr":
                look = _changed(self._with_style(look, attribute(child.find("{*}rStyle"), "val")), child)
            elif name == "t":
                _set_text(child, look.apply(child.text or ""))
            elif name == "sym":
                _set_text(child, replace(look, font="").apply(_symbol(child)))
            elif name == "commentReference":
                _set_text(child, self._comments.get(attribute(child, "id"), ""))
            elif name == "fldChar" and (value := _form_value(child)):
                # Before the field, inside which all text counts as its instruction.
                _set_text(add(before := add(run.getparent(), "r", like=run), "t"), look.apply(value))
                run.addprevious(before)
                child.remove(child.find("{*}ffData"))
            elif name in ("footnoteReference", "endnoteReference") and (look.is_hidden or look.is_struck):
                run.remove(child)

    def _with_style(self, look: Look, name: str, depth: int = 0) -> Look:
        if name not in self._styles or depth > _MAX_INHERITANCE:
            return look
        if (look, name) not in self._styled:
            style = self._styles[name]
            inherited = self._with_style(look, attribute(style.find("{*}basedOn"), "val"), depth + 1)
            self._styled[look, name] = _changed(inherited, style.find("{*}rPr"))
        return self._styled[look, name]


def _changed(look: Look, properties: Element | None) -> Look:
    for setting in () if properties is None else properties:
        match local(setting):
            case "vanish":
                look = replace(look, is_hidden=_is_on(setting))
            case "strike":
                look = replace(look, is_struck=_is_on(setting))
            case "dstrike" if _is_on(setting):
                look = replace(look, is_struck=True)
            case "vertAlign":
                look = replace(look, shift=shift_of(attribute(setting, "val")))
            case "rFonts" if (font := attribute(setting, "ascii")) and (look.font or is_symbol_font(font)):
                look = replace(look, font=font)
    return look


def _symbol(element: Element) -> str:
    code = attribute(element, "char")
    if not re.fullmatch("[0-9A-Fa-f]{2,4}", code):
        return ""
    character = in_font(chr(int(code, 16)), attribute(element, "font"))
    return character if character.isprintable() else "\ufffd"


def _form_value(field: Element) -> str:
    if (box := field.find("{*}ffData/{*}checkBox")) is not None:
        state = box.find("{*}checked")
        return f"{TICKS[_is_on(box.find('{*}default') if state is None else state)]} "
    if (menu := field.find("{*}ffData/{*}ddList")) is not None:
        entries = {
            str(place): attribute(entry, "val") for place, entry in enumerate(menu.iterfind("{*}listEntry"))
        }
        return entries.get(
            attribute(menu.find("{*}result"), "val", attribute(menu.find("{*}default"), "val", "0")), ""
        )
    return ""


def _set_text(element: Element, text: str) -> None:
    if element.text != text:
        element.tag = f"{element.tag[: -len(local(element))]}t"
        element.text = text
        element.set(_SPACE, "preserve")


def _is_shown(element: Element) -> bool:
    is_empty = local(element) == "t" and not element.text
    return not is_empty and next(element.iterancestors("{*}del", "{*}moveFrom"), None) is None


def _is_on(setting: Element | None) -> bool:
    return setting is not None and attribute(setting, "val") not in ("0", "false", "off")
