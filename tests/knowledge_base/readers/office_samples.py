"""Office files and mail, written from scratch."""

import io
import struct
import zipfile

from knowledge_base.articles import Article
from knowledge_base.readers.documents import read_document

OFFICE = "http://schemas.openxmlformats.org"
RELATIONS = f"{OFFICE}/officeDocument/2006/relationships"
MATH = f'xmlns:m="{OFFICE}/officeDocument/2006/math"'
WORD = f'xmlns:w="{OFFICE}/wordprocessingml/2006/main" xmlns:r="{RELATIONS}" {MATH}'
SHEET = f'xmlns="{OFFICE}/spreadsheetml/2006/main" xmlns:r="{RELATIONS}"'
DRAWING = f'xmlns:a="{OFFICE}/drawingml/2006/main"'
SLIDE = f'xmlns:p="{OFFICE}/presentationml/2006/main" xmlns:r="{RELATIONS}" {DRAWING}'
OPEN = 'xmlns:dc="http://purl.org/dc/elements/1.1/" ' + " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{prefix.replace("draw", "drawing")}:1.0"'
    for prefix in ("office", "text", "style", "table", "draw", "presentation", "form")
)
FREE, LAST = 0xFFFFFFFF, 0xFFFFFFFE


def items_of(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_document(folder / name, name, "", False)


def article_of(folder, name, content):
    article = items_of(folder, name, content)[0]
    assert isinstance(article, Article), article
    return article


def lines_of(folder, name, content):
    return [line for line in article_of(folder, name, content).text.splitlines() if line]


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def relations(**targets):
    """Each id, less its digits, is the kind of the relation."""
    links = "".join(
        f'<Relationship Id="{key}" Type="{RELATIONS}/{key.rstrip("0123456789")}" Target="{target}"/>'
        for key, target in targets.items()
    )
    return f'<Relationships xmlns="{OFFICE}/package/2006/relationships">{links}</Relationships>'


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, settings=""):
    content = "".join(piece if piece.startswith("<") else run(piece) for piece in runs)
    return f"<w:p><w:pPr>{settings}</w:pPr>{content}</w:p>"


def docx(body, **parts):
    roots = {"header": "hdr", "footer": "ftr"}
    files = {"word/document.xml": f"<w:document {WORD}><w:body>{body}</w:body></w:document>"}
    for name, content in parts.items():
        root = roots.get(name.rstrip("12"), name)
        files[f"word/{name}.xml"] = f"<w:{root} {WORD}>{content}</w:{root}>"
    return zipped(files | {"word/_rels/document.xml.rels": relations(**{n: f"{n}.xml" for n in parts})})


def xlsx(rows, formats=(), after="", comments="", settings=""):
    """A cell is text, a number, a number with the place of its format, or XML. Style 1 is struck out."""

    def cell(value):
        if isinstance(value, str):
            return value if value[:2] == "<c" else f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        number, style = (value[0], value[1] + 2) if isinstance(value, tuple) else (value, 0)
        return f'<c s="{style}"><v>{number}</v></c>'

    data = "".join(
        row if isinstance(row, str) else f'<row r="{number}">{"".join(map(cell, row))}</row>'
        for number, row in enumerate(rows, 1)
    )
    codes = "".join(f"<numFmt numFmtId='{n}' formatCode='{code}'/>" for n, code in enumerate(formats, 200))
    styles = "".join(f"<xf numFmtId='{200 + n}'/>" for n in range(len(formats)))
    sheets = '<sheet name="Boats" sheetId="1" r:id="worksheet1"/>'
    sheets += '<sheet name="Old" state="hidden" r:id="worksheet2"/>'
    return zipped(
        {
            "xl/workbook.xml": f"<workbook {SHEET}>{settings}<sheets>{sheets}</sheets></workbook>",
            "xl/_rels/workbook.xml.rels": relations(
                worksheet1="a.xml", worksheet2="b.xml", styles="styles.xml"
            ),
            "xl/a.xml": f"<worksheet {SHEET}><sheetData>{data}</sheetData>{after}</worksheet>",
            "xl/b.xml": f"<worksheet {SHEET}><sheetData><row>{cell('Unseen')}</row></sheetData></worksheet>",
            "xl/_rels/a.xml.rels": relations(comments="comments.xml"),
            "xl/comments.xml": f"<comments {SHEET}>{comments}</comments>",
            "xl/styles.xml": f"<styleSheet {SHEET}><numFmts>{codes}</numFmts><fonts><font/>"
            f"<font><strike/></font></fonts><cellXfs><xf/><xf fontId='1'/>{styles}</cellXfs></styleSheet>",
        }
    )


def shape(runs, kind=""):
    place = f'<p:ph type="{kind}"/>' if kind else ""
    runs = runs if runs.startswith("<") else f"<a:r><a:t>{runs}</a:t></a:r>"
    return f"<p:sp><p:nvSpPr><p:nvPr>{place}</p:nvPr></p:nvSpPr><p:txBody><a:p>{runs}</a:p></p:txBody></p:sp>"


def pptx(*slides, hidden=0):
    names = {f"slide{number}": f"slide{number}.xml" for number in range(1, len(slides) + 1)}
    order = "".join(f'<p:sldId id="{300 + n}" r:id="{name}"/>' for n, name in enumerate(names))
    files = {
        f"ppt/slide{number}.xml": f'<p:sld {SLIDE} show="{int(number != hidden)}">'
        f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld></p:sld>"
        for number, shapes in enumerate(slides, 1)
    }
    files["ppt/presentation.xml"] = (
        f"<p:presentation {SLIDE}><p:sldIdLst>{order}</p:sldIdLst></p:presentation>"
    )
    return zipped(files | {"ppt/_rels/presentation.xml.rels": relations(**names)})


def opendocument(kind, body, header=""):
    looks = {
        "up": 'style:text-position="super 58%"',
        "out": 'style:text-line-through-style="solid"',
        "unseen": 'text:display="none"',
        "greek": 'style:font-name="Symbol"',
    }
    styles = "".join(
        f'<style:style style:name="{name}" style:family="text"><style:text-properties {look}/></style:style>'
        for name, look in looks.items()
    )
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": f"<office:document-content {OPEN}><office:automatic-styles>{styles}"
            f"</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}></office:body>"
            "</office:document-content>",
            "styles.xml": f"<office:document-styles {OPEN}><office:master-styles><style:master-page>"
            f"<style:header>{header}</style:header></style:master-page></office:master-styles>"
            "</office:document-styles>",
        }
    )


def compound(tree):
    """An OLE file of streams (bytes) and storages (dicts)."""
    sectors, table, small, small_table = bytearray(), [], bytearray(), []

    def store(data, space, chain, size):
        if not data:
            return LAST
        first, count = len(chain), -(-len(data) // size)
        space += data.ljust(count * size, b"\0")
        chain += [*range(first + 1, first + count), LAST]
        return first

    entries = [["Root Entry", 5, FREE, FREE, LAST, 0]]  # name, kind, right sibling, child, start, size

    def place(parent, children):
        previous = None
        for name in sorted(children, key=lambda name: (len(name), name.upper())):
            (previous or parent)[2 if previous else 3] = len(entries)
            entries.append(previous := [name, 1, FREE, FREE, 0, 0])
            if isinstance(content := children[name], dict):
                place(previous, content)
            else:
                space = (small, small_table, 64) if len(content) < 4096 else (sectors, table, 512)
                previous[1], previous[4:] = 2, (store(content, *space), len(content))

    def numbers(values, size):
        return struct.pack(f"<{len(values)}I", *values).ljust(-(-len(values) * 4 // size) * size, b"\xff")

    place(entries[0], tree)
    entries[0][4:] = store(bytes(small), sectors, table, 512), len(small)
    small_start = store(numbers(small_table, 512), sectors, table, 512)
    directory = b"".join(
        struct.pack("<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, FREE, *rest)
        for name, kind, *rest in entries
    )
    start = store(directory, sectors, table, 512)
    assert len(table) < 128
    header = struct.pack(
        "<8s16x5H10x8I",
        *(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 0x3E, 3, 0xFFFE, 9, 6),
        *(1, start, 0, 4096, small_start, -(-len(small_table) // 128), LAST, 0),
    )
    return header + numbers([len(table)], 436) + sectors + numbers([*table, 0xFFFFFFFD], 512)


def doc(runs, header="", is_wide=False, flags=0):
    """Each run is its text and the bytes of its sprms. Font 1 is Symbol."""
    width, encoding = (2, "utf-16-le") if is_wide else (1, "cp1252")
    body = "".join(text for text, _ in runs)
    stream = bytearray(4096)
    content = (body + header).encode(encoding)
    stream[1024 : 1024 + len(content)] = content
    page, place, free = bytearray(512), 1024, 500
    for number, (text, sprms) in enumerate(runs):
        struct.pack_into("<II", page, 4 * number, place, place := place + len(text) * width)
        if sprms:
            free -= 16
            page[free : free + 1 + len(sprms)] = bytes([len(sprms)]) + sprms
            page[4 * (len(runs) + 1) + number] = free // 2
    page[-1] = len(runs)
    stream[3072:3584] = page
    start = 1024 if is_wide else 2048 | 0x40000000
    fonts = [bytes(39) + f"{name}\0".encode("utf-16-le") for name in ("Arial", "Symbol")]
    structures = {
        0xFA: struct.pack("<3I", 1024, place, 6),
        0x112: struct.pack("<HH", 2, 0) + b"".join(bytes([len(font)]) + font for font in fonts),
        0x1A2: struct.pack("<B3IHIH", 2, 16, 0, len(body + header), 0, start, 0),
    }
    table = b""
    for offset, structure in structures.items():
        struct.pack_into("<II", stream, offset, len(table), len(structure))
        table += structure
    struct.pack_into("<HH6xH", stream, 0, 0xA5EC, 0xC1, flags)
    struct.pack_into("<3I", stream, 0x4C, len(body), 0, len(header))
    return compound({"WordDocument": bytes(stream), "0Table": table})


def xls(rows, date_format):
    """Text, and numbers that are shown as dates."""

    def record(kind, data=b""):
        return struct.pack("<HH", kind, len(data)) + data

    def string(text, size="H"):
        return struct.pack(f"<{size}B", len(text), 1) + text.encode("utf-16-le")

    def begin(kind):
        return record(0x809, struct.pack("<4H8x", 0x600, kind, 0, 1997))

    start = begin(5) + record(0x31, bytes(14) + string("Arial", "B"))
    start += record(0x41E, struct.pack("<H", 164) + string(date_format))
    start += b"".join(record(0xE0, struct.pack("<3H14x", 0, key, 0xFFF4)) for key in (0, 164))
    name = bytes(2) + string("Boats", "B")
    start += record(0x85, struct.pack("<I", len(start) + len(name) + 12) + name) + record(0x0A)
    cells = b"".join(
        record(0x204, struct.pack("<3H", y, x, 0) + string(value))
        if isinstance(value, str)
        else record(0x203, struct.pack("<3Hd", y, x, 1, value))
        for y, row in enumerate(rows)
        for x, value in enumerate(row)
    )
    return compound({"Workbook": (start + begin(0x10) + cells + record(0x0A)).ljust(4096, b"\0")})


def outlook_properties(texts, numbers=(), header_bytes=8):
    table = b"".join(struct.pack("<2xH4xQ", *number) for number in dict(numbers).items())
    streams = {f"__substg1.0_{number:04X}001F": text.encode("utf-16-le") for number, text in texts.items()}
    return streams | {"__properties_version1.0": bytes(header_bytes) + table}
