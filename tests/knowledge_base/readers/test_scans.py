import io
import socket

import pytest
from PIL import Image, ImageDraw, ImageFilter

from knowledge_base.errors import KnowledgeBaseError
from knowledge_base.readers.documents import images, ocr, pdf
from knowledge_base.readers.documents.limits import Unreadable
from knowledge_base.readers.documents.pdf.preview import render_page
from tests.knowledge_base.readers.drawn import document, image, lattice, picture, read, row, text

RENT = "The rent is 72 pounds a week."
KEYS = "Keys are kept at the lodge."


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("OCR must connect to nothing"))


def saved(path, drawn, **options):
    drawn.save(path, **options)
    return path


def test_scanned_pages_are_read_and_marked_and_one_without_text_is_reported():
    grey = Image.new("L", (200, 60), 200)
    article = read(text(50, 100, "Typed."), image(picture(RENT)), image(grey), "")
    assert [(s.page, s.text, s.is_ocr) for s in article.sections] == [(1, "Typed.", False), (2, RENT, True)]
    assert article.unread == ((3, ocr.NO_TEXT),)


def test_a_stamp_does_not_hide_the_scan_beneath_it():
    [section] = read(image(picture(RENT), y=100) + text(50, 40, "Envelope ID 0O1l-55")).sections
    assert (section.text, section.is_ocr) == (f"Envelope ID 0O1l-55\n{RENT}", True)


def test_a_scanner_s_own_text_layer_is_used_and_marked():
    page = image(picture(RENT)) + text(25, 50, RENT, 24, before="3 Tr")
    [section] = pdf.read_file(io.BytesIO(document(page)), most_scans=0).sections
    assert (section.text, section.is_ocr) == (RENT, True)


def test_scans_past_the_limit_are_reported():
    article = pdf.read_file(io.BytesIO(document(text(50, 100, "Typed."), image(picture(RENT)))), most_scans=0)
    assert article.unread == ((2, ocr.past_limit(0)),)


@pytest.mark.parametrize("angle", [4, 90, 180, 270])
def test_a_photograph_is_read_whichever_way_up_it_is(tmp_path, angle):
    turned = picture(RENT, KEYS, size=(400, 110)).rotate(
        angle, Image.Resampling.BICUBIC, True, fillcolor="white"
    )
    assert images.read(saved(tmp_path / "photo.jpg", turned)).text.split() == f"{RENT} {KEYS}".split()


def test_a_scanned_table_keeps_its_columns(tmp_path):
    table = picture(("Item", "Paid", "Owed"), ("Rope", "", "18.00"), ("Paint", "31.50", ""))
    assert images.read(saved(tmp_path / "table.png", table)).text.splitlines() == [
        "Item: Rope; Owed: 18.00",
        "Item: Paint; Paid: 31.50",
    ]


def test_pictures_as_programs_save_them(tmp_path):
    line = picture(RENT, size=(380, 64))
    clear = Image.new("RGBA", line.size)
    clear.putalpha(line.convert("L").point(lambda value: 255 - value))
    deep = line.convert("L").convert("I").point(lambda value: value * 200 + 9000).convert("I;16")
    for name, drawn in {"clear.png": clear, "deep.png": deep, "print.jpg": line.convert("CMYK")}.items():
        assert images.read(saved(tmp_path / name, drawn)).text == RENT
    fax = saved(tmp_path / "fax.tif", line, save_all=True, append_images=[picture(KEYS, size=(380, 64))])
    assert [(section.page, section.text) for section in images.read(fax).sections] == [(1, RENT), (2, KEYS)]


def test_pictures_that_cannot_be_read_say_why(tmp_path, monkeypatch):
    sun = Image.new("RGB", (160, 120), "skyblue")
    ImageDraw.Draw(sun).ellipse((40, 20, 100, 80), "yellow")
    with pytest.raises(Unreadable, match="no text was found"):
        images.read(saved(tmp_path / "sun.png", sun))
    (tmp_path / "cut.png").write_bytes((tmp_path / "sun.png").read_bytes()[:100])
    for path in (tmp_path / "cut.png", saved(tmp_path / "other.png", sun, format="EPS")):
        with pytest.raises(Unreadable, match="damaged, or not really a picture"):
            images.read(path)
    monkeypatch.setattr(images, "MAX_PIXELS", 1000)
    with pytest.raises(Unreadable, match="million pixels"):
        images.read(tmp_path / "sun.png")


def test_missing_models_are_reported_and_not_downloaded(monkeypatch):
    monkeypatch.setattr(ocr, "_engine", ocr._engine.__wrapped__)
    monkeypatch.setitem(ocr._MODELS, "Det", "absent.onnx")
    [(page, reason)] = read(text(50, 100, "Typed."), image(picture(RENT))).unread
    assert page == 2 and "installed again" in reason


def marked(shown, *points):
    drawn = Image.open(io.BytesIO(shown.png))
    around = [drawn.crop((x - 2, y - 2, x + 2, y + 2)).getcolors() for x, y in points]
    return [any(red - blue > 100 for _, (red, _, blue) in colours) for colours in around]


def test_a_table_s_row_is_marked_and_not_its_neighbour(tmp_path):
    table = [("Item", "Owed"), ("Rope", "18.00"), ("Paint", "18.00")]
    page = lattice((45, 145, 245), (88, 104, 120, 136))
    page += "".join(row(100 + 16 * n, (50, 150), *cells) for n, cells in enumerate(table))
    (path := tmp_path / "ledger.pdf").write_bytes(document("", page))
    shown = render_page(path, 2, "Item: Paint; Owed: 18.00", width=595)
    assert shown.pages == 2
    assert marked(shown, (60, 129), (160, 129), (60, 113), (160, 113)) == [True, True, False, False]
    assert not render_page(path, 2, "Nothing of the kind was owed.").marks
    with pytest.raises(KnowledgeBaseError, match="no page 3"):
        render_page(path, 3)
    with pytest.raises(KnowledgeBaseError, match="drive"):
        render_page(tmp_path / "gone.pdf", 1)


def test_a_quote_is_marked_on_a_turned_page(tmp_path):
    (path := tmp_path / "wide.pdf").write_bytes(
        document(text(300, 100, RENT) + text(300, 200, KEYS), rotate=90)
    )
    assert marked(render_page(path, 1, KEYS, width=842), (645, 340), (745, 340)) == [True, False]


def test_a_quote_is_marked_on_a_scan(tmp_path):
    shown = render_page(saved(tmp_path / "note.png", picture(RENT, KEYS)), 1, KEYS, width=480)
    assert marked(shown, (100, 66), (100, 30)) == [True, False]


PRICES = [("Mooring line", "42.00"), ("Brass shackle", "6.80"), ("Deck varnish", "27.35")]
PRICES += [("Bilge sponge", "3.10"), ("Signal flag", "15.60"), ("Anchor chain", "33.45")]


@pytest.mark.parametrize(
    "view",
    [(0.8, 0, 0, -0.1, 0.8, 10, -0.0004, 0), (1, -0.25, 0, 0, 0.9, 0, 0, -0.0006)],
    ids=["from the side", "from below"],
)
def test_a_photograph_taken_at_an_angle_keeps_its_rows(tmp_path, view):
    rows = [(item, "", "", price) for item, price in [("", ""), *PRICES]]
    seen = picture(*rows, size=(700, 320)).transform(
        (700, 360), Image.Transform.PERSPECTIVE, view, Image.Resampling.BICUBIC, fillcolor="white"
    )
    lines = images.read(saved(tmp_path / "photo.png", seen)).text.splitlines()
    assert [line.replace(":", ";") for line in lines] == ["; ".join(row) for row in PRICES]


def test_a_line_that_cannot_be_read_is_marked_and_reported(tmp_path):
    page = picture(RENT, KEYS, "Pay 45 by Friday noon", RENT, size=(400, 160))
    page.paste(
        page.crop((0, 80, 400, 114))
        .transpose(Image.Transpose.FLIP_TOP_BOTTOM)
        .filter(ImageFilter.GaussianBlur(1)),
        (0, 80),
    )
    article = images.read(saved(tmp_path / "smudged.png", page))
    assert "\ufffd" in article.text and KEYS in article.text
    assert article.unread == ((1, ocr.PARTLY_ILLEGIBLE),)


def test_vietnamese_is_marked_as_incomplete(monkeypatch):
    monkeypatch.setattr(ocr, "_recognise", lambda *_: ("Tin thuê nhà là 5 triu đồng", 0.99))
    reading = ocr.read(picture(RENT, size=(380, 64)))
    assert reading.spans[0].text.endswith("\ufffd") and reading.problem == ocr.PARTLY_ILLEGIBLE


def test_a_ligature_that_is_wrongly_named_is_read_by_its_shape():
    [section] = read(text(50, 100, "Two krms won, or not-so qows.", 12, "Misnamed")).sections
    assert (section.text, section.is_ocr) == ("Two firms won, or not-so flows.", False)
