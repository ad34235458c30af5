"""A zipped office file whose XML can be changed in memory."""

import io
import posixpath
import zipfile
from contextlib import closing
from typing import Any, Self

from lxml import etree

from knowledge_base.readers.documents.limits import Archive, check_unpacked

Element = Any  # lxml has no types of its own
_TEXT_PARTS = (".xml", ".rels", ".vml", "mimetype")


class Package:
    def __init__(self, parts: dict[str, bytes]) -> None:
        self.parts = parts
        self._trees: dict[str, Element] = {}

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        """Pictures, films and embedded files stay packed."""
        with closing(Archive(data)) as archive:
            names = [name for name in archive.names if name.lower().endswith(_TEXT_PARTS)]
            check_unpacked(sum(map(archive.size, names)))
            return cls({name.replace("\\", "/"): archive.read(name) for name in sorted(names)})

    def tree(self, name: str) -> Element:
        """The part's root, whose changes `pack` keeps."""
        if name not in self._trees:
            self._trees[name] = self.peek(name)
        return self._trees[name]

    def peek(self, name: str) -> Element:
        """The part's root, only to be read. A missing part is empty."""
        parser = etree.XMLParser(
            resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
        )
        return etree.fromstring(self.parts.get(name) or b"<missing/>", parser)

    def related(self, name: str, kind: str) -> dict[str, str]:
        """The parts of one kind that a part refers to, by their ids."""
        folder, file = posixpath.split(name)
        return {
            link.get("Id"): posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip(
                "/"
            )
            for link in self.peek(posixpath.join(folder, "_rels", f"{file}.rels"))
            if link.get("Type", "").endswith(f"/{kind}")
        }

    def pack(self) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, data in self.parts.items():
                archive.writestr(name, etree.tostring(self._trees[name]) if name in self._trees else data)
        return packed.getvalue()


def local(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """By its name alone, since the strict and the usual form of a format differ in every namespace."""
    for key, value in () if element is None else element.items():
        if key.rpartition("}")[2] == name:
            return str(value)
    return default


def add(parent: Element, *names: str, like: Element | None = None) -> Element:
    """Append elements, each inside the one before, in the namespace of the parent or of `like`."""
    namespace = (parent if like is None else like).tag.rpartition("}")
    for name in names:
        parent = etree.SubElement(parent, f"{namespace[0]}{namespace[1]}{name}")
    return parent


def replace_with_text(element: Element, text: str = "") -> None:
    parent, previous = element.getparent(), element.getprevious()
    text += element.tail or ""
    if previous is None:
        parent.text = (parent.text or "") + text
    else:
        previous.tail = (previous.tail or "") + text
    parent.remove(element)
