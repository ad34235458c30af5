"""Formulas and exponents as readable text."""

import re
import unicodedata

_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_EXPONENT = re.compile(r"[-−–+]?[0-9]+[-−–+]?")
_SYMBOLS: dict[str, str] = dict(
    re.findall(
        r"(\w+):(\S+)",
        """times:× cdot:· div:÷ pm:± mp:∓ le:≤ leq:≤ ge:≥ geq:≥ ne:≠ neq:≠ approx:≈ equiv:≡ sim:~ simeq:≃
        propto:∝ infty:∞ sum:∑ prod:∏ int:∫ oint:∮ partial:∂ nabla:∇ in:∈ notin:∉ subset:⊂ subseteq:⊆ cup:∪
        cap:∩ forall:∀ exists:∃ neg:¬ lnot:¬ land:∧ wedge:∧ lor:∨ vee:∨ to:→ rightarrow:→ longrightarrow:→
        leftarrow:← gets:← Rightarrow:⇒ implies:⇒ iff:⇔ Leftrightarrow:⇔ leftrightarrow:↔ mapsto:↦ circ:∘
        ldots:… cdots:… dots:… vdots:… ddots:… hbar:ħ ell:ℓ emptyset:∅ langle:⟨ rangle:⟩ mid:| vert:|
        prime:′ ll:≪ gg:≫ oplus:⊕ otimes:⊗ perp:⊥ angle:∠ sqrt:√ lambda:λ Lambda:Λ rightleftharpoons:⇌
        atop:; choose:; lbrace:{ rbrace:} lvert:| rvert:| lfloor:⌊ rfloor:⌋ lceil:⌈ rceil:⌉ iint:∬
        iiint:∭ bigcup:⋃ bigcap:⋂ bigwedge:⋀ bigvee:⋁ coprod:∐""",
    )
)
_LAYOUT = re.compile(
    r"math\w+|text\w*|\w*style|left|right|[bB]igg?[lr]?|q?quad|operatorname|[mh]box|bold\w*|rm|bf|it|ce"
    r"|(no)?limits|(over|under)(line|brace|set)|(wide)?(hat|tilde)|bar|vec|d?dot|hline|stackrel"
)
_ENVIRONMENT = re.compile(r"\\(?:begin\s*\{(?:array|alignat)\}\s*\{\w*\}|(?:begin|end|color)\s*\{[^{}]*\})")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\s+|.", re.DOTALL)
_SINGLE_TERM = re.compile(r"[\w.,′°]+|.|[(\[][^()\[\]]*[)\]]")
_SIGNS_ABOVE = {"∘": "°", "′": "′", "′′": "″"}
_WITH_LIMITS = frozenset("∑∏∫∬∭∮⋃⋂")
_MAX_NESTING = 60
# Becomes a space only where two terms would otherwise run together.
_GAP = "\ufdef"
_NEEDED_GAP = re.compile(f"(?<=[\\w)!∞]){_GAP}++(?=[\\w(√∑∏∫])")


def superscript(text: str) -> str:
    """Raised digits stay raised, so that 10⁶ does not become 106."""
    core = text.strip()
    if _EXPONENT.fullmatch(core):
        return text.translate(_RAISED)
    # 1st, XIXe and 1o are ordinals.
    is_power = any(map(str.isdigit, core)) or (len(core) == 1 and core.isalpha() and core not in "eo")
    if core[:1].isdigit() or (is_power and core.replace("−", "-").isascii() and len(core) < 12):
        return text.replace(core, f"^{core}", 1)
    return text


def subscript(text: str) -> str:
    """Lowered digits stay lowered, so that 101₂ does not become 1012."""
    return text.translate(_LOWERED) if len(text) < 12 else text


def from_latex(source: str) -> str:
    tokens = _TOKEN.findall(_ENVIRONMENT.sub(" ", source))[::-1]
    pieces = []
    while tokens:  # a stray closing brace ends nothing
        pieces.append(_group(tokens, 0))
    return _spaced("".join(pieces))


def _group(tokens: list[str], depth: int, end: str = "}") -> str:
    """The text up to the end of the group. Tokens are taken from the end of the list."""
    terms: list[str] = []
    numerator = None
    is_scripted = False
    while tokens and (token := tokens.pop()) != end:
        if token in ("^", "_"):
            while terms and not terms[-1].strip():
                terms.pop()
            base = terms.pop().rstrip(_GAP) if terms else ""
            if base and not is_scripted and not _SINGLE_TERM.fullmatch(_spaced(base)):
                base = _operand(base)
            terms.append(base + _script(token, _spaced(_argument(tokens, depth)), base[:1] in _WITH_LIMITS))
        elif token == r"\over":
            numerator, terms = "".join(terms), []
        else:
            terms.append(_term(token, tokens, depth))
        is_scripted = token in ("^", "_") or (is_scripted and token.isspace())
    text = "".join(terms)
    return text if numerator is None else _fraction(numerator, text)


def _term(token: str, tokens: list[str], depth: int) -> str:
    if token.startswith("\\") and depth < _MAX_NESTING:
        if token in (r"\frac", r"\dfrac", r"\tfrac", r"\cfrac"):
            return _fraction(_argument(tokens, depth), _argument(tokens, depth))
        if token in (r"\binom", r"\dbinom", r"\tbinom"):
            return f"({_argument(tokens, depth)}; {_argument(tokens, depth)})"
        if token == r"\sqrt":
            degree = _group(tokens, depth + 1, "]") if tokens[-1:] == ["["] and tokens.pop() else ""
            return f"{_GAP}{superscript(degree)}√{_operand(_argument(tokens, depth))}{_GAP}"
        if token in (r"\left", r"\right") and tokens[-1:] == ["."]:
            tokens.pop()
    if token == "{":
        text = _group(tokens, depth + 1) if depth < _MAX_NESTING else ""
        return f"{_GAP}{text}{_GAP}" if len(text) > 1 and text[0].isalpha() else text
    if token in ("&", "~"):
        return " "
    return _command(token[1:]) if token.startswith("\\") else token


def _argument(tokens: list[str], depth: int) -> str:
    while tokens and (tokens[-1].isspace() or (tokens[-1][0] == "\\" and _LAYOUT.fullmatch(tokens[-1][1:]))):
        tokens.pop()
    return _term(tokens.pop(), tokens, depth + 1) if tokens else ""


def _script(operator: str, text: str, is_limit: bool) -> str:
    if operator == "^" and not is_limit and (text in _SIGNS_ABOVE or _EXPONENT.fullmatch(text)):
        return _SIGNS_ABOVE.get(text) or superscript(text)
    return f"{operator}{_operand(text)}{_GAP}" if text else ""


def _fraction(numerator: str, denominator: str) -> str:
    return f"{_GAP}{_operand(numerator)}/{_operand(denominator, is_divisor=True)}{_GAP}"


def _operand(text: str, is_divisor: bool = False) -> str:
    text = _spaced(text)
    # 1/2a could be read either way.
    is_product = is_divisor and text[:1].isdigit() and text[-1:].isalpha()
    return text if _SINGLE_TERM.fullmatch(text) and not is_product else f"({text})"


def _spaced(text: str) -> str:
    return " ".join(_NEEDED_GAP.sub(" ", text).replace(_GAP, "").split())


def _command(name: str) -> str:
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    if not name.isalpha():
        return {"\\": "; ", "|": "‖"}.get(name) or (name if name in "%$#{}_&" else " ")
    if _LAYOUT.fullmatch(name):
        return ""
    letter = name.removeprefix("var")
    try:
        return unicodedata.lookup(f"GREEK {'SMALL' if letter.islower() else 'CAPITAL'} LETTER {letter}")
    except KeyError:
        return f"{_GAP}{name}{_GAP}"
