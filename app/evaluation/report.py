"""An evaluation as one HTML page, with its charts inline."""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from app.evaluation.results import Record, Setup
from app.evaluation.summary import COSTS, FAULTS, SCORES, summarize
from app.export import html_page

_STYLE = """
:root { color-scheme: light dark; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 760px; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; margin-bottom: 0; } h2 { font-size: 1.1rem; margin: 2rem 0 .4rem; }
p { color: #7a828e; margin: .2rem 0 .6rem; } svg { width: 100%; height: auto; }
svg text { fill: currentColor; } svg .tick { fill: #7a828e; font-size: 11px; }
table { border-collapse: collapse; width: 100%; } tr { border-top: 1px solid rgba(128, 128, 128, .3); }
th, td { text-align: left; padding: .25rem 0; font-weight: normal; } th { width: 16rem; }
"""
_WIDTH, _LEFT, _RIGHT, _ROW = 760, 210, 580, 28
_BLUE, _AMBER = "#6b9bea", "#e0a04b"
_BINS = 8


def html_report(setup: Setup, records: Sequence[Record]) -> str:
    summary, settings = summarize(records), setup.settings
    title = f"Footnote on {settings['benchmark']}: {settings['method']}"
    main = next(iter(summary["intervals"]))
    scores = [_score_bar(SCORES.get(name, name), summary, name) for name in summary["intervals"]]
    groups = [_score_bar(f"{name} ({own['count']})", own, main) for name, own in summary["by_type"].items()]
    failures = {kind.replace("_", " ").capitalize(): count for kind, count in summary["failures"].items()}
    steps = sorted(Counter(record.steps for record in records).items())
    facts = {**settings, **setup.conditions}
    sections = {
        "Scores, %": _chart(scores, 100, _BLUE),
        f"{SCORES.get(main, main)} by type, %": _chart(groups, 100, _BLUE) if len(groups) > 1 else "",
        "Failures by kind": _counts(failures, _AMBER),
        "Lost at the stage": _counts(
            {name.capitalize(): n for name, n in summary["lost_at"].items()}, _AMBER
        ),
        "Items by seconds taken": _counts(_histogram([record.seconds for record in records]), _BLUE),
        "Items by steps taken": _counts(
            {str(number): count for number, count in steps}
            if len(steps) <= _BINS
            else _histogram([record.steps for record in records]),
            _BLUE,
        ),
        "Cost": _table({label: summary[name] for name, label in COSTS.items()}),
        "Faults, in all": _table({label: summary[name] for name, label in FAULTS.items()}),
        "Setup": _table({name.replace("_", " ").capitalize(): value for name, value in facts.items()}),
    }
    lead = (
        f"{len(records):,} items. Whiskers are 95% intervals. Scores depend on the library: "
        "one that is far smaller than Wikipedia makes these tasks easier than in published work."
    )
    parts = [f"<h2>{escape(heading)}</h2>\n{content}" for heading, content in sections.items() if content]
    return html_page(title, _STYLE, "\n".join([f"<h1>{escape(title)}</h1>", f"<p>{lead}</p>", *parts]))


# A label, a value, the text beside the bar, and the ends of its whisker if it has one.
_Bar = tuple[str, float, str, Sequence[float]]


def _score_bar(label: str, scores: Mapping[str, Any], name: str) -> _Bar:
    low, high = scores["intervals"][name]
    return label, scores[name], f"{scores[name]:.1f} ({low:.1f} to {high:.1f})", (low, high)


def _counts(counts: Mapping[str, int], colour: str) -> str:
    top = 4 * math.ceil(max(counts.values(), default=0) / 4)
    return _chart([(label, count, f"{count:,}", ()) for label, count in counts.items()], top, colour)


def _histogram(values: Sequence[float]) -> dict[str, int]:
    widths = (factor * 10.0**power for power in range(-1, 9) for factor in (1, 2, 5))
    width = next(width for width in widths if max(values) < width * _BINS)
    bins = Counter(int(value / width) for value in values)
    return {f"{at * width:g} to {(at + 1) * width:g}": bins[at] for at in range(min(bins), max(bins) + 1)}


def _chart(bars: Sequence[_Bar], top: float, colour: str) -> str:
    """Horizontal bars on a scale from 0 to `top`."""
    if not bars:
        return ""

    def x(value: float) -> str:
        return f"{_LEFT + (_RIGHT - _LEFT) * value / top:.1f}"

    bottom, shapes = len(bars) * _ROW, []
    for tick in (top * quarter / 4 for quarter in range(5)):
        shapes.append(f'<path d="M{x(tick)} 0V{bottom}" stroke="#888" stroke-opacity=".3"/>')
        shapes.append(
            f'<text class="tick" x="{x(tick)}" y="{bottom + 14}" text-anchor="middle">{tick:g}</text>'
        )
    for row, (label, value, text, whisker) in enumerate(bars):
        y = row * _ROW + _ROW // 2
        label = label if len(label) <= 28 else f"{label[:19]}…{label[-8:]}"
        shapes.append(f'<text x="{_LEFT - 10}" y="{y + 4}" text-anchor="end">{escape(label)}</text>')
        shapes.append(f'<path d="M{_LEFT} {y}H{x(value)}" stroke="{colour}" stroke-width="18"/>')
        if whisker:
            low, high = map(x, whisker)
            outline = f"M{low} {y - 4}v8M{low} {y}H{high}M{high} {y - 4}v8"
            shapes.append(f'<path d="{outline}" stroke="currentColor" fill="none"/>')
        shapes.append(f'<text x="{_RIGHT + 12}" y="{y + 4}">{text}</text>')
    spoken = escape("; ".join(f"{label}: {text}" for label, _, text, _ in bars))
    size = f'viewBox="0 0 {_WIDTH} {bottom + 20}" width="{_WIDTH}" height="{bottom + 20}"'
    return f'<svg {size} font-size="13" role="img" aria-label="{spoken}">{"".join(shapes)}</svg>'


def _table(rows: Mapping[str, Any]) -> str:
    cells = (
        f"<tr><th>{escape(name)}</th><td>{escape(_shown(value))}</td></tr>" for name, value in rows.items()
    )
    return f"<table>{''.join(cells)}</table>"


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{name} = {json.dumps(own)}" for name, own in value.items()]
    return (", ".join(map(str, value)) or "none") if isinstance(value, list) else str(value)
