"""A reply as statements, and back. Each keeps the model's own words, line and place in its list."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from knowledge_base.text import split_sentences

_MARKER = re.compile(r"\s*([-•–] |\d{1,2}[.)] |#{1,4} )")
_FULL_STOP = re.compile(r"[.!?。！？…][\"'”’»“)]*$")


@dataclass(frozen=True)
class Draft:
    """A statement before its verdict."""

    text: str
    line: int = 0
    marker: str = ""  # "- " or "3. " where its line is an item of a list, "## " where that is a heading
    lead_in: str = ""  # of its list
    is_lead_in: bool = False

    @property
    def is_step(self) -> bool:
        return self.marker[:1].isdigit()


def statements_of(reply: str, is_cut: bool = False) -> list[Draft]:
    """Where the reply `is_cut` by its length limit, the unfinished last sentence is none."""
    drafts, lead_in, step = list[Draft](), "", 0
    lines = [line for line in reply.splitlines() if line.strip()]
    for number, line in enumerate(lines):
        found = _MARKER.match(line)
        if found and found[1][0].isdigit() and (len(lines) == 1 or int(found[1][:-2]) not in (1, step + 1)):
            found = None  # a day of the month, as in "15. Mai", and no step
        marker = found[1] if found else ""
        step = int(marker[:-2]) if marker[:1].isdigit() else step
        texts = split_sentences(line[found.end() :] if found else line)
        leads_in = (line.rstrip().endswith(":") or marker.startswith("#")) and number + 1 < len(lines)
        lead_in = lead_in if marker or (drafts[-1:] and drafts[-1].is_lead_in) else ""
        for at, text in enumerate(texts, 1):
            is_lead_in = leads_in and at == len(texts)
            drafts.append(Draft(text, number, marker, "" if is_lead_in else lead_in, is_lead_in))
            lead_in = text if is_lead_in else lead_in
    return drafts[:-1] if is_cut and drafts and not _FULL_STOP.search(drafts[-1].text) else drafts


def laid_out(marked: Iterable[tuple[Draft, str]]) -> str:
    """The statements in their lines again, each followed by its citation marks."""
    lines: dict[int, str] = {}
    for draft, marks in marked:
        start = f"{lines[draft.line]} " if draft.line in lines else draft.marker
        lines[draft.line] = f"{start}{draft.text} {marks}".rstrip()
    return "\n".join(lines.values())
