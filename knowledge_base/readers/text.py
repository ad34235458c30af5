"""Plain text as paragraphs and sections."""

import re

# A terminal's colour codes, control codes, lone surrogates (which SQLite refuses), soft hyphens
# marks that only steer display, and the non-characters that readers use as marks of their own.
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*[A-Za-z]|"
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
    "\ud800-\udfff\ufdd0-\ufdef\ufeff\ufffe\uffff]"
)


def tidy(text: str) -> str:
    """One line with single spaces and nothing invisible."""
    return " ".join((text if text.isprintable() else _INVISIBLE.sub("", text)).split())


def tidy_lines(text: str) -> str:
    return "\n".join(filter(None, map(tidy, text.splitlines())))
