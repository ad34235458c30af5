"""OpenDocument text, spreadsheets and slides."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from lxml import etree

from knowledge_base.readers.documents.layout.page import Box
from knowledge_base.readers.documents.limits import Damaged, Unreadable, check_cells
from knowledge_base.readers.documents.office.marks import END, LOWERED, MARGINS, RAISED, SLIDE, Look, shift_of
from knowledge_base.readers.documents.office.package import (
    Element,
    Package,
    add,
    attribute,
    local,
    replace_with_text,
)
from knowledge_base.readers.documents.office.reading_order import Shape, in_reading_order
from knowledge_base.readers.lists import TICKS
from knowledge_base.readers.notes import anchored

if TYPE_CHECKING:
    from anydoc import Format

_FORMS: "dict[str, Format]" = {"text": "odt", "spreadsheet": "ods", "presentation": "odp"}
_PARAGRAPH = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}p"
_CLASS = "{urn:oasis:names:tc:opendocument:xmlns:presentation:1.0}class"
_FAMILIES = {"span": "text", "a": "text", "p": "paragraph", "h": "paragraph", "table-cell": "table-cell"}
_LENGTH = re.compile(r"(-?\d{1,6}(?:\.\d{1,20})?)(cm|mm|in|pt)")
_POINTS = {"cm": 28.35, "mm": 2.835, "in": 72.0, "pt": 1.0}
_MAX_INHERITANCE = 20


def mend(package: Package) -> "Format":
    if b"encryption-data" in package.parts.get("META-INF/manifest.xml", b""):
        raise Unreadable("it is protected by a password")
    # Counted in the bytes first, since parsing too many takes long.
    check_cells(package.parts["content.xml"].count(b"</text:p></table:table-cell>"))
    content, shared = package.tree("content.xml"), package.peek("styles.xml")
    body = content.find("{*}body/*")
    if body is None or local(body) not in _FORMS:
        raise Damaged
    styles = Styles(shared.find("{*}styles"), content.find("{*}automatic-styles"))
    for number, page in enumerate(body.findall("{*}page"), 1):
        _sort(page)
        _number(page, number, styles)
    controls = {attribute(control, "id"): control for control in body.iterfind(".//{*}form/*")}
    _apply(body, Look(), styles, controls)
    if local(body) == "text":
        # Automatic styles of the same name differ between the two parts.
        styles = Styles(shared.find("{*}styles"), shared.find("{*}automatic-styles"))
        etree.SubElement(body, _PARAGRAPH).text = MARGINS
        for margin in shared.findall("{*}master-styles/{*}master-page/*"):
            if local(margin).startswith(("header", "footer")) and attribute(margin, "display") != "false":
                _apply(margin, Look(), styles, {})
                for element in margin.iter("{*}p", "{*}span"):
                    element.attrib.clear()
                body.extend(margin)
    return _FORMS[local(body)]


class Styles:
    def __init__(self, *lists: Element | None) -> None:
        self._styles = {
            (attribute(style, "family"), attribute(style, "name")): style
            for styles in lists
            if styles is not None
            for style in styles.iterfind("{*}style")
        }
        self._found: dict[tuple[str, str], dict[str, str]] = {}

    def properties(self, family: str, element: Element) -> dict[str, str]:
        key = (family, attribute(element, "style-name"))
        if key not in self._found:
            found: dict[str, str] = {}
            style = self._styles.get(key)
            for _ in range(_MAX_INHERITANCE):
                if style is None:
                    break
                found = {
                    name.rpartition("}")[2]: value for group in style for name, value in group.items()
                } | found
                style = self._styles.get((family, attribute(style, "parent-style-name")))
            self._found[key] = found
        return self._found[key]


def _apply(element: Element, look: Look, styles: Styles, controls: dict[str, Element]) -> None:
    name = local(element)
    if name in _FAMILIES and (properties := styles.properties(_FAMILIES[name], element)):
        look = _changed(look, properties)
    is_text = name not in ("table-cell", "note", "note-citation", "frame")
    if element.text and is_text:
        element.text = look.apply(element.text)
    for child in list(element):
        if child.tail and is_text:
            child.tail = look.apply(child.tail)
        kind = local(child)
        if kind == "annotation":
            label = " by ".join(filter(None, ("Comment", child.findtext("{*}creator"))))
            note = anchored(" ".join("".join(p.itertext()) for p in child.iter("{*}p")), label)
            if name != "table-cell":
                replace_with_text(child, note)
            elif (last := next(reversed(element.findall("{*}p")), None)) is not None:
                add(last, "span").text = note
                element.remove(child)
            else:
                element.remove(child)
                etree.SubElement(element, _PARAGRAPH).text = note
        elif kind == "control":
            replace_with_text(child, _control_value(controls.get(attribute(child, "control"))))
        elif _is_hidden(child, kind) or (kind == "note" and (look.is_hidden or look.is_struck)):
            replace_with_text(child)
        else:
            _apply(child, Look() if kind in ("note", "frame") else look, styles, controls)


def _is_hidden(element: Element, kind: str) -> bool:
    if kind == "section":
        return attribute(element, "display") == "none"
    return kind == "hidden-text" and attribute(element, "is-hidden") == "true"


def _changed(look: Look, properties: dict[str, str]) -> Look:
    if position := properties.get("text-position", "").partition(" ")[0]:
        by_figure = "" if not position.strip("0.%") else LOWERED if position.startswith("-") else RAISED
        look = replace(look, shift=shift_of(position) or by_figure)
    if font := properties.get("font-name") or properties.get("font-family"):
        # A font that is declared twice is named Symbol1 the second time.
        look = replace(look, font=font if " " in font else font.rstrip("0123456789"))
    if "display" in properties:
        look = replace(look, is_hidden=properties["display"] == "none")
    if "text-line-through-style" in properties:
        look = replace(look, is_struck=properties["text-line-through-style"] != "none")
    return look


def _control_value(control: Element | None) -> str:
    if control is not None and local(control) in ("checkbox", "radio"):
        state = attribute(control, "current-state") or attribute(control, "current-selected")
        return f" {TICKS[state in ('checked', 'true')]} {attribute(control, 'label')} "
    return attribute(control, "current-value")


def _sort(page: Element) -> None:
    """Put a slide's boxes in reading order, and its notes last."""
    shapes = []
    for element in page:
        boxes = list(filter(None, map(_box, element.iter() if local(element) == "g" else [element])))
        if boxes and (text := "".join(element.itertext()).strip()) and element.get(_CLASS) != "title":
            lefts, tops, rights, bottoms = zip(*boxes, strict=True)
            shapes.append(Shape(element, Box(min(lefts), min(tops), max(rights), max(bottoms)), text))
    page.extend([*(shape.element for shape in in_reading_order(shapes)), *page.findall("{*}notes")])


def _box(element: Element) -> Box | None:
    found = [_LENGTH.fullmatch(attribute(element, name)) for name in ("x", "y", "width", "height")]
    if len(lengths := [float(one[1]) * _POINTS[one[2]] for one in found if one]) < 4:
        return None
    left, top, width, height = lengths
    return Box(left, top, left + width, top + height)


def _number(page: Element, number: int, styles: Styles) -> None:
    """Make the slide begin with a title that carries its number."""
    if styles.properties("drawing-page", page).get("visibility") == "hidden":
        page.getparent().remove(page)
        return
    titles = (frame for frame in page if frame.get(_CLASS) == "title")
    title = next((frame for frame in titles if frame.find("{*}text-box/{*}p") is not None), None)
    if title is None:
        (title := add(page, "frame")).set(_CLASS, "title")
        etree.SubElement(add(title, "text-box"), _PARAGRAPH)
    page.insert(0, title)
    paragraph = title.find("{*}text-box/{*}p")
    paragraph.text = f"{SLIDE}{number}{END}{paragraph.text or ''}"
