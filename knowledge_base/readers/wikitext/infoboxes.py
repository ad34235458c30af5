"""An infobox's parameters as labelled facts."""

import re
from functools import lru_cache

from knowledge_base.readers.wikitext.call import Call
from knowledge_base.readers.wikitext.markup import MEDIA_FILE
from knowledge_base.readers.wikitext.quantities import number, unit

_WORD_BREAK = re.compile(r"[_\s-]+|(?<=[a-z])(?=[A-Z][a-z])|(?<=[a-z]{3})(?=\d+\b)")
_PRESENTATION = re.compile(
    r"image|img|caption|style|pushpin|footnote|signature|colou?r$|link$|^coordinates (?:region|type)"
    r"|immagine|didascalia|תמונה|כיתוב|画像|^bild|breite$"
    r"|\b(?:alt|map|mapsize|logo|flag|seal|photo|cover|width|upright|align|border|embed|child|refs?|notes?|link"
    r"|bandiera|stemma|mappa|karte|wappen|flagge|fontsize|collapsed|display|px|nocat|qid|linking)\b"
    r"|^(?:lat|long?)(?:[dms]|ns|ew| .*)$|^(?:name|nome|title|above|header|float|size|symbol type)\b ?\d*$"
)
_LAYOUT_VALUE = re.compile(r"[\dx]+ ?px")
_UNIT_SUFFIX = re.compile(r"(.+?) (km2|km|m|ft|sq mi|mi|kg|cm|ha|acre)")
# Parameters that come in pairs, one naming what the other gives: leader_title1 and leader_name1.
_PAIRS = (
    ("label", "data"),
    ("title", "name"),
    ("type", "name"),
    ("event", "date"),
    ("title", "date"),
    ("name", "info"),
)


def facts(call: Call) -> list[tuple[str, str]]:
    """Labels and values, both still in wikitext."""
    given = {key: value for key, value in call.named.items() if value}
    labels = {}
    for key in list(given):
        for naming, giving in _PAIRS:
            partner = key.replace(naming, giving)
            if key != naming and partner != key and partner in given and key in given:
                labels[partner] = given.pop(key)
    found = []
    for key, value in given.items():
        label, suffix = (labels[key], "") if key in labels else _label(key)
        if label and not MEDIA_FILE.search(value) and not _LAYOUT_VALUE.fullmatch(value):
            is_bare = value.replace(",", "").replace(".", "").isdecimal()
            if suffix or (len(value) > 4 and label.startswith("Population")):
                value = number(value, call.language)
            found.append(
                (label, f"{value} {suffix}") if is_bare or not suffix else (f"{label} ({suffix})", value)
            )
    return found


@lru_cache(maxsize=20_000)
def _label(key: str) -> tuple[str, str]:
    """A parameter's name as a label and a unit. The label is empty where it only steers the layout."""
    words = " ".join(_WORD_BREAK.split(key)).strip()
    if _PRESENTATION.search(words.lower()):
        return "", ""
    words = " ".join(word if word.isupper() else word.lower() for word in words.split())
    suffix = ""
    if measured := _UNIT_SUFFIX.fullmatch(words):
        words = measured[1]
        suffix = ("per " if "density" in words else "") + unit(measured[2])
    return words[:1].upper() + words[1:], suffix
