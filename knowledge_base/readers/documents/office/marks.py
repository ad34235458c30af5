"""How text looks, carried through anydoc as non-characters, which no document should hold."""

import re
from dataclasses import dataclass

from knowledge_base.readers.documents.office.symbols import in_font
from knowledge_base.readers.formulas import subscript, superscript

RAISED, LOWERED, END = "\ufdd2", "\ufdd3", "\ufdd4"
SLIDE = "\ufdd5"  # then its number, and END
MARGINS = "\ufdd6"  # what follows stood in the page's header or footer

_SHIFTED = re.compile(f"(?:{RAISED}[^\ufdd2-\ufdd4]*+{END})+|(?:{LOWERED}[^\ufdd2-\ufdd4]*+{END})+")
_SHIFT_MARKS = dict.fromkeys(map(ord, RAISED + LOWERED + END))


@dataclass(frozen=True)
class Look:
    shift: str = ""  # RAISED, LOWERED or neither
    font: str = ""
    is_hidden: bool = False
    is_struck: bool = False

    def apply(self, text: str) -> str:
        if self.is_hidden or self.is_struck or not text:
            return ""
        text = in_font(text, self.font)
        return f"{self.shift}{text}{END}" if self.shift else text


def shift_of(name: str) -> str:
    return RAISED if name.startswith("super") else LOWERED if name.startswith("sub") else ""


def resolve(text: str) -> str:
    """Neighbouring runs are joined first: an exponent's sign and digits often differ in font."""
    return _SHIFTED.sub(
        lambda run: (superscript if run[0][0] == RAISED else subscript)(run[0].translate(_SHIFT_MARKS)), text
    )
