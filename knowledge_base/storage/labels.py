"""Words that find a document although its text lacks them: its folders, its date, and its copies' names."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from knowledge_base.text import fold, words

_DATE_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_. ]?)(\d\d)\2(\d\d)(?!\d)")
_ISO_DATE = re.compile(r"(\d{4})(?:-(0[1-9]|1[0-2])(?:-(\d\d))?)?")
_MONTHS = {
    "en": "January February March April May June July August September October November December",
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "it": "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
}


def date_in(path: str) -> str:
    """The last date in a file's path, as in "minutes/2026-10-05 board.md". Only year-first is unambiguous."""
    for year, _, month, day in reversed(_DATE_IN_NAME.findall(path)):
        with suppress(ValueError):
            return date(int(year), int(month), int(day)).isoformat()
    return ""


def labels(title: str, names: Iterable[str], written: str, language: str) -> str:
    """Each word of the names once, unless the title has it, and then the date in words and in figures."""
    seen, new = set(words(fold(title))), []
    for word in words(" ".join(names).replace("_", " ")):
        if fold(word) not in seen:
            seen.add(fold(word))
            new.append(word)
    return ", ".join(filter(None, [" ".join(new), _spelt_out(written, language)]))


def _spelt_out(written: str, language: str) -> str:
    if not (found := _ISO_DATE.match(written)):
        return ""
    year, month, day = found.groups("")
    if not month:
        return year
    name = _MONTHS.get(language, _MONTHS["en"]).split()[int(month) - 1]
    return f"{day.lstrip('0')} {name} {year} ({found[0]})".lstrip()
