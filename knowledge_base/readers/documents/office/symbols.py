"""Fonts in which a character stands for another: an m set in Symbol is a µ."""

_PRIVATE = 0xF000  # Windows also puts such a font's characters here
_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾", 0x20)),
    **dict(enumerate("αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼", 0x61)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xA0)),
    **dict(enumerate("⟩∫", 0xF1)),
}
_WINGDINGS = dict(
    zip(b"\x20\x28\x2a\x4a\x4b\x4c\x6c\x6d\x6e\x6f\x70\x71\x72\x76\x78", " ☎✉☺😐☹●○■☐☐☐☐❖☒", strict=True)
) | dict(
    zip(
        b"\x9f\xa1\xa7\xa8\xab\xd8\xdf\xe0\xe1\xe2\xe7\xe8\xf0\xfb\xfc\xfd\xfe",
        "•○▪☐★➢←→↑↓←→⇨✗✓☒☑",
        strict=True,
    )
)
_WINGDINGS_2 = dict(zip(b"\x20\x2a\x4f\x50\x51\x52\x53\x54\xa3", " ☐✗✓☒☑☒☒☐", strict=True))


def _table(known: dict[int, str]) -> dict[int, str]:
    """A picture that is not known must not pass for the letter in whose place it stands."""
    return {start + code: known.get(code, "\ufffd") for code in range(0x20, 0x100) for start in (0, _PRIVATE)}


_FONTS = {
    "symbol": _table(_SYMBOL),
    "wingdings": _table(_WINGDINGS),
    "wingdings 2": _table(_WINGDINGS_2),
    **dict.fromkeys(("wingdings 3", "webdings"), _table({0x20: " "})),
}


def is_symbol_font(font: str) -> bool:
    return font.strip("'\" ").lower() in _FONTS


def in_font(text: str, font: str) -> str:
    table = _FONTS.get(font.strip("'\" ").lower()) if font else None
    return text.translate(table) if table else text
