"""What the common inline templates show, by name."""

import re
from collections.abc import Callable

from knowledge_base.readers.formulas import superscript
from knowledge_base.readers.wikitext import quantities
from knowledge_base.readers.wikitext.call import Call
from knowledge_base.readers.wikitext.markup import SOFT_BREAK

Renderer = Callable[[Call], str]

CONSTANTS = {
    "!": "|", "!!": "||", "!-": "|-", "(!": "{|", "!)": "|}", "=": "&#61;", "'": "&#39;", "'s": "&#39;s",
    "`": "&#39;", "' \"": "&#39;\"", "\" '": "\"&#39;", "-\"": "\"", "pipe": "&#124;", "!(": "&#91;",
    ")!": "&#93;", "nbsp": " ", "spaces": " ", "space": " ", "sp": " ", "thinsp": " ", "ns": " ", "wbr": "",
    "snd": " – ", "snds": " – ", "spnd": " – ", "spaced ndash": " – ", "spaced en dash": " – ", "dash": " – ",
    "ndash": "–", "en dash": "–", "--": "—", "mdash": "—", "mdashb": "—", "em dash": "—", "nbhyph": "-",
    "·": ", ", "•": ", ", "dot": ", ", "middot": ", ", ",": ", ", "*": ", ", "\\": " / ", "eqm": "⇌",
    "break": SOFT_BREAK, "br": SOFT_BREAK, "ש": SOFT_BREAK, "pi": "π", "sharp": "♯", "flat": "♭", "deg": "°",
    "kia": "(killed in action)", "pow": "(prisoner of war)", "extinct": "†", "dagger": "†", "euro": "€",
}  # fmt: skip
_LANGUAGES = dict(
    re.findall(
        r"(\w+):(\S+)",
        """ar:Arabic de:German el:Greek en:English es:Spanish fa:Persian fr:French grc:Ancient_Greek he:Hebrew
        hi:Hindi it:Italian ja:Japanese ko:Korean la:Latin nl:Dutch pl:Polish pt:Portuguese ru:Russian
        sa:Sanskrit sv:Swedish tr:Turkish uk:Ukrainian zh:Chinese""",
    )
)


def _foreign(code: str, text: str, call: Call) -> str:
    name = _LANGUAGES.get(code, "").replace("_", " ") if call.language == "en" else ""
    return f"{name}: {text}" if name and text else text


def _first(call: Call) -> str:
    return call[0]


def _list(call: Call) -> str:
    return ", ".join(filter(None, call.values)) + SOFT_BREAK


def _block(call: Call) -> str:
    return (
        f"\n{call['title']}\n" + "\n".join(value for value in call.values if not value[:1].isdigit()) + "\n"
    )


def _quotation(call: Call) -> str:
    text = call.first("text", "quote", "Text", "testo", "תוכן", 0)
    author = call.first("author", "sign", "Autor", "source", 1)
    return f"\n\n{text}{' — ' + author if author else ''}\n\n"


def _japanese(call: Call) -> str:
    first, *rest = [value for value in call.values if value] or [""]
    return f"{first} ({', '.join(rest)})" if rest else first


def _marriage(call: Call) -> str:
    years = "–".join(value for value in call.values[1:3] if value)
    return f"{call[0]} (m. {years})" if years else call[0]


def _ship(call: Call) -> str:
    prefix, name, qualifier = (
        (call[0], call[1], call[2]) if call.name == "ship" else (call.name.upper(), call[0], call[1])
    )
    return f"[[{prefix} {name}{f' ({qualifier})' if qualifier else ''}|{prefix} {name}]]"


def _populations(call: Call) -> str:
    pairs = [*zip(call.values[::2], call.values[1::2], strict=False), *call.named.items()]
    return "".join(
        f"\n* Population in {year}: {quantities.number(count, call.language)}\n"
        for year, count in pairs
        if year.isdecimal() and count
    )


def _episode(call: Call) -> str:
    parts = (call[key] for key in ("EpisodeNumber", "Title", "OriginalAirDate", "ShortSummary"))
    return "\n" + "; ".join(" ".join(part.split()) for part in parts if part) + "\n"


def _tracks(call: Call) -> str:
    numbers = [key.removeprefix("title") for key in call.named if re.fullmatch(r"title\d+", key)]
    return "".join(f"\n* {n}. {call['title' + n]} ({call['length' + n]})\n" for n in numbers)


def _italian_biography(call: Call) -> str:
    """Italian Wikipedia builds every biography's first sentence from this template."""

    def event(kind: str) -> str:
        day = f"{call['GiornoMese' + kind]} {call['Anno' + kind]}".strip()
        return ", ".join(filter(None, (call["Luogo" + kind], day)))

    name = f"{call['Titolo']} {call['Nome']} {call['Cognome']}".strip()
    name += f", {call['PostCognomeVirgola']}" if call["PostCognomeVirgola"] else ""
    life = "; ".join(
        filter(None, (call["PreData"], " – ".join(filter(None, map(event, ("Nascita", "Morte"))))))
    )
    opening = f"{name} {call['PostCognome']} ({life})"
    if call["FineIncipit"]:
        return f"{opening} {call['FineIncipit']}"
    is_woman = call["Sesso"] == "F"
    verb = ("è stata" if is_woman else "è stato") if call["AnnoMorte"] else "è"
    *others, last = [call[key] for key in ("Attività", "Attività2", "Attività3") if call[key]] or [""]
    trades = f"{', '.join(others)} e {last}" if others else last
    ending = f"{call['AttivitàAltre']} {call['Nazionalità']} {call['PostNazionalità']}"
    article = "una" if is_woman else "uno" if re.match("s[^aeiou]|z|ps|gn", trades) else "un"
    return f"{opening} {verb} {call['PreAttività'] or article} {trades} {ending}."


def _by_name(table: dict[str, Renderer]) -> dict[str, Renderer]:
    return {name.strip(): renderer for names, renderer in table.items() for name in names.split(",")}


RENDERERS = _by_name(
    {
        """nowrap, nobr, nwr, no wrap, small, smaller, big, larger, nobold, noitalic, em, strong, mono, u, sc,
        smallcaps, small caps, sub, math, mvar, var, code, kbd, samp, keypress, key press, abbr, tooltip,
        vanchor, visible anchor, center, unicode, ipa, ipalink, ipa link, ipaslink, ipablink, vr, polytonic,
        nastaliq, nq, iast, nihongo2, nihongo foot, proper name, not a typo, sic, linktext, flag, flagcountry,
        flagu, citation needed span, cn span, birth year and age, death year and age, birth year, death year,
        tutto attaccato, citazione necessaria, senza fonte, chiarire, naz, nazba, עיר תאומה""": _first,
        "harvtxt, harvard citation text": lambda call: f"{', '.join(call.values[:-1])} ({call[-1]})",
        "lang, rtl-lang, script, color, colour, resize, longitem, transl, transliteration, sort": (
            lambda call: call.first("text", -1)
        ),
        "native name, native phrase": lambda call: call[1],
        "langx": lambda call: _foreign(call[0], call.first("text", 1), call),
        "zh, lang-zh": lambda call: ", ".join(filter(None, [call[0], *map(call.named.get, "cstp")])),
        "nihongo, nihongo3": _japanese,
        "ill, interlanguage link, interlanguage link multi, 仮リンク, link-en": (
            lambda call: f"[[{call[0]}|{call.first('lt', 'label', 0)}]]"
        ),
        "sortname": lambda call: f"[[{call[2] or call[0] + ' ' + call[1]}|{call[0]} {call[1]}]]",
        "uss, hms, ss, rms, sms, hmas, mv, ship": _ship,
        "angbr, angbr ipa, gph, angle bracket": lambda call: f"⟨{call[0]}⟩",
        '"': lambda call: f"„{call[0]}“",
        "sup, exp, apici": lambda call: superscript(call[0]),
        "e, x10^, 10^": lambda call: f"{'' if call.name == '10^' else '×'}10{superscript(call[0])}",
        "chem, chem2": lambda call: "".join(call.values),
        "nuclide, nuclide2, simplenuclide, simplenuclide2": lambda call: f"{call[0]}-{call[1]}",
        "music": lambda call: CONSTANTS.get(call[0], "/".join(call.values[1:])),
        "convert, cvt, converti, unité": quantities.convert,
        "height, weight": quantities.named_units,
        "val": quantities.value,
        "frac, sfrac, fraction, bruch": quantities.fraction,
        "nts, number table sorting, formatnum, commas, fmtn, formatzahl, formnum, round, rnd, sigfig": (
            lambda call: quantities.number(call[0], call.language)
        ),
        "bartable, nta": lambda call: call[0] + call[1],
        "höhe": lambda call: f"{call[0]} m",
        "m s.l.m.": lambda call: f"{call[0]} m s.l.m.".strip(),
        "m": lambda call: f"{' '.join(filter(None, call.values))} {call.first('u', 'ul')}".strip(),
        "us$, usd": lambda call: f"US${quantities.number(call[0], call.language)}",
        "circa, c., ca": lambda call: f"c. {'–'.join(call.values)}".strip(),
        "floruit, fl.": lambda call: f"fl. {'–'.join(call.values)}".strip(),
        "reign, r.": lambda call: f"r. {call[0]}–{call[1]}",
        "fossil range, fossilrange, geological range": (
            lambda call: call[2] or f"{'–'.join(call.values[:2])} Ma "
        ),
        """birth date, birth date and age, death date, death date and age, start date, start date and age,
        end date, film date, release date, dts, date, bda, dda, birth-date, death-date, birth-date and age,
        death-date and age, start-date, end-date, birthdate, deathdate, date table sorting, formatdate,
        生年月日と年齢, 死亡年月日と没年齢""": quantities.date,
        "oldstyledate": lambda call: f"{call[0]} {call[1]}",
        "as of": quantities.as_of,
        "coord": quantities.coordinates,
        "marriage": _marriage,
        "url": lambda call: call.first(1, 0),
        "gemellaggio": lambda call: f"{call[1]} ({call[0]})",
        "unichar": lambda call: f"U+{call[0]} {call[1]}",
        "isbn": lambda call: f"ISBN {call[0]}",
        "bibleverse, bibleref": lambda call: " ".join(call.values[:2]),
        "hlist, ubl, unbulleted list, vunblist, ublist, bulleted list, ordered list, cslist": _list,
        "plainlist, plain list, flatlist, collapsible list, columns-list, div col": _block,
        "quote, blockquote, cquote, quotation, quote box, poem quote, zitat, citazione, ציטוט": _quotation,
        "historical populations, us census population": _populations,
        "episode list": _episode,
        "track listing, tracklist": _tracks,
        "yes, no, won, partial": lambda call: call[0] or call.name.title(),
        "nom, n/a": lambda call: call[0] or ("Nominated" if call.name == "nom" else "N/A"),
        "cmain, crecurring, cguest": lambda call: call[0] or call.name[1:].title(),
        "bio": _italian_biography,
    }
)  # fmt: skip


def family_renderer(name: str) -> Renderer | None:
    """For templates that exist once for each language."""
    if name.startswith("lang-"):
        return lambda call: _foreign(name[5:], call.first("text", 0), call)
    return None
