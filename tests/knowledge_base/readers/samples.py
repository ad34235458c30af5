"""Small files of every format, written from scratch."""

import zipfile
from hashlib import md5
from xml.sax.saxutils import escape

from knowledge_base.readers import open_source

HEADER = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="en"><siteinfo>
<base>https://en.wikipedia.org/wiki/Main_Page</base><namespaces><namespace key="0" case="first-letter" />
<namespace key="1" case="first-letter">Talk</namespace></namespaces></siteinfo>
"""
FOOTER = "</mediawiki>\n"
_PADDING = bytes.fromhex("28BF4E5E4E758A4164004E56FFFA01082E2E00B6D0683E802F0CA9FE6453697A")


def read_all(path):
    with open_source(path) as source:
        return [item for part in source.parts() for batch in source.read(part) for item in batch.items]


def page(title, text, namespace=0, extra=""):
    revision = f"<revision><text>{escape(text)}</text></revision>"
    return f"<page><title>{escape(title)}</title><ns>{namespace}</ns>{extra}{revision}</page>\n"


def rc4(key, data):
    box, at, out = list(range(256)), 0, bytearray()
    for step in range(256):
        at = (at + box[step] + key[step % len(key)]) % 256
        box[step], box[at] = box[at], box[step]
    at = 0
    for count, byte in enumerate(data, 1):
        step = count % 256
        at = (at + box[step]) % 256
        box[step], box[at] = box[at], box[step]
        out.append(byte ^ box[(box[step] + box[at]) % 256])
    return bytes(out)


def pdf(*pages, password=""):
    """Each page is a list of lines. A password encrypts it as revision 2 of the standard's handler does."""
    padded = (password.encode("latin-1") + _PADDING)[:32]
    key = md5(padded + b"\xab" * 32 + b"\xfc\xff\xff\xff" + b"\0").digest()[:5]
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
        f"<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{rc4(key, _PADDING).hex()}>>>",
    ]
    for lines in pages:
        stream = "BT /F 11 Tf 14 TL 50 780 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        stream = stream.encode("cp1252")
        if password:
            stream = rc4(md5(key + (len(objects) + 2).to_bytes(5, "little")).digest()[:10], stream)
        stream = stream.decode("latin-1")
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size, lock = len(objects) + 1, "/Encrypt 4 0 R/ID[<00><00>]" if password else ""
    trailer = f"trailer\n<</Size {size}/Root 1 0 R{lock}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n{table}{trailer}".encode("latin-1")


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
