"""Puts a report's sections together, and ends it with what was read and what was not."""

from collections import Counter
from collections.abc import Sequence

from app.agent.runs import Result
from app.research.reports.findings import Numbering
from app.research.reports.jobs import Jobs
from app.research.reports.sections import Section
from app.research.results import planted_warnings, without_marks
from grammars.actions import one_line

_UNCHECKED = (
    "Unchecked in part: the quotes are real, but the checker is not installed or cannot read their language."
)


def assemble(sections: Sequence[Section], work: Jobs) -> Result:
    """Its outcome is "stopped" while any job is left."""
    numbering, lines = Numbering(), list[str]()
    for section in sections:
        if own := section.lines(numbering):
            lines += [f"## {one_line(without_marks(section.heading))}", *own]
    citations = tuple(numbering.numbers)
    jobs = [job for section in sections for job in section.jobs]
    yields = [work.done[job.key] for job in jobs if job.key in work.done]
    is_checked = all(one.is_checked for one in yields)
    remarks = [note for reply in work.replies(jobs) if reply.checked for note in reply.notes]
    remarks += planted_warnings(work.shelf)
    ending = _coverage(sections, work, [one.title for one in citations])
    return Result(
        "stopped" if len(yields) < len(jobs) else "answered" if lines else "not_found",
        None,
        "\n".join([*lines, "## What was read", *ending] if ending else lines),
        citations,
        notes=(*dict.fromkeys(remarks), *[_UNCHECKED] * (not is_checked)),
        checked=is_checked and bool(citations),
        unconfirmed=tuple(dict.fromkeys(text for one in yields for text in one.unconfirmed)),
    )


def _coverage(sections: Sequence[Section], work: Jobs, cited: Sequence[str]) -> list[str]:
    reading = {job.key: job for section in sections for job in section.jobs if job.title}
    pieces = Counter(job.title for job in reading.values())
    read = Counter(job.title for job in reading.values() if job.key in work.done)
    skimmed = set(pieces) - {job.title for job in reading.values() if not job.is_skimming}
    whole = [title for title in pieces if read[title] == pieces[title]]
    compared = [title for section in sections for title in section.compared]
    groups = {
        "Read in full": [*(title for title in whole if title not in skimmed), *compared],
        "Read for its dates only": [title for title in whole if title in skimmed],
        "Read in part": [f"{one} ({read[one] / pieces[one]:.0%})" for one in read if one not in whole],
        "Only searched": [title for title in cited if title not in pieces and title not in compared],
        "Not read yet": [title for title in pieces if not read[title]],
        "Not found": [gap for section in sections for gap in section.gaps()],
    }
    return [
        f"- {name}: {one_line(without_marks('; '.join(dict.fromkeys(titles))))}"
        for name, titles in groups.items()
        if titles
    ]
