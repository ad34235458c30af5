"""MathML as LaTeX, from which formulas are set as plain text."""

import re

from selectolax.lexbor import LexborNode

_MAX_DEPTH = 40
_LAYOUTS = {
    "mfrac": r"\frac{%s}{%s}",
    "msup": "{%s}^{%s}",
    "msub": "{%s}_{%s}",
    "munder": "{%s}_{%s}",
    "mover": "{%s}^{%s}",
    "msubsup": "{%s}_{%s}^{%s}",
    "munderover": "{%s}_{%s}^{%s}",
}
_SPECIAL = re.compile(r"[{}_&%$#]")
_INVISIBLE_OPERATOR = re.compile("[\u2061-\u2064]")


def to_latex(math: LexborNode) -> str:
    source = math.css_first('annotation[encoding="application/x-tex"]')
    return math.attrs.get("alttext") or (source.text() if source else _latex(math, 0))


def _latex(node: LexborNode, depth: int) -> str:
    tag = node.tag or ""
    if tag.startswith("annotation") or tag == "mphantom":
        return ""
    parts = [_latex(child, depth + 1) for child in node.iter()] if depth < _MAX_DEPTH else []
    if not parts:
        text = _SPECIAL.sub(r"\\\g<0>", _INVISIBLE_OPERATOR.sub("", node.text().replace("\\", "∖")))
        return f" {text} " if tag in ("mtext", "mspace") else f"{{{text.strip()}}}"
    if tag in _LAYOUTS and _LAYOUTS[tag].count("%s") == len(parts):
        return _LAYOUTS[tag] % tuple(parts)
    if tag == "mroot" and len(parts) == 2:
        return rf"\sqrt[{parts[1]}]{{{parts[0]}}}"
    if tag == "mfenced":
        return f"{node.attrs.get('open') or '('}{', '.join(parts)}{node.attrs.get('close') or ')'}"
    text = {"mtable": r"\\", "mtr": " "}.get(tag, "").join(parts)
    return rf"\sqrt{{{text}}}" if tag == "msqrt" else text
