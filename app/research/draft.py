"""A model's draft reply: statements that end in their sources' numbers, in prose or in a list."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.research.check.exact import currencies
from grammars.actions import ThoughtForm
from grammars.spans import escape
from knowledge_base.text import split_sentences

NO_DOCUMENT = "No document is needed for this."

_TEXT = r"[^\[\]\x00-\x1f\x7f]"
# A full stop goes on only inside a number or an address, or after an abbreviation: each sentence must cite.
_SENTENCE = (
    r"([^.\[\]\x00-\x1f\x7f]|\.[0-9,;:)\x22'’”]|\.(com|org|net|gov|co\.uk|pdf|docx|xlsx)"
    r"|([A-Z][a-z]{0,2}|Prof|Corp|vs?|etc|approx|[a-z]\.[a-z]|([A-Z]\.){1,3}[A-Z]| [0-9]{1,2})\. "
    r"|([A-Z]\.){1,3}[A-Z]|[a-z]\.[a-z]\.)+"
)
_SELF_TALK = (
    " ",
    "I ",
    "I'",
    "I’",
    "Need ",
    "The user ",
    "The user's r",
    "The user's q",
    "The message is a ",
    "The relevant",
    "The text ",
    "No document ",
    "The user's o",
    "The question ",
    "The request ",
    "The statement ",
)
# How models say that their sources lack something.
_ABSENT = (
    r"( still missing|does not exist|(was|were) not found|[Nn]o (specific )?(information|mention|sentence) "
    r"|not (explicitly |directly )?(stated|mentioned|specified|(mention|specify|state|list) "
    r"|(found|provided|given|listed) in the (provided|doc|obs|text)"
    r"|(provide|contain) (any |specific )?information))"
)
_RAMBLING = "|".join(
    [
        r"[^\[\]\n]{400}",
        r"(?:^|\]\.?\s)([^\[\]]{8,})\[[\s\S]*\]\.?(?=\s\1\[)",  # a sentence for the second time
        r"(, \w{3,})(?:, \w+){0,12}(?=\2,)",  # an item for the second time
        r"(?:\[\d+\]){4}(?= ?\[)",
    ]
)
_ENOUGH = "|".join(
    [
        _RAMBLING,
        rf"^[^\[]*{_ABSENT}[^.\[]*\.(?= )",
        r"\]\.(?= I need to (confirm|verify))",  # that is the check's job
        r"(^|\]\.? )I need [^.]*\.(?= )",
    ]
)
_CITED = re.compile(r"([^\[\]]+)((?:\[\d+\](?:,? ?(?=\[))?)*)([.!?。]?)")
_MARKER = re.compile(r"- |\d{1,2}\. ")
_ON_THE_TASK = (
    r"user's (request|question|obs)|provided (doc|obs|sent|text|info)|not confirm"
    r"|[Nn]o (relevant|document) |none of \w+ \w+ relevant"
)
_NO_STATEMENT = re.compile(rf"{_ABSENT}|{_ON_THE_TASK}|^I[ '’]|^(and|are|is|were|was) |:$|[?？]\.?$")
_PREAMBLE = re.compile(r"^(?:The documents? \w+ that |According to the documents?, |However, )")


@dataclass(frozen=True)
class Statement:
    text: str
    numbers: tuple[int, ...]
    line: int
    marker: str = ""  # "- " or "3. " where the line is an item of a list
    is_remark: bool = False  # it cites nothing, and joins the reply only if the answer stands in it alone
    lead_in: str = ""  # of its list


def draft_form(sources: int, may_doubt: bool, may_chat: bool = False) -> ThoughtForm:
    """Only the numbers from 1 to `sources` can be cited, and every sentence but the last must cite one.

    That last is the model's own reasoning. It may stand alone only where it `may_doubt`: a model that starts
    by judging its sources overlooks what they say.
    """
    alone, chat = rf"I need {_TEXT}+", f"|{NO_DOCUMENT[:-1]}\\." * may_chat
    if not sources:
        return ThoughtForm(alone + chat, _ENOUGH)
    marks = _marks(sources)
    cited = rf"({_SENTENCE}{marks})"
    items = rf"(\n(- |[0-9]{{1,2}}\. ){cited}+)+(\n\n{cited}+)?"
    # A model that finds nothing must be able to say so, or it rambles until it reaches a number.
    rest = rf"{marks}{cited}*({_SENTENCE}\.?)?({items})?|:{items}|{_ABSENT}{_TEXT}*"
    reply = rf"({_starting_unlike(_SELF_TALK)}|[A-Z][a-z]{{0,2}}\. |[A-Z]\.[A-Z]\. )({_SENTENCE})?({rest})"
    return (
        ThoughtForm(f"{reply}|{alone}{chat}", _ENOUGH)
        if may_doubt
        else ThoughtForm(reply + chat, _ENOUGH, "I")
    )


def next_hop_form(draft: str, sources: int) -> ThoughtForm | None:
    """For a draft that ended by naming a missing fact: what it had, and then a cited statement.

    Left free, a model copies its last thought, whatever the search has brought.
    """
    if not (had := re.fullmatch(r"([^\n]*\]\.) I need [^\[\]]*", draft)):
        return None
    marks = _marks(sources)
    new = rf"({_starting_unlike(_SELF_TALK)})({_SENTENCE})?{marks}({_SENTENCE}{marks})*({_SENTENCE}\.?)?"
    return ThoughtForm(f"{escape(had[1])} {new}", _ENOUGH)


def list_form(sources: int) -> ThoughtForm:
    """A few facts, a line each."""
    return ThoughtForm(rf"The facts are:(\n- {_SENTENCE}{_marks(sources)}){{2,6}}", _ENOUGH)


def notes_form(numbers: Sequence[int]) -> ThoughtForm:
    """A line for each of these sources. Its number comes first, to point the model to it."""
    return ThoughtForm(r"\n".join(rf"\[{number}\] {_SENTENCE}\." for number in numbers), r"[^\n]{400}")


def in_currency_of(read: str, form: ThoughtForm) -> ThoughtForm:
    """Without the signs of other currencies than those read. A model takes the one in its examples."""
    if not (own := currencies(read)):
        return form
    others = "".join(sign for sign in "£€$" if sign not in own)
    return replace(form, regex=form.regex.replace("[^", f"[^{others}"))


def parse_notes(notes: str) -> list[str]:
    """Without one that was cut off."""
    return re.findall(r"^\[\d+\] (.+\.)$", notes, re.MULTILINE)


def parse_draft(draft: str) -> list[Statement]:
    """One statement for each sentence. A sentence without numbers of its own takes those that follow it."""
    statements = []
    opening = draft.partition("\n")[0]
    lead_in = (
        opening.rpartition("]")[2].lstrip(". ") if opening.endswith(":") and "I need" not in opening else ""
    )
    for at, line in enumerate(filter(None, draft.splitlines())):
        marker = found[0] if (found := _MARKER.match(line)) else ""
        pending, numbers = "", list[int]()
        parts = _CITED.findall(line.removeprefix(marker))
        for place, (text, marks, stop) in enumerate(parts, 1):
            pending += (text if text[0] in " ,;" else f" {text}").rstrip()
            numbers += map(int, re.findall(r"\d+", marks))
            # "A [1], and B [2]." is one sentence.
            if stop or place == len(parts) or pending.endswith((".", "。")):
                whole = pending.strip(" ,;") + (stop if not pending.endswith(".") else "")
                cited = tuple(dict.fromkeys(numbers))
                statements += [
                    Statement(
                        _without_preamble(sentence), cited, at, marker, not cited, lead_in * bool(marker)
                    )
                    for sentence in split_sentences(whole)
                    if not _NO_STATEMENT.search(sentence)
                ]
                pending, numbers = "", []
    return list(dict.fromkeys(statements)) if any(one.numbers for one in statements) else []


def layout(statements: Sequence[tuple[Statement, str]]) -> str:
    """The statements in their lines again, each with its marks. A step keeps its number, so a gap shows."""
    lines: dict[int, str] = {}
    for statement, marks in statements:
        start = f"{lines[statement.line]} " if statement.line in lines else statement.marker
        lines[statement.line] = f"{start}{statement.text} {marks}".rstrip()
    return "\n".join(lines.values())


def _marks(sources: int) -> str:
    return rf"(\. ?)?(\[({'|'.join(map(str, range(1, sources + 1)))})\]){{1,4}}\.?"


def _without_preamble(sentence: str) -> str:
    rest = _PREAMBLE.sub("", sentence)
    return sentence if rest == sentence else rest[:1].upper() + rest[1:]


def _starting_unlike(starts: Sequence[str]) -> str:
    """An expression for the first characters of any text that has none of these starts."""
    heads = sorted({start[:at] for start in starts for at in range(len(start))})
    following = {
        head: "".join(sorted({s[len(head)] for s in starts if s.startswith(head)})) for head in heads
    }
    return "|".join(rf"{head}[^{own}.\[\]\x00-\x1f]" for head, own in following.items())
