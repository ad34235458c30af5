"""Charts in slides and Word files. Each becomes a plain one whose labels and figures are as it shows them."""

import re
from collections import Counter
from decimal import Decimal, InvalidOperation

from knowledge_base.readers.documents.office.date_formats import is_date_format, is_time_format, shown_date
from knowledge_base.readers.documents.office.number_formats import shown_number
from knowledge_base.readers.documents.office.package import Element, Package, add, attribute, local

_CHART = re.compile(r"\w+/charts/chart\d*\.xml")
_PERCENT = re.compile(r'(?>(?:"[^"]*"|\\.|[^"\\%])*)%')
Row = tuple[str, int]  # a label, and how often its series had it before


def mend(package: Package) -> None:
    for name in filter(_CHART.fullmatch, package.parts):
        if (plot := package.tree(name).find("{*}chart/{*}plotArea")) is not None:
            is_from_1904 = attribute(package.tree(name).find("{*}date1904"), "val") in ("1", "true")
            _Plot(plot, is_from_1904).simplify()


class _Plot:
    def __init__(self, plot: Element, is_from_1904: bool) -> None:
        self._plot, self._is_from_1904 = plot, is_from_1904
        axes = [child for child in plot if local(child).endswith("Ax")]
        self._axes = {attribute(axis.find("{*}axId"), "val"): axis for axis in axes}

    def simplify(self) -> None:
        groups = [child for child in self._plot if local(child).endswith("Chart")]
        columns = [
            one for group in groups for series in group.findall("{*}ser") for one in self._read(series)
        ]
        rows = list(dict.fromkeys(row for _, values in columns for row in values))
        for group in groups:
            self._plot.remove(group)
        self._plot.insert(0, bars := add(self._plot, "barChart"))
        for name, values in columns:
            series = add(bars, "ser")
            _fill(add(series, "tx", "strRef", "strCache"), [name])
            _fill(add(series, "cat", "strRef", "strCache"), [label for label, _ in rows])
            _fill(add(series, "val", "numRef", "numCache"), [values.get(row, "") for row in rows])

    def _read(self, series: Element) -> list[tuple[str, dict[Row, str]]]:
        """Its name and values, and those of its bubbles' sizes."""
        used = [self._axes.get(attribute(one, "val")) for one in series.getparent().findall("{*}axId")]
        across, up, *_ = [*used, None, None]
        labels = self._points(_first(series, "cat", "xVal"), _code_of(across))
        if series.find("{*}xVal") is not None and (title := _title(across)):
            labels = {at: f"{title} {label}" for at, label in labels.items()}
        code = _code_of(series.find("{*}dLbls")) or _code_of(series.getparent().find("{*}dLbls"))
        is_stacked = attribute(series.getparent().find("{*}grouping"), "val") == "percentStacked"
        # Such a chart's percentages are shares that it computes, and not its values.
        if series.getparent().find(".//{*}showPercent[@val='1']") is not None:
            code = ""
        values = self._points(_first(series, "val", "yVal"), code or ("" if is_stacked else _code_of(up)))
        name = " ".join(value.text or "" for value in series.iterfind("{*}tx//{*}v"))
        if (unit := _title(up)) and unit not in name:
            name = f"{name} ({unit})" if name else unit
        sizes = self._points(series.find("{*}bubbleSize"), "")
        columns = [(name, values), (f"{name} size".strip(), sizes)]
        return [(heading, _by_row(labels, points)) for heading, points in columns if points]

    def _points(self, data: Element | None, shown_as: str) -> dict[int, str]:
        if data is None:
            return {}
        if levels := data.findall(".//{*}lvl"):
            return _nested(list(map(_texts, levels)))
        if (numbers := _first(data, "numRef/{*}numCache", "numLit")) is None:
            return _texts(data)
        own = numbers.findtext("{*}formatCode") or "General"
        code = shown_as if own.lower() == "general" else own
        return {at: self._shown(text, code) for at, text in _texts(numbers).items()}

    def _shown(self, text: str, code: str) -> str:
        """Nothing is rounded away, since a chart's bar shows more than its label."""
        try:
            value = Decimal(f"{Decimal(text):.12g}")
        except InvalidOperation:
            return text
        if not value.is_finite():
            return text
        if is_date_format(code):
            # The order of day and month in figures would follow the region of whoever opens the file.
            spelt = code if is_time_format(code) else "d mmmm yyyy" if "d" in code.lower() else "mmmm yyyy"
            return shown_date(
                float(value), "yyyy" if set(code.lower()) == {"y"} else spelt, self._is_from_1904
            )
        if _PERCENT.match(code):
            return shown_number(value, "0.####%")
        shown = shown_number(value, code)
        return shown if value == value.to_integral() or "." in shown else shown_number(value, "General")


def _first(parent: Element, *paths: str) -> Element | None:
    return next((found for path in paths if (found := parent.find(f"{{*}}{path}")) is not None), None)


def _code_of(owner: Element | None) -> str:
    """How an axis, or the labels of a series, show their numbers."""
    if owner is None:
        return ""
    code = attribute(owner.find("{*}numFmt"), "formatCode")
    return "" if code.lower() == "general" else code


def _title(axis: Element | None) -> str:
    return "" if axis is None else "".join(run.text or "" for run in axis.iterfind("{*}title//{*}t"))


def _texts(holder: Element) -> dict[int, str]:
    return {int(point.get("idx", "0")): point.findtext("{*}v") or "" for point in holder.iter("{*}pt")}


def _nested(levels: list[dict[int, str]]) -> dict[int, str]:
    """The innermost level comes first. An outer label is stored only where its group begins."""
    labels, current = {}, [""] * len(levels)
    for at in sorted(set().union(*levels)):
        current = [level.get(at, label) for level, label in zip(levels, current, strict=True)]
        labels[at] = ", ".join(filter(None, reversed(current)))
    return labels


def _by_row(labels: dict[int, str], points: dict[int, str]) -> dict[Row, str]:
    seen: Counter[str] = Counter()
    rows = {}
    for at, value in sorted(points.items()):
        label = labels.get(at, str(at + 1))
        rows[label, seen[label]] = value
        seen[label] += 1
    return rows


def _fill(cache: Element, texts: list[str]) -> None:
    for at, text in enumerate(texts):
        (point := add(cache, "pt")).set("idx", str(at))
        add(point, "v").text = text
