"""Formulas and exponents as readable text."""

import re
import unicodedata

_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_EXPONENT = re.compile(r"[-−+]?[0-9]+[-−+]?")
_SYMBOLS: dict[str, str] = dict(
    re.findall(
        r"(\w+):(\S+)",
        """times:× cdot:· div:÷ pm:± mp:∓ le:≤ leq:≤ ge:≥ geq:≥ ne:≠ neq:≠ approx:≈ equiv:≡ sim:~ simeq:≃
        propto:∝ infty:∞ sum:∑ prod:∏ int:∫ oint:∮ partial:∂ nabla:∇ in:∈ notin:∉ subset:⊂ subseteq:⊆ cup:∪
        cap:∩ forall:∀ exists:∃ neg:¬ lnot:¬ land:∧ wedge:∧ lor:∨ vee:∨ to:→ rightarrow:→ longrightarrow:→
        leftarrow:← gets:← Rightarrow:⇒ implies:⇒ iff:⇔ Leftrightarrow:⇔ leftrightarrow:↔ mapsto:↦ circ:∘
        ldots:… cdots:… dots:… vdots:… ddots:… hbar:ħ ell:ℓ emptyset:∅ langle:⟨ rangle:⟩ mid:| vert:| over:/
        prime:′ ll:≪ gg:≫ oplus:⊕ otimes:⊗ perp:⊥ angle:∠ sqrt:√ lambda:λ Lambda:Λ rightleftharpoons:⇌""",
    )
)
_LAYOUT = re.compile(
    r"math\w+|text\w*|\w*style|left|right|[bB]igg?[lr]?|q?quad|operatorname|[mh]box|bold\w*|rm|bf|it|ce"
    r"|(no)?limits|(over|under)(line|brace|set)|(wide)?(hat|tilde)|bar|vec|d?dot|hline|stackrel"
)
_ENVIRONMENT = re.compile(r"\\(?:begin\s*\{(?:array|alignat)\}\s*\{\w*\}|(?:begin|end|color)\s*\{[^{}]*\})")
_COMMAND = re.compile(r"\\([A-Za-z]+|.)", re.DOTALL)
_GROUP = re.compile(
    r"\\[dtc]?frac\s*\{([^{}]*)\}\s*\{([^{}]*)\}|(\\[dtc]?frac\s*|[_^]|\\sqrt\s*)?\{([^{}]*)\}"
)
_MAX_NESTING = 12


def superscript(text: str) -> str:
    """Raised digits stay raised, so that 10⁶ does not become 106."""
    if _EXPONENT.fullmatch(text):
        return text.translate(_RAISED)
    # 1st, XIXe and 1o are ordinals.
    is_power = any(map(str.isdigit, text)) or (len(text) == 1 and text.isalpha() and text not in "eo")
    return f"^{text}" if is_power and text.isascii() and len(text) < 12 else text


def from_latex(source: str) -> str:
    text = _ENVIRONMENT.sub(" ", source).replace(r"\{", "⦃").replace(r"\}", "⦄").replace("&", " ")
    for _ in range(_MAX_NESTING):
        text, before = _GROUP.sub(_group, text), text
        if text == before:
            break
    text = _COMMAND.sub(_command, text).replace("{", "(").replace("}", ")")
    return " ".join(text.replace("⦃", "{").replace("⦄", "}").split())


def _group(match: re.Match[str]) -> str:
    if match[1] is not None:
        return f" {_operand(match[1])}/{_operand(match[2])} "
    operator, content = match[3], match[4]
    if not operator:
        # A denominator waits for its numerator to be resolved.
        is_denominator = match.string[: match.start()].rstrip().endswith("}") and "frac" in match.string
        return match[0] if is_denominator else f" {content} "
    if "frac" in operator:
        return match[0]
    if operator == "^" and _EXPONENT.fullmatch(content):
        return superscript(content)
    return ("√" if "sqrt" in operator else operator) + _operand(content)


def _operand(text: str) -> str:
    text = _COMMAND.sub(_command, text).strip()
    return text if text.isalnum() or len(text) == 1 else f"({text})"


def _command(match: re.Match[str]) -> str:
    name: str = match[1]
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    if not name.isalpha():
        return {"\\": "; ", "%": "%", "|": "‖", "$": "$", "#": "#"}.get(name, " ")
    if _LAYOUT.fullmatch(name):
        return ""
    letter = name.removeprefix("var")
    try:
        return unicodedata.lookup(f"GREEK {'SMALL' if letter.islower() else 'CAPITAL'} LETTER {letter}")
    except KeyError:
        return f" {name} "
