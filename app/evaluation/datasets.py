"""Reads HotpotQA, FEVER and the user's own questions."""

import gzip
import hashlib
import html
import json
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from app.agent.answers import normalize_answer
from app.agent.runs import Request
from app.errors import FootnoteError
from app.evaluation.items import Item
from app.evaluation.scoring import NOT_FOUND, Evidence, Fact, holds_any, mark_answer, mark_verdict
from app.evaluation.spreadsheet import read_table
from knowledge_base.readers.encoding import decode
from knowledge_base.text import storable

Row = dict[str, Any]

_LABELS = ("SUPPORTS", "REFUTES", "NOT ENOUGH INFO")
_FEVER_ESCAPES = {"_": " ", "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-COLON-": ":"}
_JSON_START = re.compile(r"\s*(\{|\[\s*[{\]])")


def load_questions(
    path: Path, levels: Sequence[str] = (), types: Sequence[str] = (), withhold_answer: bool = False
) -> list[Item]:
    """With `withhold_answer`, the bridge questions whose answer can be hidden, with it hidden."""
    rows = _filtered(_filtered(read_rows(path, ("question", "answer")), "level", levels), "type", types)
    items = _items(path, rows, partial(_question, withhold_answer=withhold_answer))
    if not items:
        raise FootnoteError(
            f"{path.name} has no bridge question with `supporting_facts` and `context` whose answer can be "
            "withheld. Use a set in HotpotQA's layout."
        )
    return items


def load_claims(path: Path, labels: Sequence[str] = ()) -> list[Item]:
    return _items(path, _filtered(read_rows(path, ("claim", "label")), "label", labels), _claim)


def read_items(
    path: Path, needed: tuple[str, str], group: str, wanted: Sequence[str], build: Callable[[Row, str], Item]
) -> list[Item]:
    """Of the rows whose `group` is among the wanted. `build` gets a row and its id."""
    rows = _filtered(read_rows(path, needed), group, wanted)
    return _items(path, rows, lambda row: build(row, _id(row, _clean(row[needed[0]]))))


def read_rows(path: Path, needed: tuple[str, str]) -> list[tuple[str, Row]]:
    """Each row, with where it stands in the file."""
    data = path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise FootnoteError(f"{path.name} is a workbook or an archive. Save it as CSV, or unpack it.")
    try:
        text = decode(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FootnoteError(f"{path.name} is cut short or damaged. Fetch it again.") from error
    rows = list(
        _json_rows(text, path.name) if _JSON_START.match(text) else read_table(text, path.name, needed)
    )
    if not rows:
        raise FootnoteError(f"{path.name} holds no {needed[0]}s. Check the path.")
    for where, row in rows:
        for name in needed:
            if not isinstance(row, dict) or row.get(name) is None or not str(row[name]).strip():
                raise FootnoteError(
                    f"{path.name}, {where}, has no {name}. Each entry needs `{needed[0]}` and `{needed[1]}`."
                )
    return rows


def _json_rows(text: str, name: str) -> Iterator[tuple[str, Row]]:
    """One array, or one object after another."""
    decoder, position, number = json.JSONDecoder(), 0, 0
    while start := re.compile(r"\S").search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise FootnoteError(
                f"{name}, line {error.lineno}, is not valid JSON. Mend it, or fetch the file again."
            ) from error
        for row in value if isinstance(value, list) else [value]:
            number += 1
            yield f"entry {number}", row


def _filtered(rows: list[tuple[str, Row]], name: str, wanted: Sequence[str]) -> list[tuple[str, Row]]:
    present = {_keyword(row[name]): str(row[name]) for _, row in rows if row.get(name)}
    for value in wanted:
        if _keyword(value) not in present:
            remedy = (
                f"Choose from: {', '.join(sorted(present.values()))}" if present else "Leave the filter out"
            )
            raise FootnoteError(f"No entry has the {name} {value}. {remedy}.")
    folded = set(map(_keyword, wanted))
    return [(where, row) for where, row in rows if not wanted or _keyword(row.get(name)) in folded]


def _items(path: Path, rows: list[tuple[str, Row]], build: Callable[[Row], Item | None]) -> list[Item]:
    items, uses = [], Counter[str]()
    for where, row in rows:
        try:
            item = build(row)
        except (LookupError, TypeError, ValueError) as error:
            cause = (
                error if isinstance(error, _BadLabel) else "supporting facts in a layout that is not known"
            )
            raise FootnoteError(f"{path.name}, {where}, has {cause}. Mend that entry.") from error
        if item:
            uses[item.id] += 1
            items.append(item if uses[item.id] == 1 else replace(item, id=f"{item.id}#{uses[item.id]}"))
    return items


class _BadLabel(ValueError):
    pass


def _question(row: Row, withhold_answer: bool) -> Item | None:
    text, group = _clean(row["question"]), _keyword(row.get("type") or "")
    fields = (row.get(name) or [] for name in ("aliases", "answer_aliases"))
    answers = [*_listed(row["answer"]), *(alias for field in fields for alias in _listed(field))]
    # Spreadsheets write 1867 as 1867.0, which exact match would read as 18670.
    answers += [whole[1] for answer in answers if (whole := re.fullmatch(r"(-?\d+)\.0+", answer))]
    context = dict(pairs(row.get("context"), "title", "sentences")) if row.get("supporting_facts") else {}
    facts = [
        Fact(title, _sentence(context.get(title, []), at))
        for title, at in pairs(row.get("supporting_facts"), "title", "sent_id")
    ]
    facts += [Fact(title) for title in _listed(row.get("sources") or [])]
    options = {}
    if withhold_answer:
        if "comparison" in group or not (withheld := _holders(answers[0], facts, context)):
            return None
        options["withheld"] = withheld
    documents = tuple(_listed(row.get("document") or []))
    marker = partial(mark_answer, answers, [facts] if facts else [])
    can_be_seen = normalize_answer(answers[0]) not in ("yes", "no", NOT_FOUND) and not withhold_answer
    request, holds = Request(text, options=options, documents=documents), partial(holds_any, answers)
    return Item(_id(row, text), group, request, marker, holds_the_answer=holds if can_be_seen else None)


def _holders(answer: str, facts: list[Fact], context: dict[str, list[str]]) -> list[str]:
    """The supporting articles that hold the answer, unless that is all of them."""
    titles, wanted = list(dict.fromkeys(fact.title for fact in facts)), normalize_answer(answer)
    if wanted in ("yes", "no", "") or not all(title in context for title in titles):
        return []
    # Punctuation becomes a space here, or "Paris" would not be found in "Paris-based".
    phrase = _words(answer)
    holding = [title for title in titles if phrase in _words(" ".join([title, *context[title]]))]
    spellings = (spelling for title in holding for spelling in (title, html.unescape(title)))
    return list(dict.fromkeys(spellings)) if len(holding) < len(titles) else []


def _claim(row: Row) -> Item:
    text, label = _clean(row["claim"]), _keyword(row["label"]).upper().replace("_", " ")
    if label not in _LABELS:
        raise _BadLabel(f"the label {label}, which is none of {', '.join(_LABELS)}")
    evidence = _evidence(row.get("evidence") or []) if label != "NOT ENOUGH INFO" else []
    if titles := _listed(row.get("sources") or []):
        evidence = [[Fact(title) for title in titles]]
    return Item(_id(row, text), label, Request(text, "claim"), partial(mark_verdict, label, evidence))


def _evidence(entries: list[Any]) -> Evidence:
    """Pairs of title and sentence, or FEVER's own sets of [annotation, evidence, page, sentence number]."""
    if entries and isinstance(entries[0][0], str):
        return [[Fact(title, sentence) for title, sentence in entries]]
    return [[Fact(_fever_title(page)) for _, _, page, _ in facts if page] for facts in entries]


def _fever_title(page: str) -> str:
    for escaped, character in _FEVER_ESCAPES.items():
        page = page.replace(escaped, character)
    return _clean(page)


def pairs(value: Any, first: str, second: str) -> list[tuple[Any, Any]]:
    """A list of pairs, or the two parallel lists that Hugging Face's copy has in its place."""
    if isinstance(value, dict):
        return list(zip(value[first], value[second], strict=True))
    return [(one, other) for one, other in value or []]


def _sentence(sentences: list[str], at: int | None) -> str:
    return sentences[at] if at is not None and at < len(sentences) else ""


def _listed(value: Any) -> list[str]:
    if isinstance(value, bool):
        return ["yes" if value else "no"]
    return [text for part in (value if isinstance(value, list) else [value]) if (text := _clean(part))]


def _id(row: Row, text: str) -> str:
    given = next((row[name] for name in ("id", "_id") if row.get(name) not in (None, "")), None)
    return hashlib.sha256(text.encode()).hexdigest()[:12] if given is None else _clean(given)


def _clean(value: object) -> str:
    return " ".join(unicodedata.normalize("NFC", storable(str(value))).split())


def _keyword(value: object) -> str:
    return unicodedata.normalize("NFKC", _clean(value)).casefold().removesuffix(".")


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"\w+", text.casefold())) + " "
