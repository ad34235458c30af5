"""Runs as documents to keep or send. Markup in any text stays text, and a document loads nothing."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from app.agent.run_json import FORMAT_VERSION, run_to_json
from app.agent.runs import Run
from app.errors import FootnoteError
from app.export.document import compose
from app.export.markdown import to_markdown
from app.export.web_page import html_page, to_html
from app.export.wording import (
    CHECKED,
    CLOSEST,
    UNCONFIRMED,
    about,
    asides,
    headline,
    place,
    problems,
    warnings,
)
from app.system.home import write_atomically

__all__ = [
    "CHECKED",
    "CLOSEST",
    "FILE_FORMATS",
    "FORMATS",
    "UNCONFIRMED",
    "about",
    "asides",
    "check_writable",
    "export",
    "headline",
    "html_page",
    "place",
    "problems",
    "save_export",
    "warnings",
    "write_export",
]

# Each format's suffix and name.
FILE_FORMATS = {"pdf": "PDF", "docx": "Word", "md": "Markdown", "html": "HTML", "json": "JSON"}


def export(runs: Sequence[Run], format: str, title: str = "") -> str:
    """`format` is a key of FORMATS, and also the file's suffix."""
    return FORMATS[format](runs, title or runs[0].request.text)


def check_writable(path: Path, format: str = "") -> None:
    """Refuse a file that cannot be written, before any time is spent on its content."""
    if (format or path.suffix.lower()[1:]) not in FILE_FORMATS:
        raise FootnoteError(f"{path.name} names no format. End it in one of: .{', .'.join(FILE_FORMATS)}")
    if not path.parent.is_dir():
        raise FootnoteError(f"Cannot write {path}. Give the path of a file in a folder that exists.")


def save_export(runs: Sequence[Run], path: Path, title: str = "", format: str = "") -> None:
    """In one of FILE_FORMATS: by default, the one that the file's suffix names.

    It replaces a file of that name, so the caller has asked the user first.
    """
    check_writable(path, format)
    title = title or runs[0].request.text
    match format or path.suffix.lower()[1:]:
        case "pdf":
            from app.export.pdf import to_pdf

            write_export(path, to_pdf(compose(runs, title)))
        case "docx":
            from app.export.word import to_docx

            write_export(path, to_docx(compose(runs, title)))
        case textual:
            write_export(path, export(runs, textual, title))


def write_export(path: Path, text: str | bytes) -> None:
    try:
        write_atomically(path, text)
    except OSError as error:
        raise FootnoteError(
            f"Cannot write {path}: {error.strerror or error}. Choose another folder."
        ) from error


def _to_json(runs: Sequence[Run], title: str) -> str:
    document = {"format_version": FORMAT_VERSION, "title": title, "runs": [run_to_json(run) for run in runs]}
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


# Those that are text.
FORMATS: dict[str, Callable[[Sequence[Run], str], str]] = {
    "md": lambda runs, title: to_markdown(compose(runs, title)),
    "html": lambda runs, title: to_html(compose(runs, title)),
    "json": _to_json,
}
