"""Judges, with no language model, whether what was read bears on the request at all."""

from dataclasses import dataclass
from enum import Enum

from app.tasks.reading import Reading
from app.tasks.wording import is_foreign, names, stems
from knowledge_base.text import words

# The reranker's logits, chosen on training questions asked of libraries with and without their subjects.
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
    read = " ".join(f"{sentence.title}: {sentence.text}" for sentence in reading.seen)
    nearby = " ".join([read, *(f"{a.title}: {a.text[:_OPENING]}" for a in reading.articles.values())])
    # A fish's jaws are not "Jaws". But the request's first word has its capital anyway.
    anywhere, capitalised = (
        stems(nearby),
        stems(" ".join(word for word in words(nearby) if not word.islower())),
    )
    missing = tuple(
        name
        for name in names(request)
        if not stems(name) <= (anywhere if request.startswith(name) else capitalised)
    )
    if not reading.seen:
        return Evidence(Bearing.NONE, missing)
    if is_foreign(request):
        # Neither the reranker nor capital letters mean the same in other languages.
        return Evidence(Bearing.DOUBTFUL, ())
    lines = [*reading.best_lines[:1], *reading.best_lines[1:][-1:]]
    logits = reading.relevance(request, list(dict.fromkeys([*lines, " ".join(lines)])))
    if logits is None:
        wanted = stems(request)
        unrelated = len(wanted & stems(read)) < _LEAST_COVERAGE * len(wanted) or 0 < len(missing) == len(
            names(request)
        )
        return Evidence(Bearing.NONE if unrelated else Bearing.DOUBTFUL, missing)
    if max(logits) >= _RELEVANT_FROM:
        return Evidence(Bearing.CLEAR, missing)
    return Evidence(Bearing.NONE if missing or max(logits) < _IRRELEVANT_BELOW else Bearing.DOUBTFUL, missing)
