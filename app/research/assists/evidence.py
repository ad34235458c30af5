"""Judges, with no language model, whether what was read bears on the request at all."""

import math
from dataclasses import dataclass
from enum import Enum

from app.research.assists.reading import Reading
from app.research.terms import names, stems
from knowledge_base.text import words
from knowledge_base.text.language import is_foreign

# The reranker's logits, chosen on training questions asked of libraries with and without their subjects.
_RELEVANT_FROM = 4.0
_IRRELEVANT_BELOW = -1.0
_ALLOWANCE_FOR_DOCUMENTS = 6.0
_SENTENCES_JUDGED = 8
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
    missing = _missing_names(reading, request)
    if not reading.shown:
        return Evidence(Bearing.NONE, missing)
    if is_foreign(request):
        # Neither the reranker nor capital letters mean the same in other languages.
        return Evidence(Bearing.DOUBTFUL, ())
    lines = [*reading.best_lines[:1], *reading.best_lines[1:][-1:]]
    logits = reading.relevance(request, list(dict.fromkeys([*lines, " ".join(lines)])))
    if logits is None:
        wanted = stems(request)
        covered = len(wanted & stems(_shown(reading))) >= _LEAST_COVERAGE * len(wanted)
        is_related = covered and not 0 < len(missing) == len(names(request))
        return Evidence(Bearing.DOUBTFUL if is_related else Bearing.NONE, missing)
    best = max(logits)
    if best < _RELEVANT_FROM and not missing:
        best = max(best, _best_in_documents(reading, request))
    if best >= _RELEVANT_FROM:
        return Evidence(Bearing.CLEAR, missing)
    return Evidence(Bearing.NONE if missing or best < _IRRELEVANT_BELOW else Bearing.DOUBTFUL, missing)


def _best_in_documents(reading: Reading, request: str) -> float:
    """In a user's notes, one sentence is drowned by its neighbours, and seldom restates its subject."""
    texts = [one.shown for one in reading.shown if reading.is_document(one.library)][:_SENTENCES_JUDGED]
    logits = reading.relevance(request, texts) if texts else None
    return max(logits) + _ALLOWANCE_FOR_DOCUMENTS if logits else -math.inf


def _missing_names(reading: Reading, request: str) -> tuple[str, ...]:
    openings = (f"{article.title}: {article.text[:_OPENING]}" for article in reading.articles.values())
    nearby = " ".join([_shown(reading), *openings])
    anywhere = stems(nearby)
    # A fish's jaws are not "Jaws". But the request's first word has its capital anyway.
    capitalised = stems(" ".join(word for word in words(nearby) if not word.islower()))
    return tuple(
        name
        for name in names(request)
        if not stems(name) <= (anywhere if request.startswith(name) else capitalised)
    )


def _shown(reading: Reading) -> str:
    return " ".join(f"{sentence.title}: {sentence.text}" for sentence in reading.shown)
