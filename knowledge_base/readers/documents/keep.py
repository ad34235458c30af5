"""Google Keep's notes, as Takeout exports them."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

from knowledge_base.articles import Article, Section
from knowledge_base.readers.documents.limits import Unwanted
from knowledge_base.readers.lists import TICKS
from knowledge_base.readers.text import tidy, tidy_lines

_MARK = re.compile(rb'\s*\{.*?"isTrashed"\s*:.*?"isPinned"\s*:', re.DOTALL)


def is_note(path: Path) -> bool:
    if path.suffix.lower() != ".json" or not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_MARK.match(file.read(4096)))


def read(data: bytes) -> Article:
    note = json.loads(data)
    if note["isTrashed"]:
        raise Unwanted("the note was deleted")
    lines = [note.get("textContent", "")]
    lines += [f"{TICKS[bool(item.get('isChecked'))]} {item['text']}" for item in note.get("listContent", [])]
    if labels := ", ".join(label["name"] for label in note.get("labels", [])):
        lines.append(f"Labels: {labels}")
    title = tidy(note.get("title", ""))
    text = tidy_lines("\n".join(lines)) or title
    edited = note.get("userEditedTimestampUsec")
    date = datetime.fromtimestamp(edited / 1e6, UTC).date().isoformat() if edited else ""
    return Article(title, (Section(text),) if text else (), date=date)
