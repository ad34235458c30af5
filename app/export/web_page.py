"""One HTML file that loads nothing and runs nothing."""

from html import escape

from app.export.document import Claim, Document, Element, Heading, Items, Mark, Note, Paragraph, Table, Text

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark; --soft: #6b7280; --line: #8884; --accent: #3b6fd4; }
body { font: 16px/1.55 system-ui, sans-serif; max-width: 46rem; margin: 2rem auto; padding: 0 1rem;
  overflow-wrap: break-word; }
h1 { font-size: 1.6rem; line-height: 1.25; } h2 { font-size: 1.25rem; line-height: 1.3; margin-top: 2rem; }
h3, h4 { font-size: 1.05rem; } a { color: var(--accent); } sup { line-height: 0; }
sup a { text-decoration: none; } sup + sup::before { content: ","; }
li { margin-bottom: .25rem; } summary { cursor: pointer; }
table { border-collapse: collapse; width: 100%; margin: .8rem 0; }
tr + tr { border-top: 1px solid var(--line); }
th, td { text-align: start; vertical-align: top; padding: .3rem .5rem; }
details th { white-space: nowrap; width: 7rem; } details td { overflow-wrap: anywhere; }
.remark, summary, details th, small { color: var(--soft); } .remark, section { font-size: .88rem; }
.answer { font-size: 1.3rem; font-weight: 600; } :target { background: #ffe89455; }
.warning { border-inline-start: 3px solid #d97706; padding-inline-start: .8rem; }
section { border-top: 1px solid var(--line); margin-top: 2rem; }
mark { color: inherit; background: var(--wash); } .verdict { color: var(--ink); white-space: nowrap; }
.verdict { font-size: .72rem; text-transform: uppercase; letter-spacing: .03em; }
.supported { --wash: #14a08c26; --ink: #12897d; } .contradicted { --wash: #e5483d38; --ink: #d6453b; }
.unsupported { --wash: #f0b40038; --ink: #a87400; }
"""


def to_html(document: Document) -> str:
    lines = [_tag("h1", escape(document.title)), *map(_block, document.elements)]
    if notes := [_note(number, note) for number, note in enumerate(document.notes, 1)]:
        lines += ['<section role="doc-endnotes" aria-label="Footnotes"><ol>', *notes, "</ol></section>"]
    return html_page(document.title, _STYLE, "\n".join(lines))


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


def _block(element: Element) -> str:
    match element:
        case Heading(level, text):
            return _tag(f"h{level + 1}", escape(text))
        case Paragraph(text, style):
            return _tag("p", _text(text), f' class="{style}"')
        case Items(items, start):
            listed = "".join(f"<li>{_text(item)}</li>" for item in items)
            return _tag("ul", listed) if start is None else _tag("ol", listed, f' start="{start}"')
        case Table(rows):
            cells = (
                "".join(_tag("td" if at else "th", _text(cell)) for cell in row)
                for at, row in enumerate(rows)
            )
            return f"<table><tr>{'</tr><tr>'.join(cells)}</tr></table>"
    parts = (
        f"<tr><th>{name}</th>{_tag('td', escape(text))}</tr>" for step in element.steps for name, text in step
    )
    return "\n".join(["<details><summary>Steps</summary><table>", *parts, "</table></details>"])


def _note(number: int, note: Note) -> str:
    place = f"<b><bdi>{escape(note.place)}</bdi></b>"
    place = f'<a href="{escape(note.link)}">{place}</a>' if note.link else place
    origin = f" <small>({escape(note.origin)})</small>" if note.origin else ""
    back = f'<a href="#mark-{number}" role="doc-backlink" aria-label="Back to the text">↑</a>'
    return f'<li id="note-{number}">“<bdi>{escape(note.quote)}</bdi>” {place}{origin} {back}</li>'


def _text(text: Text) -> str:
    return "".join(map(_piece, text))


def _piece(piece: str | Mark | Claim) -> str:
    if not isinstance(piece, Claim):
        return _mark(piece) if isinstance(piece, Mark) else escape(piece)
    marked = f'<mark class="{piece.verdict}" title="{piece.label}">{escape(piece.text)}</mark>'
    # What needs the writer's attention is told in words too, for those who cannot see the colours.
    label = f' <b class="verdict {piece.verdict}">{piece.label}</b>' * (piece.verdict != "supported")
    return marked + label + _text(piece.marks)


def _mark(mark: Mark) -> str:
    anchor = f' id="mark-{mark.number}"' * mark.is_first
    return f'<sup><a href="#note-{mark.number}"{anchor} role="doc-noteref">{mark.number}</a></sup>'


def _tag(name: str, markup: str, attributes: str = "") -> str:
    return f'<{name} dir="auto"{attributes}>{markup}</{name}>'
