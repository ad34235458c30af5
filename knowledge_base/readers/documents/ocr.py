"""Reads the text in a picture, with the models that RapidOCR's package holds. Nothing is downloaded."""

import cmath
import math
import os
import re
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

from knowledge_base.readers.documents.layout.page import Box, Page, Span
from knowledge_base.readers.documents.limits import Hindered

MAX_PAGES = 1_000
NO_TEXT = "no text was found in the picture"
ILLEGIBLE = "text in the picture could not be made out: it may be blurred, handwritten or in another alphabet"
PARTLY_ILLEGIBLE = "some text in the picture could not be made out, and is marked with \ufffd"

_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}
_FINDING_PIXELS = 1280 * 1280  # lines are found in a small copy, and then read from the original
_LEAST_CONFIDENCE = 0.8
_LEAST_OF_A_LETTER = 0.5
_SURE = 0.93
_EM = 0.75  # of the height of a line's outline
_GREEK = re.compile("[\u0370-\u03ff]")
# The model knows only some of the letters of Vietnamese. It drops the others, and leaves no sign of doubt.
_VIETNAMESE = re.compile(r"[ơưồẠ]|đ\w*[âêôăàáãèéìíòóùú]|\b[^\W\d]*(?:[iy]ê[nmu]|uy?ên|[ôăâê]n[gh])\b", re.I)
_UNREAD = "\ufffd"
_FRAME = 8  # pixels of a line that is 48 high, for each of which the model gives a character or none
_WIDEST_LETTER = 8  # frames
_DIVIDER = re.compile(r"[\W_]{5,}")
_DEGREES = re.compile("°?[℃℉]")
Outline = list[complex]  # a line's corners, clockwise from the top of its first letter


@dataclass
class Reading:
    box: Box
    spans: list[Span] = field(default_factory=list)  # as they lie once the picture is set straight
    outlines: list[Outline] = field(default_factory=list)  # where each span is in the picture
    is_turned: bool = False
    problem: str = ""

    def page(self, number: int) -> Page:
        return Page(number, self.box, self.spans, is_ocr=True)


def past_limit(most: int) -> str:
    return f"it is a scan, and only {most:,} scanned pages of a file are read"


def read(picture: Any) -> Reading:
    """The lines of an RGB picture, whichever way up it is."""
    outlines = _outlines(picture)
    if not outlines:
        return Reading(Box(0, 0, *picture.size))
    outlines = _upright(picture, outlines)
    read = [(outline, *_recognise(picture, outline)) for outline in outlines]
    # A row of stars or dashes on a receipt is read with confidence, and is no loss.
    read = [(outline, text, score) for outline, text, score in read if not _is_divider(text, score)]
    lines, missed = [], 0.0
    for outline, text, score in read:
        if _is_legible(outline, text, score):
            lines.append((outline, f"{text} {_UNREAD}" if _VIETNAMESE.search(text) else text))
        # Specks and logos are short and have no figures.
        elif _is_long(outline) or sum(map(str.isdigit, text)) > 1:
            lines.append((outline, _UNREAD))
            missed += _length(outline)
    share = missed / (sum(_length(outline) for outline, _, _ in read) or 1)
    reading = _straightened(picture.size, [] if share > 0.6 else lines)  # the rest is then mostly chance
    is_partial = any(_UNREAD in span.text for span in reading.spans)
    reading.problem = ILLEGIBLE if share > 0.6 else PARTLY_ILLEGIBLE if is_partial else ""
    return reading


def read_word(picture: Any) -> str:
    """Of a picture that holds nothing else."""
    from PIL import ImageOps

    framed = ImageOps.expand(picture, (picture.height // 4, 0), picture.getpixel((0, 0)))
    width, height = framed.size
    return _recognise(framed, [0, width, complex(width, height), complex(0, height)])[0]


def _outlines(picture: Any) -> list[Outline]:
    scale = min(math.sqrt(_FINDING_PIXELS / (picture.width * picture.height)), 4000 / max(picture.size), 2)
    size = [max(round(side * scale / 32), 1) * 32 for side in picture.size]
    boxes = _engine()(picture.resize(size), use_det=True, use_cls=False, use_rec=False).boxes
    across, down = picture.width / size[0], picture.height / size[1]
    found = [[complex(x * across, y * down) for x, y in box] for box in ([] if boxes is None else boxes)]
    return [outline for outline in found if _length(outline) > 2 and _height(outline) > 2]


def _upright(picture: Any, outlines: list[Outline]) -> list[Outline]:
    """The outlines, started at the corner from which the longest lines read best."""
    is_sideways = sum(map(_height, outlines)) > sum(map(_length, outlines))
    best: tuple[float, list[Outline]] = (-1, outlines)
    for turn in (1, 3) if is_sideways else (0, 2):
        turned = [outline[turn:] + outline[:turn] for outline in outlines]
        middling = sorted(turned, key=lambda outline: abs(_length(outline) / _height(outline) - 12))[:3]
        score = sum(_recognise(picture, outline)[1] for outline in middling) / len(middling)
        best = max(best, (score, turned), key=lambda pair: pair[0])
        if score > _SURE:
            break
    return best[1]


def _recognise(picture: Any, outline: Outline) -> tuple[str, float]:
    from PIL import Image

    corners = [part for index in (0, 3, 2, 1) for part in (outline[index].real, outline[index].imag)]
    size = (round(_length(outline)), round(_height(outline)))
    line = picture.transform(size, Image.Transform.QUAD, corners, Image.Resampling.BICUBIC, fillcolor="white")
    line = line.resize((min(max(round(48 * size[0] / size[1]), 16), 6000), 48))
    found = _engine()(line, use_det=False, use_cls=False, use_rec=True, return_word_box=True)
    if not getattr(found, "txts", None):
        return "", 0
    text, words = found.txts[0], found.word_results[0]
    if text.strip():
        text = _with_gaps_marked(_with_guesses_marked(text, words.confs), words, line)
    text = re.sub(f"{_UNREAD}[{_UNREAD} ]*{_UNREAD}", _UNREAD, text.strip())
    return _DEGREES.sub(lambda unit: "°C" if "℃" in unit[0] else "°F", text), found.scores[0]


def _with_guesses_marked(text: str, confidences: list[float]) -> str:
    """A sure line may hide a character that is more likely wrong than right."""
    pairs = zip(text, confidences, strict=False)
    return "".join(_UNREAD if one.isalnum() and sure < _LEAST_OF_A_LETTER else one for one, sure in pairs)


def _with_gaps_marked(text: str, words: Any, line: Any) -> str:
    """The model passes over a word in an alphabet that it does not know, which leaves ink unaccounted for."""
    frames = [-2, *(frame for word in words.word_cols for frame in word), line.width // _FRAME + 2]
    places = [*(at for at, character in enumerate(text) if not character.isspace()), len(text)]
    for at, (before, after) in reversed(list(zip(places, pairwise(frames), strict=False))):
        if after - before > _WIDEST_LETTER and _holds_letters(
            line, (before + 3) * _FRAME, (after - 2) * _FRAME
        ):
            text = f"{text[:at].rstrip()} {_UNREAD} {text[at:]}".strip()
    return text


def _holds_letters(line: Any, left: int, right: int) -> bool:
    """Dots and rules have no height, and the edge of a cell has no width."""
    import numpy as np

    grey = np.asarray(line.convert("L"), float)
    paper = np.median(grey)
    ink = abs(grey - paper) > 0.5 * abs(grey - paper).max()
    return bool((ink[12:36, left:right].sum(axis=0) > 7).sum() > 8)


def _is_divider(text: str, score: float) -> bool:
    return score > _SURE and bool(_DIVIDER.fullmatch(text))


def _is_legible(outline: Outline, text: str, score: float) -> bool:
    """Letters that the model does not know are left out, so a line of them reads as a few sure characters."""
    letters = sum(map(str.isalnum, text))
    is_sparse = len(text) < 0.6 * _length(outline) / _height(outline) - 2
    is_mostly_signs = _is_long(outline) and letters * 2 < len(text.replace(" ", "").replace(".", "")) + 1
    # It knows the Greek letters of formulas, but not all that the language needs.
    is_greek = len(_GREEK.findall(text)) > max(letters / 3, 3)
    return bool(text) and score >= _LEAST_CONFIDENCE and not (is_sparse or is_mostly_signs or is_greek)


def _straightened(size: tuple[int, int], lines: list[tuple[Outline, str]]) -> Reading:
    from knowledge_base.readers.documents import perspective

    turn = cmath.rect(1, -perspective.heading([outline for outline, _ in lines]))
    turned = [[corner * turn for corner in outline] for outline, _ in lines]
    flat = perspective.flattening(turned)
    flattened = [list(map(flat, outline)) for outline in turned]
    corners = [complex(x, y) * turn for x in (0, size[0]) for y in (0, size[1])]
    corners += [corner for outline in flattened for corner in outline]
    xs, ys = [corner.real for corner in corners], [corner.imag for corner in corners]
    reading = Reading(Box(min(xs), min(ys), max(xs), max(ys)), is_turned=turn.real < 0.9)
    usual = median(map(_height, flattened)) if lines else 0
    # A picture does not say what is bold, but a line of capitals among others stands out as much.
    are_capitals_rare = sum(text.isupper() for _, text in lines) * 3 < len(lines)
    for (in_picture, text), outline in zip(lines, flattened, strict=True):
        centre, height = sum(outline) / 4, _height(outline)
        # An outline's height varies with the letters in it, so small differences mean nothing.
        em = _EM * (usual if 0.65 < height / usual < 1.35 else height)
        reach = max(_length(outline) / 2 - 0.2 * height, 1)
        baseline = centre.imag + 0.3 * em
        span = Span(text, centre.real - reach, centre.real + reach, baseline, em, is_spaced=True)
        span.order, span.is_bold = round(baseline), text.isupper() and len(text) > 5 and are_capitals_rare
        reading.spans.append(span)
        reading.outlines.append(in_picture)
    return reading


def _length(outline: Outline) -> float:
    return abs(outline[1] - outline[0])


def _height(outline: Outline) -> float:
    return abs(outline[3] - outline[0])


def _is_long(outline: Outline) -> bool:
    return _length(outline) > 4 * _height(outline)


@cache
def _engine() -> Any:
    import onnxruntime
    import rapidocr

    onnxruntime.disable_telemetry_events()
    folder = Path(rapidocr.__file__).parent / "models"
    # RapidOCR downloads any model whose path it is not given.
    paths = {f"{stage}.model_path": folder / name for stage, name in _MODELS.items()}
    if not all(path.is_file() for path in paths.values()):
        raise Hindered("the models that read scans are missing, so Footnote must be installed again")
    threads = os.environ.get("FOOTNOTE_THREADS", "")
    return rapidocr.RapidOCR(
        params={
            **{key: str(path) for key, path in paths.items()},
            "Global.log_level": "critical",
            "Global.use_preprocess_img": False,
            "Det.limit_side_len": 32,
            "EngineConfig.onnxruntime.intra_op_num_threads": int(threads) if threads.isdecimal() else 4,
        }
    )
