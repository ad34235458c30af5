"""Sets two versions of a document side by side. Code compares them, and every cell is a quote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from rapidfuzz import fuzz

from app.research.sentences import Sentence

_ALIKE = 55  # out of 100
_REACH = 40  # sentences, within which a changed one is looked for
_VERSIONS_FROM = 0.3  # of the sentences, kept or changed


@dataclass(frozen=True)
class Change:
    old: Sentence | None
    new: Sentence | None


def changes(old: Sequence[Sentence], new: Sequence[Sentence]) -> list[Change] | None:
    """In reading order, without what only moved. None if the two are no versions of one text."""
    before, after = ([" ".join(one.text.split()) for one in side] for side in (old, new))
    moved, found = set(before) & set(after), list[Change]()
    for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":
            gone = [old[at] for at in range(start, end) if before[at] not in moved]
            come = [new[at] for at in range(new_start, new_end) if after[at] not in moved]
            found += _paired(gone, come)
    unmatched = sum(not (change.old and change.new) for change in found)
    return found if unmatched <= (1 - _VERSIONS_FROM) * (len(old) + len(new)) else None


def _paired(gone: Sequence[Sentence], come: Sequence[Sentence]) -> Iterator[Change]:
    taken = 0
    for old in gone:
        scores = [fuzz.ratio(old.text, new.text) for new in come[taken : taken + _REACH]]
        if max(scores, default=0) < _ALIKE:
            yield Change(old, None)
            continue
        match = taken + scores.index(max(scores))
        yield from (Change(None, new) for new in come[taken:match])
        yield Change(old, come[match])
        taken = match + 1
    yield from (Change(None, new) for new in come[taken:])
