"""Rejoins lines that were broken only to fit a page."""

import re
from collections import Counter
from itertools import groupby, pairwise

from knowledge_base.readers.text import tidy

_LIST_ITEM = re.compile(r"(?:[-*+•◦▪–]|\(?\d{1,2}[.)]|\(?[a-z]\)) |[•◦▪]|\d+(?:\.\d+)+\. [A-Z]")
_LABELLED = re.compile(r"[^\W\d][\w ]{0,24}: ")
_RULE = re.compile(r"[-=~_*#]{3,}")
_UNSPACED_SCRIPT = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_SENTENCE_ENDS = tuple(".!?:。！？：")
_FULL_STOP = re.compile(r"[.!?।؟][\"'”’)]*(?: |$)")
_DIGITS = re.compile(r"\d+")
_NARROWEST, _WIDEST = 30, 160


def unwrap(text: str) -> str:
    """One paragraph or list item a line."""
    lines = ["" if _RULE.fullmatch(line) else line for line in map(tidy, text.splitlines())]
    widths = sorted(map(_width, filter(None, lines)))
    if not widths:
        return ""
    margin = widths[len(widths) * 9 // 10]
    full = [
        (line, after) for line, after in pairwise(lines) if line and after and _is_full(line, after, margin)
    ]
    # In wrapped text most full lines end inside a sentence. In a list of names or records they do not.
    is_wrapped = _NARROWEST <= margin <= _WIDEST and sum(_breaks_sentence(*pair) for pair in full) * 4 > len(
        full
    )
    pieces = []
    is_record = [flag for _, block in groupby(lines, bool) for flag in _record_flags(list(block))]
    for number, (line, after) in enumerate(pairwise([*lines, ""])):
        if not line:
            continue
        continues = (
            after
            and not is_record[number]
            and not _LIST_ITEM.match(after)
            and not (_LABELLED.match(line) and _LABELLED.match(after))
            and (
                (is_wrapped and _is_full(line, after, margin))
                or (
                    after[0].islower()
                    and " " in line
                    and _breaks_sentence(line, after)
                    and _width(line) > margin / 2
                )
            )
        )
        pieces += [line, _joint(line, after) if continues else "\n"]
    return "".join(pieces).rstrip()


def _record_flags(block: list[str]) -> list[bool]:
    """Lines are records, not prose, where most begin alike or where no sentence ends among them."""
    if len(block) < 2 or not block[0] or any(map(_UNSPACED_SCRIPT.match, block)):
        return [False] * len(block)
    openings = Counter(_DIGITS.sub("0", line.partition(" ")[0]) for line in block)
    begin_alike = max(openings.values()) >= max(3, len(block) * 0.6)
    has_no_sentence = not any(map(_FULL_STOP.search, block)) and not block[-1].endswith(":")
    return [begin_alike or (has_no_sentence and (len(block) > 2 or block[0][0].islower()))] * len(block)


def _width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(_UNSPACED_SCRIPT.findall(line))


def _is_full(line: str, after: str, margin: int) -> bool:
    """Whether the next word would hardly have fitted. Letters differ in width, hence the slack."""
    word = 2 if _UNSPACED_SCRIPT.match(after) else len(after.partition(" ")[0])
    return _width(line) + word >= margin * 0.85


def _breaks_sentence(line: str, after: str) -> bool:
    if line.endswith(_SENTENCE_ENDS):
        return False
    return (
        line.endswith(",")
        or line.rpartition(" ")[2].islower()
        or (after[0].isalpha() and not after[0].isupper())
    )


def _joint(line: str, after: str) -> str:
    is_hyphenated = line[-1] == "-" and line[-2:-1].isalpha()
    return (
        "" if is_hyphenated or (_UNSPACED_SCRIPT.match(line[-1]) and _UNSPACED_SCRIPT.match(after)) else " "
    )
