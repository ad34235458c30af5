"""From records to figures: percentages with 95% intervals, and paired differences."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean, median
from typing import Any

from app.errors import FootnoteError
from app.evaluation.results import Record, Results, differences

_Z = 1.959964
# How reports name each figure, in the order that they give them.
SCORES = {
    "exact_match": "Exact match",
    "f1": "F1",
    "accuracy": "Accuracy",
    "success": "Success",
    "score": "Score",
    "first_trial": "Success in the first trial",
    "first_result": "Score of buying the first result",
    "right": "Right",
    "partly": "Partly right",
    "wrong": "Wrong",
    "missed": "Needlessly not found",
    "right_or_rule": "Right, or the rule shown",
    "facts": "Expected facts held",
    "not_found": "Not found",
    "citation_precision": "Citation precision",
    "citation_recall": "Citation recall",
    "sentence_precision": "Sentence precision",
    "sentence_recall": "Sentence recall",
}
COSTS = {
    "steps": "Steps per item",
    "prompt_tokens": "Tokens read per item",
    "generated_tokens": "Tokens written per item",
    "seconds": "Seconds per item",
    "median_seconds": "Median seconds",
    "outside_model": "Time outside llama.cpp, %",
}
FAULTS = {
    "reread_tokens": "Tokens read twice",
    "malformed_steps": "Malformed steps",
    "repeated_actions": "Repeated actions",
    "false_quotes": "Quotes not in their source",
}


def interval(values: Sequence[float]) -> tuple[float, float]:
    """Wilson's interval for the mean. For scores between 0 and 1, such as F1, it errs on the wide side."""
    count, mean = len(values), fmean(values)
    middle = (count * mean + _Z**2 / 2) / (count + _Z**2)
    half = _Z * math.sqrt(count * mean * (1 - mean) + _Z**2 / 4) / (count + _Z**2)
    return max(middle - half, 0), min(middle + half, 1)


def paired_interval(gains: Sequence[float]) -> tuple[float, float]:
    """Agresti and Min's interval: Wald's, after adding half a win, half a loss and a tie."""
    count = len(gains) + 2
    mean = sum(gains) / count
    half = _Z * math.sqrt(((sum(gain**2 for gain in gains) + 1) / count - mean**2) / count)
    return max(mean - half, -1), min(mean + half, 1)


def summarize(records: Sequence[Record]) -> dict[str, Any]:
    """What `eval --json` prints. An item that raised an error scores 0, and stays out of the costs."""
    if not records:
        raise FootnoteError("There are no results yet. Run the evaluation first.")
    timed = [record for record in records if record.outcome != "error"] or records
    seconds, inside = sum(r.seconds for r in timed), sum(r.model_seconds for r in timed)
    means = ("steps", "prompt_tokens", "generated_tokens", "seconds")
    return {
        **_scores(records),
        "by_type": {name: _scores([r for r in records if r.group == name]) for name in _groups(records)},
        **{name: round(fmean(getattr(record, name) for record in timed), 2) for name in means},
        "median_seconds": round(median(record.seconds for record in timed), 2),
        "outside_model": _percent(max(1 - inside / seconds, 0) if seconds else 0),
        **{name: sum(getattr(record, name) for record in records) for name in FAULTS},
        "failures": dict(Counter(record.failure for record in records if record.failure).most_common()),
        "lost_at": dict(Counter(record.lost_at for record in records if record.lost_at).most_common()),
    }


def compare(a: Results, b: Results) -> dict[str, Any]:
    """A less B, on the items that both have."""
    pairs = [(record, b.records[id]) for id, record in a.records.items() if id in b.records]
    if not pairs:
        raise FootnoteError(f"{a.path} and {b.path} share no item. Evaluate both on the same data and seed.")
    facts = [{**results.setup.settings, **results.setup.conditions} for results in (a, b)]
    groups = _groups([one for one, _ in pairs])
    return {
        **_gains(pairs),
        "by_type": {name: _gains([pair for pair in pairs if pair[0].group == name]) for name in groups},
        "seconds": {
            side: round(fmean(pair[at].seconds for pair in pairs), 2) for at, side in enumerate("ab")
        },
        "changed": {name: {"a": facts[0].get(name), "b": facts[1].get(name)} for name in differences(*facts)},
    }


def _scores(records: Sequence[Record]) -> dict[str, Any]:
    rows = [_values(record) for record in records]
    columns = {name: [row[name] for row in rows if name in row] for name in _names(rows)}
    return {
        "count": len(records),
        **{name: _percent(fmean(values)) for name, values in columns.items()},
        "intervals": {name: list(map(_percent, interval(values))) for name, values in columns.items()},
    }


def _gains(pairs: Sequence[tuple[Record, Record]]) -> dict[str, Any]:
    rows = [(_values(one), _values(other)) for one, other in pairs]
    scores = {}
    for name in _names([one for one, _ in rows]):
        if both := [(one[name], other[name]) for one, other in rows if name in one and name in other]:
            gains = [one - other for one, other in both]
            scores[name] = {
                "a": _percent(fmean(one for one, _ in both)),
                "b": _percent(fmean(other for _, other in both)),
                "difference": _percent(fmean(gains)),
                "interval": list(map(_percent, paired_interval(gains))),
                "wins": sum(gain > 0 for gain in gains),
                "losses": sum(gain < 0 for gain in gains),
            }
    return {"count": len(pairs), "scores": scores}


def _values(record: Record) -> dict[str, float]:
    """Refusing must not pass for skill, so wrong answers and "not found" stand beside the score."""
    if (score := record.scores.get("f1", record.scores.get("accuracy"))) is None:
        return record.scores
    is_wrong = record.outcome == "answered" and score < 0.5
    return record.scores | {"wrong": float(is_wrong), "not_found": float(record.outcome == "not_found")}


def _names(rows: Sequence[dict[str, float]]) -> list[str]:
    present = {name for row in rows for name in row}
    return [name for name in SCORES if name in present] + sorted(present - set(SCORES))


def _groups(records: Sequence[Record]) -> list[str]:
    return sorted({record.group for record in records} - {""})


def _percent(share: float) -> float:
    return round(100 * share, 1) + 0.0  # adding 0.0 turns -0.0 into 0.0
