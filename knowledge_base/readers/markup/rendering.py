"""Writes into a page what a browser would show and its text does not say."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from knowledge_base.readers.formulas import subscript, superscript
from knowledge_base.readers.lists import TICKS

_CLASS = re.compile(r"[a-z0-9]*\.[A-Za-z_][\w-]*")
_TYPED = ("", "text", "number", "date", "time", "datetime-local", "month", "email", "tel", "url")
_UNSEEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.IGNORECASE)
_SHIFTED = re.compile(r"vertical-align\s*:\s*(super|sub)", re.IGNORECASE)
_MOST_RULES = 100


def show_as_rendered(page: LexborHTMLParser) -> None:
    for style in page.css("style"):
        apply_style_sheet(page, style.text())
    for node in reversed(page.css("[style]")):
        if _UNSEEN.search(style_text := node.attrs.get("style") or ""):
            node.attrs["hidden"] = ""
        elif (shift := _SHIFTED.search(style_text)) and node.tag in ("span", "a", "small", "font"):
            node.replace_with((superscript if shift[1].lower() == "super" else subscript)(node.text()))
    for node in page.css('[epub\\:type~="pagebreak"], span.pagenum'):
        if len(node.text(strip=True)) < 16:
            node.attrs["hidden"] = ""
    for field in reversed(page.css("input, select, textarea")):
        if value := _value(field):
            field.insert_before(f" {value} ")
    for box in page.css('.checkbox-on, .checkbox-off, [role="checkbox"][aria-checked]'):
        is_ticked = "checkbox-on" in (box.attrs.get("class") or "") or box.attrs.get("aria-checked") == "true"
        box.insert_before(f" {TICKS[is_ticked]} ")
        if not box.text(strip=True):  # as a block, it would part the tick from its label
            box.attrs["hidden"] = ""
    # Tags and badges are boxes of their own, with no space between them in the text.
    for node in page.css('[style*="inline-block"], [style*="inline-flex"]'):
        if (
            (before := node.prev)
            and before.tag == node.tag
            and before.attrs.get("class") == node.attrs.get("class")
        ):
            node.insert_before(", " if len(node.text(strip=True)) > 1 else "")


def apply_style_sheet(page: LexborHTMLParser, sheet: str) -> None:
    """Only classes that strike, raise, lower or box text. What a class hides, a click often shows."""
    rules = (rule.rpartition("{")[::2] for rule in sheet.split("}"))
    wanted = [
        (selector, effect[0])
        for selectors, body in rules
        if (effect := _SHIFTED.search(body) or re.search("line-through|inline-block|inline-flex", body))
        for selector in map(str.strip, selectors.rpartition("*/")[2].split(","))
        if _CLASS.fullmatch(selector)
    ]
    for selector, effect_text in wanted[:_MOST_RULES]:
        tag, _, name = selector.partition(".")
        for node in page.css(f'{tag if tag[:1].isalpha() else ""}[class~="{name}"]'):
            node.attrs["style"] = f"{node.attrs.get('style') or ''};{effect_text}"


def _value(field: LexborNode) -> str:
    if field.tag == "select":
        return ", ".join(option.text() for option in field.css("option[selected]"))
    if field.tag == "textarea":
        return field.text()
    kind = (field.attrs.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        return TICKS["checked" in field.attrs]
    return field.attrs.get("value") or "" if kind in _TYPED else ""
