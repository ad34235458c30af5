"""Runs as documents to keep or send. Markup in any text stays text, and a document loads nothing."""

import json
import re
from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote

from app import reply_layout
from app.agent.runs import Citation, Result, Run, Step
from app.errors import FootnoteError
from app.home import write_atomically
from app.run_json import FORMAT_VERSION, run_to_json

UNCONFIRMED = "Unconfirmed: the model also said this, but no quote was found to support it"
CLOSEST = "The closest passages"
CHECKED = "Checked: each statement was found to follow from its quotes."

_CAVEAT = (
    "Made with Footnote. The check can err, and a source can be wrong: read the quotes where it matters."
)
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>&|~#$!{}]|^[-+=]|(?<=\d)[.)](?= |$)|:(?=//)|(?<=www)\.|@")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark; --soft: #6b7280; --line: #8884; --accent: #3b6fd4; }
body { font: 16px/1.55 system-ui, sans-serif; max-width: 46rem; margin: 2rem auto; padding: 0 1rem;
  overflow-wrap: anywhere; }
h1 { font-size: 1.6rem; line-height: 1.25; } h2 { font-size: 1.25rem; line-height: 1.3; }
article + article, footer { border-top: 1px solid var(--line); margin-top: 2rem; padding-top: 1rem; }
a { color: var(--accent); } small, footer, summary, th { color: var(--soft); } footer { font-size: .85rem; }
blockquote { margin: .3rem 0 .2rem; padding-inline-start: .8rem; border-inline-start: 3px solid var(--line); }
li { margin-bottom: .8rem; } summary { cursor: pointer; }
table { border-collapse: collapse; width: 100%; margin: .8rem 0; }
tr + tr { border-top: 1px solid var(--line); }
th, td { text-align: start; vertical-align: top; padding: .3rem .5rem; }
th { white-space: nowrap; width: 7rem; }
table.reply th { width: auto; } ul li, ol[start] li { margin-bottom: .2rem; }
td { white-space: pre-wrap; } .answer { font-size: 1.3rem; font-weight: 600; }
.warning { border-inline-start: 3px solid #d97706; padding-inline-start: .8rem; }
"""


def export(runs: Sequence[Run], format: str, title: str = "") -> str:
    """`format` is a key of FORMATS, and also the file's suffix."""
    return FORMATS[format](runs, title or runs[0].request.text)


def check_destination(path: Path) -> None:
    """Refuse a file that cannot be written, before any time is spent on its content."""
    if path.suffix.lower()[1:] not in FORMATS:
        raise FootnoteError(f"{path.name} names no format. End it in one of: .{', .'.join(FORMATS)}")
    if not path.parent.is_dir():
        raise FootnoteError(f"Cannot write {path}. Give the path of a file in a folder that exists.")


def save_export(runs: Sequence[Run], path: Path, title: str = "") -> None:
    """In the format that the file's suffix names."""
    check_destination(path)
    write_export(path, export(runs, path.suffix.lower()[1:], title))


def write_export(path: Path, text: str) -> None:
    try:
        write_atomically(path, text)
    except OSError as error:
        raise FootnoteError(
            f"Cannot write {path}: {error.strerror or error}. Choose another folder."
        ) from error


def headline(result: Result) -> str:
    """The short answer, or why there is none. Empty where the explanation is the whole reply."""
    if result.outcome == "not_found" and result.score is not None:
        return "Not solved"
    return result.answer or {"not_found": "Not found", "stopped": "Stopped", "answered": ""}[result.outcome]


def warnings(result: Result) -> list[str]:
    unsupported = f"Unsupported, as no quote holds it: {', '.join(result.unsupported)}"
    return [*([unsupported] if result.unsupported else []), *result.notes]


def asides(result: Result) -> dict[str, list[str]]:
    """What is shown apart from the answer, by heading."""
    closest = [f"{place(one)}: “{one.quote}”" for one in result.closest]
    return {
        heading: texts
        for heading, texts in {UNCONFIRMED: list(result.unconfirmed), CLOSEST: closest}.items()
        if texts
    }


def place(citation: Citation) -> str:
    page = f"page {citation.page}" if citation.page else ""
    return ", ".join(
        filter(
            None, [*dict.fromkeys([citation.title, citation.section]), page, "read by OCR" * citation.is_ocr]
        )
    )


def about(run: Run) -> str:
    name = f"Run {run.id}" + (f", a branch of {run.parent}" if run.parent else "")
    facts = [name, run.created[:10], run.request.model, run.request.method, f"{run.usage.seconds:.1f} s"]
    return " · ".join(filter(None, facts))


def html_page(title: str, style: str, body: str) -> str:
    """A page that the browser forbids to run or fetch anything. `body` must be escaped already."""
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta http-equiv="x-dns-prefetch-control" content="off">\n'
        '<meta name="referrer" content="no-referrer">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{style}</style>\n</head>\n<body>\n{body}\n</body>\n</html>\n"
    )


def _to_json(runs: Sequence[Run], title: str) -> str:
    document = {"format_version": FORMAT_VERSION, "title": title, "runs": [run_to_json(run) for run in runs]}
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _to_markdown(runs: Sequence[Run], title: str) -> str:
    blocks = [f"# {_inert(title)}"]
    for run in runs:
        result = run.result
        if _needs_heading(run, runs, title):
            blocks.append(f"## {_inert(run.request.text)}")
        blocks += [f"**{_inert(headline(result))}**" if headline(result) else ""]
        blocks += map(_markdown_block, reply_layout.blocks(result.explanation))
        blocks.append(f"*{CHECKED}*" if result.checked else "")
        blocks += [f"*{_inert(warning)}*" for warning in warnings(result)]
        blocks.append("### Sources" if result.citations else "")
        for number, citation in enumerate(result.citations, 1):
            source = _inert(place(citation))
            source = f"[{source}]({link})" if (link := _link(citation)) else source
            origin = f" ({_inert(_origin(citation))})" if _origin(citation) else ""
            blocks.append(f"\\[{number}\\] {source}{origin}\n\n> {_inert(citation.quote)}")
        for heading, texts in asides(result).items():
            blocks += [f"### {heading}", "\n".join(f"- {_inert(text)}" for text in texts)]
        blocks.append("### Steps" if run.steps else "")
        for number, step in enumerate(run.steps, 1):
            blocks.append("\n".join(f"- **{name}:** {_inert(text)}" for name, text in _parts(step, number)))
        blocks.append(f"*{_inert(about(run))}*")
    return "\n\n".join(filter(None, [*blocks, "---", _CAVEAT])) + "\n"


def _markdown_block(block: reply_layout.Block) -> str:
    if block.kind == "paragraph":
        return _inert(block.rows[0][0])
    if block.kind != "table":
        return "\n".join(f"{marker} {_inert(text)}" for marker, text in block.rows)
    header, *rows = (f"| {' | '.join(map(_inert, row))} |" for row in block.rows)
    return "\n".join([header, "|---" * len(block.rows[0]) + "|", *rows])


def _to_html(runs: Sequence[Run], title: str) -> str:
    lines = [_element("h1", title)]
    for at, run in enumerate(runs):
        heading = _element("h2", run.request.text) if _needs_heading(run, runs, title) else ""
        lines += ["<article>", heading, *_html_result(run.result, f"source-{at}"), *_html_steps(run.steps)]
        lines += [f"<p>{_element('small', about(run))}</p>", "</article>"]
    return html_page(title, _STYLE, "\n".join(filter(None, [*lines, _element("footer", _CAVEAT)])))


def _html_result(result: Result, anchor: str) -> list[str]:
    count = len(result.citations)
    explanation = reply_layout.as_html(
        result.explanation, lambda number: f'href="#{anchor}-{number}"' if 0 < number <= count else None
    )
    sources = ""
    for number, citation in enumerate(result.citations, 1):
        source = _element("b", place(citation))
        source = f'<a href="{escape(link)}">{source}</a>' if (link := _link(citation)) else source
        quoted, origin = _element("blockquote", citation.quote), _element("small", _origin(citation))
        sources += f'<li id="{anchor}-{number}">{source}{quoted}{origin}</li>\n'
    return [
        _element("p", headline(result), "answer"),
        explanation,
        _element("small", CHECKED * result.checked),
        *(_element("p", warning, "warning") for warning in warnings(result)),
        f"<ol>\n{sources}</ol>" if sources else "",
        *(
            f"{_element('p', heading, 'warning')}<ul>{''.join(_element('li', text) for text in texts)}</ul>"
            for heading, texts in asides(result).items()
        ),
    ]


def _html_steps(steps: Sequence[Step]) -> list[str]:
    rows = [
        f"<tr>{_element('th', name)}{_element('td', text)}</tr>"
        for number, step in enumerate(steps, 1)
        for name, text in _parts(step, number)
    ]
    return ["<details open><summary>Steps</summary><table>", *rows, "</table></details>"] if rows else []


def _element(tag: str, text: str, style: str = "") -> str:
    attribute = f' class="{style}"' if style else ""
    return f'<{tag} dir="auto"{attribute}>{escape(text)}</{tag}>' if text else ""


def _inert(text: str) -> str:
    """One line of Markdown that shows exactly this text."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))


def _link(citation: Citation) -> str:
    """Web addresses only: another scheme could run code, or give away a path on this machine."""
    is_web = citation.url.lower().startswith(("http://", "https://"))
    return quote(citation.url, safe=":/?#@&=+,;%", errors="replace") if is_web else ""


def _origin(citation: Citation) -> str:
    return ", ".join(filter(None, [citation.library, citation.date, citation.licence]))


def _parts(step: Step, number: int) -> list[tuple[str, str]]:
    action = f"{step.action}[{step.argument}]" + (" (edited by the user)" if step.author == "user" else "")
    parts = {"Thought": step.thought, "Action": action, "Observation": step.observation}
    return [(f"{name} {number}", text) for name, text in parts.items() if text]


def _needs_heading(run: Run, runs: Sequence[Run], title: str) -> bool:
    return len(runs) > 1 or run.request.text != title


FORMATS: dict[str, Callable[[Sequence[Run], str], str]] = {
    "md": _to_markdown,
    "html": _to_html,
    "json": _to_json,
}
