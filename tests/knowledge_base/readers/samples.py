"""Small files of every format, written from scratch."""

import zipfile
from xml.sax.saxutils import escape

from knowledge_base.readers import open_source

HEADER = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="en"><siteinfo>
<base>https://en.wikipedia.org/wiki/Main_Page</base><namespaces><namespace key="0" case="first-letter" />
<namespace key="1" case="first-letter">Talk</namespace></namespaces></siteinfo>
"""
FOOTER = "</mediawiki>\n"


def read_all(path):
    with open_source(path) as source:
        return [item for part in source.parts() for batch in source.read(part) for item in batch.items]


def page(title, text, namespace=0, extra=""):
    revision = f"<revision><text>{escape(text)}</text></revision>"
    return f"<page><title>{escape(title)}</title><ns>{namespace}</ns>{extra}{revision}</page>\n"


def pdf(*pages, encrypted=False):
    """Each page is a list of lines."""
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
        f"<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>",
    ]
    for lines in pages:
        stream = "BT /F 11 Tf 14 TL 50 780 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size, lock = len(objects) + 1, "/Encrypt 4 0 R/ID[<00><00>]" if encrypted else ""
    trailer = f"trailer\n<</Size {size}/Root 1 0 R{lock}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n{table}{trailer}".encode("cp1252")


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def word_xml(root, content):
    return f'<{root} xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main">{content}</{root}>'


def epub_files():
    return {
        "META-INF/container.xml": '<container><rootfile full-path="OEBPS/book.opf"/></container>',
        "OEBPS/book.opf": """<package xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Tides</dc:title>
            <item id="b" href="two.xhtml" media-type="application/xhtml+xml"/>
            <item id="a" href="part%20one.xhtml" media-type="application/xhtml+xml"/>
            <itemref idref="a"/><itemref idref="b"/></package>""",
        "OEBPS/part one.xhtml": "<head><title/></head><body><h1>Ebb</h1><p>The sea left.</p></body>",
        "OEBPS/two.xhtml": "<html><body><h1>Flood</h1><p>The sea came back.</p></body></html>",
    }
