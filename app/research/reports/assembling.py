"""Puts a report's sections together, and ends it with what was read and what was not."""

from collections.abc import Sequence

from app.agent.runs import Result
from app.research.reports.jobs import ROWS_READ, Job, Jobs
from app.research.reports.numbering import Numbering
from app.research.reports.sections import Section, Summary
from app.research.results import planted_warnings, without_marks
from app.research.sentences import Sentence, size
from grammars.actions import one_line

_MOST_PAGES_NAMED = 10


def assemble(sections: Sequence[Section], work: Jobs) -> Result:
    """Its outcome is "stopped" while any job is left."""
    numbering, lines = Numbering(), list[str]()
    for section in sections:
        if own := section.lines(numbering):
            lines += [f"## {one_line(without_marks(section.heading))}", *own]
    jobs = list({job.key: job for section in sections for job in section.jobs}.values())
    replies = [one.reply for one in work.written(jobs)]
    cited = [reply for reply in replies if reply.citations]
    left_out = [one for reply in replies for one in reply.statements if one.text in reply.unconfirmed]
    ending = _coverage(sections, jobs, work, [one.title for one in numbering.numbers])
    notes = [*(note for reply in cited for note in reply.notes), *planted_warnings(work.shelf)]
    is_finished = all(section.is_finished for section in sections)
    return Result(
        "stopped" if not is_finished else "answered" if lines else "not_found",
        None,
        "\n".join([*lines, "## What was read", *ending] if ending else lines),
        tuple(numbering.numbers),
        notes=tuple(dict.fromkeys([*notes, *_unread_parts(jobs, work)])),
        checked=bool(numbering.numbers) and all(reply.checked for reply in cited),
        unconfirmed=tuple(dict.fromkeys(text for reply in replies for text in reply.unconfirmed)),
        statements=(*numbering.statements, *left_out),
    )


def _coverage(
    sections: Sequence[Section], jobs: Sequence[Job], work: Jobs, cited: Sequence[str]
) -> list[str]:
    """Empty for summaries that are whole, since their headings say what was read."""
    read: dict[tuple[str, str], set[Sentence]] = {job.piece[0].article: set() for job in jobs if job.piece}
    for job in jobs:
        if job.piece and job.key in work.done:
            read[job.piece[0].article].update(job.piece)
    waiting = {job.piece[0].article for job in jobs if job.piece and job.key not in work.done}
    shares = {key: size(own) / size(work.shelf.sentences(*key)) for key, own in read.items()}
    begun = {key for key in read if read[key] or key[0] in cited}
    compared = [title for section in sections for title in section.compared]
    whole = [key[0] for key in read if shares[key] == 1] + compared
    summaries = [section for section in sections if isinstance(section, Summary)]
    rest = {
        "Read in part": [
            key[0] + f" ({shares[key]:.0%})" * bool(read[key])
            for key in read
            if key in begun and shares[key] < 1
        ],
        "Only searched": [one for one in cited if one not in {*(key[0] for key in read), *compared}],
        "Not read yet": [key[0] for key in read if key in waiting - begun],
        "Read, but nothing confirmed": [place for one in summaries for place in one.silences()],
        "Not found": [gap for section in sections for gap in section.gaps()],
    }
    if not any(rest.values()) and len(summaries) == len(sections):
        return []
    return [
        f"- {name}: {one_line(without_marks('; '.join(dict.fromkeys(titles))))}"
        for name, titles in {"Read in full": whole, **rest}.items()
        if titles
    ]


def _unread_parts(jobs: Sequence[Job], work: Jobs) -> list[str]:
    notes = []
    for document in dict.fromkeys(job.piece[0].article for job in jobs if job.piece):
        article = work.shelf.articles[document]
        if work.is_a_sheet(document):
            notes.append(
                f"Only the first {ROWS_READ} rows of “{article.title}” were read. "
                "Ask a question about it to have all its rows counted or summed."
            )
        if pages := [str(page) for page, _ in article.unread]:
            named = ", ".join(pages[:_MOST_PAGES_NAMED]) + " and more" * (len(pages) > _MOST_PAGES_NAMED)
            notes.append(f"These pages of “{article.title}” could not be read: {named}.")
    return notes
