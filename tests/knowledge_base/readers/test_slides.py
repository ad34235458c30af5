"""Slides in the order in which they are read, and charts with the figures that they show."""

import io
import random
import zipfile

import pytest

from tests.knowledge_base.readers.office_samples import (
    OFFICE,
    lines_of,
    opendocument,
    pptx,
    relations,
    zipped,
)

CHART = f"{OFFICE}/drawingml/2006/chart"


def box(text, x, y, width=280):
    place = f'<a:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="80"/></a:xfrm>'
    return (
        f"<p:sp><p:spPr>{place}</p:spPr><p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
    )


def frame(text, x, y, width=280):
    place = f'xmlns:s="urn:svg" s:x="{x}mm" s:y="{y / 10}cm" s:width="{width}mm" s:height="8cm"'
    return f"<draw:frame {place}><draw:text-box><text:p>{text}</text:p></draw:text-box></draw:frame>"


@pytest.mark.parametrize(
    "boxes",
    [
        [("Plans", 0, 0, 900), ("Day", 0, 100), ("£4", 0, 250), ("Week", 300, 100), ("£19", 300, 250)],
        [("Rope", 0, 0), ("£4", 700, 0), ("Tar", 0, 90), ("£6", 700, 90), ("Oars", 0, 180), ("£9", 700, 180)],
        [("For", 0, 0), ("Cheap", 0, 90), ("Against", 400, 0), ("Slow", 400, 90), ("Vote", 0, 200, 700)],
    ],
    ids=["cards", "a list of prices", "two columns"],
)
def test_boxes_are_read_where_they_stand(tmp_path, boxes):
    made = random.Random(1).sample(boxes, len(boxes))
    page = f"<draw:page>{''.join(frame(*one) for one in made)}</draw:page>"
    files = {"a.pptx": pptx("".join(box(*one) for one in made)), "a.odp": opendocument("presentation", page)}
    for name, content in files.items():
        assert lines_of(tmp_path, name, content) == [text for text, *_ in boxes]


def points(*values):
    return "".join(f'<pt idx="{at}"><v>{one}</v></pt>' for at, one in enumerate(values) if one is not None)


def numbers(tag, code, *values):
    cache = f"<numCache><formatCode>{code}</formatCode>{points(*values)}</numCache>"
    return f"<{tag}><numRef>{cache}</numRef></{tag}>"


def series(name, data):
    return f"<ser><tx><strRef><strCache>{points(name)}</strCache></strRef></tx>{data}</ser>"


def deck(plot):
    link = f'<a:graphicData uri="{CHART}"><c:chart xmlns:c="{CHART}" r:id="chart1"/></a:graphicData>'
    with zipfile.ZipFile(
        io.BytesIO(pptx(f"<p:graphicFrame><a:graphic>{link}</a:graphic></p:graphicFrame>"))
    ) as z:
        files = {name: z.read(name) for name in z.namelist()}
    files["ppt/_rels/slide1.xml.rels"] = relations(chart1="charts/chart1.xml")
    chart = f'<chartSpace xmlns="{CHART}"><chart><plotArea>{plot}</plotArea></chart></chartSpace>'
    return zipped(files | {"ppt/charts/chart1.xml": chart})


DAYS = numbers("cat", "mm-dd-yy", 47609, 47616)
LEVELS = f"<lvl>{points('Dry', 'Sweet', 'Dry')}</lvl><lvl>{points('Esk', None, 'Varn')}</lvl>"
GROUPS = f"<cat><multiLvlStrRef><multiLvlStrCache>{LEVELS}</multiLvlStrCache></multiLvlStrRef></cat>"


@pytest.mark.parametrize(
    ("plot", "lines"),
    [
        (
            f"<lineChart>{series('Full', DAYS + numbers('val', '0%', 0.315, 1))}</lineChart>",
            ["6 May 2030; Full: 31.5%", "13 May 2030; Full: 100%"],
        ),
        (
            f"<barChart>{series('Sold', GROUPS + numbers('val', '£#,##0', 1200, None, -4))}</barChart>",
            ["Esk, Dry; Sold: £1,200", "Varn, Dry; Sold: -£4"],
        ),
        (
            "<scatterChart>"
            + series("Clay", numbers("xVal", "General", 900, 950) + numbers("yVal", "General", 5.5, 7))
            + series("Slip", numbers("xVal", "General", 950) + numbers("yVal", "General", 0.1 + 0.2))
            + "</scatterChart>",
            ["900; Clay: 5.5", "950; Clay: 7; Slip: 0.3"],
        ),
        (
            f"<barChart>{series('Up', DAYS + numbers('val', 'General', 0.5, 0.25))}"
            '<axId val="1"/><axId val="2"/></barChart>'
            '<valAx><axId val="2"/><numFmt formatCode="0%"/></valAx>',
            ["6 May 2030; Up: 50%", "13 May 2030; Up: 25%"],
        ),
    ],
)
def test_a_chart_gives_its_figures_as_it_shows_them(tmp_path, plot, lines):
    assert lines_of(tmp_path, "a.pptx", deck(plot)) == lines
