"""PowerPoint files since 2007."""

from lxml import etree

from knowledge_base.readers.documents.layout.page import Box
from knowledge_base.readers.documents.office.marks import END, LOWERED, RAISED, SLIDE, Look
from knowledge_base.readers.documents.office.package import Element, Package, add, attribute, local
from knowledge_base.readers.documents.office.reading_order import Shape, in_reading_order
from knowledge_base.readers.documents.office.symbols import in_font

_PRESENTATION = "ppt/presentation.xml"
_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"


def mend(package: Package) -> None:
    files = package.related(_PRESENTATION, "slide")
    slides = package.tree(_PRESENTATION).findall("{*}sldIdLst/{*}sldId")
    for number, entry in enumerate(slides, 1):
        name = next((files[value] for key, value in entry.items() if key != "id" and value in files), "")
        slide = package.tree(name)
        if slide.get("show") in ("0", "false") or (shapes := slide.find("{*}cSld/{*}spTree")) is None:
            entry.getparent().remove(entry)
            continue
        for root in (slide, *map(package.tree, package.related(name, "notesSlide").values())):
            for run in root.iter("{*}r"):
                _mend_run(run)
        for label in shapes.findall("*//{*}cNvPr[@hidden='1']"):
            if (shape := label.getparent().getparent()).getparent() is not None:
                shape.getparent().remove(shape)
        _sort(shapes, _templates(package, name))
        _number(shapes, number)


def _templates(package: Package, slide: str) -> list[Element]:
    """The shapes of its layout and then of its master, from which a placeholder takes its place."""
    layouts = list(package.related(slide, "slideLayout").values())
    masters = [master for layout in layouts for master in package.related(layout, "slideMaster").values()]
    return [shape for name in layouts + masters for shape in package.tree(name).iter("{*}sp")]


def _sort(group: Element, templates: list[Element]) -> None:
    """The title, and whatever has no words or no place, stays in front."""
    shapes = []
    for element in group:
        if local(element) == "grpSp":
            _sort(element, templates)
        text = "".join(run.text or "" for run in element.iter("{*}t"))
        is_title = attribute(element.find("*/{*}nvPr/{*}ph"), "type") in ("title", "ctrTitle")
        has_content = text.strip() or local(element) == "graphicFrame"
        if has_content and not is_title and (box := _box(element) or _inherited_box(element, templates)):
            shapes.append(Shape(element, box, text))
    group.extend(shape.element for shape in in_reading_order(shapes))


def _box(element: Element) -> Box | None:
    corner, size = element.find(".//{*}xfrm/{*}off"), element.find(".//{*}xfrm/{*}ext")
    try:
        left, top = float(attribute(corner, "x")), float(attribute(corner, "y"))
        return Box(left, top, left + float(attribute(size, "cx")), top + float(attribute(size, "cy")))
    except ValueError:
        return None


def _inherited_box(element: Element, templates: list[Element]) -> Box | None:
    if (own := element.find("*/{*}nvPr/{*}ph")) is None:
        return None
    places = [(place, shape) for shape in templates if (place := shape.find("*/{*}nvPr/{*}ph")) is not None]
    by_index = (shape for place, shape in places if place.get("idx") == own.get("idx"))
    by_type = (shape for place, shape in places if place.get("type", "body") == own.get("type", "body"))
    return next(filter(None, map(_box, (*by_index, *by_type))), None)


def _mend_run(run: Element) -> None:
    properties, text = run.find("{*}rPr"), run.find("{*}t")
    if properties is None or text is None or "drawingml" not in run.tag:
        return
    baseline = properties.get("baseline", "0")
    shift = "" if not baseline.strip("0.%") else LOWERED if baseline.startswith("-") else RAISED
    # The symbol font serves only the characters that are stored in the private area.
    symbols = attribute(properties.find("{*}sym"), "typeface")
    shown = "".join(in_font(c, symbols) if c >= "\uf000" else c for c in text.text or "")
    text.text = Look(shift, attribute(properties.find("{*}latin"), "typeface")).apply(shown)


def _number(shapes: Element, number: int) -> None:
    """Make the slide begin with a title that carries its number."""
    places = shapes.iterfind("{*}sp/{*}nvSpPr/{*}nvPr/{*}ph")
    titles = (p.getparent().getparent().getparent() for p in places if p.get("type") in ("title", "ctrTitle"))
    title = next((shape for shape in titles if shape.find("{*}txBody/{*}p") is not None), None)
    if title is None:
        title = add(shapes, "sp")
        add(title, "nvSpPr", "nvPr", "ph").set("type", "title")
        etree.SubElement(add(title, "txBody"), f"{{{_DRAWING}}}p")
    shapes.insert(0, title)
    paragraph = title.find("{*}txBody/{*}p")
    add(run := add(paragraph, "r"), "t").text = f"{SLIDE}{number}{END}"
    paragraph.insert(0, run)
