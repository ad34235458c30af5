"""PowerPoint files since 2007."""

from lxml import etree

from knowledge_base.readers.documents.office.marks import END, LOWERED, RAISED, SLIDE, Look
from knowledge_base.readers.documents.office.package import Element, Package, add, attribute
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
        _number(shapes, number)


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
