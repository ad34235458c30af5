"""PDFs and pictures with everything at a stated place. y is measured from the top of an A4 page."""

import io
import zlib

from PIL import Image, ImageDraw, ImageFont

from knowledge_base.readers.documents import pdf

HEIGHT = 842
# What the glyphs a to j of the font "Arabic" stand for. The first is the ligature lam-alef.
ARABIC = dict(zip("abcdefghij", ["لا", "س", "م", "ع", "ا", "ل", "ق", "ب", "ة", "ن"], strict=True))
NAMES = ARABIC | {"k": "-", "q": "\0"}  # the font "Misnamed" draws these two as the ligatures fi and fl


def text(x, y, words, size=10, font="Plain", before=""):
    escaped = words.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"q BT {before} /{font} {size} Tf {x} {HEIGHT - y} Td ({escaped}) Tj ET Q\n"


def runs(x, y, *parts):
    """Text that flows on along one line. A part may be (words, size, rise) or (words, size, rise, font)."""
    shown = []
    for part in parts:
        words, size, rise, font = (*((part, 10, 0) if isinstance(part, str) else part), "Plain")[:4]
        shown.append(f"/{font} {size} Tf {rise} Ts ({words}) Tj")
    return f"q BT {x} {HEIGHT - y} Td {' '.join(shown)} ET Q\n"


def lines(x, y, *texts, step=12, **style):
    return "".join(text(x, y + step * number, line, **style) for number, line in enumerate(texts) if line)


def row(y, xs, *cells, **style):
    return "".join(text(x, y, cell, **style) for x, cell in zip(xs, cells, strict=False) if cell)


def sideways(x, y, words):
    return f"q BT /Plain 10 Tf 0 1 -1 0 {x} {HEIGHT - y} Tm ({words}) Tj ET Q\n"


def rule(x, y, to_x, to_y):
    return f"{x} {HEIGHT - y} m {to_x} {HEIGHT - to_y} l S\n"


def lattice(xs, ys):
    return "".join([*(rule(xs[0], y, xs[-1], y) for y in ys), *(rule(x, ys[0], x, ys[-1]) for x in xs)])


def rectangle(x, y, width, height, paint="S"):
    return f"q {x} {HEIGHT - y - height} {width} {height} re {paint} Q\n"


def image(picture, y=0):
    """A picture across the width of the page."""
    height = 595 * picture.height / picture.width
    data = zlib.compress(picture.convert("L").tobytes()).hex()
    return (
        f"q 595 0 0 {height:.1f} 0 {HEIGHT - y - height:.1f} cm "
        f"BI /W {picture.width} /H {picture.height} /CS /G /BPC 8 /F [/AHx /Fl] ID {data}> EI Q\n"
    )


def annotation(x, y, width, height, entries):
    return f"<</Type/Annot/F 4/Rect[{x} {HEIGHT - y - height} {x + width} {HEIGHT - y}]{entries}>>"


def document(*pages, annotations=(), rotate=0, has_form=True):
    """Each page is its content stream. The annotations go on the first."""
    mapping = " ".join(f"<{ord(code):02x}> <{of.encode('utf-16-be').hex()}>" for code, of in NAMES.items())
    first_page = 4 + len(annotations)
    kids = " ".join(f"{first_page + 2 * number} 0 R" for number in range(len(pages)))
    marks = " ".join(f"{4 + number} 0 R" for number in range(len(annotations)))
    font = "/{}<</Type/Font/Subtype/Type1/BaseFont/{}{}>>".format
    fonts = (
        font("Plain", "Helvetica", "/Encoding/WinAnsiEncoding")
        + font("Bold", "Helvetica-Bold", "/Encoding/WinAnsiEncoding")
        + font("Symbol", "Symbol", "")
        + font("Dingbats", "ZapfDingbats", "")
        + font("Arabic", "Helvetica", "/ToUnicode 3 0 R")
        + font("Misnamed", "Times-Roman", "/Encoding<</Differences[107/fi 113/fl]>>/ToUnicode 3 0 R")
    )
    form = f"/AcroForm<</Fields[{marks}]>>" if annotations and has_form else ""
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{form}>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/Resources<</Font<<{fonts}>>>>>>",
        _stream(f"begincmap {len(NAMES)} beginbfchar {mapping} endbfchar endcmap"),
        *annotations,
    ]
    for number, content in enumerate(pages):
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 {HEIGHT}]/Rotate {rotate}"
            f"/Annots[{'' if number else marks}]/Contents {len(objects) + 2} 0 R>>",
            _stream(content),
        ]
    parts, table, length = ["%PDF-1.4\n"], ["0000000000 65535 f \n"], 9
    for number, content in enumerate(objects, 1):
        table.append(f"{length:010} 00000 n \n")
        parts.append(f"{number} 0 obj\n{content}\nendobj\n")
        length += len(parts[-1])
    trailer = f"trailer\n<</Size {len(table)}/Root 1 0 R>>\nstartxref\n{length}\n%%EOF\n"
    return "".join([*parts, f"xref\n0 {len(table)}\n", *table, trailer]).encode("cp1252")


def _stream(content):
    return f"<</Length {len(content)}>>\nstream\n{content}\nendstream"


def read(*pages, **options):
    return pdf.read_file(io.BytesIO(document(*pages, **options)))


def read_lines(*pages, **options):
    return [line for section in read(*pages, **options).sections for line in section.text.splitlines()]


def picture(*rows, size=(480, 160)):
    """Each row is a line of text, or the cells of one."""
    drawn = Image.new("RGB", size, "white")
    for number, cells in enumerate(rows):
        for column, cell in enumerate([cells] if isinstance(cells, str) else cells):
            place = (20 + 160 * column, 20 + 32 * number)
            ImageDraw.Draw(drawn).text(place, cell, "black", ImageFont.load_default(22))
    return drawn
