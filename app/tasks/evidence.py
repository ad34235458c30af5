"""Judges, with no language model, whether what was read bears on the request at all."""

from dataclasses import dataclass
from enum import Enum

from app.tasks.reading import Reading
from app.tasks.wording import is_foreign, names, stems

# Logits of the reranker, chosen on training questions asked of a library with their subjects and of one without.
_RELEVANT_FROM = 4.0
_IRRELEVANT_BELOW = -1.0
_LEAST_COVERAGE = 0.5  # of the request's words, where there is no reranker
_OPENING = 3000  # characters of each article in which a name is looked for


class Bearing(Enum):
    NONE = "none"
    DOUBTFUL = "doubtful"
    CLEAR = "clear"


@dataclass(frozen=True)
class Evidence:
    bearing: Bearing
    missing_names: tuple[str, ...]  # in the request, and in nothing that was found


def judge_evidence(reading: Reading, request: str) -> Evidence:
    shown = stems(" ".join(f"{sentence.title} {sentence.text}" for sentence in reading.seen))
    nearby = shown | stems(" ".join(f"{a.title} {a.text[:_OPENING]}" for a in reading.articles.values()))
    missing = tuple(name for name in names(request) if not stems(name) <= nearby)
    if not reading.seen:
        return Evidence(Bearing.NONE, missing)
    if is_foreign(request):
        # Neither the reranker nor capital letters mean the same in other languages.
        return Evidence(Bearing.DOUBTFUL, ())
    lines = [*reading.best_lines[:1], *reading.best_lines[1:][-1:]]
    logits = reading.collection.relevance(request, list(dict.fromkeys([*lines, " ".join(lines)])))
    if logits is None:
        wanted = stems(request)
        unrelated = len(wanted & shown) < _LEAST_COVERAGE * len(wanted) or 0 < len(missing) == len(
            names(request)
        )
        return Evidence(Bearing.NONE if unrelated else Bearing.DOUBTFUL, missing)
    if max(logits) >= _RELEVANT_FROM:
        return Evidence(Bearing.CLEAR, missing)
    return Evidence(Bearing.NONE if missing or max(logits) < _IRRELEVANT_BELOW else Bearing.DOUBTFUL, missing)
