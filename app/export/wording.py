"""What is said about a result, in the same words in the terminal, the window and every export."""

from collections import Counter

from app.agent.runs import Citation, Result, Run, Verdict
from app.errors import Problem
from app.export.drafts import doubts
from app.notes import with_remedy

UNCONFIRMED = "Unconfirmed: the model also said this, but no quote was found to support it"
CLOSEST = "The closest passages"
CHECKED = "Checked: each statement was found to follow from its quotes."
UNCHECKED = "Unchecked: the quotes are real, but not all of the reply was found to follow from them."
DOUBTED = "[?] follows what no source bears out. Check it before you use the draft."
CAVEAT = "The check can err, and a source can be wrong. Read the quotes where it matters."

VERDICTS = {"SUPPORTS": "Supported", "REFUTES": "Refuted", "NOT ENOUGH INFO": "Not enough information"}

MARKS: dict[Verdict, str] = {
    "supported": "Supported",
    "contradicted": "Contradicted",
    "unsupported": "Not in the libraries",
}
REVIEW_KEY = (
    "A claim that is not in the libraries may still be true. Unmarked text was taken to claim nothing."
)
NO_QUOTE = "No passage was found that confirms or denies this."
# A review knows an exported review by these words, and takes none as a source. So they must not change.
REVIEW_CAVEAT = "Reviewed with Footnote, which set each claim against the libraries."


def review_summary(run: Run) -> str:
    counts = Counter(one.verdict for one in run.result.statements)
    parts = ", ".join(f"{counts[verdict]:,} {name.lower()}" for verdict, name in MARKS.items())
    total = sum(counts[verdict] for verdict in MARKS)
    so_far = " so far" * (run.result.outcome == "stopped")
    return f"{total:,} claim{'s' * (total != 1)}{so_far}: {parts}" if total else f"No claims{so_far}"


def review_warnings(run: Run) -> list[str]:
    stopped = f"Unfinished: the review was stopped at {run.outline.share:.0%}, and the rest is unmarked."
    lead = {"stopped": [stopped], "not_found": [run.result.explanation], "answered": []}[run.result.outcome]
    return [*lead, *run.result.notes]


def headline(result: Result) -> str:
    """The short answer, or why there is none. Empty where the explanation is the whole reply."""
    if result.outcome == "not_found" and result.score is not None:
        return "Not solved"
    if result.is_draft and result.outcome == "answered":
        return "Draft"
    return result.answer or {"not_found": "Not found", "stopped": "Stopped", "answered": ""}[result.outcome]


def problems(result: Result) -> list[Problem]:
    """The warnings, each with its remedy where it has one."""
    unsupported = f"Unsupported, as no quote holds it: {', '.join(result.unsupported)}"
    own = [*[DOUBTED] * bool(doubts(result)), *[unsupported] * bool(result.unsupported)]
    return [*map(Problem, own), *map(with_remedy, result.notes)]


def warnings(result: Result) -> list[str]:
    return [problem.text for problem in problems(result)]


def unconfirmed(result: Result) -> list[str]:
    """Those that stand in a draft are marked there."""
    return [text for text in result.unconfirmed if not (result.is_draft and text in result.explanation)]


def is_unchecked(result: Result) -> bool:
    """It cites sources, and yet was not found to follow from them. A draft's marks say that already."""
    return bool(result.citations) and not result.checked and not doubts(result)


def asides(result: Result) -> dict[str, list[str]]:
    """What is shown apart from the answer, by heading."""
    closest = [f"{place(one)}: “{one.quote}”" for one in result.closest]
    return {
        heading: texts
        for heading, texts in {UNCONFIRMED: unconfirmed(result), CLOSEST: closest}.items()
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
